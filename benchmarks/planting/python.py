"""Uses of the repository's own modules, classes, functions, methods and attributes in Python text.

A member counts on any receiver that is not rooted in a foreign import, whether or not its type can be told.
The exception is a variable that was last made by a foreign class or context, or annotated with a foreign class.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import lru_cache

from audit.git.snapshot import Snapshot
from audit.languages.syntax import source_of
from benchmarks.planting import Site

EXTENSIONS = (".py",)

_NOT_CODE = "(?s)#[^\\n]*|" + "|".join(
    rf"{q * 3}(?:[^\\{q}]++|\\.|{q}(?!{q * 2}))*+{q * 3}|{q}(?:[^\\{q}\n]++|\\.)*+{q}" for q in "'\""
)
_IMPORT = r"\n[ \t]*+(?:from ([\w.]+) )?import (\([^)]*\)|[^\n]*)"
_CALL = re.compile(r"(?<![\w.])(?<!def )(?<!class )(\w+)(?=\()")
_MEMBER = re.compile(r"(?<=[\w)\]])\.(\w+)\b(?!(?::[^=\n]+)? = )(\()?")
_ORIGINS = (
    r"{0} = (?P<maker>(?:\w+\.)*[A-Z]\w*)\(",
    r"{0}: (?P<maker>[\w.]+)(?: \| None)?(?:[,)\n]| =)",
    r"\b(?P<maker>(?:\w+\.)*(?:[A-Z]\w*|raises|warns|patch|patch\.object))\((?:[^()]|\([^()]*\))*\) as {0}",
)
_TYPING = ("typing", "typing_extensions")
_DECLARATIONS = {
    "top": (r"\n(?:(?:async )?def |class |(?=\w++(?::[^=\n]+)? = ))(\w+)",),
    "method": (r"def (\w++)\(\s*+(?:self|cls)\b",),
    "attribute": (r"\n    (\w++): [^\n]*+(?<!,)", r"self\.(\w++)(?::[^=\n]+)? = ", r"@property\n +def (\w+)"),
}
# Python's own types have these, so a member of the same name in the repository says nothing about whose is used.
_FOREIGN = {name for kind in (str, bytes, list, dict, set, Exception) for name in dir(kind)}
_declared: dict[str, dict[str, set[str]]] = {}


def sites(tree: Snapshot, path: str, lines: Collection[int]) -> Iterator[Site]:
    code, (modules, members) = _code(tree, path), _own_names(tree)
    here = set(re.findall(_DECLARATIONS["top"][0], code))
    vague = set(_TYPING)
    imported, foreign, found = set[str](), set[str](), list[tuple[int, str, str]]()
    for statement in re.finditer(_IMPORT, code):
        origin = statement[1]
        if origin and _is_own(origin, modules) and (last := re.search(r"\w+$", origin)):
            found.append((statement.start(1) + last.start(), last[0], "module"))
        for entry in re.finditer(r"([\w.]+)(?: as (\w+))?", statement[2]):
            is_own = _is_own(origin or entry[1], modules)
            (imported if is_own else foreign).add(entry[2] or entry[1].partition(".")[0])
            vague.update([entry[2] or entry[1]] if (origin or entry[1]) in _TYPING else [])
            if is_own and origin:
                found.append((statement.start(2) + entry.start(), entry[1], "import"))
    body, starts = re.sub(_IMPORT, _blank, code), [newline.end() for newline in re.finditer("\n", code)]
    for line in lines:
        span = starts[line - 1], starts[line]
        calls = _CALL.finditer(body, *span)
        found += [(use.start(), use[1], "call") for use in calls if use[1] in here or use[1] in imported]
        for use in _MEMBER.finditer(body, *span):
            receiver, name = _receiver(body, use.start()), use[1]
            if re.split(r"\W", receiver)[0] in foreign or name.startswith("__"):
                continue
            if receiver in imported and receiver.islower() and name in members["top"]:
                found.append((use.start(1), name, "module attribute"))
            elif name not in _FOREIGN and name in members[kind := "method" if use[2] else "attribute"]:
                maker = _maker(body, receiver, use.start()).split(".")
                is_own = maker[0] not in foreign - vague or maker[-1] in members["top"]
                kind += " of self" * (receiver in ("self", "cls", "super()"))
                found += [(use.start(1), name, kind)] if is_own else []
    for offset, name, kind in found:
        if (line := bisect_right(starts, offset)) in lines:
            yield Site(line, offset - starts[line - 1], name, kind)


def _receiver(code: str, end: int) -> str:
    """The chain of names, calls and subscripts before a dot."""
    start, depth = end, 0
    while start and (depth or code[start - 1] in ")]._" or code[start - 1].isalnum()):
        start -= 1
        depth += (code[start] in ")]") - (code[start] in "([")
    return code[start:end]


def _maker(code: str, variable: str, end: int) -> str:
    """The class or context in the last binding of a variable, within the same outermost definition."""
    if not variable.isidentifier():
        return ""
    start = max(code.rfind(f"\n{word} ", 0, end) for word in ("def", "async def", "class")) + 1
    lines = code[start : end - len(variable)]
    bindings = list(re.finditer(rf"(?<![\w.]){variable}(?=[:,]| :?= | in )|(?<= as ){variable}\b", lines))
    for origin in _ORIGINS if bindings else ():
        for found in re.finditer(origin.format(rf"(?P<variable>\b{variable}\b)"), lines):
            if found.start("variable") == bindings[-1].start():
                return found["maker"]
    return ""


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
    return "\n".join(" " * len(line) for line in found[0].split("\n"))


def _text(tree: Snapshot, path: str) -> str:
    """With a newline before every line, and after it."""
    return f"\n{source_of(tree.read(path)).decode(errors='replace')}\n"


def _code(tree: Snapshot, path: str) -> str:
    """With blanks for strings and comments."""
    return re.sub(_NOT_CODE, _blank, _text(tree, path))


def _declarations(tree: Snapshot, path: str) -> dict[str, set[str]]:
    if (blob := tree.identity(path)) not in _declared:
        text = _text(tree, path)
        _declared[blob] = {
            kind: {name for pattern in patterns for name in re.findall(pattern, text)}
            for kind, patterns in _DECLARATIONS.items()
        }
    return _declared[blob]
