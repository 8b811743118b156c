"""Keeps what readers returned between runs, outside the work tree. A damaged or unwritable cache is an empty one."""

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
from typing import Any

from audit.atomic import write_atomically
from audit.git.memo import Memo, Table
from audit.model import Malformed
from audit.version import __version__

_SPARE_ENTRIES = 20_000


class _Facts(pickle.Unpickler):
    """Builds plain values and our own named tuples, and can call nothing else."""

    def find_class(self, module: str, name: str) -> Any:
        found = getattr(sys.modules.get(module), name, None) if module.startswith("audit.") else None
        if isinstance(found, type) and issubclass(found, tuple | Enum | Malformed):
            return found
        if module == "datetime" and name in ("date", "datetime", "time", "timedelta", "timezone"):
            return super().find_class(module, name)
        raise pickle.UnpicklingError(name)


class _StoredTable(Table):
    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file = file
        self._stored: dict[Hashable, bytes] = {}
        self._fresh: list[Hashable] = []
        with suppress(Exception):
            content = file.read_bytes()
            if content[:12] == _header(content[12:]):
                self._stored = dict(_Facts(io.BytesIO(content[12:])).load())

    def get(self, key: Hashable) -> Any:
        if key not in self.known:
            stored = self._stored[key]
            try:
                self.known[key] = _Facts(io.BytesIO(stored)).load() if stored else ()
            except Exception:
                raise KeyError(key) from None
        return self.known[key]

    def put(self, key: Hashable, value: Any) -> None:
        self.known[key] = value
        self._fresh.append(key)

    def save(self) -> None:
        if not self._fresh:
            return
        if len(self._stored) > 2 * len(self.known) + _SPARE_ENTRIES:
            self._stored = {key: self._stored[key] for key in self.known if key in self._stored}
        with suppress(OSError, pickle.PicklingError, RecursionError):
            for key in self._fresh:
                value = self.known[key]
                # Most files have no facts of a kind, and those entries are the cheapest to load.
                self._stored[key] = b"" if type(value) is tuple and not value else pickle.dumps(value)
            body = pickle.dumps(self._stored)
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._file, _header(body) + body)
        self._fresh.clear()


class Cache(Memo):
    """One folder per repository, and in it one file per reader."""

    lasting = True

    def __init__(self, repository: Path) -> None:
        super().__init__()
        self._folder = cache_home() / hashlib.sha256(os.fsencode(repository)).hexdigest()[:16]

    def _open(self, name: str) -> Table:
        return _StoredTable(self._folder / name)

    def save(self) -> None:
        for table in self.tables.values():
            if isinstance(table, _StoredTable):
                table.save()


def cache_home() -> Path:
    if chosen := os.environ.get("PACKAGE_AUDIT_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("package-audit")


def _header(body: bytes) -> bytes:
    return _edition() + zlib.crc32(body).to_bytes(4)


@cache
def _edition() -> bytes:
    """Changes with the readers, the schema and the installed libraries, any of which may change a fact."""
    package = Path(__file__).parent.parent
    stamps = [os.stat(path).st_mtime_ns for path in sys.path if path.endswith("-packages") and os.path.isdir(path)]
    for top in ("readers", "policy"):
        for folder, folders, files in os.walk(package / top):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            stamps += [os.stat(os.path.join(folder, file)).st_mtime_ns for file in sorted(files)]
    return hashlib.sha256(repr((__version__, sys.version, stamps)).encode()).digest()[:8]
