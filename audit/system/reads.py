"""Follows which code files on disk a computation reads, so that an edit undoes only the results that rest on it.

Each thread has one log. A memo keeps what its first computation logged, and logs that again on every hit. An object
that fills a cache of its own hides reads from its later users, so it must call `anything` when it is made.
"""

import threading
from array import array
from collections.abc import Callable, Iterable
from typing import TypeVar, TypeVarTuple
from zlib import crc32

from audit.system import inputs

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Reads = tuple[bytes, tuple["Reads", ...]]
"""The packed marks of the files that a computation read itself, and the reads of the memos that it used."""

SHARED = "shared reads"
"""The name, in a record of inputs, of reads that every result rests on."""
_ANY_FILE = 0
_ANYTHING: Reads = (array("I", [_ANY_FILE]).tobytes(), ())


class _Thread(threading.local):
    def __init__(self) -> None:
        self.log: list[str | Reads] = []


thread = _Thread()


def note(files: Iterable[str]) -> None:
    thread.log += files


def anything() -> None:
    """Say that the running computation may rest on any code file."""
    thread.log.append(_ANYTHING)


def _marks(files: Iterable[str]) -> list[int]:
    """Four bytes for each path. Paths that share a mark only undo more results than they need to."""
    return [crc32(path.encode("utf-8", "surrogateescape")) for path in files]


def since(start: int) -> Reads | None:
    """Everything that was logged since the log had this length. It stays in the log, as one entry."""
    log = thread.log
    if len(log) == start:
        return None
    entries = log[start:]
    inner = {id(entry): entry for entry in entries if not isinstance(entry, str)}
    files = {entry for entry in entries if isinstance(entry, str)}
    if id(_ANYTHING) in inner:
        found = _ANYTHING
    elif files or len(inner) > 1:
        found = (array("I", _marks(files)).tobytes(), tuple(inner.values()))
    else:
        found = inner.popitem()[1]
    log[start:] = [found]
    return found


def apart(compute: Callable[[*Arguments], T], *arguments: *Arguments) -> tuple[T, Reads | None]:
    """A result and its reads, which the caller is not charged with."""
    start = len(thread.log)
    result, found = compute(*arguments), since(start)
    del thread.log[start:]
    return result, found


def for_all_results(compute: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Compute something that every result may rest on. No result is reused after an edit to a file that it reads."""
    start = len(thread.log)
    try:
        return compute(*arguments)
    finally:
        if found := since(start):
            inputs.note((SHARED, found), None)
            thread.log.pop()


def undone_by(edited: Iterable[str]) -> Callable[[Reads], bool]:
    """A test of whether reads include an edited file. Many results share their reads, and each is looked at once."""
    marks, known = {*_marks(edited), _ANY_FILE}, dict[int, bool]()

    def is_undone(reads: Reads) -> bool:
        if id(reads) not in known:
            own, inner = reads
            known[id(reads)] = not marks.isdisjoint(memoryview(own).cast("I")) or any(map(is_undone, inner))
        return known[id(reads)]

    return is_undone
