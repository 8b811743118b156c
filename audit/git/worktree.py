"""The snapshot of a folder on disk: tracked files as they are now, and untracked ones that are not ignored.

`git status` would run the repository's filters and believe `assume-unchanged`, so files in doubt are compared here.
"""

import hashlib
import os
from bisect import bisect_left

from audit.formats import paths
from audit.git.memo import Memo
from audit.git.objects import MissingObject, Objects, OversizedObject
from audit.git.process import Git, decode, encode
from audit.git.snapshot import LOCK_LIMIT, Listing, Snapshot, oversized
from audit.git.tracked import Tracked
from audit.git.untracked import untracked
from audit.model import Unverified
from audit.system import disk, inputs

_MOST_RECENT_BYTES = 32 << 20


class Worktree(Snapshot):
    def __init__(self, git: Git, objects: Objects, memo: Memo, tracked: Tracked | None, algorithm: str) -> None:
        super().__init__(memo)
        self._root = os.fsencode(git.folder) + b"/"
        self._objects, self._algorithm, self._followed = objects, algorithm, memo.followed()
        self._files: dict[str, str] = {}
        self._links: dict[str, str] = {}
        self._stored: set[str] = set()
        """Files that are not on disk, as in a sparse checkout."""
        self._unvouched: dict[str, bool] = {}
        """Files whose content the index does not vouch for, which makes it an input of the run. False if ignored."""
        self._ignored: dict[str, frozenset[str]] = {}
        self._recent: dict[str, bytes] = {}
        """The content of recently read files, since several invariants search the same files one after the other."""
        self._recent_bytes = 0
        self.repositories: list[str] = []
        """Submodules and other repositories that git sees inside this one."""
        self._scan(git, tracked)
        # If a tracked folder was replaced by a link, its files seem to exist through the link. Drop them.
        for link in self._links:
            for path in self.under(link):
                self._files.pop(path, None)
        if len(self._sorted) != len(self._files):
            self._sorted = sorted(self._files)
        self._entries = sorted([*self._sorted, *self._links, *(f"{path}/" for path in self.repositories)])

    def _scan(self, git: Git, tracked: Tracked | None) -> None:
        if tracked is not None:
            self._add_tracked(tracked)
        for path in untracked(git, tracked is not None):
            if path.endswith("/"):
                self.repositories.append(path[:-1])
            elif kind := disk.kind(self._root + encode(path), follow=False):
                self._add(path, kind)

    def _add_tracked(self, tracked: Tracked) -> None:
        self._files, doubtful = tracked.split_by_certainty()
        for path, mode, blob, sparse in doubtful:
            if mode == "160000":
                self.repositories.append(path)
            elif kind := disk.kind(self._root + encode(path), follow=False):
                self._add(path, kind, blob)
            elif sparse:
                (self._links if mode == "120000" else self._files)[path] = blob
                self._stored.add(path)

    def _add(self, path: str, kind: str, staged: str = "") -> None:
        if kind == disk.LINK:
            self._links[path] = self._hash(disk.link_target(self._root + encode(path)))
        elif kind == disk.FILE:
            self._unvouched[path] = True
            self._files[path] = self._identify(path, staged)

    def _identify(self, path: str, staged: str = "") -> str:
        self._unvouched.setdefault(path, False)
        try:
            data = self._content(path, "", LOCK_LIMIT)
        except Unverified:
            # No blob has this id, so the file counts as changed, and whoever reads it learns why it cannot be read.
            return f"unreadable:{path}"
        return staged if staged and self._same(data, staged) else self._hash(data)

    def _hash(self, data: bytes) -> str:
        digest = hashlib.new(self._algorithm, b"blob %d\0" % len(data))
        digest.update(data)
        return digest.hexdigest()

    def _same(self, data: bytes, blob: str) -> bool:
        return self._hash(data) == blob or (b"\r\n" in data and self._hash(data.replace(b"\r\n", b"\n")) == blob)

    def _is_blob(self, data: bytes, blob: str) -> bool:
        # A smudge filter puts other bytes on disk than the staged blob has.
        return self._same(data, blob)

    def _list(self, folder: str) -> Listing:
        listing, prefix = Listing({}, {}, {}), f"{folder}/" if folder else ""
        position = bisect_left(self._entries, prefix)
        while position < len(self._entries) and (path := self._entries[position]).startswith(prefix):
            name, slash, _ = path[len(prefix) :].partition("/")
            position = bisect_left(self._entries, f"{prefix}{name}0") if slash else position + 1
            if slash:
                if name:
                    listing.folders[name] = ""
            elif path in self._files:
                listing.files[name] = self._files[path]
            elif name:
                listing.links[name] = self._links[path]
        return listing

    def _content(self, path: str, blob: str, limit: int) -> bytes:
        try:
            if path in self._stored:
                return self._objects.read(encode(blob), limit)[1]
            if path in self._links:
                return disk.link_target(self._root + encode(path))
            if len(data := self._recent.get(path) or self._read(path, limit)) > limit:
                raise OversizedObject
            return data
        except OversizedObject:
            raise oversized(path, limit) from None
        except MissingObject:
            raise Unverified(f"this sparse clone lacks {path}; run `git sparse-checkout disable`") from None
        except OSError as error:
            inputs.spoil()
            raise Unverified(f"cannot read {path}: {error.strerror}") from None

    def _read(self, path: str, limit: int) -> bytes:
        if self._unvouched.get(path):
            data = disk.listed_content(self._root, encode(path), limit)
        else:
            data = (disk.content if path in self._unvouched else disk.unrecorded_content)(
                self._root + encode(path), limit
            )
        if data is None:
            raise OversizedObject
        if self._recent_bytes > _MOST_RECENT_BYTES:
            self._recent, self._recent_bytes = {}, 0
        self._recent[path], self._recent_bytes = data, self._recent_bytes + len(data)
        return data

    def _ignored_names(self, folder: str) -> frozenset[str]:
        if folder not in self._ignored:
            try:
                entries = disk.entries(self._root + encode(folder)) if self._is_inside(folder) else ()
                on_disk = (decode(name) for name, _ in entries)
                self._ignored[folder] = frozenset(on_disk).difference(*self.listing(folder), [".git"])
            except (OSError, ValueError):
                self._ignored[folder] = frozenset()
        return self._ignored[folder]

    def _is_inside(self, path: str) -> bool:
        if self.resolve(path) == path:
            return True
        real = os.fsencode(disk.real(self._root + encode(path))) + b"/"
        return not paths.escapes(path) and real.startswith(self._root)

    def _ignored_blob(self, path: str) -> str | None:
        visible = disk.is_file(self._root + encode(path)) and self._is_inside(path)
        return self._identify(path) if visible else None
