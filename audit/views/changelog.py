"""Finds a package's changelog, its own or one shared with other packages, and its changelog fragments."""

import re
from functools import cached_property
from itertools import pairwise

from audit.formats import paths
from audit.formats.changelog import Section, markup_of, read_changelog, read_changeset
from audit.formats.values import items, strings
from audit.formats.versions import Version, parse_version, real_version
from audit.git.snapshot import Snapshot
from audit.model import Skipped
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from audit.workspace.tags import short_name

_STEMS = ("changelog", "change_log", "change-log", "changes", "history", "news", "release_notes", "release-notes")
_SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".txt", "")
_RANKS = {name: rank for rank, name in enumerate(stem + suffix for stem in _STEMS for suffix in _SUFFIXES)}
_FRAGMENT_FOLDERS = (".changeset", ".changelog", "changelog.d", "newsfragments", "changelog", "changes", "news")
_NO_FRAGMENTS = (".", "_", "readme", "template", "config.", "pre.json", "index.")
_STALE_AFTER = 3
"""A package's own changelog counts as abandoned once it lacks this many releases of the shared changelog."""


def is_changelog_name(path: str) -> bool:
    return paths.basename(path).lower() in _RANKS


def versions_of(section: Section) -> list[Version]:
    return [version for text in section.versions if (version := parse_version(text))]


class Changelog:
    """A parsed changelog. Packages that share the file share this object, and so the results cached on it."""

    def __init__(self, path: str, sections: tuple[Section, ...]) -> None:
        self.path, self.name = path, paths.basename(path)
        firsts = [versions[0] for section in sections if (versions := versions_of(section))]
        self.oldest_first = len(firsts) > 2 and all(upper < lower for upper, lower in pairwise(firsts))
        self.sections = sections[::-1] if self.oldest_first else sections
        """The sections from newest to oldest, whatever their order in the file."""

    @cached_property
    def unreleased(self) -> list[Section]:
        return [section for section in self.sections if section.unreleased]

    @cached_property
    def versioned(self) -> list[Section]:
        return [section for section in self.sections if section.versions]

    @cached_property
    def listed(self) -> frozenset[Version]:
        return frozenset(version for section in self.versioned for version in versions_of(section))

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(section.label for section in self.versioned)

    @derived
    def part(self, label: str) -> "Changelog":
        """The sections of one package, in a file whose headings name several."""
        own = [section for section in self.sections if section.label == label or not section.versions]
        return Changelog(self.path, tuple(own))


@derived
def changelog_of(package: PackageView) -> Changelog | None:
    own = _in_folder(package.tree, package.folder)
    # The changelog of an enclosing package is not shared, unless that package is at the repository's root.
    taken = _package_folders(package.repository)
    around = [folder for folder in list(paths.upwards(package.folder))[1:] if folder not in taken]
    shared = next(filter(None, (_in_folder(package.tree, folder) for folder in around)), None)
    if shared is None:
        return own
    if own:
        return shared if _is_superseded(own, shared, package) and _covers(shared, package) else own
    names = {package.name.lstrip("@"), short_name(package.name), paths.basename(package.folder)}
    if label := min(names & shared.labels, default=""):
        return shared.part(label)
    return shared if _covers(shared, package) else None


@derived
def _package_folders(repository: RepositoryView) -> set[str]:
    return {package.folder for package in repository.packages} - {""}


def require_changelog(package: PackageView) -> Changelog:
    if changelog := changelog_of(package):
        return changelog
    raise Skipped("no changelog")


@derived
def _in_folder(tree: Snapshot, folder: str) -> Changelog | None:
    empty = None
    for place in (folder, paths.join(folder, "docs"), paths.join(folder, "doc")):
        names = [name for name in tree.names(place) if name.lower() in _RANKS]
        for name in sorted(names, key=lambda name: _RANKS[name.lower()]):
            if not tree.is_file(path := paths.join(place, name)):
                continue
            certain = name.lower().startswith("change")
            if (place == folder or certain) and (changelog := _read(tree, tree.resolve(path) or path)):
                if changelog.sections:
                    return _continuation(tree, path, changelog) or changelog
                # Without a release in it, a page such as HISTORY.md may be about anything.
                empty = empty or (changelog if certain and place == folder else None)
    return empty


