"""Finds a package's earlier changelog, so that deleting the file or its headings does not skip the checks."""

from audit.formats.versions import Version
from audit.model import Unverified
from audit.views.changelog import Changelog, changelog_in, changelog_of, is_changelog_name
from audit.views.earlier import earlier_states
from audit.views.package import PackageView
from invariants.changelog.habits import excuse


def changelog_at_base(package: PackageView) -> Changelog | None:
    """The base's changelog, if the change touched any file that is named like one."""
    if not package.repository.references.repository.versioned:
        return None
    touched = package.change.among(is_changelog_name)
    return changelog_of(base) if touched and (base := package.base) else None


def lost_changelog(package: PackageView) -> tuple[str, Changelog] | None:
    """The latest changelog that the package had since its last release and has lost, with a label for that commit."""
    for earlier in reversed(list(earlier_states(package, is_changelog_name))):
        if isinstance(earlier, Unverified):
            raise earlier
        label, state = earlier
        before = changelog_of(state)
        if before and any(section.has_entries for section in before.sections) and is_lost(before, package):
            return label, before
    return None


def is_lost(before: Changelog, package: PackageView) -> bool:
    """Whether a changelog was deleted, or no longer lists any of the versions that it had."""
    now = changelog_in(package.tree, before.path)
    return now is None or not now.listed & before.listed


def lasting_excuse(changelog: Changelog, package: PackageView, version: Version) -> str | None:
    """The reason why a version needs no heading. If the change removed headings, the base's changelog decides."""
    reason = excuse(changelog, package, version)
    # The headings of prereleases are often folded into a later one.
    before = changelog_at_base(package) if reason and not version.is_prerelease else None
    if before and not _spellings(before) <= _spellings(changelog):
        return excuse(before, package, version)
    return reason


def _spellings(changelog: Changelog) -> set[str]:
    return {number for section in changelog.versioned for number in section.versions}
