"""The results of the last run that still hold after edits to code files, and the record that lets the next run tell."""

from collections.abc import Hashable, Set
from typing import NamedTuple

from audit.engine.shards import share
from audit.engine.state import ROW, state_of
from audit.model import PackageReport, Report, Result
from audit.system.inputs import digest
from audit.system.reads import Reads, undone_by
from audit.views.declaration import Phase
from audit.views.package import PackageView, WorkspaceView
from audit.views.waivers import offered


class Grounds(NamedTuple):
    """What the results of a report rest on, apart from the inputs that they all share."""

    setting: Hashable
    """A digest of the policy and the selected packages, which were worked out before any result."""
    reads: list[dict[str, Reads]]
    """For each package of the report, the code that each invariant read, if it read any."""


class Earlier(NamedTuple):
    """A report whose inputs are all unchanged, except for the content of the `edited` files."""

    report: Report
    grounds: Grounds | None
    edited: Set[str]


class Standing(NamedTuple):
    """The parts of a package's earlier row that still hold."""

    row: PackageReport | None
    results: dict[str, Result]


def _setting(workspace: WorkspaceView) -> Hashable:
    return digest((workspace.policy, [package.identity for package in workspace.audited]))


def grounds_of(workspace: WorkspaceView) -> Grounds:
    state = state_of(workspace)
    return Grounds(
        _setting(workspace), [state.reads[package] for package in share(state.audited, workspace.scope.shard)]
    )


def standing(
    earlier: Earlier | None, workspace: WorkspaceView, packages: list[PackageView]
) -> dict[PackageView, Standing]:
    """What need not be worked out again for each package. Its reads become those of this run."""
    if earlier is None or earlier.grounds is None or earlier.grounds.setting != _setting(workspace):
        return {package: Standing(None, {}) for package in packages}
    # Which waivers are in use is learnt only by running their invariants.
    always = {waiver.invariant for waiver in offered(workspace)}
    always |= {name for name, invariant in workspace.invariants.items() if invariant.phase is Phase.LAST}
    is_undone, found = undone_by(earlier.edited), {}
    for package, row, reads in zip(packages, earlier.report.packages, earlier.grounds.reads, strict=True):
        undone = always.union(name for name in reads if is_undone(reads[name]))
        state_of(workspace).reads[package] = {name: reads[name] for name in reads.keys() - undone}
        results = {result.invariant: result for result in row.results if result.invariant not in undone}
        found[package] = Standing(None if ROW in undone else row, results)
    return found
