"""Ruff, a linter and formatter for Python."""

from audit.tools.directives import BRACKETS, Directive, Directives
from audit.tools.flake8 import in_group
from audit.tools.interface import Check, Tool, each_file
from audit.tools.needed_paths import needs_at_keys
from audit.tools.python_packaging import pyproject
from audit.tools.strictness import Role, Setting, Strictness
from audit.tools.terms import Terms

_NOQA = r"(?i:noqa)(?:\s*+:\s*+(?P<codes>[A-Z]++\d++(?:[,\s]*+[A-Z]++\d++)*+)|\b)"

TOOL = Tool(
    "ruff",
    "python",
    checks=(
        Check("lint", "ruff", unless="^(format|clean|version)|--fix-only"),
        Check("style", "ruff", "^format.*--(check|diff)"),
    ),
    rank=8,
    programs=("ruff",),
    config_flags=("--config",),
    action="ruff check",
    files=(*each_file("toml", ".ruff.toml ruff.toml"), pyproject("ruff")),
    extends="extend",
    reads_below=True,
    needs=needs_at_keys("extend tool.ruff.extend"),
    directives=Directives(
        "python",
        (
            Directive(b"noqa", rf"#\s*+{_NOQA}", "noqa", ": {}", "line", also=("flake8",)),
            Directive(b"noqa", rf"\A#\s*+ruff\s*+:\s*+{_NOQA}", "ruff: noqa", ": {}"),
            Directive(b"noqa", rf"\A#\s*+(?i:flake8)\s*+[:=]\s*+{_NOQA}", "flake8: noqa", ": {}", also=("flake8",)),
            Directive(
                b"ruff",
                rf"(?<![`'\"])#\s*+ruff\s*+:\s*+(?P<word>disable|ignore|file-ignore)(?=\s*+\[){BRACKETS}",
                "ruff: {}",
                "[{}]",
            ),
        ),
    ),
    strictness=Strictness(
        (
            Setting(Role.FILTER, "include"),
            Setting(Role.EXCLUDE, r"(?:extend-)?(exclude)", "--exclude --extend-exclude"),
            Setting(
                Role.IGNORE, r"(?:extend-)?(ignore|per-file-ignores)", "--ignore --extend-ignore --per-file-ignores"
            ),
            Setting(Role.KEEP, r"(?:extend-)?(select)", "--select --extend-select"),
        ),
        sections=r"tool\.ruff\.lint|tool\.ruff|lint",
        patterns="wild",
        operands=True,
        commas=True,
        modules=True,
        scopes="anywhere",
        other_kind="style",
        in_group=in_group,
        default_rules=("E4", "E7", "E9", "F"),
    ),
    terms=Terms(
        harmless="output-(format|file)= cache-dir= no-cache show-(fixes|source) statistics required-version check "
        r"diff (extend-)?(un)?fixable no-fix exit-non-zero-on-fix force-exclude",
        loosens="fix=true",
        limits=r"line-length \w+\.max\w+",
        commands="check format",
    ),
)
