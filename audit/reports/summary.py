"""Regroups a report for display: by invariant, with a finding that several packages share listed once."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from audit.model import Finding, Level, Mode, Package, PackageReport, Report, Verdict
from audit.reports.wording import counted

LEVEL_TITLES = {
    Level.ERROR: "Errors",
    Level.REVIEW: "To review",
    Level.WARNING: "Warnings",
    Level.DEBT: "Debt, not blocking",
    Level.WAIVED: "Waived",
}
_RELEASE_WORDS = {Verdict.PASS: "READY", Verdict.FAIL: "BLOCKED", Verdict.INCOMPLETE: "INCOMPLETE"}


class Entry(NamedTuple):
    finding: Finding
    packages: list[Package]

    @property
    def holder(self) -> str:
        return holders(self.packages)


class Group(NamedTuple):
    """What one invariant found at one level."""

    invariant: str
    level: Level
    entries: list[Entry]


def name_of(package: Package) -> str:
    return "(root)" if package.name == "." else package.name


def verdict_word(mode: Mode, verdict: Verdict) -> str:
    return _RELEASE_WORDS[verdict] if mode is Mode.RELEASE else verdict.upper()


def proper(report: Report) -> list[PackageReport]:
    """The rows of packages, without those of roots."""
    return [row for row in report.packages if row.package.kind == "package"]


def extent(report: Report) -> str:
    """A phrase for how many packages have the report's verdict, such as "2 of 45 packages"."""
    packages = proper(report)
    matching = sum(row.verdict is report.verdict for row in packages)
    root = any(row.verdict is report.verdict for row in report.packages if row.package.kind == "root")
    if not packages and not root:
        return "nothing to release" if report.mode is Mode.RELEASE else "no package changed"
    if report.verdict is Verdict.PASS or (len(report.packages) == 1 and not root):
        return counted(len(packages), "package") if packages else "the root"
    if not matching:
        return f"the root, and none of {counted(len(packages), 'package')}" if packages else "the root"
    return f"{matching:,} of {counted(len(packages), 'package')}{' and the root' if root else ''}"


def entries(report: Report, *levels: Level) -> dict[str, list[Entry]]:
    """The findings of these levels, by invariant."""
    order = (result.invariant for row in report.packages[:1] for result in row.results)
    grouped: dict[str, dict[tuple[object, ...], Entry]] = {invariant: {} for invariant in order}
    for row in report.packages:
        for result in filter(attrgetter("findings"), row.results):
            group = grouped.setdefault(result.invariant, {})
            for finding in result.findings:
                if finding.level in levels:
                    key = (finding.fingerprint, finding.path, finding.line, finding.level)
                    holders = group.setdefault(key, Entry(finding, [])).packages
                    if row.package not in holders[-1:]:
                        holders.append(row.package)
    return {invariant: list(group.values()) for invariant, group in grouped.items() if group}


def groups(report: Report) -> list[Group]:
    """All findings, grouped by level and invariant, with errors first."""
    return [Group(name, level, found) for level in Level for name, found in entries(report, level).items()]


def headline(report: Report) -> str:
    return f"{verdict_word(report.mode, report.verdict)}: {extent(report)}"


def anchor(entry: Entry) -> str:
    """The finding's path, or else its package's, for formats that require a path."""
    return entry.finding.path or entry.packages[0].path


def tally(found: list[Entry]) -> str:
    return f"{len(found):,} in {holders({package for entry in found for package in entry.packages})}"


def holders(packages: Collection[Package]) -> str:
    """The name of a single package, or a count of several in which a root is no package."""
    if len(packages) == 1:
        return name_of(*packages)
    count = sum(package.kind == "package" for package in packages)
    roots = "the root" if len(packages) - count == 1 else counted(len(packages) - count, "root")
    return counted(count, "package") + (f" and {roots}" if count < len(packages) else "")


def by_fix(found: Iterable[Entry]) -> dict[str, list[Entry]]:
    """The findings that each fix is for. A waived finding needs none, and stands under the empty text."""
    grouped: dict[str, list[Entry]] = {}
    for entry in found:
        grouped.setdefault("" if entry.finding.level is Level.WAIVED else entry.finding.fix, []).append(entry)
    return grouped


def examples(found: list[Entry], most: int) -> list[Entry]:
    """Some of the findings, in their order: first one for each fix, then one for each package, then the others."""
    backwards = list(enumerate(found))[::-1]
    of_fixes = {entry.finding.fix: at for at, entry in backwards}
    of_holders = {entry.holder: at for at, entry in backwards}
    preferred = dict.fromkeys([*sorted(of_fixes.values()), *sorted(of_holders.values()), *range(len(found))])
    return [found[at] for at in sorted(list(preferred)[:most])]


def numbered(report: Report) -> Iterator[tuple[Group, Entry, str]]:
    """Each finding that is not waived, with an id that tells it from others with the same fingerprint."""
    seen = Counter[str]()
    for group in groups(report):
        for entry in () if group.level is Level.WAIVED else group.entries:
            fingerprint = entry.finding.fingerprint
            seen[fingerprint] += 1
            yield group, entry, f"{fingerprint}:{seen[fingerprint]}"
