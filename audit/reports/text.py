"""The text report: one screen for a workspace, every finding for one package, and every result with `--verbose`."""

import shlex
import textwrap
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from audit.model import NOT_SELECTED, Finding, Level, Mode, PackageReport, Report, Result, Status, Verdict
from audit.reports import Style, gaps, summary
from audit.reports.summary import Entry
from audit.reports.wording import advice_title, counted, indented, place, printable

SCREEN_LINES = 24
WIDTH = 120

_MOST_ALIKE = 5
_COLOURS = {"fail": "1;31", "incomplete": "1;33", "unverified": "33", "review": "35", "warn": "33", "pass": "32"}
_LABEL = 21
_GAP_LINES = 7

_Stated = dict[Hashable, str]
"""The findings that were printed, each with the package under which it stands."""


def render(report: Report, style: Style) -> str:
    word = _paint(style, summary.verdict_word(report.mode, report.verdict), _COLOURS[report.verdict])
    trust = " · local trust" if report.policy.trust == "local" and not report.policy.origin.startswith("--") else ""
    lines = [f"{word}  {summary.extent(report)} · policy {printable(report.policy.origin)}{trust}"]
    if style.verbose or len(report.packages) == 1:
        stated: _Stated = {}
        lines += [line for row in report.packages for line in ("", *_package(report, row, style, stated))]
        lines += _paragraph([*_notes(report), *_next_step(report, full=True)])
    else:
        footer = _paragraph([*_counts(report), *_gaps(report), *_notes(report), *_next_step(report, full=False)])
        lines += [*_overview(report, style, SCREEN_LINES - 1 - len(footer)), *footer]
    if advice := report.advice:
        wrapped = [part for line in advice.lines for part in textwrap.wrap(line, WIDTH - _LABEL - 2) or [""]]
        lines += ["", *_labelled("Advice", advice_title(advice)), *_detail(wrapped, _LABEL)]
    return "".join(f"{line.rstrip()}\n" for line in lines)


def _paint(style: Style, text: str, colour: str) -> str:
    return f"\x1b[{colour}m{text}\x1b[0m" if style.colour else text


def _paragraph(lines: list[str]) -> list[str]:
    return ["", *lines] if lines else []


def _labelled(label: str, text: str, most: int = 99) -> list[str]:
    lines = textwrap.wrap(printable(text), WIDTH - _LABEL, max_lines=most, break_on_hyphens=False, placeholder=" …")
    return [
        indented(line, _LABEL) if row or not label else label.ljust(_LABEL) + line for row, line in enumerate(lines)
    ]


def _cause(invariant: str, finding: Finding) -> Hashable:
    return invariant, finding.level, finding.path, finding.line, finding.message, finding.fix, finding.detail


def _causes(report: Report, *levels: Level) -> dict[str, list[Entry]]:
    """The findings by invariant. Those that read the same are one if they have a file, or if every package has them."""
    merged, everyone = dict[str, list[Entry]](), {row.package for row in summary.proper(report)}
    for name, found in summary.entries(report, *levels).items():
        alike: dict[Hashable, list[Entry]] = {}
        for entry in found:
            alike.setdefault(_cause(name, entry.finding), []).append(entry)
        for entries in alike.values():
            packages = list(dict.fromkeys(package for entry in entries for package in entry.packages))
            is_one = len(packages) > 1 and (entries[0].finding.path or everyone <= set(packages))
            merged.setdefault(name, []).extend([Entry(entries[0].finding, packages)] if is_one else entries)
    return merged


