"""Checks that the packages of a workspace (siblings) have the versions that they require of each other."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from audit.ecosystems.catalogue import ECOSYSTEMS
from audit.ecosystems.constraints import constraints_of, satisfies
from audit.ecosystems.declared import written_in
from audit.ecosystems.dependencies import CATALOG, Dependency, Source
from audit.ecosystems.dependency_files import files_of
from audit.ecosystems.files import declaring_files
from audit.ecosystems.listings import OFFLINE, Listing
from audit.ecosystems.published import published_dependencies
from audit.ecosystems.queries import listing_query
from audit.ecosystems.routes import local_path
from audit.formats import paths
from audit.formats.versions import parse_version, real_version
from audit.model import Finding, Mode, Skipped, Unverified
from audit.remote.queries import Absent, Query, Unreachable
from audit.views.changelog import changelog_of
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.workspace.tags import ReleaseTag
from invariants.dependencies.namesakes import siblings_for
from invariants.dependencies.new_names import is_own


def sibling_queries(package: PackageView) -> Iterator[Query[Listing]]:
    """In a release, the registry queries for required siblings that are tagged in another repository."""
    for dependency in _declared(package):
        for sibling in package.workspace.named(dependency.ecosystem, dependency.name):
            with suppress(Unverified):
                if not (package.identity.private or sibling.identity.private) and is_tagged_elsewhere(sibling):
                    yield _listing_of(sibling)


def require_siblings(package: PackageView) -> None:
    """Raises Skipped if the workspace holds no other package that this one could depend on."""
    others = (other for repository in package.workspace.repositories for other in repository.packages)
    others = (other for other in others if other.identity.path != package.identity.path)
    if (first := next(others, None)) and any(
        package.identity.ecosystem in (None, other.identity.ecosystem) for other in chain([first], others)
    ):
        return
    unseen = (each for each in _declared(package) if not package.workspace.named(each.ecosystem, each.name))
    if kin := next((each.name for each in unseen if each.source is Source.REGISTRY and is_own(package, each)), None):
        raise Skipped(f"{kin} may be a sibling, but is not in this workspace; audit the folder that holds both")
    if first is None:
        raise Skipped("the workspace has no other package")


def _declared(package: PackageView) -> Iterator[Dependency]:
    for path, form in declaring_files(package).items():
        # sibling_faults reports a file that cannot be read.
        with suppress(Unverified):
            yield from written_in(package.tree, path, form)


def sibling_faults(package: PackageView) -> Iterator[Finding | Unverified | Skipped]:
    unconfirmed: dict[str, set[str]] = {}
    for path, form in declaring_files(package).items():
        try:
            written = written_in(package.tree, path, form)
        except Unverified as unknown:
            yield unknown
            continue
        reported = set()
        for dependency in written:
            try:
                published = _is_published(package, path, dependency)
                fault = _local_path(package, dependency, written) if published else None
                fault = fault or _unmet(package, dependency, published)
            except Unverified as unknown:
                yield Unverified(f"{dependency.name}: {unknown}")
                continue
            except Skipped as cause:
                unconfirmed.setdefault(str(cause), set()).add(dependency.name)
                continue
            if fault and dependency.name not in reported and not dependency.group.startswith(CATALOG):
                reported.add(dependency.name)
                yield Finding(dependency.name, fault, dependency.path, dependency.line)
    for reason, names in unconfirmed.items():
        yield Skipped(f"no tag here confirms the versions of {', '.join(sorted(names))}, and {reason}")


def _is_published(package: PackageView, path: str, dependency: Dependency) -> bool:
    releasing = package.workspace.mode is Mode.RELEASE and not package.identity.private
    own = paths.parent(path) == package.folder and dependency.ecosystem == package.identity.ecosystem
    return releasing and own and dependency.group.partition(":")[0] in files_of(dependency.ecosystem).published_groups


def _local_path(package: PackageView, dependency: Dependency, beside: list[Dependency]) -> str | None:
    if dependency.source is not Source.PATH:
        return None
    # Poetry publishes what `project.dependencies` says, and uses its own table only to install.
    if any(other[:2] == dependency[:2] and other.group == dependency.group and not other.location for other in beside):
        return None
    place = local_path(package.repository, dependency.path, dependency.location)
    inside = not paths.escapes(place) and paths.within(place, paths.join(package.repository.prefix, package.folder))
    is_packed = inside and files_of(dependency.ecosystem).packs_inner_paths
    if is_packed and not package.workspace.named(dependency.ecosystem, dependency.name):
        return None
    return f"{dependency.name} would be published as a local path, which its users do not have"


def _unmet(package: PackageView, dependency: Dependency, published: bool) -> str | None:
    siblings = siblings_for(package.repository, dependency)
    if not siblings or dependency.source not in (Source.REGISTRY, Source.SIBLING):
        return None
    repository, sibling = package.repository, siblings[0]
    if repository is not repository.present and sibling.repository is repository.present:
        sibling = sibling.within(repository) or sibling
    # If two packages share the name, the dependency is ambiguous, and invalid-manifest reports that.
    if (sibling is package and published) or len(siblings) > 1:
        return None
    constraint = effective_constraint(package, dependency, sibling, published)
    if constraint is None or _is_met(sibling, constraint, published):
        return None
    wanted = f"{dependency.name} {constraint}".rstrip()
    if not published:
        current = next(_working_versions(sibling), _latest(sibling))
        return f"{wanted} is met by no version of that sibling, which is at {current}"
    if sibling.identity.private:
        return f"{wanted} is a private sibling, which users cannot install"
    latest = f"its last release is {_latest(sibling)}" if sibling.tags else "it has no release tag"
    if is_tagged_elsewhere(sibling):
        latest = "it is not tagged here"
    return f"{wanted} is met by no version that is released or part of this release; {latest}"


def effective_constraint(
    package: PackageView, dependency: Dependency, sibling: PackageView, published: bool
) -> str | None:
    """The constraint as it is installed or published. None if the sibling's working copy always meets it."""
    constraint, grammar = dependency.constraint, constraints_of(dependency.ecosystem)
    if dependency.source is Source.SIBLING and (constraint in ("", "*", "^", "~") or constraint.startswith(".")):
        version = sibling.candidate or _stated(sibling)
        return f"{constraint if constraint in ('^', '~') else ''}{version}" if published and version else None
    if constraint == grammar.own_version:
        return package.candidate if published else None
    if grammar.names_no_version(constraint) or constraint in ("", "*"):
        return "" if published else None
    return None if not published and grammar.names_branch(constraint) else constraint


