"""The packages in one snapshot of a repository, the files of each, and how to find a package in another snapshot.

Every result rests on this, and it is all that the objects which place tags read of the files on disk.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from audit.ecosystems.catalogue import ECOSYSTEMS, describe
from audit.ecosystems.manifest import Manifest
from audit.formats import paths
from audit.git.renames import renames
from audit.git.snapshot import Snapshot
from audit.system.reads import for_all_results
from audit.workspace.discovery import EXCLUDED, Choice, Decision, discover


class Inventory:
    def __init__(self, tree: Snapshot, choice: Choice, is_tagged: Callable[[str], bool]) -> None:
        self.tree, self._choice, self._is_tagged = tree, choice, is_tagged

    @cached_property
    def decisions(self) -> list[Decision]:
        return for_all_results(discover, self.tree, self._choice, self._is_tagged)

    @cached_property
    def manifests(self) -> list[Manifest]:
        """The manifests that count as packages."""
        return [decision.manifest for decision in self.decisions if decision.taken]

    @cached_property
    def by_folder(self) -> dict[str, Manifest | None]:
        """The first package in each folder. None for the folder of a package that the policy excludes."""
        excluded = dict.fromkeys(found.manifest.folder for found in self.decisions if found.reason == EXCLUDED)
        return excluded | {manifest.folder: manifest for manifest in reversed(self.manifests)}

    def folder_around(self, path: str) -> str:
        """The innermost folder of `by_folder` that holds a path, or else the top of the repository."""
        return next((folder for folder in paths.upwards(path) if folder in self.by_folder), "")

    @cached_property
    def _inner_folders(self) -> dict[str, list[str]]:
        inner: dict[str, list[str]] = {}
        for folder in sorted(self.by_folder.keys() - {""}, key=lambda folder: f"{folder}/"):
            inner.setdefault(self.folder_around(paths.parent(folder)), []).append(folder)
        return inner

    def files_of(self, folder: str) -> Sequence[str]:
        """The files below a package's folder, without the files of packages nested in it. Sorted."""
        files, own, start = self.tree.under(folder), list[str](), 0
        for inner in self._inner_folders.get(folder, ()):
            own += files[start : bisect_left(files, f"{inner}/")]
            start = bisect_left(files, f"{inner}0")
        return [*own, *files[start:]]

    def counterpart(self, manifest: Manifest, other: "Inventory") -> Manifest | None:
        """One of our packages in another snapshot, matched by name, then by folder, then by renamed files."""
        canonical = ECOSYSTEMS[manifest.ecosystem].canonical
        name = canonical(manifest.name or "")
        # Most packages stay where they are, which can be seen without listing the whole commit.
        in_place = describe(other.tree, manifest.ecosystem, manifest.folder)
        if in_place and canonical(in_place.name or "") == name:
            return in_place
        peers = [peer for peer in other.manifests if peer.ecosystem == manifest.ecosystem]
        by_name = next((peer for peer in peers if name and canonical(peer.name or "") == name), None)
        return by_name or in_place or self._by_renamed_files(manifest, other, peers)

    def _by_renamed_files(self, manifest: Manifest, other: "Inventory", peers: list[Manifest]) -> Manifest | None:
        left = (peer for peer in peers if self._labels.isdisjoint(self._name_and_path(peer)))
        gone = {peer: other.files_of(peer.folder) for peer in left}
        if not gone:
            return None
        files = self.files_of(manifest.folder)
        removed = [path for group in gone.values() for path in group]
        renamed = for_all_results(renames, other.tree, self.tree, removed, files)
        origins = Counter(other.by_folder.get(other.folder_around(path)) for path in renamed.values())
        best = max(gone, key=lambda peer: origins[peer])
        return best if origins[best] * 2 >= min(len(gone[best]), len(files)) else None

    @cached_property
    def _labels(self) -> set[str]:
        return {label for package in self.manifests for label in self._name_and_path(package)}

    def _name_and_path(self, manifest: Manifest) -> tuple[str, str]:
        path = paths.join(self._choice.prefix, manifest.folder) or "."
        return manifest.name or path, path
