"""Collects the keys that settings files, asset files and registering calls declare."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from posixpath import splitext

from audit.formats import paths
from audit.git.snapshot import Snapshot
from audit.languages.key_graph import KeyGraph, declares, listed
from audit.languages.key_uses import read_registered
from audit.languages.keys import HOLE
from audit.languages.syntax import dialect_of
from audit.model import Malformed, Unverified
from audit.policy.key_tables import KeyTable
from audit.views.derived import anything
from invariants.change.unknown_key.globs import Source
from invariants.change.unknown_key.sources import format_of, read_key_graph


class Declared:
    def __init__(self, table: KeyTable) -> None:
        anything()
        self._table = table
        self.graphs: list[tuple[str, list[str], KeyGraph]] = []
        """For each settings file: its path, the prefixes that its keys may have, and its keys."""
        self.files: set[str] = set()
        self.registered: set[str] = set()
        self.doubts: list[Unverified] = []

    def add_source(self, tree: Snapshot, source: Source) -> None:
        name = paths.basename(source.path)
        if not source.is_asset and format_of(name):
            try:
                self.graphs.append((source.path, self._prefixes(source), tree.facts(read_key_graph, source.path, name)))
            except Unverified as unknown:
                self.doubts.append(unknown)
        elif not source.is_asset and (dialect_of(name) or name.lower().endswith(".xml")):
            cure = "leave it out of `sources`, or name its registering calls in `registered-by`"
            self.doubts.append(Unverified(f"no keys can be read from {source.path}; {cure}"))
        else:
            # Code often names an asset without its extension, which the loader adds.
            names = [source.name, splitext(source.name)[0]]
            self.files.update((self._table.prefix or "") + name for name in names)
            self.files.update([source.spelling] if self._table.prefix is None else ())

    def _prefixes(self, source: Source) -> list[str]:
        separator, prefix = self._table.separator, self._table.prefix
        name = splitext(source.name)[0].replace("/", separator)
        return ["", name + separator] if prefix is None else [prefix.replace("{file}", name)]

    def add_registered(self, tree: Snapshot, files: Iterable[str]) -> None:
        for path in files if self._table.registered_by else ():
            if dialect := dialect_of(path):
                try:
                    self.registered |= tree.facts(read_registered, path, dialect, self._table.registered_by)
                except Unverified as unknown:
                    self.doubts.append(unknown)

    def may_exceed(self, other: "Declared") -> bool:
        """Whether this collection may have a key that `other` lacks."""
        has_more = not (self.files <= other.files and self.registered <= other.registered)
        return has_more or any(graph not in other.graphs for graph in self.graphs)

    def has(self, key: str) -> bool | None:
        """Whether the key is declared. None if it may match a declaration that is computed at run time."""
        if key in self.registered or (self.files and paths.join("", key.replace("\\", "/")).lstrip("/") in self.files):
            return True
        answers = {*self._nested_answers(key)}
        if True in answers:
            return True
        partial = (name.split(HOLE) for name in self.registered if HOLE in name and name.strip(HOLE))
        may_fit = any(fnmatchcase(key, "*".join(re.sub(r"[*?[]", "?", part) for part in parts)) for parts in partial)
        return None if None in answers or may_fit else False

    def _nested_answers(self, key: str) -> Iterator[bool | None]:
        separator = self._table.separator
        for path, prefixes, graph in self.graphs:
            for prefix in prefixes:
                if key + separator == prefix:
                    yield True
                elif key.startswith(prefix):
                    try:
                        yield declares(graph, key.removeprefix(prefix), separator)
                    except Malformed as error:
                        raise Malformed(f"a pattern is not valid: {error.cause}", path=path) from None

    def nearest(self, key: str) -> str | None:
        from rapidfuzz import fuzz, process

        known = self.files | {name for name in self.registered if HOLE not in name}
        for _, prefixes, graph in self.graphs:
            known.update(prefix + name for name in listed(graph, self._table.separator) for prefix in prefixes)
        # A scorer that rewards substrings would always suggest the key's parent, as `a.b` for `a.b.c`.
        best = process.extractOne(key, sorted(known), scorer=fuzz.ratio, processor=_folded, score_cutoff=70)
        return best[0] if best else None


def _folded(key: str) -> str:
    return key.lower().replace("\\", "/")
