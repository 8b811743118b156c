"""Detects renamed files as git does: a rename keeps at least half of the content.

git cannot be asked, because it would run filters to compare a commit with files on disk.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from audit.formats import paths
from audit.git.snapshot import Snapshot
from audit.model import Unverified

_MOST_PAIRS = 40_000


def renames(old: Snapshot, new: Snapshot, removed: Sequence[str], added: Sequence[str]) -> dict[str, str]:
    """Maps the new path of each renamed file to its old path."""
    found: dict[str, str] = {}
    by_blob: dict[str | None, list[str]] = {}
    for path in removed:
        by_blob.setdefault(old.blob(path), []).append(path)
    for path in added:
        if twins := by_blob.get(new.blob(path)):
            found[path] = max(twins, key=lambda twin: _common_ending(twin, path))
            twins.remove(found[path])
    sources = [path for twins in by_blob.values() for path in twins]
    targets = [path for path in added if path not in found]
    return found | _similar(old, new, sources, targets) if sources and targets else found


def _similar(old: Snapshot, new: Snapshot, sources: list[str], targets: list[str]) -> dict[str, str]:
    # Like git, stop comparing everything with everything in a very large change.
    key = paths.basename if len(sources) * len(targets) > _MOST_PAIRS else lambda path: ""
    groups: dict[str, list[tuple[str, Counter[bytes], int]]] = {}
    for source in sources:
        before = _lines(old, source)
        groups.setdefault(key(source), []).append((source, before, before.total()))
    scored = []
    for target in targets:
        after = _lines(new, target)
        size = after.total()
        for source, before, old_size in groups.get(key(target), ()):
            if 2 * min(size, old_size) < max(size, old_size):
                continue
            kept = sum(min(before[line], after[line]) for line in before.keys() & after.keys())
            share = kept / max(old_size, size, 1)
            if share >= 0.5:
                scored.append((-share, -_common_ending(source, target), source, target))
    found: dict[str, str] = {}
    taken = set()
    for *_, source, target in sorted(scored):
        if target not in found and source not in taken:
            found[target] = source
            taken.add(source)
    return found


def _lines(snapshot: Snapshot, path: str) -> Counter[bytes]:
    """How many bytes each distinct line contributes."""
    sizes: Counter[bytes] = Counter()
    with suppress(Unverified):
        for line in map(bytes.strip, snapshot.read(path).splitlines()):
            sizes[line] += len(line)
    return sizes


def _common_ending(one: str, other: str) -> int:
    pairs = zip(reversed(one.split("/")), reversed(other.split("/")), strict=False)
    return sum(left == right for left, right in pairs)
