"""Biome, a linter and formatter for JavaScript."""

from collections.abc import Iterator

from audit.tools.directives import LINE_START, OPENING, Directive, Directives
from audit.tools.interface import Check, FileSyntax, Need, Tool, each_file
from audit.tools.needed_paths import keyed_paths
from audit.tools.node import is_module
from audit.tools.strictness import OFF, Role, Setting, Strictness
from audit.tools.terms import Terms


def _needs(data: bytes, syntax: FileSyntax) -> Iterator[Need]:
    return (need for need in keyed_paths(data, syntax, "extends").values() if not is_module(need.path))


TOOL = Tool(
    "biome",
    "npm",
    checks=(
        Check("lint", "biome", r"^(check|lint|ci)\b"),
        Check("style", "biome", r"^(check|format|ci)\b", "--write"),
    ),
    rank=21,
    programs=("biome",),
    config_flags=("--config-path",),
    files=each_file("json5", "biome.json biome.jsonc .biome.json .biome.jsonc"),
    reads_below=True,
    needs=_needs,
    follows_build=True,
    directives=Directives(
        "javascript",
        (
            Directive(
                b"biome-ignore",
                rf"(?:{OPENING}|{LINE_START})biome-(?P<word>ignore(?:-all|-start)?)\s++"
                r"(?P<codes>(?:lint|assist|format|syntax|plugin)\b[^:\n]*+):",
                "biome-{}",
            ),
        ),
    ),
    strictness=Strictness(
        (
            Setting(Role.INCLUDE, r"files\.includes?"),
            Setting(Role.FILTER, r"linter\.includes?"),
            Setting(Role.EXCLUDE, r"(?:files|linter)\.ignore"),
            Setting(Role.IGNORE, r"(?:overrides\.)?linter\.(rules\.\w+(?:\.\w+)?)(?:\.level)?", values="off"),
            Setting(Role.IGNORE, r"(?:overrides\.)?(linter\.enabled|linter\.rules\.recommended)", values=OFF),
        ),
        patterns="anywhere",
        operands=True,
    ),
    terms=Terms(
        harmless="reporter= max-diagnostics= vcs",
        tightens=r"error-on-warnings=true linter\.(enabled|rules\.recommended)=true",
        rules=r"linter\.rules\.\w+\.\w+",
        commands="check lint ci format",
    ),
)
