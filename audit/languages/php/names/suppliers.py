"""The Composer packages that may declare a PHP name: the repository's own and those installed in `vendor`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from audit.formats import paths
from audit.formats.documents import read_document
from audit.formats.values import items, leaves, string, table
from audit.git.snapshot import LOCK_LIMIT, Snapshot
from audit.languages.php.autoload import Root, psr_roots, required_names
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView

_SECTIONS = ("autoload", "autoload-dev")


class Supplier(NamedTuple):
    tree: Snapshot
    folder: str
    manifest: Mapping[str, Any]
    installed: bool = False

    @property
    def name(self) -> str:
        return (string(self.manifest, "name") or "").lower()

    def listed(self, key: str) -> list[str]:
        """The paths under `files` or `classmap`."""
        entries = leaves([table(self.manifest, section).get(key) for section in _SECTIONS])
        return [paths.join(self.folder, entry) for entry in entries]

    def wants(self, *sections: str) -> list[str]:
        return required_names(self.manifest, *sections)


class Suppliers:
    def __init__(self, every: Sequence[Supplier]) -> None:
        self.every = every
        self.named = {supplier.name: supplier for supplier in reversed(every)}
        self._roots: dict[str, list[tuple[Supplier, Root]]] = {}
        for supplier in every:
            for root in psr_roots(supplier.manifest, supplier.folder, *_SECTIONS):
                self._roots.setdefault(root.prefix.rpartition("\\")[0], []).append((supplier, root))

    def roots(self, name: str) -> Iterator[tuple[Supplier, Root]]:
        """The autoload rules whose prefix matches a class name, with their packages, longest prefix first."""
        parts = name.split("\\")
        for count in reversed(range(len(parts))):
            candidates = self._roots.get("\\".join(parts[:count]), ())
            yield from ((supplier, root) for supplier, root in candidates if name.startswith(root.prefix))

    def absent(self, wanted: Sequence[str]) -> list[str]:
        """The wanted packages and their transitive requirements that are neither in the repository nor installed."""
        names = list(dict.fromkeys(wanted))
        for name in names:
            if supplier := self.named.get(name):
                names += [needed for needed in supplier.wants("require") if needed not in names]
        return [name for name in names if name not in self.named]


def name_words(name: str) -> list[str]:
    """Splits a package or class name into lower-case words, so that the two can be compared."""
    return re.findall(r"[a-z0-9]+", name.lower())


def suppliers_around(suppliers: Suppliers, tree: Snapshot, path: str) -> list[Supplier]:
    return [found for found in suppliers.every if found.tree is tree and paths.within(path, found.folder)]


@derived
def suppliers_of(package: PackageView) -> Suppliers:
    repository = package.repository
    installed = [found for folder in paths.upwards(package.folder) for found in _installed(repository, folder)]
    shared = _of_repository(repository)
    known = {supplier.name for supplier in shared.every}
    installed = [supplier for supplier in installed if supplier.name not in known]
    return Suppliers(sorted([*installed, *shared.every], key=lambda s: s.name not in known)) if installed else shared


@derived
def _of_repository(repository: RepositoryView) -> Suppliers:
    """The repository's own packages.

    Other repositories are left out: their checkout may not be the required version.
    """
    tree = repository.tree
    return Suppliers(
        [
            Supplier(tree, manifest.folder, table(tree.facts(read_document, manifest.path, "json").value))
            for manifest, taken, _ in repository.decisions
            if manifest.ecosystem == "composer" and not manifest.fault and (taken or manifest.umbrella)
        ]
    )


@derived
def development_needs(repository: RepositoryView, folder: str) -> list[str]:
    """The `require-dev` of every manifest above a folder, also of a root that is no package."""
    above = (
        table(repository.tree.facts(read_document, manifest.path, "json").value)
        for manifest, _, _ in repository.decisions
        if manifest.ecosystem == "composer" and not manifest.fault and paths.within(folder, manifest.folder)
    )
    return [name for manifest in above for name in required_names(manifest, "require-dev")]


def _installed(repository: RepositoryView, folder: str) -> Iterator[Supplier]:
    tree = repository.tree
    if path := tree.find(folder, ["vendor/composer/installed.json"]):
        for entry in items(tree.facts(read_document, path, "json", limit=LOCK_LIMIT).value, "packages"):
            if place := string(entry, "install-path"):
                manifest = {key: entry.get(key) for key in ("name", "autoload", "require")}
                yield Supplier(tree, paths.join(paths.parent(path), place), manifest, installed=True)
