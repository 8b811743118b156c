"""mypy, a type checker for Python, with the baselines of mypy-baseline."""

import re
from collections.abc import Iterator
from typing import Any

from audit.formats.positions import KeyPath
from audit.formats.values import dig, items, strings, table
from audit.tools.baselines import Baseline, Baselines, loaded_by, tally
from audit.tools.directives import BRACKETS, Directive, Directives
from audit.tools.interface import Check, FileSyntax, Need, Tool, ToolFile, each_file
from audit.tools.needed_paths import keyed_paths
from audit.tools.python_packaging import pyproject
from audit.tools.strictness import ON, Role, Setting, Strictness
from audit.tools.terms import Terms
from audit.tools.thresholds.rules import Thresholds, same_names

_MYPY_STRICT = (
    "disallow_any_generics disallow_subclassing_any disallow_untyped_calls disallow_untyped_defs "
    "disallow_incomplete_defs check_untyped_defs disallow_untyped_decorators warn_redundant_casts warn_unused_ignores "
    "warn_return_any no_implicit_reexport strict_equality extra_checks"
)
_MYPY_EXTRA = "strict_optional warn_unreachable disallow_any_explicit disallow_any_unimported"


def _opposite(name: str) -> str:
    return name.removeprefix("dis") if name.startswith("disallow") else name[3:] if name[:3] == "no_" else f"no_{name}"


_MYPY = same_names(f"strict {_MYPY_STRICT} {_MYPY_EXTRA}".split()) | {
    _opposite(name): f"!{name}" for name in f"{_MYPY_STRICT} {_MYPY_EXTRA}".split()
}


def _by_module(value: Any) -> Iterator[tuple[str, KeyPath]]:
    for section in table(value):
        if section.startswith("mypy-"):
            yield from ((module.strip(), (section,)) for module in section.removeprefix("mypy-").split(","))
    for index, override in enumerate(items(dig(value, "tool", "mypy"), "overrides")):
        yield from ((module, ("tool", "mypy", "overrides", index)) for module in strings(override, "module"))


def _needs(data: bytes, syntax: FileSyntax) -> Iterator[Need]:
    for need in keyed_paths(data, syntax, "files mypy.files tool.mypy.files").values():
        yield from (need._replace(path=path.strip()) for path in need.path.split(","))


def _loads(source: bytes) -> list[str]:
    # Other programs have options of these names too.
    return loaded_by(b"baseline_path", b"--baseline-path")(source) if re.search(rb"mypy[-_]baseline", source) else []


def _read_loaded(source: bytes) -> Baseline | None:
    return tally("mypy", ((path.decode(), 1) for path in re.findall(rb"(?m)^([^:\n]++):[\d:]*+ error: ", source)))


def _read_baseline(source: bytes) -> Baseline | None:
    # mypy-baseline sets every line number to 0, which distinguishes its file from a log.
    files = re.findall(rb"(?m)^([^:\s][^:\n]*+):0: error: ", source)
    is_list = re.match(rb"(?:\s++|#.*+)*+[^:\n]++:0: (?:error|note): ", source)
    return tally("mypy", ((path.decode(), 1) for path in files)) if is_list else None


TOOL = Tool(
    "mypy",
    "python",
    checks=(Check("types", "mypy dmypy"),),
    rank=7,
    programs=("mypy",),
    config_flags=("--config-file",),
    action="mypy",
    files=(*each_file("ini", "mypy.ini .mypy.ini"), pyproject("mypy"), ToolFile("setup.cfg", "ini", ("mypy",))),
    here="$MYPY_CONFIG_FILE_DIR",
    needs=_needs,
    follows_build=True,
    thresholds=Thresholds(
        tables=(("mypy",), ("tool", "mypy")),
        keys=_MYPY,
        flags={f"--{key.replace('_', '-')}": name for key, name in _MYPY.items()},
        defaults={"strict": False, "strict_optional": True},
        implies={"strict": tuple(_MYPY_STRICT.split())},
        overriding_flag="strict",
        scopes=_by_module,
        scopes_override=True,
        empty_config_disables=True,
    ),
    directives=Directives(
        "python",
        (
            Directive(
                b"ignore",
                rf"#\s*+type:\s*+ignore\b{BRACKETS}",
                "type: ignore",
                "[{}]",
                "line",
                also=("pyright", "pyrefly", "ty"),
            ),
            Directive(
                b"mypy:",
                r"\A# mypy: (?=.*?(?:\b(?:ignore|disable|allow|no|implicit)[-_]|=\s*+(?i:false|no|off|0)\b))"
                r"(?P<codes>[\w-]++\s*+(?:[=,][^#]*+|(?=#)|\Z))",
                "mypy:",
            ),
        ),
    ),
    baselines=Baselines(_read_baseline, _loads, _read_loaded, ("mypy-baseline.txt",)),
    markers=(":0: error: ", "mypy-baseline", "mypy_baseline"),
    strictness=Strictness(
        (
            Setting(Role.INCLUDE, "files|packages|modules", "-p --package"),
            Setting(Role.EXCLUDE, "exclude", "--exclude"),
            Setting(Role.IGNORE, r"(?:overrides\.)?(ignore_errors)", values=ON),
            Setting(Role.IGNORE, r"(?:overrides\.)?(disable_error_code)", "--disable-error-code"),
            Setting(Role.KEEP, "enable_error_code", "--enable-error-code"),
        ),
        sections=r"tool\.mypy|mypy",
        patterns="regex",
        operands=True,
        commas=True,
        modules=True,
    ),
    terms=Terms(
        harmless=r"pretty (show|hide)_\w+ (no_)?(error_summary|incremental) cache_dir= sqlite_cache cache_fine_grained "
        r"junit_xml= \w+_report= output= warn_unused_configs install-types non-interactive",
        tightens=r"(disallow|warn|strict)\w+=true no_implicit_optional=true local_partial_types=true",
        loosens=r"ignore_missing_imports=true (allow|no_warn|implicit)\w+=true follow_imports=(skip|silent)",
        spelling="prefix",
    ),
)
