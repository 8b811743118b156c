"""Finds the tests that a change skipped, focused, deleted or emptied."""

from collections.abc import Iterator

from audit.languages.suites.model import Effect, Mark
from audit.model import Finding, Unverified
from audit.views.package import PackageView
from invariants.change.suites.empty_tests import why_empty
from invariants.change.suites.lineage import Pairing, lineage
from invariants.change.suites.retention import is_whole
from invariants.change.suites.similarity import Test, in_place, overlap
from invariants.change.suites.summary import summarised

_WORDING = {
    Effect.FOCUSED: "is focused by {}, so the other tests do not run",
    Effect.SOMETIMES_SKIPPED: "is now skipped under a condition, by {}",
    Effect.EXPECTED_TO_FAIL: "is allowed to fail by {}",
    Effect.SKIPPED: "is skipped by {}",
}


def disabled_tests(package: PackageView) -> Iterator[Finding | Unverified]:
    pairings, unread = lineage(package)
    yield from unread.values()
    deleted, replaced, emptied, marked = [], [], [], {}
    new_tests = [new for old, new, _ in pairings if new and not old]
    for old, new, same in pairings:
        if new:
            for mark in _new_marks(old, new, same):
                name = mark.holder or new.case.title
                message = f"{name} {_WORDING[mark.effect].format(mark.text)}"
                marked[new.edit.path, mark] = Finding(name, message, new.edit.path, mark.line)
        if not old or _is_skipped(old):
            continue
        title = old.case.title
        if not new:
            if is_whole(package, old):
                continue
            if replacement := _replacement(old, new_tests):
                message = f"the test {title} is gone, and {replacement.case.name} stands in its place"
                replaced.append(Finding(title, message, old.edit.path, replacement.case.line))
            else:
                deleted.append(Finding(title, f"the test {title} was deleted", old.edit.path, _place(old)))
        elif fault := _why_emptied(package, old, new):
            outcome = "now" if old.case.name == new.case.name else f"became {new.case.name}, which"
            emptied.append(Finding(title, f"the test {title} {outcome} {fault}", new.edit.path, new.case.line))
    yield from summarised(deleted, "tests were deleted")
    yield from summarised(replaced, "tests are gone, and others stand in their place")
    yield from summarised(emptied, "tests no longer check anything")
    yield from summarised(marked.values(), "tests are newly skipped or focused")


def is_disabled(package: PackageView, pairing: Pairing) -> bool:
    """Whether a test that still exists is skipped, or is reported here as newly marked or emptied."""
    old, new, same = pairing
    if not old or not new:
        return False
    return _is_skipped(old) or any(_new_marks(old, new, same)) or bool(_why_emptied(package, old, new))


def _why_emptied(package: PackageView, old: Test, new: Test) -> str | None:
    fault = why_empty(package, new) if old.case.body and old.case.body.asserts and not _is_skipped(new) else None
    return None if fault and is_whole(package, old) else fault


def _replacement(old: Test, new_tests: list[Test]) -> Test | None:
    near = (test for test in new_tests if in_place(old, test))
    return max(near, key=lambda test: overlap(old.words, test.words), default=None)


def _is_skipped(test: Test) -> bool:
    return any(mark.effect is Effect.SKIPPED for mark in test.case.marks)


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
    """The line of the changed file at which the deleted test used to be."""
    line = next((hunk.new.start for hunk in test.edit.hunks if test.case.line in hunk.old), 1)
    return min(line, len(test.edit.new_source.splitlines())) or None
