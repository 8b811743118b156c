"""Declared and locked dependencies, in a form that all ecosystems share."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

TRANSITIVE = "transitive"
"""The group of a dependency that a file lists only because another dependency needs it."""
CATALOG = "catalog:"
"""Starts the group of an entry in a shared list of versions, and the location of a dependency that uses one."""


class Source(StrEnum):
    REGISTRY = "registry"
    GIT = "git"
    URL = "url"
    PATH = "path"
    SIBLING = "sibling"
    VIRTUAL = "virtual"
    """Not a package of its own: the platform, or a name that another package provides."""


class Dependency(NamedTuple):
    ecosystem: str
    name: str
    """The normalized name. For an alias it is the real package's, and for a bare URL or path it is that text."""
    constraint: str = ""
    source: Source = Source.REGISTRY
    location: str = ""
    """The URL, path, index name or catalog that the dependency comes from."""
    group: str = ""
    line: int | None = None
    path: str = ""
    """The file that declares the dependency. Readers leave it empty, and `written_in` fills it in."""
    branches: bool = False
    """Whether a development branch, and not only a release, may satisfy the constraint."""
    computed: bool = False
    """Whether a script computes the constraint, which is then empty here."""


class Declared(NamedTuple):
    dependencies: tuple[Dependency, ...] = ()
    redirects: tuple[Dependency, ...] = ()
    """Other sources for names required in this folder or below. An empty name means a source of any package."""
    provides: tuple[str, ...] = ()
    computed: tuple[tuple[str, int], ...] = ()
    """The expressions that compute a dependency's name when the file runs, each with its line."""
    overrides: tuple[Dependency, ...] = ()
    """Versions or sources forced on packages anywhere in the dependency tree, named as the file writes them."""
    forced: tuple[Dependency, ...] = ()
    """The version constraints of the overrides, each under the package's name in the registry."""
    catalog: tuple[tuple[str, Dependency], ...] = ()
    """The entries of its shared lists of versions, each under `catalog:LIST:NAME`."""


class Locked(NamedTuple):
    name: str
    version: str
    source: Source = Source.REGISTRY
    location: str = ""
    """The URL or path that the package is installed from, if the lock file records it."""


def distinct(entries: Iterable[Locked]) -> tuple[Locked, ...]:
    return tuple(sorted({entry for entry in entries if entry.name}))
