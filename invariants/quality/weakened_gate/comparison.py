"""All the ways in which a package's gates are weaker than in an earlier state of it."""

from collections.abc import Iterator

from audit.model import Malformed, Mode, Unverified
from audit.tools.catalogue import tools_of
from audit.tools.interface import Tool
from audit.tools.stand_ins import stand_in
from audit.tools.thresholds.readings import matters as may_hold_thresholds
from audit.views.change import ChangeView
from audit.views.package import PackageView
from invariants.quality.difference import Difference, Outcome
from invariants.quality.tool_settings.differences import setting_differences
from invariants.quality.weakened_gate.compilers import compiler_changes
from invariants.quality.weakened_gate.ignores import loosenings
from invariants.quality.weakened_gate.measure import shrinkage
from invariants.quality.weakened_gate.runs import dropped_checkers, runs_alike
from invariants.quality.weakened_gate.setups import Setup, setups
from invariants.quality.weakened_gate.weakening import Weakening


def matters(path: str) -> bool:
    """Whether a change to this file can weaken a check."""
    return may_hold_thresholds(path) or path.endswith(("CMakeLists.txt", "setup.py")) or ".eslintrc" in path


def _is_harmless(change: ChangeView) -> bool:
    return not change.among(matters) and not (change.removed and change.added)


def weakenings(package: PackageView, state: PackageView) -> Iterator[Weakening | Unverified]:
    at_base = state.repository is package.base_repository
    for found in setting_differences(package) if at_base else ():
        if isinstance(found, Difference) and found.outcome is Outcome.WEAKER:
            yield Weakening(found.subject, found.message, found.path, found.line)
    if at_base and _is_harmless(package.change) and not package.tree.ignored(package.folder):
        return
    yield from dropped_checkers(package, state)
    yield from compiler_changes(package, state)
    follow_moves = package.workspace.mode is Mode.RELEASE or (at_base and bool(package.change.removed))
    runs_of = package if runs_alike(package, state) else stand_in(state, matters)
    for tool in tools_of(state):
        if not tool.strictness.settings or (package.folder and package.identity.ecosystem != tool.ecosystem):
            continue
        try:
            old = setups(state, tool, runs_of)
        except Malformed:
            # Earlier settings that did not parse checked nothing.
            continue
        try:
            if old and (now := setups(package, tool, package)):
                yield from _of_tool(package, state, tool, old, now, follow_moves)
        except Unverified as unknown:
            yield unknown


def _of_tool(
    package: PackageView, state: PackageView, tool: Tool, old: list[Setup], now: list[Setup], follow_moves: bool
) -> Iterator[Weakening | Unverified]:
    """Compares all of a tool's runs with the earlier ones, and then only the runs in CI."""
    in_ci = [[setup for setup in side if setup.in_ci] for side in (old, now)]
    for before, after in [(old, now), *([(in_ci[0], in_ci[1])] if all(in_ci) else [])]:
        alike = package.folder == state.folder and _reaches_as_far(package, tool, before, after)
        if follow_moves or not alike:
            yield from shrinkage(package, state, tool, before, after, only_moved=alike)
        if _gist(before) != _gist(after):
            yield from loosenings(package, state, tool, before, after)


def _reaches_as_far(package: PackageView, tool: Tool, old: list[Setup], now: list[Setup]) -> bool:
    for setup in old:
        rivals = [one for one in now if one.folder == setup.folder]
        kept = any(one.entries.of_paths.gist == setup.entries.of_paths.gist for one in rivals)
        if not kept and not _reach(package, tool, [setup]) <= _reach(package, tool, rivals):
            return False
    return True


def _reach(package: PackageView, tool: Tool, side: list[Setup]) -> set[object]:
    """The path settings that may match this package's files."""
    folder = "" if tool.strictness.patterns in ("regex", "starred-regex", "finder") else package.folder
    return {(setup.folder, setup.entries.near(folder), setup.entries.narrowing) for setup in side}


def _gist(side: list[Setup]) -> set[object]:
    return {(setup.folder, setup.entries.of_rules) for setup in side}
