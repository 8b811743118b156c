"""Checks local tags against the trusted branch's records, and finds another release to compare with if they differ.

Anyone can add or delete a local tag. A change cannot alter the records of a release on the trusted branch.
"""

from bisect import bisect_left
from contextlib import suppress
from itertools import islice, takewhile

from audit.formats.paths import LEDGER_FILE
from audit.formats.versions import parse_version
from audit.git import history
from audit.git.received import received_tags
from audit.model import Malformed, Unverified
from audit.views.changelog import Changelog, changelog_in, changelog_of
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from audit.workspace.ledger import read_ledger
from audit.workspace.tags import ReleaseTag

_STREAK = 3
"""This many releases in a row show whether a project usually records its releases."""


@derived
def surer_release(package: PackageView) -> tuple[str, str] | None:
    """The label and commit of a release that is better confirmed than the last tag. None if that tag is credible."""
    repository = package.repository
    references, releases = repository.references, repository.releases
    if references.reached_remote or references.trusted.trust != "remote":
        return None
    if not releases.local.all:
        return _by_changelog(package)
    if (last := package.last_release) is None or _is_recorded(package, last):
        return None
    kin = (tag for tag in reversed(package.tags) if last.version.is_prerelease or not tag.version.is_prerelease)
    below = list(islice((tag for tag in kin if tag.version < last.version and releases.precedes(tag.commit)), 5))
    before = below[len(list(takewhile(lambda tag: not _is_recorded(package, tag), below[: _STREAK - 2]))) :][:_STREAK]
    if before and all(_is_recorded(package, tag) for tag in before):
        surer = before[0]
    elif below and releases.is_off_branch(last.commit):
        surer = below[0]
    else:
        return None
    if last.name in _received_tags(repository):
        return None
    doubt = f"nothing on {references.trusted.branch} confirms the tag {last.name}; --remote asks the remote"
    return f"{surer.name} ({doubt})", surer.commit


@derived
def _received_tags(repository: RepositoryView) -> set[str]:
    return received_tags(repository.references.repository)


def _is_recorded(package: PackageView, tag: ReleaseTag) -> bool:
    """Whether the tag ledger, the manifest or the changelog on the trusted branch records a release."""
    repository = package.repository
    if tag.name in ledger(repository):
        return True
    if package.identity.version:
        state = package.within(repository.trusted) if repository.releases.is_off_branch(tag.commit) else None
        state = state or package.at(tag.commit)
        if state and parse_version(state.identity.version or "") == tag.version:
            return True
    changelog = _trusted_changelog(package)
    return changelog is not None and tag.version in changelog.listed


@derived
def _trusted_changelog(package: PackageView) -> Changelog | None:
    with suppress(Unverified):
        own, tree = changelog_of(package), package.repository.trusted.tree
        return changelog_in(tree, own.path if own else package.path("CHANGELOG.md"))
    return None


def _by_changelog(package: PackageView) -> tuple[str, str] | None:
    """The label and commit at which the trusted branch's changelog first listed its newest version."""
    changelog = _trusted_changelog(package)
    if changelog is None or not (numbers := _released_in(changelog)):
        return None
    commit = _first_listing(package.repository, changelog.path, numbers[0])
    return (f"{numbers[0]} (by {changelog.name}; this clone has no tags)", commit) if commit else None


@derived
def untagged_release(package: PackageView) -> tuple[str, str] | None:
    """The label and commit at which the changelog first listed the previous release, if no tag marks one."""
    candidate = parse_version(package.candidate or "")
    if candidate is None or package.last_release or not (changelog := _trusted_changelog(package)):
        return None
    earlier = (one for one in _released_in(changelog) if (version := parse_version(one)) and version < candidate)
    number = next(earlier, None)
    commit = _first_listing(package.repository, changelog.path, number) if number else None
    then = package.at(commit) if commit else None
    # Headings that arrive together show no release between them.
    if commit and then and (log := changelog_of(then)) and candidate not in log.listed:
        return f"{number} (by {changelog.name}; it has no tag)", commit
    return None


def _released_in(changelog: Changelog | None) -> list[str]:
    sections = (section for section in changelog.versioned if not section.unreleased) if changelog else ()
    return [number for section in sections for number in section.versions]


def _first_listing(repository: RepositoryView, path: str, number: str) -> str | None:
    def lists_it(commit: str) -> bool:
        return number in _released_in(changelog_in(repository.at(commit).tree, path))

    commits = [step.commit for step in reversed(_changelog_steps(repository)) if path in step.paths]
    return next(iter(commits[bisect_left(commits, True, key=lists_it) :]), None)


@derived
def _changelog_steps(repository: RepositoryView) -> list[history.Step]:
    references = repository.references
    logs = map(_trusted_changelog, (repository.root, *repository.packages))
    files = sorted({changelog.path for changelog in logs if changelog})
    return history.first_parent_steps(references.repository, None, references.trusted.commit or "HEAD", *files)


def start_ledger_search(repository: RepositoryView) -> None:
    """Let git look for the ledger's versions in the background, since it must read every commit of the branch."""
    if trusted := repository.references.trusted.commit:
        history.start_first_parent_steps(repository.references.repository, trusted, LEDGER_FILE)


@derived
def ledger(repository: RepositoryView) -> dict[str, str]:
    """The first commit that the trusted ledger ever gave for each tag."""
    git, trusted = repository.references.repository, repository.references.trusted.commit
    entries: dict[str, str] = {}
    if trusted is None:
        return entries
    if (tree := repository.trusted.tree).is_file(LEDGER_FILE):
        entries |= tree.facts(read_ledger, LEDGER_FILE)
    for step in history.first_parent_steps(git, None, trusted, LEDGER_FILE):
        # An old version that was repaired since cannot be repaired any more.
        with suppress(Malformed):
            if (tree := git.snapshot(step.commit)).is_file(LEDGER_FILE):
                entries |= tree.facts(read_ledger, LEDGER_FILE)
    return entries
