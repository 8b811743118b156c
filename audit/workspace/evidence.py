"""What a package's manifest and changelog said at a tag. Only a few tags of a series are ever read."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from audit.ecosystems.catalogue import describe
from audit.ecosystems.manifest import Manifest
from audit.formats import paths
from audit.formats.changelog import markup_of, read_changelog
from audit.formats.versions import Version, parse_version, real_version
from audit.git.snapshot import Snapshot
from audit.model import Unverified
from audit.workspace.discovery import EXCLUDED
from audit.workspace.inventory import Inventory
from audit.workspace.tags import ReleaseTag

_SAMPLE = 3
_CHANGELOGS = ("change", "history", "news", "release_notes", "release-notes")


class Match(NamedTuple):
    """A tag at which `source`, the manifest or the changelog, had the tag's version."""

    tag: ReleaseTag
    source: str


def stated(manifest: Manifest | None) -> Version | None:
    """The manifest's version, unless it is a placeholder such as `0.0.0` or `2.0.0.dev0`."""
    version = real_version(manifest.version) if manifest else None
    return version if version and not version.is_development else None


def packages_of(inventory: Inventory) -> list[Manifest]:
    """The packages that can own tags, which include those that the policy excludes."""
    return [found.manifest for found in inventory.decisions if found.taken or found.reason == EXCLUDED]


def logged(tree: Snapshot, folder: str) -> list[Version]:
    """The versions in the headings of the changelog in a folder."""
    for name in tree.names(folder):
        if name.lower().startswith(_CHANGELOGS) and tree.is_file(path := paths.join(folder, name)):
            with suppress(Unverified):
                sections = tree.facts(read_changelog, path, markup_of(path)).sections
                numbers = (number for section in sections if not section.unreleased for number in section.versions)
                if versions := list(filter(None, map(parse_version, numbers))):
                    return versions
    return []


class Evidence:
    """Reads the packages of `present` at other commits. A commit that this clone lacks shows nothing."""

    def __init__(self, present: Inventory, at: Callable[[str], Inventory]) -> None:
        self.present, self.at = present, at
        self._manifests: dict[tuple[Manifest, str, bool], Manifest | None] = {}

    def manifest_at(self, package: Manifest, tag: ReleaseTag, search: bool = False) -> Manifest | None:
        """The manifest in the package's folder at a tag. `search` also finds a package that moved, which is slow."""
        key = package, tag.commit, search
        if key not in self._manifests:
            self._manifests[key] = None
            with suppress(Unverified):
                then = self.at(tag.commit)
                self._manifests[key] = (
                    self.present.counterpart(package, then)
                    if search
                    else describe(then.tree, package.ecosystem, package.folder)
                )
        return self._manifests[key]

    def matches(self, package: Manifest, tags: Sequence[ReleaseTag], search: bool = False) -> list[Match]:
        """The sampled tags of a series that released the package, highest first. Empty if it has left the series."""
        highest = _highest(tags, _SAMPLE)
        if search and highest:
            package = self.manifest_at(package, highest[0], search) or package
        found = [match for tag in highest if (match := self._match(package, tag, tags))]
        # One tag may be a mistake, so either of the two highest will do.
        if found and found[0].tag in highest[:2]:
            return found
        # Some tools raise only the versions of the packages that changed, so the others stay at an earlier tag's.
        version = stated(self.manifest_at(package, highest[0])) if highest else None
        behind = (self._match(package, tag, tags) for tag in tags if tag.version == version)
        return list(filter(None, behind))[:1]

    def _match(self, package: Manifest, tag: ReleaseTag, tags: Sequence[ReleaseTag]) -> Match | None:
        version, source = self._version_at(package, tag)
        # A member of a group may stay a prerelease, as 1.2.0-alpha under v1.2.0.
        has_numbers = version is not None and not tag.version.is_prerelease and version.numbers == tag.version.numbers
        if version != tag.version and not (has_numbers and source == "manifest"):
            return None
        # A series that passes a version which the package had all along has met it by chance.
        before = next((old for old in reversed(tags) if old.version.numbers < tag.version.numbers), None)
        return None if before and self._version_at(package, before)[0] == version else Match(tag, source)

    def _version_at(self, package: Manifest, tag: ReleaseTag) -> tuple[Version | None, str]:
        then = self.manifest_at(package, tag)
        if then is None or stated(then):
            return stated(then), "manifest"
        return max(logged(self.at(tag.commit).tree, then.folder), default=None), "changelog"

    def steps(self, package: Manifest, tags: Sequence[ReleaseTag]) -> list[Version]:
        """The package's versions at the highest tags, if it got a new one at each. Else empty."""
        sample = _highest([tag for tag in tags if not tag.version.is_prerelease], _SAMPLE)
        versions = [version for tag in sample if (version := stated(self.manifest_at(package, tag)))]
        return versions if len(versions) == len(set(versions)) > 1 else []

    def has_risen(self, package: Manifest, tags: Sequence[ReleaseTag]) -> bool:
        """Whether the package had a lower version at some earlier tag than at the highest. Ever fewer are sampled."""
        earlier = (tags[-1 - 2**power] for power in range((len(tags) - 1).bit_length())) if tags else ()
        last = stated(self.manifest_at(package, tags[-1])) if tags else None
        for tag in earlier:
            if last is None or (version := stated(self.manifest_at(package, tag))) is None:
                return False
            if version < last:
                return True
        return False


def _highest(tags: Sequence[ReleaseTag], count: int) -> list[ReleaseTag]:
    """One tag for each of the highest versions, highest first."""
    chosen: dict[Version, ReleaseTag] = {}
    for tag in reversed(tags):
        chosen.setdefault(tag.version, tag)
        if len(chosen) == count:
            break
    return list(chosen.values())
