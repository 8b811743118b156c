"""Caches parsed files between runs, outside the work tree. A damaged or unwritable cache counts as empty."""

import hashlib
import io
import os
import pickle
import sys
import zlib
from collections.abc import Hashable
from contextlib import suppress
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from audit.git.memo import Memo, Table
from audit.model import Malformed
from audit.system.atomic import write_atomically
from audit.version import __version__

_SPARE_BYTES = 8 << 20
_MOST_BLANKS = 500_000


class Updates(NamedTuple):
    """The entries that a run has added to one cache table, and the keys that it has used."""

    fresh: dict[Hashable, bytes]
    blank: dict[Hashable, set[str]]
    used: list[Hashable]


class _SafeUnpickler(pickle.Unpickler):
    """An unpickler that builds only plain values and this program's named tuples, so a cache file cannot run code."""

    def find_class(self, module: str, name: str) -> Any:
        found = getattr(sys.modules.get(module), name, None) if module.startswith(("audit.", "invariants.")) else None
        if isinstance(found, type) and issubclass(found, tuple | Enum | Malformed):
            return found
        if module == "datetime" and name in ("date", "datetime", "time", "timedelta", "timezone"):
            return super().find_class(module, name)
        raise pickle.UnpicklingError(name)


class _StoredTable(Table):
    """A cache table on disk. Each value is pickled separately, since a run reads few of them."""

    def __init__(self, file: str) -> None:
        super().__init__()
        self._file = file
        self._stored: dict[Hashable, bytes] = {}
        self._fresh: list[Hashable] = []
        self._used: set[Hashable] = set()
        with suppress(Exception):
            self._stored, self.blank = load(file)
        self._blanks, self._grown = self._count_blanks(), False

    def _count_blanks(self) -> int:
        return sum(map(len, self.blank.values()))

    def get(self, key: Hashable) -> Any:
        if key not in self.known:
            stored = self._stored[key]
            try:
                self.known[key] = unpickled(stored)
            except Exception:
                raise KeyError(key) from None
        return self.known[key]

    def put(self, key: Hashable, value: Any) -> None:
        self.known[key] = value
        self._fresh.append(key)

    def updates(self) -> Updates:
        fresh = {}
        for key in self._fresh:
            with suppress(pickle.PicklingError, RecursionError):
                fresh[key] = pickle.dumps(self.known[key])
        self._fresh.clear()
        return Updates(fresh, self.blank if self._count_blanks() > self._blanks else {}, list(self.known))

    def merge(self, updates: Updates) -> None:
        self._stored |= updates.fresh
        self._used.update(updates.used)
        self._grown |= bool(updates.fresh or updates.blank)
        for arguments, blobs in updates.blank.items():
            self.blank.setdefault(arguments, set()).update(blobs)

    def save(self) -> None:
        self.merge(self.updates())
        if not self._grown:
            return
        used = {key: self._stored[key] for key in self._used if key in self._stored}
        if sum(map(len, self._stored.values())) > 2 * sum(map(len, used.values())) + _SPARE_BYTES:
            self._stored = used
        store(self._file, (self._stored, self.blank if self._count_blanks() < _MOST_BLANKS else {}))
        self._blanks, self._grown = self._count_blanks(), False


class Cache(Memo):
    """The cache of one repository: a folder with one file for each parsing function."""

    lasting = True

    def __init__(self, repository: Path) -> None:
        super().__init__()
        self._folder = folder_for(repository)
        self._opened: dict[str, _StoredTable] = {}

    def followed(self) -> tuple[str, ...]:
        return code_endings()

    def _open(self, name: str) -> _StoredTable:
        if name not in self._opened:
            self._opened[name] = _StoredTable(os.path.join(self._folder, name))
        return self._opened[name]

    def updates(self) -> dict[str, Updates]:
        """The additions to each table, which a worker process passes to `merge` in the main process."""
        return {name: table.updates() for name, table in self._opened.items()}

    def merge(self, updates: dict[str, Updates]) -> None:
        for name, part in updates.items():
            if part.fresh or part.blank or name in self._opened:
                self._open(name).merge(part)

    def save(self) -> None:
        for table in self._opened.values():
            table.save()


def code_endings() -> tuple[str, ...]:
    from audit.languages.syntax import LANGUAGES

    return tuple(f".{extension}" for extension in LANGUAGES)


def unpickled(data: bytes) -> Any:
    return _SafeUnpickler(io.BytesIO(data)).load()


def load(file: str) -> Any:
    """The value that `store` wrote. Raises some exception if the file is missing, damaged or from other code."""
    with open(file, "rb", buffering=0) as stream:
        content = stream.read()
    if content[:12] != _header(body := content[12:]):
        raise pickle.UnpicklingError(file)
    return unpickled(body)


def store(file: str, value: object) -> None:
    with suppress(OSError, pickle.PicklingError):
        body = pickle.dumps(value)
        os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
        write_atomically(Path(file), _header(body) + body)


def folder_for(place: Path) -> str:
    return os.path.join(cache_home(), hashlib.sha256(os.fsencode(place)).hexdigest()[:16])


def cache_home() -> Path:
    if chosen := os.environ.get("PACKAGE_AUDIT_CACHE"):
        return Path(chosen)
    # Importing platformdirs takes as long as running the invariants of a small audit.
    if sys.platform == "linux":
        named = os.environ.get("XDG_CACHE_HOME", "")
        return Path(named if os.path.isabs(named) else os.path.expanduser("~/.cache"), "package-audit")
    from platformdirs import user_cache_path

    return user_cache_path("package-audit")


def _header(body: bytes) -> bytes:
    return code_stamp() + zlib.crc32(body).to_bytes(4)


@cache
def code_stamp() -> bytes:
    """A hash of the versions of this program, Python and the libraries. A new value invalidates the cache."""
    source = Path(__file__).parents[2]
    libraries = [path for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    stamps = [(path, os.stat(path).st_mtime_ns, 0) for path in libraries]
    folders = [str(source / "audit"), str(source / "invariants")]
    for folder in folders:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_file():
                    stamps.append((entry.path, entry.stat().st_mtime_ns, entry.stat().st_size))
                elif entry.is_dir() and entry.name != "__pycache__":
                    folders.append(entry.path)
    return hashlib.sha256(repr((__version__, sys.version, sorted(stamps))).encode()).digest()[:8]
