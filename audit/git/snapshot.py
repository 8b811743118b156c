"""The files of a repository at one moment, wherever they are stored."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, KeysView, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar, TypeVarTuple

from audit.formats import paths
from audit.git.memo import Memo, Table
from audit.git.process import decode, encode
from audit.model import Malformed, Unverified
from audit.system import inputs, reads

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

FILE_LIMIT = 10 * 1024 * 1024
LOCK_LIMIT = 200 * 1024 * 1024
_MOST_LINKS = 40


class Listing(NamedTuple):
    """The entries of one folder, as names with their object ids."""

    files: dict[str, str]
    links: dict[str, str]
    folders: dict[str, str]


def oversized(path: str, limit: int) -> Unverified:
    return Unverified(f"{path} is over the limit of {limit >> 20} MB and was not read; split it or shrink it")


class Snapshot(ABC):
    """Read-only files. A symbolic link is followed as long as it stays inside the snapshot.

    Every read of a file or folder passes the public methods of this class. Subclasses supply only private ones.
    On disk, a read of a code file or of its blob id is noted in `audit.system.reads`. Its name alone is not.
    """

    commit: str | None = None
    faithful = True
    """False once a file on disk has turned out to differ from its blob, as happens with a smudge filter."""
    _followed: tuple[str, ...] = ()

    def __init__(self, memo: Memo) -> None:
        self._memo = memo
        self._listings: dict[str, Listing] = {}
        self._resolved: dict[str, str | None] = {"": ""}

    @cached_property
    def _files(self) -> Mapping[str, str]:
        return {}

    @cached_property
    def _links(self) -> Mapping[str, str]:
        return {}

    @property
    def files(self) -> KeysView[str]:
        """Every regular file. For an old commit this costs a git call; `under` does not."""
        return self._files.keys()

    @property
    def links(self) -> Mapping[str, str]:
        """Every symbolic link with the blob id of its target's name."""
        return self._links

    def differences(self, other: "Snapshot") -> set[str]:
        """The paths of the files and links that differ between the two snapshots."""
        if self._followed or other._followed:
            reads.anything()
        unequal = (self._files.items() ^ other._files.items()) | (self.links.items() ^ other.links.items())
        return {path for path, _ in unequal}

    def note(self, files: Iterable[str]) -> None:
        """Count these files as read by the running computation."""
        if self._followed:
            reads.note([path for path in files if path.endswith(self._followed)])

    def note_folder(self, folder: str) -> None:
        if self._followed:
            self.note(paths.join(folder, name) for name in self.listing(folder).files)

    def note_passing(self, test: Callable[[str], bool]) -> None:
        """Count as read the files whose paths pass `test`, a pure module-level function."""
        if self._followed:
            table, key = self._memo.table("paths"), (test.__module__, test.__qualname__, self._digest_of_paths)
            try:
                found = table.get(key)
            except KeyError:
                table.put(key, found := [path for path in self._sorted if path.endswith(self._followed) and test(path)])
            reads.note(found)

    @cached_property
    def _digest_of_paths(self) -> Hashable:
        return inputs.digest(encode("\0".join(self._sorted)))

    @abstractmethod
    def _list(self, folder: str) -> Listing: ...

    @abstractmethod
    def _content(self, path: str, blob: str, limit: int) -> bytes: ...

    def _is_blob(self, data: bytes, blob: str) -> bool:
        """Whether `data` is really the content of `blob`, so that results may be cached under that id."""
        return True

    def _ignored_blob(self, path: str) -> str | None:
        return None

    def _ignored_names(self, folder: str) -> frozenset[str]:
        return frozenset()

    def ignored(self, folder: str) -> frozenset[str]:
        """Names in a folder that are on disk but that a clone would lack: ignored ones and empty folders."""
        return self._ignored_names(folder)

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            self._listings[folder] = self._list(folder)
        return self._listings[folder]

    def resolve(self, path: str, links: int = _MOST_LINKS) -> str | None:
        """Where a path leads after following links, or None if nothing is there."""
        if path not in self._resolved:
            self._resolved[path] = self._follow(path, links)
        return self._resolved[path]

    def _follow(self, path: str, links: int) -> str | None:
        folder = None if paths.escapes(path) else self.resolve(paths.parent(path), links)
        if folder is None:
            return None
        name, listing = paths.basename(path), self.listing(folder)
        found = f"{folder}/{name}" if folder else name
        if name in listing.links and links:
            target = decode(self._content(found, listing.links[name], FILE_LIMIT))
            return self.resolve(paths.join(folder, target), links - 1)
        return found if name in listing.files or name in listing.folders else None

    def _entry(self, path: str) -> tuple[str, str] | None:
        """The file that a path leads to, with its blob id."""
        # A shortcut for regular files, once all of them have been listed.
        if "_files" in self.__dict__ and (blob := self._files.get(path)):
            return path, blob
        found = self.resolve(path)
        blob = self.listing(paths.parent(found)).files.get(paths.basename(found)) if found else None
        return (found, blob) if found and blob else None

    def _noted_entry(self, path: str) -> tuple[str, str] | None:
        if (entry := self._entry(path)) and entry[0].endswith(self._followed):
            reads.thread.log.append(entry[0])
        return entry

    def blob(self, path: str) -> str | None:
        return entry[1] if (entry := self._noted_entry(path)) else None

    def is_file(self, path: str) -> bool:
        return self._entry(path) is not None

    def is_folder(self, path: str) -> bool:
        return self.resolve(path) is not None and not self.is_file(path)

    def names(self, folder: str) -> list[str]:
        """The files, links and folders directly in a folder."""
        found = self.resolve(folder)
        return [] if found is None else sorted(name for group in self.listing(found) for name in group)

    def under(self, folder: str) -> Sequence[str]:
        """Every regular file below a folder, sorted."""
        if not folder:
            return self._sorted
        if "_files" not in self.__dict__:
            return sorted(self._walk(folder))
        return self._sorted[bisect_left(self._sorted, f"{folder}/") : bisect_left(self._sorted, f"{folder}0")]

    def _walk(self, folder: str) -> Iterator[str]:
        listing = self.listing(folder)
        yield from (f"{folder}/{name}" for name in listing.files)
        for name in listing.folders:
            yield from self._walk(f"{folder}/{name}")

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.files)

    def find(self, folder: str, names: Iterable[str]) -> str | None:
        """The first of these files in a folder. Ignored files count, because a tool reads them all the same."""
        found = self.resolve(folder)
        if found is None:
            return None
        listing, ignored = self.listing(found), self.ignored(found)
        for name in names:
            if name in listing.files or name in listing.links or name in ignored or "/" in name:
                path = paths.join(folder, name)
                if self.is_file(path) or self._ignored_blob(path):
                    return path
        return None

    def identity(self, path: str) -> str:
        """The blob id of any file that `read` can read, including a linked or an ignored one."""
        return self._locate(path)[1]

    def _locate(self, path: str) -> tuple[str, str]:
        if entry := self._noted_entry(path):
            return entry
        if blob := self._ignored_blob(path):
            return path, blob
        raise Unverified(f"{path} is needed but is not in the repository; add it")

    def read(self, path: str, limit: int = FILE_LIMIT) -> bytes:
        return self._content(*self._locate(path), limit)

    def facts(
        self, reader: Callable[[bytes, *Arguments], T], path: str, *arguments: *Arguments, limit: int = FILE_LIMIT
    ) -> T:
        """Parse a file with `reader`, a pure module-level function. The result is cached by blob and arguments."""
        table = self._memo.table(f"{reader.__module__}.{reader.__qualname__}")
        return self._facts(table, reader, path, arguments, limit, None)

    def _facts(
        self,
        table: Table,
        reader: Callable[[bytes, *Arguments], T],
        path: str,
        arguments: tuple[*Arguments],
        limit: int,
        blank: set[str] | None,
    ) -> T:
        found, blob = self._locate(path)
        key = (blob, *arguments) if arguments else blob
        value: T | Malformed
        try:
            value = table.get(key)
        except KeyError:
            if cause := table.refused.get(key):
                raise Unverified(f"{path}: {cause}") from None
            data = self._content(found, blob, limit)
            try:
                value = reader(data, *arguments)
            except Malformed as error:
                value = error
            except Unverified as error:
                table.refused[key] = str(error)
                inputs.spoil()
                raise Unverified(f"{path}: {error}") from None
            # Hashing a file costs as much as searching it, so an empty result is verified only if it is saved to disk.
            if (value or self._memo.lasting or blank is None) and not self._is_blob(data, blob):
                self.faithful = False
            elif value or blank is None:
                table.put(key, value)
            elif self._memo.lasting or self.commit:
                blank.add(blob)
        if isinstance(value, Malformed):
            raise Malformed(value.cause, value.line, path)
        return value

    def survey(
        self,
        reader: Callable[[bytes, *Arguments], T],
        files: Iterable[str],
        *arguments: *Arguments,
        limit: int = FILE_LIMIT,
    ) -> Iterator[tuple[str, T | Unverified]]:
        """Run `reader` on many regular files. Yields each non-empty result, or an Unverified if unreadable."""
        table, blobs = self._memo.table(f"{reader.__module__}.{reader.__qualname__}"), self._files
        self.note(files := list(files))
        blank = table.blank.setdefault(arguments, set())
        for path in [path for path in files if blobs.get(path) not in blank]:
            try:
                if value := self._facts(table, reader, path, arguments, limit, blank):
                    yield path, value
            except Unverified as unknown:
                yield path, unknown

    def table(self, name: str) -> Table:
        """A cache table for results that depend on several files. The caller must validate each entry."""
        return self._memo.table(name)


class EmptySnapshot(Snapshot):
    """A snapshot without files, which stands for the time before the first commit or the first release."""

    def _list(self, folder: str) -> Listing:
        return Listing({}, {}, {})

    def _content(self, path: str, blob: str, limit: int) -> bytes:
        raise AssertionError("an empty snapshot locates no file")
