"""The habits of a project under which a release has no notes when it is tagged."""

import re
from collections.abc import Sequence, Set

from audit.formats import paths
from audit.formats.changelog import Section
from audit.formats.text import decode_text
from audit.formats.versions import Version
from audit.languages.syntax import dialect_of
from audit.views.changelog import Changelog, changelog_in, changelog_of, fixed_group, versions_of
from audit.views.package import PackageView
from audit.views.sources import is_shipped
from audit.views.touch import is_source
from audit.workspace.tags import ReleaseTag

_RECENT = 3


def habit_without_notes(changelog: Changelog, package: PackageView, version: Version) -> str | None:
    """Why a version may be tagged without a heading, going by the last releases. None if it may not."""
    if late := _logged_after_tagging(changelog, package, version):
        names = ", ".join(tag.name for tag in late)
        return f"{package.candidate} has no notes yet, but those of {names} were added after the tag too"
    if unlisted := _never_logged(changelog, package, version):
        return f"{changelog.path} lists no versions, as at {', '.join(tag.name for tag in unlisted)}"
    if skipped := _skipped_before(changelog, package, version):
        return f"the source has not changed, and {changelog.path} leaves out the shared release {skipped.name} too"
    return None


def _logged_after_tagging(changelog: Changelog, package: PackageView, version: Version) -> list[ReleaseTag]:
    """The last two or three stable releases with notes, if each of them got its heading only after its tag."""
    if not changelog.listed:
        return []
    # The notes of an earlier major version are often moved to another file.
    oldest = min(changelog.listed).numbers[0]
    logged = [tag for tag in package.tags if tag.version.numbers[0] < oldest or tag.version in changelog.listed]
    recent = _recent(logged, version)
    # A heading that was there in time counts even if it has been deleted since.
    for tag in (*recent, *_recent(package.tags, version)):
        then = changelog_in(package.repository.at(tag.commit).tree, changelog.path)
        if then is None or _has_heading(then, tag.version):
            return []
    return recent


def _never_logged(changelog: Changelog, package: PackageView, version: Version) -> list[ReleaseTag]:
    """The last two or three stable releases, if each of them had this changelog and it has never named a version."""
    recent = [] if changelog.listed else _recent(package.tags, version)
    earlier = (changelog_in(package.repository.at(tag.commit).tree, changelog.path) for tag in recent)
    return recent if all(then and not then.listed for then in earlier) else []


def doubt_about_heading(changelog: Changelog, package: PackageView, version: Version) -> str | None:
    """Why a version may have its notes although its heading is not the top one. None if nothing suggests so."""
    first = changelog.sections[0].line if changelog.sections and not changelog.oldest_first else 1
    opening = decode_text(package.tree.read(changelog.path)).split("\n")[: first - 1]
    entries = [line for line in opening if line.startswith(("- ", "* "))]
    if entries and re.search(rf"(?<![\d.]){re.escape(package.candidate or '')}(?!\.?\d)", "\n".join(opening)):
        return "but the entries above all headings may be its notes"
    recent = _recent(package.tags, version)
    if len(recent) == _RECENT and all(_was_not_on_top(changelog, package, tag, version) for tag in recent):
        return f"but {', '.join(tag.name for tag in recent)} were not on top either, so the notes may be kept elsewhere"
    return None


def _was_not_on_top(changelog: Changelog, package: PackageView, tag: ReleaseTag, version: Version) -> bool:
    then = changelog_of(state) if (state := package.at(tag.commit)) else None
    top = top_section(then) if then and then.path == changelog.path else None
    return top is not None and package.version_at(tag, version) not in versions_of(top)


def top_section(changelog: Changelog, passed: Set[Version] = frozenset()) -> Section | None:
    """The newest release's section. A summary such as `0.8` above `0.8.1`, or an empty coming one, does not count."""
    sections = [section for section in changelog.versioned if section.has_entries or not section.unreleased]
    sections = [section for section in sections if passed.isdisjoint(versions_of(section))] or sections
    is_summary = len(sections) > 1 and sections[0].versions[0].count(".") == 1 < sections[1].versions[0].count(".")
    if is_summary and [one.numbers[:2] for one in versions_of(sections[0])] <= [
        one.numbers[:2] for one in versions_of(sections[1])
    ]:
        return sections[1]
    return next(iter(sections), None)


def _skipped_before(changelog: Changelog, package: PackageView, version: Version) -> ReleaseTag | None:
    """A recent shared release that the package's own changelog leaves out, if it has nothing to log now either."""
    is_own = package.folder and paths.within(changelog.path, package.folder)
    if not is_own or any(section.has_entries for section in changelog.unreleased):
        return None
    skipped = [tag for tag in _recent(package.tags, version) if tag.shared and tag.version not in changelog.listed]
    return skipped[-1] if skipped and package.released and not _has_changed_source(package) else None


def _recent(tags: Sequence[ReleaseTag], version: Version) -> list[ReleaseTag]:
    """The last stable releases before a version. Empty if there is only one, which shows no habit."""
    stable = {tag.version: tag for tag in tags if tag.version < version and not tag.version.is_prerelease}
    return list(stable.values())[-_RECENT:] if len(stable) > 1 else []


def _has_heading(changelog: Changelog, version: Version) -> bool:
    return any(version in versions_of(section) and not section.unreleased for section in changelog.versioned)


def follows_its_group(package: PackageView, version: Version) -> bool:
    """Whether changesets bumps the package only because another member of its `fixed` group has changes."""
    members = fixed_group(package)
    return any(_has_notes(member, version) for member in members) and not _has_changed_source(package)


def _has_notes(package: PackageView, version: Version) -> bool:
    sections = changelog.versioned if (changelog := changelog_of(package)) else []
    return any(section.has_entries and version in versions_of(section) for section in sections)


def _has_changed_source(package: PackageView) -> bool:
    if package.released is None:
        return False
    edited = package.repository.since(package.released.repository).paths
    own = (path for path in edited if package.repository.owner(path) is package and dialect_of(path))
    return any(is_source(paths.relative(path, package.folder)) and is_shipped(package, path) for path in own)
