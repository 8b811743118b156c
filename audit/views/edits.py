"""The line-by-line changes to a package's files. A change of indentation alone does not count."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from audit.git.snapshot import Snapshot
from audit.languages.syntax import Dialect, dialect_of, source_of
from audit.views.change import ChangeView
from audit.views.derived import derived, derived_property
from audit.views.package import PackageView
from audit.views.sources import audited_files
from audit.views.touch import changed_files

_MOST_COMPARISONS = 1_000_000_000


class Hunk(NamedTuple):
    """A range of old lines and the new lines that replace it, counted from 1. Either range may be empty."""

    old: range
    new: range


class Edit:
    """One file that was added, edited, renamed or removed. Reading one that is too large raises Unverified."""

    def __init__(self, old: Snapshot, new: Snapshot, old_path: str | None, new_path: str | None) -> None:
        self.old, self.new, self.old_path, self.new_path = old, new, old_path, new_path
        self.path = new_path or old_path or ""
        self.language: Dialect | None = dialect_of(self.path)

    @derived_property
    def old_source(self) -> bytes:
        return source_of(self.old.read(self.old_path)) if self.old_path else b""

    @derived_property
    def new_source(self) -> bytes:
        return source_of(self.new.read(self.new_path)) if self.new_path else b""

    @derived_property
    def hunks(self) -> list[Hunk]:
        old, new = ([line.strip() for line in source.splitlines()] for source in (self.old_source, self.new_source))
        return list(_hunks(old, new))

    @derived_property
    def added(self) -> frozenset[int]:
        return frozenset(line for hunk in self.hunks for line in hunk.new)

    @derived_property
    def removed(self) -> frozenset[int]:
        """The numbers of the removed lines in the old file."""
        return frozenset(line for hunk in self.hunks for line in hunk.old)


@derived
def edits(package: PackageView) -> Sequence[Edit]:
    """An Edit for each file of the package that differs from the base, including fixtures and documents."""
    changed = changed_files(package)
    return edits_among(package.change, changed) if changed else ()


def edits_among(change: ChangeView, changed: Sequence[str]) -> Sequence[Edit]:
    """An Edit for each of the given changed paths, whichever packages they belong to."""
    return [edit for path in changed if (edit := _edit(change, path))]


@derived
def _edit(change: ChangeView, path: str) -> Edit | None:
    """None for a link, and for the old name of a renamed file."""
    old, new, renamed = change.old, change.new, change.renamed
    before = path if path in old.files else renamed.get(path)
    if path in new.files:
        return Edit(old, new, before, path)
    return Edit(old, new, before, None) if before and path not in _old_names(change) else None


@derived
def _old_names(change: ChangeView) -> set[str]:
    return set(change.renamed.values())


@derived
def code_edits(package: PackageView) -> Sequence[Edit]:
    """The edits to the package's source and tests, without fixtures and vendored code."""
    found = [edit for edit in edits(package) if edit.language]
    own = set(audited_files(package)) if found else set()
    if any(edit.new_path is None for edit in found) and package.base:
        own.update(audited_files(package.base))
    return [edit for edit in found if edit.path in own]


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[Hunk]:
    done = (0, 0)
    for start, target, size in [*_kept(old, new), (len(old), len(new), 0)]:
        if (start, target) != done:
            yield Hunk(range(done[0] + 1, start + 1), range(done[1] + 1, target + 1))
        done = (start + size, target + size)


def _shared_length(old: list[bytes], new: list[bytes]) -> int:
    return sum(takewhile(bool, map(bytes.__eq__, old, new)))


def _kept(old: list[bytes], new: list[bytes]) -> list[tuple[int, int, int]]:
    """The blocks of unchanged lines, each as its start in the old file, its start in the new one, and its length."""
    if not old or not new:
        return []
    start = _shared_length(old, new)
    end = _shared_length(old[start:][::-1], new[start:][::-1])
    # Most edits replace one stretch of lines, and need no library, which takes long to import.
    if set(old[start : len(old) - end]).isdisjoint(new[start : len(new) - end]):
        return [run for run in ((0, 0, start), (len(old) - end, len(new) - end, end)) if run[2]]
    from rapidfuzz.distance import Indel, Levenshtein

    numbers: dict[bytes, int] = {}
    before, after = ([numbers.setdefault(line, len(numbers)) for line in lines] for lines in (old, new))
    # The longest common subsequence needs one bit of memory per pair of lines. The edit distance needs less.
    measure = Indel if len(old) * len(new) <= _MOST_COMPARISONS else Levenshtein
    return [(run.a, run.b, run.size) for run in measure.editops(before, after).as_matching_blocks() if run.size]
