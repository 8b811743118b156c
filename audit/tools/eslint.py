"""ESLint, a linter for JavaScript."""

import re
from collections.abc import Iterator

from audit.formats import paths
from audit.formats.documents import read_document
from audit.formats.text import decode_text
from audit.formats.values import strings, table
from audit.git.snapshot import Snapshot
from audit.languages.syntax import dialect_of
from audit.tools.baselines import Baseline, Baselines, loaded_by, tally
from audit.tools.directives import OPENING, Directive, Directives, listed
from audit.tools.interface import Check, Tool, ToolFile, each_file
from audit.tools.node import BASE_ENDINGS, by_ending, package_json
from audit.tools.strictness import Entry, Role, Setting, Strictness
from audit.tools.terms import Terms, other_files

_RULES = listed(r"""["']?[\w@][\w@/.-]*+["']?""")
_ESLINT_END = r"(?=\s*+(?:--|\*/|\Z))"


def disable_directives(name: str, also: tuple[str, ...] = ()) -> Iterator[Directive]:
    patterns = (
        rf"{OPENING}{name}-(?P<word>disable(?:-next)?-line)(?=\s|\*/|\Z)(?:\s++{_RULES})?",
        rf"\A(?:/\*|<!--)\s*+{name}-(?P<word>disable)(?=\s|\*/|-->)(?:\s++{_RULES})?",
        # oxlint also accepts this directive in a line comment, if only a list of rules follows it.
        rf"\A//\s*+{name}-(?P<word>disable)(?:\s++{_RULES})?{_ESLINT_END}",
    )
    return (Directive(b"lint-disable", pattern, f"{name}-{{}}", also=also) for pattern in patterns)


def _ignore_file_entries(tree: Snapshot, path: str) -> Iterator[Entry]:
    if ignore := tree.find(paths.parent(path), [".eslintignore"]):
        for line, row in enumerate(map(str.strip, decode_text(tree.read(ignore)).split("\n")), 1):
            if row and not row.startswith("#"):
                yield Entry(Role.EXCLUDE, "ignores", row, "", paths.parent(path), ignore, line)
    elif not paths.basename(path).startswith("eslint.config"):
        manifest = paths.join(paths.parent(path), "package.json")
        data = tree.facts(read_document, manifest, "json").value if tree.is_file(manifest) else {}
        for pattern in strings(data, "eslintIgnore"):
            yield Entry(Role.EXCLUDE, "ignores", pattern, "", paths.parent(path), manifest, 0)


def _limited_to(settings: str | None, arguments: str) -> tuple[str, ...]:
    """Under `.eslintrc`, `--ext` replaces the default endings. Under a flat config it only adds to them."""
    if paths.basename(settings or "").startswith("eslint.config"):
        return ()
    lists = re.findall(r"--ext[= ]([\w.,]+)", arguments)
    return tuple(f".{ending.lstrip('.')}" for endings in lists for ending in endings.split(","))


def _read_baseline(source: bytes) -> Baseline | None:
    if not source.lstrip().startswith(b"{") or not re.search(rb'\{\s*+"count"\s*+:\s*+\d++\s*+\}', source):
        return None
    files = table(read_document(source, "json5").value)
    rules = ((path, rule) for path in files if dialect_of(path) for rule in table(files, path).values())
    return tally("eslint", ((path, rule["count"]) for path, rule in rules if table(rule).keys() == {"count"}))


TOOL = Tool(
    "eslint",
    "npm",
    checks=(Check("lint", "eslint"),),
    rank=20,
    programs=("eslint",),
    config_flags=("--config", "-c"),
    action="eslint",
    files=(
        *by_ending("eslint.config", "js mjs cjs ts mts cts"),
        *by_ending(".eslintrc", "js cjs"),
        *each_file("yaml", ".eslintrc.yaml .eslintrc.yml"),
        ToolFile(".eslintrc.json", "json5"),
        ToolFile(".eslintrc", "json5", may_be_yaml=True),
        package_json("eslintConfig"),
    ),
    base_endings=BASE_ENDINGS,
    directives=Directives(
        "javascript",
        (
            *disable_directives("eslint", also=("oxlint",)),
            Directive(
                b"eslint",
                r"""(?s)\A/\*\s*+eslint\s(?=.*?:[\s\["']*+(?:off|warn|0|1)\b)(?P<codes>(?:(?!\s--|\*/).)*+)""",
                "eslint",
                narrowed=rb"eslint\s",
            ),
        ),
    ),
    baselines=Baselines(
        _read_baseline,
        loaded_by(b"--suppressions-location"),
        usual_files=("eslint-suppressions.json", "oxlint-suppressions.json"),
    ),
    markers=('"count"', "--suppressions-location"),
    strictness=Strictness(
        (
            Setting(Role.EXCLUDE, "ignores|ignorePatterns", "--ignore-pattern"),
            Setting(Role.IGNORE, r"(?:overrides\.)?(rules\..+)", values="off|0"),
            Setting(Role.CEILING, "", "--max-warnings"),
        ),
        sections="eslintConfig",
        patterns="anywhere",
        operands=True,
        scopes="anywhere",
        limited_to=_limited_to,
        extra_entries=_ignore_file_entries,
    ),
    terms=Terms(
        harmless="name cache cache-(location|strategy)= format= -f= output-file= -o= concurrency= plugins root",
        tightens="extends=(?!.*disable).*(recommended|[sS]trict|stylistic).* "
        r"(linterOptions\.)?reportUnused\w+=(true|error) options.*no-restricted.*",
        loosens="fix=true quiet=true",
        rules=r"rules\..+",
        other_files=other_files("lines", ".eslintignore"),
    ),
)
