"""What is new and what is fixed since an earlier report."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from audit.model import Finding, Package, Report, Status
from audit.reports import summary
from audit.reports.summary import Entry

_LIKENESSES: tuple[Callable[[Finding], Hashable], ...] = (
    lambda finding: (finding.fingerprint, finding.path, finding.line),
    lambda finding: (finding.fingerprint, finding.path),
    lambda finding: finding.fingerprint,
)

Listed = list[tuple[str, Entry]]
"""Findings, each with its invariant."""


class Comparison(NamedTuple):
    new: Listed
    fixed: Listed


def compare(previous: Report, report: Report) -> Comparison:
    """A finding is fixed only if its invariant has now been checked in its package."""
    gone, new = _listed(previous), _listed(report)
    for likeness in _LIKENESSES:
        gone, new = _without(gone, new, likeness), _without(new, gone, likeness)
    checked = {
        (_key(row.package), result.invariant)
        for row in report.packages
        for result in row.results
        if result.status is not Status.SKIPPED and not result.reason
    }
    fixed = [(name, entry) for name, entry in gone if any((_key(one), name) in checked for one in entry.packages)]
    return Comparison(new, fixed)


def _key(package: Package) -> tuple[str, str | None]:
    return package.name, package.ecosystem


def _listed(report: Report) -> Listed:
    return [(group.invariant, entry) for group in summary.groups(report) for entry in group.entries]


def _without(these: Listed, those: Listed, likeness: Callable[[Finding], Hashable]) -> Listed:
    twins, left = Counter(likeness(entry.finding) for _, entry in those), []
    for name, entry in these:
        twins[key := likeness(entry.finding)] -= 1
        if twins[key] < 0:
            left.append((name, entry))
    return left
