"""The ways in which an audit may look at the disk. Each look is recorded as an input of the run."""

import os
import stat
import time
from collections.abc import Hashable
from pathlib import Path

from audit.system.inputs import Record, ask_again, digest, probe, spoil

Place = Path | str | bytes

FILE, FOLDER, LINK, OTHER = "file", "folder", "link", "other"
_KINDS = {stat.S_IFREG: FILE, stat.S_IFDIR: FOLDER, stat.S_IFLNK: LINK}
_COARSEST_TICK_NS = 2_000_000_000


def kind(place: Place, *, follow: bool = True) -> str | None:
    """What is at a path, or None if nothing can be seen there."""
    return _kind(os.fsencode(place), follow)


def keeps_its_kind(record: Record, place: bytes) -> bool:
    """Whether a path is still what the record says. If the record is silent, it says "a regular file" from now on."""
    question = (_kind.__name__, place, False)
    return record.setdefault(question, digest(FILE)) == ask_again(question)


def stamped_in(record: Record) -> list[bytes]:
    """The paths whose stamp a run has asked for."""
    return [question[1] for question in record if question[0] == _stamp.__name__]


def exists(place: Place) -> bool:
    return kind(place) is not None


def is_file(place: Place) -> bool:
    return kind(place) == FILE


def is_folder(place: Place) -> bool:
    return kind(place) == FOLDER


def real(place: Place) -> Path:
    """The absolute path, with all links followed."""
    return Path(os.fsdecode(_real(os.fsencode(place))))


def link_target(place: Place) -> bytes:
    return _link_target(os.fsencode(place))


def entries(folder: Place) -> list[tuple[bytes, str]]:
    """The names in a folder with their kinds, sorted. Links are not followed."""
    return _entries(os.fsencode(folder))


def dated_entries(folder: bytes) -> list[tuple[bytes, str]]:
    """Like `entries`, for hundreds of folders. A later run lists a folder again only if its times have changed."""
    try:
        times, found = _times(folder), _scan(folder)
    except OSError:
        return entries(folder)
    # A second change within one tick of the file system's clock would leave the times as they are.
    is_settled = max(times[1:]) < time.time_ns() - _COARSEST_TICK_NS
    if not _still_lists(folder, times if is_settled else None, digest(found)):
        spoil()
    return found


def _times(folder: bytes) -> tuple[int, int, int]:
    status = os.stat(folder)
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns


def stamp(place: Place) -> tuple[int, int, int] | None:
    """A value that changes whenever a file is written or replaced."""
    return _stamp(os.fsencode(place))


def content(place: Place, limit: int) -> bytes | None:
    """The bytes of a file, or None if there are more than `limit`."""
    path = os.fsencode(place)
    if path.startswith(b"/dev/") or kind(path) == OTHER:
        # A stream can be read only once.
        spoil()
    return _content(path, limit)


def unrecorded_content(path: bytes, limit: int) -> bytes | None:
    """Like `content`, for a file that another input vouches for."""
    # A file object would cost more than the reading of a usual source file.
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        if (size := os.fstat(descriptor).st_size) > limit:
            return None
        data = os.read(descriptor, size + 1)
        # A stream states no size, and a file may have changed since.
        if len(data) != size:
            with open(descriptor, "rb", closefd=False) as file:
                data += file.read(limit + 1 - len(data))
    finally:
        os.close(descriptor)
    return data if len(data) <= limit else None


@probe
def listed_content(root: bytes, path: bytes, limit: int) -> bytes | None:
    """Like `content`, for a regular file of a snapshot, which notes who reads it."""
    return unrecorded_content(root + path, limit)


@probe
def _content(path: bytes, limit: int) -> bytes | None:
    return unrecorded_content(path, limit)


@probe
def _kind(path: bytes, follow: bool) -> str | None:
    try:
        return _KINDS.get(stat.S_IFMT(os.stat(path, follow_symlinks=follow).st_mode), OTHER)
    except (OSError, ValueError):
        return None


@probe
def _real(path: bytes) -> bytes:
    return os.path.realpath(path)


@probe
def _link_target(path: bytes) -> bytes:
    return os.readlink(path)


@probe
def _still_lists(folder: bytes, times: tuple[int, int, int] | None, listed: Hashable) -> bool:
    return _times(folder) == times or digest(_scan(folder)) == listed


@probe
def _entries(folder: bytes) -> list[tuple[bytes, str]]:
    return _scan(folder)


def _scan(folder: bytes) -> list[tuple[bytes, str]]:
    with os.scandir(folder) as found:
        return sorted(
            (one.name, LINK if one.is_symlink() else FILE if one.is_file() else FOLDER if one.is_dir() else OTHER)
            for one in found
        )


@probe
def _stamp(path: bytes) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns, status.st_size
