"""Jest, a test runner for JavaScript."""

import re
from collections.abc import Callable, Iterator, Sequence

from audit.formats import paths
from audit.tools.interface import Check, FileSyntax, Need, Tool, ToolFile
from audit.tools.needed_paths import keyed_paths
from audit.tools.node import (
    BASE_ENDINGS,
    COVERAGE_OFF,
    COVERAGE_ON,
    METRICS,
    by_ending,
    by_path,
    coverage_switch,
    is_module,
    is_named_by,
    matches_glob,
    package_json,
    with_endings,
)
from audit.tools.patterns import searching
from audit.tools.strictness import Role, Setting, Strictness
from audit.tools.terms import BY_DEFAULT, OPERANDS, Fact, Facts, Selection, Terms
from audit.tools.thresholds.rules import Thresholds, same_names

_USUAL_TESTS = r"(?:^|/)__tests__/|[./](?:test|spec)\.[cm]?[jt]sx?$"
_TOP = (".", "./", "<rootDir>", "<rootDir>/")
_PATH_KEYS = (
    "setupFiles setupFilesAfterEnv globalSetup roots "
    "jest.setupFiles jest.setupFilesAfterEnv jest.globalSetup jest.roots"
)


def _needs(data: bytes, syntax: FileSyntax) -> Iterator[Need]:
    found = keyed_paths(data, syntax, _PATH_KEYS).items()
    return (with_endings(need) for keys, need in found if "roots" in keys or not is_module(need.path))


def _left_out(facts: Facts, home: str, path: str) -> Fact | None:
    def is_found(fact: Fact) -> bool:
        return searching(fact.value.replace("<rootDir>/", "^/").replace("<rootDir>", "^"), home)(path)

    globs = facts.get("testMatch", ())
    wanted = [fact for fact in globs if not fact.value.startswith("!")]
    patterns = [*facts.get("testPathPattern", ()), *facts.get("testPathPatterns", ())]
    if not paths.within(path, home) or not (wanted or "testRegex" in facts or re.search(_USUAL_TESTS, path)):
        return BY_DEFAULT
    conditions: list[tuple[Sequence[Fact], Callable[[Fact], bool]]] = [
        (wanted, lambda fact: matches_glob(fact, home, path)),
        (facts.get("testRegex", ()), is_found),
        (facts.get("roots", ()), lambda fact: fact.value in _TOP or matches_glob(fact, home, path)),
        (facts.get(OPERANDS, ()), lambda fact: is_named_by(fact, path)),
        (patterns, is_found),
    ]
    unmet = [stated[0] for stated, holds in conditions if stated and not any(map(holds, stated))]
    unmet += [fact for fact in globs if fact not in wanted and matches_glob(fact, home, path)]
    return next(iter(unmet), None) or next(filter(is_found, facts.get("testPathIgnorePatterns", ())), None)


ISOLATION = (
    r"(restore|clear)Mocks=true code=(before|after)Each\(\(\)=>\{?"
    r"((jest|vi)\.((restore|clear)AllMocks|useRealTimers)\(\)|expect\.hasAssertions\(\))+\}?\)"
)
"""Settings and hooks that keep one test from affecting the next, or from asserting nothing."""
TOOL = Tool(
    "jest",
    "npm",
    checks=(
        Check("tests", "jest"),
        Check("coverage", "jest", COVERAGE_ON, COVERAGE_OFF),
    ),
    rank=15,
    programs=("jest",),
    config_flags=("--config", "-c"),
    files=(
        *by_ending("jest.config", "js ts mjs mts cjs cts"),
        ToolFile("jest.config.json", "json5"),
        package_json("jest"),
    ),
    base_endings=BASE_ENDINGS,
    full_arguments=coverage_switch("jest", ("collectCoverage",), ("jest", "collectCoverage")),
    here="<rootDir>",
    reads_below=True,
    needs=_needs,
    follows_build=True,
    thresholds=Thresholds(
        tables=(("coverageThreshold", "global"), ("jest", "coverageThreshold", "global")),
        keys=same_names(METRICS),
        numbers=METRICS,
        scopes=by_path(("coverageThreshold",), ("jest", "coverageThreshold")),
        scopes_override=True,
        whole_key="coverageThreshold",
        json_flags=("--coverageThreshold", "--coverage-threshold"),
    ),
    strictness=Strictness(
        (
            Setting(Role.INCLUDE, "collectCoverageFrom", "--collectCoverageFrom"),
            Setting(Role.EXCLUDE, "coveragePathIgnorePatterns", "--coveragePathIgnorePatterns"),
        ),
        sections="jest",
        patterns="regex",
        measures=True,
        coverage_flags=("--coverage",),
    ),
    terms=Terms(
        harmless="coverage$ collectCoverage$ coverage(Directory|Reporters)= reporters= displayName (no-)?cache "
        "cacheDirectory= maxWorkers= -w= runInBand -i bail silent notify json outputFile= logHeapUsage "
        "workerIdleMemoryLimit= watchPlugins slowTestThreshold detectOpenHandles",
        valued="testPathIgnorePatterns= testPathPatterns?= testMatch= testRegex= roots= -t=",
        tightens=f"errorOnDeprecated=true ci=true randomize=true {ISOLATION}",
        loosens="passWithNoTests=true -t testNamePattern onlyChanged -u updateSnapshot forceExit",
        limits="testTimeout",
        hook_keys="setupFiles setupFilesAfterEnv globalSetup globalTeardown testEnvironment testResultsProcessor "
        "testSequencer",
        selection=Selection(
            f"{OPERANDS} roots testMatch testRegex testPathIgnorePatterns testPathPatterns?",
            _left_out,
            delegates="projects",
        ),
    ),
)
