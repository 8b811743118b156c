"""The version that a package is about to be released as, and its tag."""

from collections.abc import Iterable, Iterator

from audit.formats.paths import basename
from audit.formats.versions import Version, parse_version
from audit.git.repository import Ref
from audit.views.changelog import changelog_of
from audit.views.package import PackageView, RepositoryView
from audit.workspace.evidence import stated
from audit.workspace.tags import short_name, without_release_word


def stated_version(package: PackageView) -> str | None:
    """The manifest's version, or else the one in the top heading of the changelog."""
    stated = package.identity.version
    version = parse_version(stated or "")
    if stated and (version is None or any(version.numbers)):
        return stated.removeprefix("v")
    changelog = changelog_of(package)
    if changelog is None or not changelog.versioned:
        return stated
    return min(changelog.versioned[0].versions, key=lambda number: _distance(number, package))


def _distance(number: str, package: PackageView) -> tuple[int, ...]:
    """The distance of a version from the package's latest tag. It picks the right one if a heading lists several."""
    version = parse_version(number)
    if version is None or not package.tags:
        return ()
    latest = max(package.tags, key=lambda tag: (tag.created, tag.version)).version
    return tuple(abs(ours - theirs) for ours, theirs in zip(version.numbers, latest.numbers, strict=True))


def is_pending(package: PackageView) -> bool:
    """Whether a published package states a version that has no tag yet."""
    version = parse_version(stated_version(package) or "")
    if package.identity.private or version is None or version.is_development or not any(version.numbers):
        return False
    return all(tag.version != version for tag in package.tags)


def tag_name(package: PackageView) -> str | None:
    """The tag for the new release: in the policy's format, else like the package's last tag, else like a sibling's."""
    number, form = package.candidate, package.workspace.policy.workspace_text("tag")
    if number is None or (version := parse_version(number)) is None:
        return None
    if form:
        return form.format(name=package.name, short=short_name(package.name), path=package.folder, version=number)
    # A package that keeps lower numbers than its group would misnumber the group's series.
    tags = package.tags
    if package.is_split_off or (tags and package.version_at(tags[-1], version).numbers != tags[-1].version.numbers):
        tags = [tag for tag in tags if tag.owner]
    if tags:
        alike = (tag for tag in tags if tag.version.numbers == version.numbers)
        same = [tag.name for tag in alike if package.version_at(tag, version) == version]
        return same[-1] if same else tags[-1].renumbered(number)
    siblings = package.repository.packages
    for sibling in siblings:
        if sibling.tags and (model := sibling.tags[-1]).owner:
            return model.renumbered(number).replace(model.label, _relabelled(model.label, sibling, package), 1)
    return f"v{number}" if len(siblings) == 1 else f"{package.name}@{number}"


def _relabelled(label: str, sibling: PackageView, package: PackageView) -> str:
    """The label of a sibling's tags, with the package's name or folder where it has the sibling's."""
    theirs, ours = ((one.name, one.folder, short_name(one.name), basename(one.folder)) for one in (sibling, package))
    for old, new in zip(theirs, ours, strict=True):
        if old and new and old == without_release_word(label):
            return label.removesuffix(old) + new
    return short_name(package.name)


def released_by(repository: RepositoryView, names: Iterable[str]) -> Iterator[tuple[PackageView, str]]:
    """The packages and versions that the given new tags would release."""
    releases = repository.releases
    newest = max((ref.created for ref in releases.local_tags.values()), default=0)
    fresh = {name: Ref(repository.references.head or "", newest) for name in names}
    index = releases.index({**releases.local_tags, **fresh})
    for tag in (tag for tag in index.all if tag.name in fresh):
        covered = [package for package in repository.packages if tag in package.tags_in(index)]
        if not covered and not tag.owner:
            # No package uses shared tags yet, but this first one must still be audited.
            covered = [package for package in repository.packages if not any(old.owner for old in package.tags)]
        covered = [package for package in covered if not package.identity.private] or covered
        # A shared tag releases the packages whose manifests have its number, or have none.
        meant = [package for package in covered if parse_version(package.identity.version or "") in (None, tag.version)]
        yield from ((package, tag.number) for package in meant or covered)
        yield from _in_step(repository, covered, tag.version) if meant and not tag.label else ()


def _in_step(
    repository: RepositoryView, covered: list[PackageView], tagged: Version
) -> Iterator[tuple[PackageView, str]]:
    """The packages that a bare tag releases under a lower major version, as `v1.44.0` does 0.65, new ones included."""
    risen = {
        version
        for package in covered
        if (version := stated(package.manifest)) and version.numbers[0] < tagged.numbers[0]
        if package.tags and package.version_at(package.tags[-1], version) != version
    }
    for package in repository.packages:
        if (
            stated(package.manifest) in risen
            and not package.identity.private
            and (package in covered or not package.tags)
        ):
            yield package, stated_version(package) or ""
