from collections.abc import Iterator
from itertools import islice
from operator import attrgetter

from audit.model import Finding, Level, Skipped, Unverified
from audit.views.declaration import invariant
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from audit.workspace.tags import ReleaseTag

_YEAR = 365 * 24 * 60 * 60


@invariant(level=Level.WARNING, can_be_debt=False)
def stray_tag(package: PackageView) -> Iterator[Finding]:
    """The latest release tag is on neither the default branch nor a release branch.

    Why: what was released is then not what was reviewed, and the next release may lack it.
    Fix: merge the tagged commit without squashing it. Tag later releases after the merge, and never move this tag.
    Subject: the tag.
    Skipped: when the package has no release tags.
    Blind to: release branches that were deleted or never fetched; their tags look stray. Tags that a later
    release superseded, or that are a year older than the repository's newest, are left alone: nobody can mend them.
    """
    repository = package.repository
    repository.require_git()
    repository.releases.require_history()
    if not package.tags:
        raise Skipped("no release tags")
    if hidden := repository.references.trusted.hidden:
        raise Unverified(hidden)
    for tag in _latest(package):
        if not 0 < tag.created < _newest(repository) - _YEAR and repository.releases.is_off_branch(tag.commit):
            message = f"{tag.name} is at {tag.commit[:7]}, which is on no default or release branch"
            yield Finding(tag.name, message, shared=tag.shared)


def _latest(package: PackageView) -> list[ReleaseTag]:
    """The highest stable release, which users install, and the newest tag, which may be a prerelease or a backport."""
    stable = (tag for tag in reversed(package.tags) if not tag.version.is_prerelease)
    newest = max(package.tags, key=attrgetter("created", "version"))
    return list(dict.fromkeys([*islice(stable, 1), newest]))


@derived
def _newest(repository: RepositoryView) -> int:
    return max(tag.created for tag in repository.releases.published.all)
