"""Uses of the repository's own exports, functions, classes, types, methods and constants in TypeScript text."""

import json
import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from audit.git.snapshot import Snapshot
from audit.languages.syntax import source_of
from benchmarks.planting import Site

EXTENSIONS = (".ts",)

_NOT_CODE = (
    r"""(?s:/\*.*?\*/)|//[^\n]*|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|(?s:`(?:\\.|[^`\\])*`)"""
    r"|(?<=[(,=] |.\()/(?:\\.|[^/\\\n])+/"
)
_IMPORT = (
    r"""\b(?:import|export)\s+(?:type\s+)?(?:(\w+)\s*,?\s*)?(?:\*\s+as\s+(\w+)|\{([^{}]*)\})?\s*from\s*['"](.*?)['"]"""
)
_METHOD = (
    r"(?m)^ +(?:(?:public|protected|private|static|async|abstract|override) )*(\w+)(?:<.*>)?\((?:.*\)(?::.*| \{)|)$"
)
_DECLARED = r"\b(?:function\*?|class|interface|enum|type) (\w+)|(?m:^(?:export )?const (\w+))"
_USES = (
    ("call", r"(?<![\w$.#])(?<!function )(?<!new )(\w+)(?:<[^()]*>)?\((?!.*\)(?::.*)? \{$)"),
    ("class", r"\b(?:new|extends|implements) (\w+)\b(?!\.)"),
    ("type", r"(?:: |[<|&] ?| as )([A-Z]\w*[a-z]\w*)\b(?![.(])"),
)
# The language, Node and the usual test libraries have these, so that the repository has one too says nothing.
_FOREIGN = """add all apply at bind call catch clear close concat delete emit end entries every exec filter find forEach
    from get has includes indexOf join keys kill log map match next now off on once parse pipe pop push read readFile
    reduce reject replace reset resolve restore send set slice some sort split stringify test then toString values write
    writeFile"""
_methods: dict[str, set[str]] = {}


def sites(tree: Snapshot, path: str, lines: Collection[int]) -> Iterator[Site]:
    text = source_of(tree.read(path)).decode(errors="replace")
    code = re.sub(_NOT_CODE, lambda found: re.sub(r"[^\n]", " ", found[0]), text)
    packages, methods = _own_names(tree)
    own, foreign = {first or second for first, second in re.findall(_DECLARED, code)}, set[str]()
    places = []
    for found in re.finditer(_IMPORT, text):
        if code[found.start()] == " ":
            continue
        ours = found[4].startswith(".") or any(f"{found[4]}/".startswith(f"{name}/") for name in packages)
        names = list(re.finditer(r"(?:type )?(\w+)(?: as (\w+))?", code[slice(*found.span(3))]))
        (own if ours else foreign).update(filter(None, [found[1], found[2], *(name[2] or name[1] for name in names)]))
        places += [
            (found.start(3) + name.start(1), name[1], "import") for name in names if ours and name[1] != "default"
        ]
    own -= foreign
    for kind, pattern in _USES:
        places += [(found.start(1), found[1], kind) for found in re.finditer(f"(?m){pattern}", code) if found[1] in own]
    places += _members(code, own, foreign, methods)
    for offset, name, kind in places:
        if (line := code.count("\n", 0, offset) + 1) in lines:
            yield Site(line, offset - code.rfind("\n", 0, offset) - 1, name, kind)


def _members(code: str, own: set[str], foreign: set[str], methods: set[str]) -> Iterator[tuple[int, str, str]]:
    for found in re.finditer(r"(?<!\.)\.(\w+)\b(\()?", code):
        chain = re.split(r"[^\w$.]", re.sub(r"[?!]\.", ".", code[max(found.start() - 80, 0) : found.start()]))[-1]
        if found[2] and found[1] in methods and chain.partition(".")[0] not in foreign:
            yield found.start(1), found[1], "method"
        elif chain in own and found[1] not in _FOREIGN.split():
            yield found.start(1), found[1], "member"
        elif chain == "this":
            yield found.start(1), found[1], "property"


@lru_cache(1)
def _own_names(tree: Snapshot) -> tuple[set[str], set[str]]:
    packages, methods = set[str](), set[str]()
    for path in tree.files:
        blob = tree.identity(path)
        if re.fullmatch(r"packages/[^/]+/package\.json", path):
            packages.add(json.loads(tree.read(path)).get("name", ""))
        elif (
            path.endswith(EXTENSIONS) and "/src/" in path and not re.search(r"(?i)e2e|resources|fixtures|\.d\.ts", path)
        ):
            if blob not in _methods:
                _methods[blob] = set(re.findall(_METHOD, source_of(tree.read(path)).decode(errors="replace")))
            methods |= _methods[blob]
    return packages, methods - set(_FOREIGN.split())
