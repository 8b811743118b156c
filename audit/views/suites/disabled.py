"""Tests that ran at the base, or were meant to, and do not run now."""

from collections.abc import Iterator

from audit.model import Finding, Unverified
from audit.readers.suites.model import Effect, Mark
from audit.views.package import PackageView
from audit.views.suites.lineage import Test, lineage
from audit.views.suites.summary import summarised

_WORDING = {
    Effect.FOCUSED: "is focused by {}, so the other tests do not run",
    Effect.SOMETIMES_SKIPPED: "is now skipped under a condition, by {}",
    Effect.EXPECTED_TO_FAIL: "is allowed to fail by {}",
    Effect.SKIPPED: "is skipped by {}",
}


def disabled_tests(package: PackageView) -> Iterator[Finding | Unverified]:
    fates, unread = lineage(package)
    yield from unread.values()
    deleted, marked = [], {}
    for old, new, same in fates:
        if new:
            for mark in _new_marks(old, new, same):
                name = mark.holder or new.case.title
                message = f"{name} {_WORDING[mark.effect].format(mark.text)}"
                marked[new.edit.path, mark] = Finding(name, message, new.edit.path, mark.line)
        elif old and Effect.SKIPPED not in {mark.effect for mark in old.case.marks}:
            title = old.case.title
            deleted.append(Finding(title, f"the test {title} was deleted", old.edit.path, _place(old)))
    yield from summarised(deleted, "tests were deleted")
    yield from summarised(marked.values(), "tests are newly skipped or focused")


def _new_marks(old: Test | None, new: Test, same: bool) -> Iterator[Mark]:
    before = {mark.effect for mark in old.case.marks} if old else set()
    # A new test may need a platform or an extension, and may join a group that was switched off before.
    floor = max({*before, Effect.FOCUSED if old and same else Effect.SOMETIMES_SKIPPED})
    marks = [mark for mark in new.case.marks if old or mark.line in new.edit.added]
    if Effect.FOCUSED not in before:
        yield from [mark for mark in marks if mark.effect is Effect.FOCUSED][:1]
    if (strongest := max(marks, key=lambda mark: mark.effect, default=None)) and strongest.effect > floor:
        yield strongest


def _place(test: Test) -> int | None:
    """The line of today's file where it stood."""
    line = next((hunk.new.start for hunk in test.edit.hunks if test.case.line in hunk.old), 1)
    return min(line, len(test.edit.new_source.splitlines())) or None
