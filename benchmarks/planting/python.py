"""Uses of the repository's own modules, classes, functions, methods and attributes in Python text.

A member counts on any receiver that is not rooted in a foreign import, whether or not its type can be told.
"""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from audit.git.snapshot import Snapshot
from audit.readers.syntax import source_of
from benchmarks.planting import Site

EXTENSIONS = (".py",)

_NOT_CODE = (
    r"""(?s)#[^\n]*|'''(?:\\.|[^\\])*?'''|\"\"\"(?:\\.|[^\\])*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*\""""
)
_IMPORT = r"(?m)^[ \t]*(?:from ([\w.]+) )?import (\([^)]*\)|[^\n]*)"
_DECLARATIONS = {
    "top": r"(?m)^(?:(?:async )?def |class |(?=\w+(?::[^=\n]+)? = ))(\w+)",
    "method": r"(?m)^ +(?:async )?def (\w+)\(\s*(?:self|cls)\b",
    "attribute": r"(?m)(?:^    (?=\w+: [^\n]*[^,\n]$)|\bself\.(?=\w+(?::[^=\n]+)? = )|@property\n +def )(\w+)",
}
# Python's own types have these, so a member of the same name in the repository says nothing about whose is used.
_FOREIGN = {name for kind in (str, bytes, list, dict, set, Exception) for name in dir(kind)}
_declared: dict[str, dict[str, set[str]]] = {}


def sites(tree: Snapshot, path: str, lines: Collection[int]) -> Iterator[Site]:
    code, (modules, members) = _code(tree, path), _own_names(tree)
    own, foreign, found = set(_declarations(tree, path)["top"]), set[str](), list[tuple[int, str, str]]()
    for statement in re.finditer(_IMPORT, code):
        origin = statement[1]
        if origin and _is_own(origin, modules) and (last := re.search(r"\w+$", origin)):
            found.append((statement.start(1) + last.start(), last[0], "module"))
        for entry in re.finditer(r"([\w.]+)(?: as (\w+))?", statement[2]):
            is_own = _is_own(origin or entry[1], modules)
            (own if is_own else foreign).add(entry[2] or entry[1].partition(".")[0])
            if is_own and origin:
                found.append((statement.start(2) + entry.start(), entry[1], "import"))
    body = re.sub(_IMPORT, _blank, code)
    for use in re.finditer(r"(?<![\w.])(?<!def )(?<!class )(\w+)(?=\()", body):
        found += [(use.start(), use[1], "call")] if use[1] in own else []
    for use in re.finditer(r"(?<=[\w)\]])\.(\w+)\b(?!(?::[^=\n]+)? = )(\()?", body):
        receiver = _receiver(body, use.start())
        root, name = re.split(r"\W", receiver)[0], use[1]
        if root in foreign or name.startswith("__"):
            continue
        if (
            receiver in own
            and receiver.islower()
            and name in members["top"]
            and receiver not in _declarations(tree, path)["top"]
        ):
            found.append((use.start(1), name, "module attribute"))
        elif name not in _FOREIGN and name in members[kind := "method" if use[2] else "attribute"]:
            found.append((use.start(1), name, f"{kind} of self" if receiver in ("self", "cls", "super()") else kind))
    for offset, name, kind in found:
        if (line := code.count("\n", 0, offset) + 1) in lines:
            yield Site(line, offset - code.rfind("\n", 0, offset) - 1, name, kind)


def _receiver(code: str, end: int) -> str:
    """The chain of names, calls and subscripts before a dot."""
    start, depth = end, 0
    while start and (depth or code[start - 1] in ")]._" or code[start - 1].isalnum()):
        start -= 1
        depth += (code[start] in ")]") - (code[start] in "([")
    return code[start:end]


def _is_own(module: str, tops: set[str]) -> bool:
    return module.startswith(".") or module.partition(".")[0] in tops


@lru_cache(1)
def _own_names(tree: Snapshot) -> tuple[set[str], dict[str, set[str]]]:
    files = [path for path in tree.files if path.endswith(EXTENSIONS)]
    packages = {path.removesuffix("/__init__.py") for path in files if path.endswith("/__init__.py")}
    outermost = (folder for folder in packages if not any(folder.startswith(f"{other}/") for other in packages))
    members = {kind: set[str]().union(*(_declarations(tree, path)[kind] for path in files)) for kind in _DECLARATIONS}
    return {folder.rpartition("/")[2] for folder in outermost}, members


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])


def _code(tree: Snapshot, path: str) -> str:
    """With blanks for strings and comments."""
    return re.sub(_NOT_CODE, _blank, source_of(tree.read(path)).decode(errors="replace"))


def _declarations(tree: Snapshot, path: str) -> dict[str, set[str]]:
    if (blob := tree.files[path]) not in _declared:
        code = _code(tree, path)
        _declared[blob] = {kind: set(re.findall(pattern, code)) for kind, pattern in _DECLARATIONS.items()}
    return _declared[blob]