def _continuation(tree: Snapshot, path: str, changelog: Changelog) -> Changelog | None:
    """The file of the highest release line, such as `CHANGELOG-3.1.md`, if the plain file stopped before that line."""
    stem, folder = paths.basename(path).partition(".")[0], paths.parent(path)
    named = (
        re.fullmatch(rf"{re.escape(stem)}[-_]v?(\d+)(\.\d+)?(?:\.x)?\.[a-z]+", name) for name in tree.names(folder)
    )
    lines = [(line, one[0]) for one in named if one and (line := parse_version(one[1] + (one[2] or ".0")))]
    if not lines or not changelog.listed or max(lines)[0].numbers <= max(changelog.listed).numbers:
        return None
    return changelog_in(tree, paths.join(folder, max(lines)[1]))


def changelog_in(tree: Snapshot, path: str) -> Changelog | None:
    return _read(tree, path) if tree.is_file(path) else None


@derived
def _read(tree: Snapshot, path: str) -> Changelog | None:
    contents = tree.facts(read_changelog, path, markup_of(path))
    return Changelog(path, contents.sections) if contents.is_log else None


def _covers(shared: Changelog, package: PackageView) -> bool:
    """Whether the package uses the version numbers of a changelog in a parent folder."""
    stated, tags = real_version(package.identity.version), package.tags
    latest = [version for section in shared.versioned[:2] for version in versions_of(section)]
    if tags and tags[-1].owner:
        # One equal number may be chance, so the stable release before it must be listed too, unless the log is younger.
        stable = [tag.version for tag in tags if tag.version < tags[-1].version and not tag.version.is_prerelease]
        is_last = tags[-1].version in latest
        return is_last and (not stable or stable[-1] in shared.listed or stable[-1] < min(shared.listed))
    if stated is None or not latest:
        return not package.identity.private
    majors, bare = {version.numbers[0] for version in latest}, package.repository.releases.published.shared
    # A package that has joined with a first number of its own is not what the old headings are about.
    if stated < min(latest) and bare and not package.at(bare[-1].commit):
        return False
    if stated.numbers[0] in majors or (stated in shared.listed and not tags and not bare):
        return True
    # The version may be a new major that is not listed yet, so check whether the last release is listed.
    before = package.at(tags[-1].commit) if tags else None
    released = real_version(before.identity.version) if before else None
    return released is not None and released in shared.listed and released.numbers[0] in majors


def _is_superseded(own: Changelog, shared: Changelog, package: PackageView) -> bool:
    """Whether the package's own changelog stopped several releases ago while the shared changelog continued."""
    if not own.listed:
        return False
    newest, stated = max(own.listed), real_version(package.identity.version)
    if stated is None and newest not in shared.listed:
        return False
    missed = {version for version in shared.listed if newest < version and (stated is None or version <= stated)}
    return len(missed) >= _STALE_AFTER


def fragment_folder(package: PackageView) -> str | None:
    """The folder in which changesets or towncrier collect unreleased entries."""
    return next(filter(None, (_fragments_in(package.tree, folder) for folder in paths.upwards(package.folder))), None)


@derived
def _fragments_in(tree: Snapshot, folder: str) -> str | None:
    return next((path for name in _FRAGMENT_FOLDERS if tree.is_folder(path := paths.join(folder, name))), None)


def fragments(package: PackageView) -> list[str]:
    """The fragment files with the package's unreleased entries. A changeset must name the package."""
    folder, tree = fragment_folder(package), package.tree
    if folder is None:
        return []
    names = [name for name in tree.names(folder) if not name.lower().startswith(_NO_FRAGMENTS)]
    files = [path for name in names if tree.is_file(path := paths.join(folder, name))]
    if paths.basename(folder) != ".changeset":
        return files
    return [path for path in files if package.name in tree.facts(read_changeset, path)]


def changesets_settings(package: PackageView) -> str | None:
    places = (paths.join(folder, ".changeset/config.json") for folder in paths.upwards(package.folder))
    return next(filter(package.tree.is_file, places), None)


def fixed_group(package: PackageView) -> list[PackageView]:
    """The members of the package's `fixed` group, to which changesets gives one version. Empty if it is in none."""
    settings = changesets_settings(package)
    groups = _fixed_groups(package.repository, settings) if settings else []
    return next((group for group in groups if package in group), [])


@derived
def _fixed_groups(repository: RepositoryView, settings: str) -> list[list[PackageView]]:

    groups = map(strings, items(repository.root.document(settings, "json").value, "fixed"))
    return [[package for package in repository.packages if paths.selected(package.name, globs)] for globs in groups]
