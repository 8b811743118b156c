"""Uses of the repository's own classes, functions, methods, properties and constants in PHP text."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

from audit.git.snapshot import Snapshot
from audit.languages.php.names.functions import standard_functions
from audit.languages.syntax import source_of
from benchmarks.planting import Site

EXTENSIONS = (".php",)

_NOT_CODE = r"""(?s)/\*.*?\*/|(?://|#(?!\[))[^\n]*|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|<<<['"]?(\w+).*?\n\s*\1\b"""
_DECLARATIONS = {
    "class": r"\b(?:class|interface|trait|enum) (\w+)",
    "function": r"(?m)^(?:    )?function (\w+)\(",
    "method": r"(?:public|protected|private|static) function &?(\w+)\(",
    "constant": r"\b(?:const (?:\w+ )?|case )(\w+) ?[=;]",
    "property": r"\b(?:public|protected|private) [\w ?|\\]*\$(\w+)",
}
_CLASSES = (
    r"(?<![\w\\$>:])(?<!class )(?<!interface )(?<!trait )(?<!enum )(?<!case )(?<!const )(?<!as )"
    r"((?:\\?\w+\\)*)([A-Z]\w*[a-z]\w*)(?![\w\\])"
)
_MEMBERS = (
    ("method", "method", r"(\$this)?->(\w+)\("),
    ("static method", "method", r"([\w\\]+)::(\w+)\("),
    ("constant", "constant", r"([\w\\]+)::(?!class\b)(\w+)\b(?!\()"),
    ("property", "property", r"(\$this)?->(\w+)\b(?!\(| ?=[^=>])"),
    ("function", "function", r"(?<![\w>:$\\])(?<!function )(?<!new )()([a-z]\w*)\("),
)
# PHPUnit and PHP have these, so a method of the same name in the repository says nothing about whose is called.
_FOREIGN = r"__\w+|expects|method|with|will\w*|getMock|getMessage|getCode|getPrevious|format|getTimestamp|setTimezone"
_OF_REFLECTION = (
    r"name|class|get(Name|Type|Value|Attributes|Parameters|Methods?|Property|Properties|FileName|Constants)"
)
_declared: dict[str, tuple[str, dict[str, set[str]]]] = {}


def sites(tree: Snapshot, path: str, lines: Collection[int]) -> Iterator[Site]:
    code = _code(tree, path)
    classes, members = _own_names(tree)
    namespace, here = _declarations(tree, path)
    imports = {
        alias or full.split("\\")[-1]: full for full, alias in re.findall(r"\nuse ([\w\\]+)(?: as (\w+))?;", code)
    }

    foreign = f"{_FOREIGN}|{_OF_REFLECTION}" if "Reflection" in code else _FOREIGN

    def is_own(written: str) -> bool:
        first, separator, rest = written.partition("\\")
        return (imports.get(first, f"{namespace}\\{first}") + separator + rest if first else rest) in classes

    for number, line in enumerate(code.split("\n"), 1):
        if number not in lines or line.startswith("namespace "):
            continue
        for found in re.finditer(_CLASSES, line):
            if found[0] in classes if line.startswith("use ") else is_own(found[0]):
                yield Site(number, found.start(2), found[2], "import" if line.startswith("use ") else "class")
        for label, kind, pattern in _MEMBERS:
            for found in re.finditer(pattern, line):
                holder, name = found.groups()
                inside = holder in ("$this", "self", "static", "parent")
                known = name in here[kind] or (name in members[kind] and not (inside and _is_phpunit(name, path)))
                if known and not holder and _is_foreign(kind, name, line[: found.start()], code, is_own):
                    continue
                if known and (not holder or inside or is_own(holder)) and not re.fullmatch(foreign, name):
                    yield Site(number, found.start(2), name, label)


@lru_cache(1)
def _own_names(tree: Snapshot) -> tuple[set[str], dict[str, set[str]]]:
    classes, members = set[str](), {kind: set[str]() for kind in _DECLARATIONS}
    for other in tree.files:
        if other.endswith(EXTENSIONS):
            namespace, names = _declarations(tree, other)
            classes.update(f"{namespace}\\{name}" for name in names["class"])
            for kind in names if "/Fixtures/" not in other else ():
                members[kind] |= names[kind]
    return classes, members


def _is_foreign(kind: str, name: str, before: str, code: str, is_own: Callable[[str], bool]) -> bool:
    """Whether the text plainly shows one of PHP's own functions, or a receiver whose class is not the repository's."""
    if kind == "function":
        return name in standard_functions() and not re.search(rf"\bfunction [\w\\]*\b{name}\b", code)
    receiver = re.search(r"\$(this->)?(\w+)\??$", before)
    if not receiver or re.search(rf"\b{receiver[2]} instanceof", code):
        return False
    variable = rf"\${receiver[2]}\b"
    lead = r"(?:public|protected|private) (?:readonly )?" if receiver[1] else r"[(,]\s*"
    types = re.findall(rf"{lead}([\w\\?|&]+) {variable}", code)
    if not receiver[1] and re.search(rf"{variable} (?:\?\?)?=[^=>]|(?:as|=>) &?{variable}\)", code):
        return False
    names = [each for written in types for each in re.findall(r"[\w\\]+", written) if each != "null"]
    return bool(names) and not any(each.islower() or is_own(each) for each in names)


def _is_phpunit(name: str, path: str) -> bool:
    return "test" in path.lower() and bool(
        re.match(r"assert|expect|mark|create(Mock|Stub)|(fail|once|callback)$", name)
    )


def _code(tree: Snapshot, path: str) -> str:
    """With blanks for strings and comments."""
    text = source_of(tree.read(path)).decode(errors="replace")
    return re.sub(_NOT_CODE, lambda found: re.sub(r"[^\n]", " ", found[0]), text)


def _declarations(tree: Snapshot, path: str) -> tuple[str, dict[str, set[str]]]:
    if (blob := tree.identity(path)) not in _declared:
        text = source_of(tree.read(path)).decode(errors="replace")
        names = {kind: set(re.findall(pattern, text)) for kind, pattern in _DECLARATIONS.items()}
        namespace = "".join(re.findall(r"\bnamespace ([\w\\]+) ?[;{]", text)[:1])
        # A global or a test's function of the name may be a polyfill or a mock of one of PHP's own.
        if not namespace or "test" in path.lower():
            names["function"] = set()
        _declared[blob] = namespace, names
    return _declared[blob]