@derived
def _is_met(sibling: PackageView, constraint: str, published: bool) -> bool:
    def meets(version: str) -> bool:
        return not constraint or satisfies(sibling.identity.ecosystem or "", version, constraint)

    if published and sibling in sibling.workspace.candidates:
        if sibling.candidate is None or meets(sibling.candidate):
            return True
    elif published and sibling.identity.private and not (sibling.ecosystem and sibling.ecosystem.publishes_tags):
        return False
    if not published and any(map(meets, _working_versions(sibling))):
        return True
    if is_tagged_elsewhere(sibling):
        known = [
            *changelog_versions(sibling),
            *(() if published and changelog_versions(sibling) else _working_versions(sibling)),
        ]
        claimed = any(map(meets, known)) or _may_precede(constraint, known)
        if not published or sibling.identity.private:
            return claimed
        return any(map(meets, _in_registry(sibling, claimed)))
    tag = next((tag for tag in reversed(_every_tag(sibling)) if meets(tag.number)), None)
    # A repository-wide tag released only the packages that existed at its commit.
    if tag and (not published or tag.owner or sibling.at(tag.commit)):
        return True
    if not published and any(map(meets, chain(changelog_versions(sibling), _next_in_lockstep(sibling)))):
        return True
    try:
        # A package may keep its own numbers under shared tags.
        released = sibling.released
    except Skipped:
        return False
    return released is not None and (version := _stated(released)) is not None and meets(version)


def _listing_of(sibling: PackageView) -> Query[Listing]:
    return listing_query(sibling, sibling.identity.ecosystem or "", sibling.name)


def _in_registry(sibling: PackageView, claimed: bool) -> list[str]:
    """The sibling's published versions. `claimed` says that its changelog or branch alias has the needed version."""
    query = _listing_of(sibling)
    offline = sibling.workspace.answers.get(query) == Unreachable(OFFLINE)
    if not offline and not isinstance(answer := sibling.workspace.answer(query), Absent):
        return [release.version for release in answer.value.releases if not release.withdrawn]
    if not claimed:
        return []
    cure = f"give the registry that has it under [mirrors.{sibling.identity.ecosystem}]"
    if not offline and len(changelog_versions(sibling)) < 2:
        raise Unverified(f"neither a tag nor the registry shows a release of it; release it first, or {cure}")
    # The changelog shows several releases, so the package must be published in some other registry.
    raise Skipped(OFFLINE if offline else f"the registry has no listing; {cure}")