def _overview(report: Report, style: Style, room: int) -> list[str]:
    """The blocking findings, or else those to review, with as many examples as fit into `room` lines."""
    groups = _causes(report, *report.scope.blocking) or _causes(report, Level.REVIEW)
    for examples in range(8, 0, -1):
        lines = [line for name, found in groups.items() for line in _group(name, found, examples, style)]
        if len(lines) <= room:
            return lines
    lines = [line for name, found in groups.items() for line in _group(name, found, 1, style)[1:3]]
    if len(lines) < room:
        return _paragraph(lines)
    counts = [f"{name} {len(found):,}" for name, found in groups.items()]
    for shown in range((room - 2) // 2, 0, -1):
        mixed = [*lines[: 2 * shown], *_labelled("Also blocking", " · ".join(counts[shown:]))]
        if len(mixed) < room:
            return _paragraph(mixed)
    return _paragraph(_labelled("Blocking", " · ".join(counts)))


def _group(name: str, found: list[Entry], examples: int, style: Style) -> list[str]:
    by_fix = summary.by_fix(summary.examples(found, examples))
    shown = [entry for alike in by_fix.values() for entry in alike]
    rows = [(printable(entry.holder), printable(place(entry.finding)), entry.finding.message) for entry in shown]
    widths = [max(len(row[column]) for row in rows) for column in (0, 1)]
    heading = _paint(style, name, "1") + (f"  {summary.tally(found)}" if len(found) > len(shown) else "")
    texts = [f"{holder:{widths[0]}}  {where:{widths[1]}}  {printable(message)}" for holder, where, message in rows]
    if max(map(len, texts)) + 2 > WIDTH:
        # Too wide for columns: drop the package's name, since the path shows it.
        texts = [f"{where or holder}  {printable(message)}" for holder, where, message in rows]
    lines, remaining = ["", heading], iter(texts)
    for fix, alike in by_fix.items():
        lines += [indented(text, 2) for text in islice(remaining, len(alike))]
        lines += _detail(alike[-1].finding.detail[-examples:], 2) if examples > 1 else []
        lines.append(_fix(style, fix, 2))
    return lines


def _fix(style: Style, fix: str, depth: int) -> str:
    return _paint(style, indented(printable(fix), depth), "2")


def _counts(report: Report) -> Iterator[str]:
    for level, label in summary.LEVEL_TITLES.items():
        groups = {} if level is Level.ERROR else _causes(report, level)
        yield from _labelled(label, " · ".join(f"{name} {summary.tally(found)}" for name, found in groups.items()), 2)


def _gaps(report: Report) -> list[str]:
    """Each cause with its packages, as far as there is room, and the invariants that were skipped everywhere."""
    lines, causes = list[str](), gaps.causes(report)
    for position, cause in enumerate(causes):
        names = cause.invariants
        names = names if len(names) <= 3 else [f"{names[0]} and {len(names) - 1} more"]
        is_everywhere = sum(one.kind == "package" for one in cause.packages) == len(summary.proper(report)) > 1
        extent = "" if is_everywhere else f" in {summary.holders(cause.packages)}"
        more = _labelled("" if position else "Not checked", f"{', '.join(names)}{extent}: {cause.reason}", 3)
        if len(lines) + len(more) > _GAP_LINES:
            lines += _labelled("", f"and {counted(len(causes) - position, 'more cause')}, which --verbose lists")
            break
        lines += more
    idle = gaps.ran_nowhere(report)
    if idle.keys() - {name for cause in causes for name in cause.invariants}:
        lines += _labelled("Ran nowhere", f"{counted(len(idle), 'invariant')}: {', '.join(idle)}", 1)
    return lines


def _notes(report: Report) -> Iterator[str]:
    if report.reviewers:
        yield from _labelled("Reviewers", ", ".join(report.reviewers))
    for position, note in enumerate(report.notes):
        yield indented(printable(note), _LABEL) if position else "Note".ljust(_LABEL) + printable(note)


def _next_step(report: Report, full: bool) -> list[str]:
    steps = [_what_to_do(report, full)]
    if report.adoptable:
        steps.append("`package-audit init` writes a policy under which old findings are debt and only new ones block")
    return [line for at, step in enumerate(filter(None, steps)) for line in _labelled("" if at else "Next", step)]


def _what_to_do(report: Report, full: bool) -> str | None:
    if report.mode is Mode.RELEASE and not report.packages:
        return "no package states an untagged version; `package-audit plan` shows which have unreleased changes"
    if report.verdict is Verdict.PASS:
        untagged = report.mode is Mode.RELEASE and not any("Tagged" in note for note in report.notes)
        return "the same command with --tag creates the tags" if untagged else None
    if report.verdict is Verdict.INCOMPLETE:
        return "fix the causes of what was not checked, and run again"
    row = next(row for row in report.packages if row.verdict is Verdict.FAIL)
    failed = next(result.invariant for result in row.results if result.status is Status.FAIL)
    details = "" if full else "--verbose shows every finding; "
    return f"{details}`package-audit explain {failed}` says why it matters"


def _package(report: Report, row: PackageReport, style: Style, stated: _Stated) -> Iterator[str]:
    package = row.package
    title = " ".join(filter(None, [summary.name_of(package), row.candidate or package.version]))
    facts = [package.path, package.ecosystem, "private" if package.private and package.ecosystem else None]
    facts += [
        f"last release {row.last_release}" if row.last_release else "no release tag" if package.ecosystem else None
    ]
    facts += [f"tag {row.tag}" if row.tag else None, f"base {row.base[:7]}" if row.base else None]
    word = _paint(style, summary.verdict_word(report.mode, row.verdict), _COLOURS[row.verdict])
    heading = _paint(style, indented(printable(title), 0), "1") + f"  {printable(' · '.join(filter(None, facts)))}"
    yield f"{heading}  {word}" if len(report.packages) > 1 else heading
    quiet = [result for result in row.results if result.status in (Status.PASS, Status.SKIPPED) and not result.findings]
    quiet = [result for result in quiet if result.status is Status.SKIPPED or not result.reason]
    loud = [result for result in row.results if result not in quiet]
    for result in sorted(loud if style.verbose else _folded(loud), key=lambda one: list(Status).index(one.status)):
        yield from _result(result, style, summary.name_of(package), stated)
    # A skip that the user can remove has a reason of the form "cause; what to do".
    listed = [result for result in quiet if style.verbose or "; " in (result.reason or "")]
    yield from _ids(report, listed, style)
    if rest := Counter(result.status for result in quiet if result not in listed):
        counts = f"{rest[Status.PASS]} passed and {rest[Status.SKIPPED]} {'more ' if listed else ''}skipped"
        yield _paint(style, f"  {counts}, which --verbose lists", "2")


def _folded(results: list[Result]) -> Iterator[Result]:
    """The results, with one line for a cause that leaves many invariants unverified, as an absent repository does."""
    bare = [result for result in results if result.status is Status.UNVERIFIED and not result.findings]
    for result in results:
        alike = [other for other in bare if other.reason == result.reason] if result in bare else []
        if len(alike) <= _MOST_ALIKE:
            yield result
        elif result is alike[0]:
            yield result._replace(invariant=f"{result.invariant} and {len(alike) - 1} more")


def _ids(report: Report, results: list[Result], style: Style) -> Iterator[str]:
    """The invariants that passed, then those that were skipped, grouped by reason."""
    by_reason: dict[str | None, list[str]] = {None: []}
    for result in results:
        by_reason.setdefault(result.reason, []).append(result.invariant)
    if report.scope.only and NOT_SELECTED in by_reason:
        by_reason[NOT_SELECTED] = ["all others"]
    for reason, names in by_reason.items():
        status = Status.SKIPPED if reason else Status.PASS
        text = f"{', '.join(names)}: {printable(reason)}" if reason else ", ".join(names)
        for position, line in enumerate(textwrap.wrap(text, WIDTH - 14, break_on_hyphens=False)):
            yield indented(line, 14) if position else f"  {_status(style, status)}{line}"


def _status(style: Style, status: Status) -> str:
    return _paint(style, f"{status:12}", _COLOURS.get(status, "2"))


def _result(result: Result, style: Style, package: str, stated: _Stated) -> Iterator[str]:
    first, *others = [printable(reason) for reason in gaps.reasons(result)] or [""]
    yield f"  {_status(style, result.status)}{_paint(style, result.invariant, '1')}{f': {first}' if first else ''}"
    yield from (indented(reason, 16) for reason in others)
    own, elsewhere = list[Entry](), Counter[str]()
    for finding in result.findings:
        # A waiver names the subject, so a finding with another one is listed again.
        holder = stated.setdefault((_cause(result.invariant, finding), finding.subject, finding.fingerprint), package)
        if holder == package:
            own.append(Entry(finding, []))
        else:
            elsewhere[holder] += 1
    for holder, count in elsewhere.items():
        yield indented(printable(f"{counted(count, 'finding')} listed under {holder}"), 16)
    for fix, alike in summary.by_fix(own).items():
        for finding, _ in alike:
            yield indented(_finding(finding), 16)
            if style.verbose:
                yield _paint(style, indented(f"subject {printable(shlex.quote(finding.subject))}", 18), "2")
            yield from _detail(finding.detail, 16)
        if fix:
            yield _fix(style, fix, 16)


def _detail(lines: Sequence[str], depth: int) -> list[str]:
    return [indented(f"│ {printable(line)}", depth) for line in lines]


def _finding(finding: Finding) -> str:
    marks = [finding.level, *finding.owners] if finding.level is Level.DEBT else finding.owners
    text = "  ".join(filter(None, [place(finding), finding.message, f"({', '.join(marks)})" if marks else ""]))
    return printable(text)
