"""What a run did not check, where and why."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from audit.model import NOT_A_PACKAGE, NOT_SELECTED, Package, Report, Result, Status


class Gap(NamedTuple):
    """One cause for which an invariant was not checked, or not in full, in some packages."""

    invariant: str
    reason: str
    packages: list[Package]
    status: Status
    """Skipped or unverified."""
    blocks: bool


class Cause(NamedTuple):
    """The gaps that have one reason in the same packages, such as all that a broken manifest leaves."""

    invariants: list[str]
    reason: str
    packages: list[Package]
    status: Status
    blocks: bool


class Coverage(NamedTuple):
    """Where an invariant ran, and every gap that it left."""

    ran: list[Package]
    gaps: list[Gap]


def coverage(report: Report) -> dict[str, Coverage]:
    ran: dict[str, list[Package]] = {}
    missed: dict[tuple[str, str, Status, bool], list[Package]] = defaultdict(list)

    def lists_for(result: Result) -> Iterator[list[Package]]:
        packages = ran.setdefault(result.invariant, [])
        if result.reason == NOT_A_PACKAGE:
            return
        if result.status is not Status.SKIPPED:
            yield packages
        status = Status.SKIPPED if result.status in (Status.SKIPPED, Status.PASS) else Status.UNVERIFIED
        blocks = status is Status.UNVERIFIED and result.level in report.scope.blocking
        yield from (missed[result.invariant, reason, status, blocks] for reason in reasons(result))

    # Most packages have the same results.
    known: dict[Result, list[list[Package]]] = {}
    for row in report.packages:
        for result in row.results:
            bare = result._replace(findings=()) if result.findings else result
            if (lists := known.get(bare)) is None:
                lists = known[bare] = list(lists_for(bare))
            for packages in lists:
                packages.append(row.package)
    found = {name: Coverage(packages, []) for name, packages in ran.items()}
    for (name, reason, status, blocks), packages in missed.items():
        found[name].gaps.append(Gap(name, reason, packages, status, blocks))
    return found


def reasons(result: Result) -> tuple[str, ...]:
    return result.causes or ((result.reason,) if result.reason else ())


def gaps(report: Report) -> list[Gap]:
    """The gaps that a user can close, with those that block first."""
    found = []
    for ran, missed in coverage(report).values():
        checked = set(ran)
        # The reason for a skip that the user can remove has the form "cause; what to do".
        found += [gap for gap in missed if not checked.isdisjoint(gap.packages) or ("; " in gap.reason and not ran)]
    return sorted(found, key=lambda gap: (not gap.blocks, gap.status is Status.SKIPPED))


def causes(report: Report) -> list[Cause]:
    found: dict[tuple[object, ...], Cause] = {}
    for gap in gaps(report):
        # The first gap decides whether the cause blocks, and those that block come first.
        found.setdefault((gap.reason, *gap.packages), Cause([], *gap[1:])).invariants.append(gap.invariant)
    return list(found.values())


def blocking(report: Report) -> Iterator[tuple[Gap, str]]:
    """Each gap that blocks, with an id that tells it from the other gaps of its invariant."""
    seen = Counter[str]()
    for gap in gaps(report):
        if gap.blocks:
            seen[gap.invariant] += 1
            yield gap, gap.invariant if seen[gap.invariant] == 1 else f"{gap.invariant}:{seen[gap.invariant]}"


def ran_nowhere(report: Report) -> dict[str, list[Gap]]:
    """The invariants that were selected and yet skipped in every package, each with its reasons."""
    return {
        name: missed
        for name, (ran, missed) in coverage(report).items()
        if not ran and any(gap.reason != NOT_SELECTED for gap in missed)
    }
