from collections.abc import Iterator
from typing import Any, NamedTuple

from audit.ecosystems.listings import Listing
from audit.ecosystems.queries import listing_query
from audit.formats.versions import parse_version
from audit.git import history
from audit.git.repository import Ref
from audit.model import Finding, Level, Skipped, Unverified
from audit.remote.queries import Found, Query
from audit.views.declaration import invariant
from audit.views.derived import derived
from audit.views.doubted_tags import ledger
from audit.views.package import PackageView, RepositoryView
from audit.workspace.tags import TagIndex


class Mismatch(NamedTuple):
    """A tag that has moved: `witness` recorded commit `was`, but `where` it is now at `now` (None if deleted)."""

    tag: str
    witness: str
    was: str
    now: str | None
    where: str
    shared: bool = False


def _needs(package: PackageView) -> Iterator[Query[Any]]:
    if query := _registry_query(package):
        yield query


@invariant(level=Level.ERROR, needs=_needs, root=True, can_be_debt=False)
def moved_tag(package: PackageView) -> Iterator[Finding]:
    """A release tag moved or vanished, according to the ledger, the remote or the registry.

    Why: one version number then stands for two different sets of code, and users get one or the other.
    Fix: put the tag back on the commit that was released, and release the new code under a new version.
    Subject: the tag.
    Skipped: when there is no witness. The ledger, which `record-tags` writes, always is one; the remote and the commit
    that Packagist or npm recorded are asked with `--remote` and before a release.
    Blind to: a tag that moved before any witness saw it, and registries that publish from a split repository.
    """
    repository = package.repository
    repository.require_git()
    disputed = list(_by_ledger_and_remote(package))
    yield from map(_finding, disputed)
    registry = _by_registry(package)
    yield from (
        _finding(mismatch) for mismatch in registry or () if all(mismatch.tag != other.tag for other in disputed)
    )
    repository.references.require_remote()
    remote = repository.references.reached_remote
    repository.releases.require_history()
    if ledger(repository) and not remote and _may_lack_tags(repository):
        raise Unverified("the ledger has tags and this clone has none; run `git fetch --tags`")
    if not (ledger(repository) or remote or registry is not None):
        raise Skipped("no witness; add --remote or run record-tags" if package.tags else "no release tags")


def _finding(mismatch: Mismatch) -> Finding:
    state = f"is at {mismatch.now[:7]} {mismatch.where}" if mismatch.now else f"is missing {mismatch.where}"
    return Finding(
        mismatch.tag, f"{mismatch.tag} {state}, but {mismatch.witness} it at {mismatch.was[:7]}", shared=mismatch.shared
    )


def _by_ledger_and_remote(package: PackageView) -> Iterator[Mismatch]:
    """The package's tags that differ from the ledger or the remote. Tags of no package go to the root."""
    disputes, index = _disputes(package.repository)
    if not disputes:
        return
    mine = set() if package.is_root else {tag.name for tag in package.tags_in(index)}
    if package is package.repository.root:
        claimed = {tag.name for other in package.repository.packages for tag in other.tags_in(index)}
        mine |= disputes.keys() - claimed
    shared = {tag.name for tag in package.tags_in(index) if tag.shared}
    for name, mismatch in disputes.items():
        if name in mine:
            yield mismatch._replace(shared=mismatch.shared or name in shared)


@derived
def _disputes(repository: RepositoryView) -> tuple[dict[str, Mismatch], TagIndex]:
    releases, remote = repository.releases, repository.references.reached_remote
    local = {name: ref.commit for name, ref in releases.local_tags.items()}
    disputes = {}
    for name, commit in (remote.tags if remote else {}).items():
        if local.get(name, commit) != commit:
            disputes[name] = Mismatch(name, "the remote has", commit, local[name], "in this clone")
    for name, commit in ledger(repository).items():
        if remote and remote.tags.get(name) != commit:
            disputes[name] = Mismatch(name, "the ledger has", commit, remote.tags.get(name), "on the remote")
        elif local.get(name) != commit and (name in local or not (remote or _may_lack_tags(repository))):
            disputes[name] = Mismatch(name, "the ledger has", commit, local.get(name), "in this clone")
    # A tag belongs to the package that it released, so its owner is read at the commit that the witness gives.
    known = dict(releases.local_tags)
    for name, mismatch in disputes.items():
        known[name] = Ref(mismatch.was, known[name].created if name in known else 0)
    index = releases.index(known)
    tags = {tag.name: tag for tag in index.all} if disputes else {}
    recorded = ledger(repository)
    return {
        name: mismatch._replace(shared=name in tags and not tags[name].owner)
        for name, mismatch in disputes.items()
        if name in tags or name in recorded
    }, index


def _may_lack_tags(repository: RepositoryView) -> bool:
    """Whether a tag that is missing here may just not have been fetched."""
    git = repository.references.repository
    return git.shallow or (git.remote is not None and not repository.releases.local_tags)


def _registry_query(package: PackageView) -> Query[Listing] | None:
    """The query for a package's releases, if the run may go online and the registry records commits."""
    manifest = package.manifest
    if not package.workspace.scope.remote or manifest is None or manifest.private or manifest.name is None:
        return None
    # A registry that makes its versions from tags can tell even when all of the tags are gone.
    ecosystem = package.ecosystem
    records_commits = ecosystem and ecosystem.records_commits and (ecosystem.publishes_tags or package.tags)
    return listing_query(package, manifest.ecosystem, manifest.name) if records_commits else None


def _by_registry(package: PackageView) -> list[Mismatch] | None:
    """The tags that differ from the registry. None if it was not asked, or its commits are from another repository."""
    query = _registry_query(package)
    answer = package.workspace.answer(query) if query else None
    if not isinstance(answer, Found):
        return None
    recorded = {
        version: (release.version, release.commit)
        for release in answer.value.releases
        if release.commit and (version := parse_version(release.version)) and not version.is_development
    }
    tags = [tag for tag in package.tags if tag.version in recorded]
    agreeing = {tag.version for tag in tags if tag.commit.startswith(recorded[tag.version][1])}
    foreign = history.absent(package.repository.references.repository, [commit for _, commit in recorded.values()])
    from_tags = package.ecosystem is not None and package.ecosystem.publishes_tags
    # A package in a subfolder may be published from a split repository, and an upload from any commit at all.
    ours = (from_tags and not package.folder) or any(commit not in foreign for _, commit in recorded.values())
    if not recorded or not (agreeing or (ours and (from_tags or len(tags) == 1))):
        return None
    where = "on the remote" if package.repository.references.reached_remote else "in this clone"
    moved = [
        Mismatch(tag.name, "the registry recorded", recorded[tag.version][1], tag.commit, where, not tag.owner)
        for tag in tags
        if tag.version not in agreeing
    ]
    untagged = sorted(recorded.keys() - {tag.version for tag in tags}) if from_tags else []
    if _may_lack_tags(package.repository) and not package.repository.references.reached_remote:
        return moved
    return moved + [
        Mismatch(
            package.tags[-1].renumbered(number.lstrip("v")) if package.tags else number,
            "the registry recorded",
            commit,
            None,
            where,
        )
        for number, commit in map(recorded.__getitem__, untagged)
        if commit not in foreign
    ]
