"""What names and version numbers suggest about the owners of tag series, before any history is read."""

from collections import defaultdict
from functools import cached_property
from heapq import nlargest

from audit.ecosystems.manifest import Manifest
from audit.formats import paths
from audit.formats.spelling import squashed
from audit.formats.versions import Version
from audit.workspace.evidence import packages_of, stated
from audit.workspace.inventory import Inventory
from audit.workspace.tags import ReleaseTag, TagIndex, series_key, short_name, without_release_word

BARE = ""
"""The key of the series whose tags have no label, such as `v1.2.0`."""
_MOST_TRIED = 8


class SeriesNames:
    def __init__(self, index: TagIndex, inventory: Inventory) -> None:
        self._index, self._inventory = index, inventory

    @cached_property
    def packages(self) -> list[Manifest]:
        return packages_of(self._inventory)

    def of(self, package: Manifest) -> set[str]:
        """The series that have the package's name, short name or folder."""
        return {key for spelling in spellings(package) for key in self._by_spelling.get(spelling, ())}

    def resembles(self, key: str, package: Manifest) -> bool:
        """Whether the label of a series is part of the package's name or folder, as `sdk` is of `acme-sdk-py`."""
        return self._hints[key] in squashed(f"{package.name} {package.folder}")

    def is_nameless(self, tag: ReleaseTag) -> bool:
        """Whether a tag has a label, and that label is the name of no package."""
        return bool(tag.label) and series_key(tag.label) in self._unnamed

    def likely(self, package: Manifest, taken: set[str], moved_on: bool) -> list[str]:
        """A few series to sample for a package, the most promising first. `moved_on`: its version is not in `taken`."""
        version = stated(package)
        holding = self._by_version.get(version, set()) if version else set()
        # Another package's series can be shared only by a package that has its numbers.
        foreign = {key for key in holding if len(self._index.series[key]) > 1} if moved_on else set()
        foreign |= self._named_at.get(version, set()) if version and moved_on else set()
        place = squashed(f"{package.name} {package.folder}")

        def promise(key: str) -> tuple[bool, bool, bool, int, str]:
            return key == BARE, self._hints[key] in place, key in holding, self._newest[key], key

        return nlargest(_MOST_TRIED, (self._unnamed | foreign) - taken, key=promise)

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        keys: dict[str, list[str]] = {}
        for key in self._index.series.keys() - {BARE}:
            for spelling in {squashed(key), squashed(without_release_word(key))}:
                keys.setdefault(spelling, []).append(key)
        return keys

    @cached_property
    def namesakes(self) -> dict[str, list[Manifest]]:
        """For each series, the packages whose name, short name or folder it has."""
        named: dict[str, list[Manifest]] = {}
        for package in self.packages if self._by_spelling else ():
            for key in self.of(package):
                named.setdefault(key, []).append(package)
        return named

    @cached_property
    def _unnamed(self) -> set[str]:
        return self._index.series.keys() - self.namesakes.keys()

    @cached_property
    def _named_at(self) -> dict[Version | None, set[str]]:
        """The series that are named after a package, by the version that the package has now."""
        keys: dict[Version | None, set[str]] = {}
        for key, packages in self.namesakes.items():
            for package in packages:
                keys.setdefault(stated(package), set()).add(key)
        return keys

    @cached_property
    def in_release(self) -> defaultdict[tuple[str, Version], set[str]]:
        """The series that are named after a package, by the commit and version of each of their tags."""
        keys = defaultdict[tuple[str, Version], set[str]](set)
        for key in self.namesakes:
            for tag in self._index.series[key]:
                keys[tag.commit, tag.version].add(key)
        return keys

    @cached_property
    def _by_version(self) -> dict[Version, set[str]]:
        keys: dict[Version, set[str]] = {}
        for key, tags in self._index.series.items():
            for tag in tags:
                keys.setdefault(tag.version, set()).add(key)
        return keys

    @cached_property
    def _hints(self) -> dict[str, str]:
        return {key: squashed(short_name(without_release_word(key))) for key in self._index.series}

    @cached_property
    def _newest(self) -> dict[str, int]:
        return {key: max(tag.created for tag in tags) for key, tags in self._index.series.items()}


def spellings(package: Manifest) -> set[str]:
    name = package.name or ""
    return set(map(squashed, (name, short_name(name), package.folder, paths.basename(package.folder)))) - {""}
