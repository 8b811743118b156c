"""The TypeScript compiler as a type checker, with the baselines of tsc-baseline."""

import re
from collections.abc import Iterator

from audit.formats import paths
from audit.formats.documents import read_document
from audit.formats.values import dig, items, string, table
from audit.git.snapshot import Snapshot
from audit.pipelines.invocations import holder
from audit.tools.baselines import Baseline, Baselines, tally
from audit.tools.directives import Directive, Directives
from audit.tools.interface import Check, FileSyntax, Need, Tool, ToolFile
from audit.tools.needed_paths import keyed_paths
from audit.tools.node import BASE_ENDINGS, is_module, with_endings
from audit.tools.settings import parsed
from audit.tools.strictness import ON, Entry, Role, Setting, Strictness
from audit.tools.terms import Terms
from audit.tools.thresholds.rules import Thresholds, same_names
from audit.views.derived import derived

_TS_STRICT = (
    "noImplicitAny noImplicitThis strictNullChecks strictFunctionTypes strictBindCallApply "
    "strictPropertyInitialization strictBuiltinIteratorReturn useUnknownInCatchVariables alwaysStrict"
)
# A module may be mapped to its source. A declaration file in its place could make it `any`.
_SOURCES = r"compilerOptions\.paths=(?!.*\.d\.ts).* compilerOptions\.types"
_OUTPUT = (
    r"outDir= outFile= rootDir= declarationDir= tsBuildInfoFile= target= module= moduleResolution= moduleDetection= "
    r"lib= jsx\w*= newLine= noEmit declaration(Map)? emitDeclarationOnly (inline)?source(Map|s) incremental composite "
    "pretty removeComments stripInternal importHelpers esModuleInterop resolveJsonModule allowImportingTsExtensions "
    "rewriteRelativeImportExtensions force (extended)?diagnostics listFiles preserveWatchOutput"
)
_STRICTER = (
    r"no(Unused|Unchecked|PropertyAccess)\w+=true noEmitOnError=true checkJs=true isolated\w+=true "
    r"verbatimModuleSyntax=true erasableSyntaxOnly=true forceConsistent\w+=true"
)
_LAXER = r"(skip|allowUn|suppress)\w+=true"
_TS = (
    f"strict {_TS_STRICT} noUncheckedIndexedAccess exactOptionalPropertyTypes noImplicitOverride noImplicitReturns "
    "noFallthroughCasesInSwitch"
)


def _options(names: str) -> str:
    """Each compiler option both as a flag and as a key."""
    return " ".join(rf"(compilerOptions\.)?{name}" for name in names.split())


@derived
def _strict_by_default(tree: Snapshot, folder: str) -> bool:
    """TypeScript is strict from version 6 on."""
    manifest = tree.find(folder, ["package.json"])
    declared = tree.facts(read_document, manifest, "json").value if manifest else None
    version = dig(declared, "devDependencies", "typescript") or dig(declared, "dependencies", "typescript")
    if version == "catalog:" and tree.is_file("pnpm-workspace.yaml"):
        version = dig(tree.facts(read_document, "pnpm-workspace.yaml", "yaml").value, "catalog", "typescript")
    if major := re.search(r"\d{1,4}", str(version)):
        return int(major[0]) >= 6
    return bool(folder) and _strict_by_default(tree, paths.parent(folder))


@derived
def _references(tree: Snapshot, path: str) -> list[str]:
    named = (
        string(reference, "path") or "" for reference in items(parsed(tree, "typescript", path).value, "references")
    )
    targets = (paths.join(paths.parent(path), name) for name in named)
    return list(dict.fromkeys(filter(None, (tree.find("", [one, f"{one}/tsconfig.json"]) for one in targets))))


def _projects(tree: Snapshot, path: str) -> Iterator[str]:
    """The file itself, unless it only lists references, and the projects of the same package that it refers to."""
    value, home = parsed(tree, "typescript", path).value, holder(tree, paths.parent(path))
    if not items(value, "references") or dig(value, "files") != [] or dig(value, "include"):
        yield path
    yield from (found for found in _references(tree, path) if holder(tree, paths.parent(found)) == home)


def _empty_file_list(tree: Snapshot, path: str) -> Iterator[Entry]:
    if dig(parsed(tree, "typescript", path).value, "files") == []:
        yield Entry(Role.INCLUDE, "files", "[]", "", paths.parent(path), path, ("files",))


def _needs(data: bytes, syntax: FileSyntax) -> Iterator[Need]:
    found = keyed_paths(data, syntax, "extends files references.*.path").items()
    return (with_endings(need) for keys, need in found if "extends" not in keys or not is_module(need.path))


def _read_baseline(source: bytes) -> Baseline | None:
    value = read_document(source, "json5").value if source.lstrip().startswith(b"{") else None
    errors = table(value, "errors").values() if dig(value, "meta", "baselineFileVersion") else ()
    return tally("typescript", ((string(error, "file"), dig(error, "count")) for error in errors))


TOOL = Tool(
    "typescript",
    "npm",
    checks=(
        Check("types", "tsc", unless="--clean|--noCheck", also_builds=True),
        Check("types", "tsgo vue-tsc", unless="--clean|--noCheck"),
    ),
    rank=19,
    programs=("tsc", "tsgo", "vue-tsc"),
    config_flags=("--project", "-p", "--build", "-b"),
    files=(ToolFile("tsconfig.json", "json5", may_be_blank=True),),
    variants="tsconfig.*.json",
    extends="extends",
    base_endings=(".json", "/tsconfig.json", *BASE_ENDINGS),
    here="${configDir}",
    reads_below=True,
    needs=_needs,
    follows_build=True,
    thresholds=Thresholds(
        tables=(("compilerOptions",),),
        keys=same_names(_TS.split()),
        flags=same_names(_TS.split(), "--"),
        defaults={"strict": _strict_by_default},
        implies={"strict": tuple(_TS_STRICT.split())},
        projects=_projects,
    ),
    directives=Directives(
        "javascript",
        (
            Directive(
                b"@ts-",
                r"(?:\A///?|(?m:^)[ \t]*+[/*]*+(?=.*\*/\Z))[ \t]*+@ts-(?P<word>ignore|expect-error)",
                "@ts-{}",
                asserts="@ts-expect-error",
            ),
            Directive(b"@ts-", r"\A///?\s*+(?i:@ts-nocheck)(?![^\s:])", "@ts-nocheck", reach="header"),
        ),
    ),
    baselines=Baselines(_read_baseline),
    markers=('"baselineFileVersion"',),
    strictness=Strictness(
        (
            Setting(Role.INCLUDE, "include|files"),
            Setting(Role.EXCLUDE, "exclude"),
            Setting(Role.IGNORE, r"compilerOptions\.(noCheck)", values=ON),
        ),
        only=(".ts", ".tsx", ".mts", ".cts"),
        all_files_key="compilerOptions.checkJs",
        paths_from_each_file=True,
        references=_references,
        extra_entries=_empty_file_list,
    ),
    terms=Terms(
        harmless=f"display ts-node typedocOptions {_options(_OUTPUT)}",
        tightens=f"references {_options(_STRICTER)} {_SOURCES}",
        loosens=f"{_options(_LAXER)} {_SOURCES}",
        spelling="any-case",
    ),
)
