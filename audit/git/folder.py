"""The snapshot of a small folder as it lies on disk, made without git. Ignored files are part of it."""

import os
from collections.abc import Callable
from pathlib import Path

from audit.git.memo import Memo
from audit.git.process import decode, encode
from audit.git.snapshot import Listing, Snapshot, oversized
from audit.model import Unverified
from audit.system import disk

_MOST_FOLDERS = 300


class Folder(Snapshot):
    """A snapshot that uses paths as blob ids. Raises Unverified if the folder is too large or cannot be read."""

    def __init__(self, top: Path, skip: Callable[[str], bool]) -> None:
        super().__init__(Memo())
        self._top = os.fsencode(top) + b"/"
        self._files: dict[str, str] = {}
        self._links: dict[str, str] = {}
        folders = [""]
        for folder in folders:
            if len(folders) > _MOST_FOLDERS:
                raise Unverified(f"{top.name} has too many folders")
            listing = self.listing(folder)
            self._files.update((path, path) for path in listing.files.values())
            self._links.update((path, path) for path in listing.links.values())
            folders += [path for name, path in listing.folders.items() if not skip(name)]

    def _list(self, folder: str) -> Listing:
        listing, prefix = Listing({}, {}, {}), f"{folder}/" if folder else ""
        groups = {disk.FILE: listing.files, disk.LINK: listing.links, disk.FOLDER: listing.folders}
        try:
            for name, kind in disk.dated_entries(self._top + encode(folder)):
                if kind in groups:
                    groups[kind][decode(name)] = prefix + decode(name)
        except OSError as error:
            raise Unverified(f"cannot read {folder}: {error.strerror}") from None
        return listing

    def _content(self, path: str, blob: str, limit: int) -> bytes:
        try:
            if disk.kind(place := self._top + encode(path), follow=False) == disk.LINK:
                return disk.link_target(place)
            if (data := disk.content(place, limit)) is None:
                raise oversized(path, limit)
            return data
        except OSError as error:
            raise Unverified(f"cannot read {path}: {error.strerror}") from None