def _every_tag(sibling: PackageView) -> list[ReleaseTag]:
    """The sibling's release tags, plus the earlier repository-wide tags if it has gone back to using those."""
    tags = sibling.tags
    if not tags or tags[-1].owner or not tags[0].owner:
        return tags
    shared = sibling.repository.releases.published.shared
    return [*(tag for tag in shared if tag.version < tags[-1].version), *tags]


def _stated(sibling: PackageView) -> str | None:
    return sibling.identity.version if real_version(sibling.identity.version) else None


def next_version(sibling: PackageView) -> str | None:
    """The version in the manifest or at the top of the changelog, if it is above every tag."""
    number = _stated(sibling) or next(iter(changelog_versions(sibling)), None)
    version = parse_version(number or "")
    return number if version and all(tag.version < version for tag in sibling.tags) else None


def _latest(sibling: PackageView) -> str:
    return sibling.tags[-1].number if sibling.tags else next(iter(changelog_versions(sibling)), "no version")


def _working_versions(sibling: PackageView) -> Iterator[str]:
    """The version of the sibling's working copy, from its manifest or from its branch aliases."""
    if stated := _stated(sibling):
        yield stated
    manifest = sibling.manifest
    if manifest and not manifest.fault and (read := constraints_of(manifest.ecosystem).branch_versions):
        yield from read(sibling.document(manifest.path, ECOSYSTEMS[manifest.ecosystem].manifest_syntax).value)


@derived
def changelog_versions(sibling: PackageView) -> list[str]:
    changelog = changelog_of(sibling)
    return [version for section in changelog.versioned for version in section.versions] if changelog else []


def is_tagged_elsewhere(sibling: PackageView) -> bool:
    """Whether the sibling's releases have no tags here, as when a monorepo is split for publishing."""
    if not sibling.tags:
        if sibling.repository.references.repository.versioned:
            sibling.repository.releases.require_history()
        tagged = any(other.tags for other in sibling.workspace.packages)
        if tagged:
            return sibling.workspace.mode is Mode.RELEASE and _was_required(sibling)
        return not _stated(sibling) or len(changelog_versions(sibling)) > 1
    if sibling.is_split_off:
        return True
    last = sibling.tags[-1]
    if _stated(sibling) or last.owner or len(sibling.repository.packages) == 1 or not any(_working_versions(sibling)):
        return False
    # A branch alias may be out of date, so the changelog's versions must also be below the repository-wide tags.
    own = filter(None, map(parse_version, chain(_working_versions(sibling), changelog_versions(sibling))))
    return all(version.numbers[0] < last.version.numbers[0] for version in own)


@derived
def _was_required(sibling: PackageView) -> bool:
    """Whether a published package's last release needed a sibling that has no tags, which so was published without."""
    users = (one for one in sibling.repository.present.packages if one.tags and not one.identity.private)
    for user in users if not sibling.identity.private else ():
        with suppress(Skipped, Unverified):
            if _requires(user, sibling) and (released := user.released) and _requires(released, sibling):
                return True
    return False


def _requires(package: PackageView, sibling: PackageView) -> bool:
    return any(sibling in package.workspace.named(one.ecosystem, one.name) for one in published_dependencies(package))


def _may_precede(constraint: str, known: list[str]) -> bool:
    """Whether a constraint names a version at or below the highest known one. Older versions may be unlisted."""
    highest = max(filter(None, map(parse_version, known)), default=None)
    named = (parse_version(f"{number}.0") for number in re.findall(r"\d++(?:\.\d++){0,2}", constraint))
    return highest is None or any(version and version <= highest for version in named)


def _next_in_lockstep(sibling: PackageView) -> Iterator[str]:
    """For a sibling versioned by repository-wide tags, the possible next versions, which all packages get together."""
    if not _stated(sibling) and sibling.tags and not sibling.tags[-1].owner and len(sibling.repository.packages) > 1:
        major, minor, patch, _ = sibling.tags[-1].version.numbers
        yield from (f"{major}.{minor}.{patch + 1}", f"{major}.{minor + 1}.0", f"{major + 1}.0.0")
