"""Where facts about immutable git objects are remembered."""

from collections.abc import Hashable
from typing import Any


class Table:
    """The facts of one reader, by blob id. A missing key raises KeyError."""

    def __init__(self) -> None:
        self.known: dict[Hashable, Any] = {}
        self.blank: dict[Hashable, set[str]] = {}
        """By the reader's arguments, the blobs in which a survey found nothing. They are nearly all."""
        self.refused: dict[Hashable, str] = {}
        """Why the reader gave up. That may be a matter of time, so it is kept for this run only."""

    def get(self, key: Hashable) -> Any:
        return self.known[key]

    def put(self, key: Hashable, value: Any) -> None:
        self.known[key] = value


class Memo:
    """Remembers for one run. The engine's cache extends it to remember across runs."""

    lasting = False

    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}

    def table(self, name: str) -> Table:
        if name not in self.tables:
            self.tables[name] = self._open(name)
        return self.tables[name]

    def _open(self, name: str) -> Table:
        return Table()

    def save(self) -> None:
        """Keep what was learned, if this memo can."""
