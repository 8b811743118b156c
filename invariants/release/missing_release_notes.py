from collections.abc import Iterator

from audit.formats.changelog import Section
from audit.formats.versions import Version, parse_version
from audit.model import Finding, Level, Mode, Skipped
from audit.views.changelog import changelog_of, fragments, versions_of
from audit.views.declaration import invariant
from audit.views.package import PackageView
from invariants.changelog.habits import excuse
from invariants.changelog.losses import lasting_excuse, lost_changelog
from invariants.changelog.release_habits import doubt_about_heading, follows_its_group, habit_without_notes, top_section
from invariants.structure.conflicts import conflict_line


@invariant(level=Level.ERROR, modes=(Mode.RELEASE,), graded=Level.REVIEW)
def missing_release_notes(package: PackageView) -> Iterator[Finding | Skipped]:
    """The top version heading is not this version, is empty or has a conflict, or entries remain under Unreleased.

    Why: a tag cannot be changed, so notes that are missing from it stay missing. A missing or misplaced heading is a
    review if the last three releases were not on top either, or if entries above all headings come with the version.
    Fix: put this release's entries under a heading for its version, above all others, and leave Unreleased empty.
    Subject: the version.
    Skipped: with no changelog now or at any time since the last release, or one that does not list releases of this
    kind, such as patches or prereleases; and when the last three releases, or the only two, got their headings after
    their tags or were made with a changelog that names no version. If its source has not changed, a member of a
    changesets `fixed` group may have an empty section, and a package that left out a recent shared release needs none.
    Blind to: whether the entries are true and complete.
    """
    changelog, number = changelog_of(package), package.candidate or ""
    if (version := parse_version(number)) is None:
        raise Skipped("no valid version to look for")
    if changelog is None:
        yield _lost(package, number, version)
        return
    # A higher number that was released by mistake stays above in a changelog that is sorted by version.
    top = top_section(changelog, {tag.version for tag in package.tags if tag.version > version})
    own = next(
        (section for section in filter(None, (top, *changelog.versioned)) if version in versions_of(section)), None
    )
    left = next((section for section in changelog.unreleased if _is_waiting(section, package)), None)
    reason = None if own else lasting_excuse(changelog, package, version)
    if reason and (not left or left.versions or version.is_prerelease):
        raise Skipped(reason)
    if (own is None or own.unreleased) and (habit := habit_without_notes(changelog, package, version)):
        yield Skipped(habit)
        return
    if own is None and left:
        message, at = f'there is no heading for {number}, and entries remain under "{left.title}"', left
    elif own is None:
        message = f"there is no heading for {number}" + (f"; the top one is {'/'.join(top.versions)}" if top else "")
        message += f", and entries wait in {waiting[0]}" if (waiting := fragments(package)) else ""
        finding = Finding(number, message, changelog.path, top.line if top else None)
        yield finding if waiting else _graded(finding, doubt_about_heading(changelog, package, version))
        return
    elif own.unreleased:
        message, at = f'the heading "{own.title}" says that {number} is not released', own
    elif top and top != own:
        message = f"the top version heading is {'/'.join(top.versions)}, not {number}"
        doubt = doubt_about_heading(changelog, package, version) if own.has_entries and not left else None
        yield _graded(Finding(number, message, changelog.path, top.line), doubt)
        return
    elif left:
        message, at = f'entries remain under "{left.title}", so the notes of {number} lack them', left
    elif not own.has_entries and not follows_its_group(package, version):
        message, at = f"the section for {number} is empty", own
    else:
        # The notes of earlier releases are past correcting.
        end = next((section.line for section in changelog.versioned if section.line > own.line), None)
        if (line := conflict_line(package, changelog.path)) and (end is None or line < end):
            fix = "Finish the merge, keeping the entries of both sides."
            yield Finding(number, f"the notes of {number} have a merge conflict", changelog.path, line, fix)
        return
    yield Finding(number, message, changelog.path, at.line)


def _graded(finding: Finding, doubt: str | None) -> Finding:
    return finding._replace(message=f"{finding.message}, {doubt}", level=Level.REVIEW) if doubt else finding


def _is_waiting(section: Section, package: PackageView) -> bool:
    """Whether an unreleased section has entries, other than those of a version that earlier releases have passed."""
    numbered = max(versions_of(section), default=None)
    return section.has_entries and not (numbered and package.last_release and numbered < package.last_release.version)


def _lost(package: PackageView, number: str, version: Version) -> Finding:
    """Reports that the changelog was deleted. Raises Skipped if there was none that would list this release."""
    if (lost := lost_changelog(package)) is None or excuse(lost[1], package, version):
        raise Skipped("no changelog")
    label, before = lost
    fix = f"Restore it, and put this release's entries under a heading for {number}."
    return Finding(number, f"{before.path} was the changelog at {label}, and now there is none", before.path, fix=fix)
