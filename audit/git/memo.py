"""An in-memory cache for results computed from git objects, which never change."""

from collections.abc import Hashable
from typing import Any


class Table:
    """The results of one parsing function, by blob id. A missing key raises KeyError."""

    def __init__(self) -> None:
        self.known: dict[Hashable, Any] = {}
        self.blank: dict[Hashable, set[str]] = {}
        """The blobs in which a search found nothing, by the search's arguments. Most blobs end up here."""
        self.refused: dict[Hashable, str] = {}
        """Why parsing gave up on a blob. The cause may be a timeout, so it is kept for this run only."""

    def get(self, key: Hashable) -> Any:
        return self.known[key]

    def put(self, key: Hashable, value: Any) -> None:
        self.known[key] = value


class Memo:
    """Cache tables that last for one run. The engine's Cache extends this class to keep them on disk."""

    lasting = False

    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}

    def table(self, name: str) -> Table:
        if name not in self.tables:
            self.tables[name] = self._open(name)
        return self.tables[name]

    def followed(self) -> tuple[str, ...]:
        """The endings of the files whose reads are followed, so that a later run can reuse results."""
        return ()

    def _open(self, name: str) -> Table:
        return Table()

    def save(self) -> None:
        """Write the tables to disk, in a subclass that supports it."""
