"""Packages that were removed from a repository, and the source files that they left behind."""

from typing import NamedTuple

from audit.ecosystems.catalogue import describe, is_manifest
from audit.ecosystems.manifest import Manifest
from audit.formats import paths
from audit.formats.values import strings
from audit.languages.syntax import dialect_of
from audit.model import Skipped, Unverified
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from audit.views.sources import is_shipped
from audit.views.touch import is_source
from audit.views.waivers import policy_of
from audit.workspace.discovery import EXCLUDED, Choice, discover
from audit.workspace.folders import kinds_along


class Departure(NamedTuple):
    name: str
    manifest: str
    reason: str | None
    """Why the manifest no longer counts as a package. None if the manifest was deleted."""
    old: Manifest
    since: RepositoryView
    """The snapshot of the repository in which it was still a package."""


def departures(root: PackageView) -> list[Departure]:
    return _departures(root, root.base_repository)


def _may_declare_packages(path: str) -> bool:
    return is_manifest(path) or not dialect_of(path)


def _departures_since_release(root: PackageView) -> list[Departure]:
    """The packages removed since the newest release tag of any package in the repository."""
    repository = root.repository
    tag = repository.releases.last(sorted(repository.releases.published.all, key=lambda tag: tag.created))
    if tag is None:
        return []
    then = repository.at(tag.commit)
    # Discovering the packages of another commit is slow, so first check that a manifest changed.
    touched = repository.since(then).among(is_manifest)
    current = {package.manifest.path for package in repository.packages if package.manifest}
    suspects = (path for path in touched if path not in current and root.tree.under(paths.parent(path)))
    return _departures(root, then) if any(map(then.tree.is_file, suspects)) else []


@derived
def _departures(root: PackageView, base: RepositoryView) -> list[Departure]:
    repository, change = root.repository, root.repository.since(base)
    if not (change.added or change.removed or change.among(_may_declare_packages)):
        return []
    # The policy at the old commit decides which packages were audited then.
    policy = policy_of(base.tree) if repository is root.workspace.top and not root.workspace.policy.given else None
    if policy is None:
        decisions = base.decisions
    else:
        include, exclude = (tuple(strings(policy, "workspace", key)) for key in ("include", "exclude"))
        decisions = discover(base.tree, Choice("", include, exclude), repository.releases.local.names)
    earlier = filter(None, (package.within(base) for package in repository.packages))
    staying = {(package.identity.ecosystem, package.folder) for package in earlier}
    left_out = [decision for decision in repository.decisions if not decision.taken]
    gone = []
    for old, taken, _ in decisions:
        if taken and (old.ecosystem, old.folder) not in staying:
            same = (now for now in left_out if now.manifest.path == old.path or now.manifest.name == (old.name or ""))
            now = next(same, None)
            name = old.name or paths.join(repository.prefix, old.folder)
            place, reason = (now.manifest.path, now.reason) if now else (old.path, None)
            gone.append(Departure(name, place, reason, old, base))
    return gone


def source_left(root: PackageView, departure: Departure) -> list[str]:
    """The source files that remain in a removed package's folder. Empty if the policy excludes the package."""
    old, policy = departure.old, root.workspace.policy
    excluded = policy.workspace_list("exclude")
    if departure.reason == EXCLUDED or paths.covered(paths.join(root.repository.prefix, old.folder), excluded):
        return []
    if paths.matches(departure.name, excluded) or not root.tree.under(old.folder):
        return []
    inner = {path: paths.relative(path, old.folder) for path in departure.since.files_of(old.folder)}
    code = [path for path in inner if dialect_of(path) and is_source(inner[path]) and path != old.path]
    shipped = {path for path in code if paths.covered(path, old.ships)}
    shipped = shipped or {path for path in code if not any(kinds_along(paths.parent(inner[path])))}
    staying = [path for path in shipped if root.tree.is_file(path)]
    if shipped and not staying:
        renamed = root.repository.since(departure.since).renamed
        staying = [path for path, origin in renamed.items() if origin in shipped]
    return sorted(path for path in staying if paths.within(path, old.folder))


def orphans(root: PackageView, departure: Departure) -> list[str]:
    """The code that a published package left behind without a named manifest, and that no other package ships."""
    old = departure.old
    now = describe(root.tree, old.ecosystem, old.folder)
    # If another package has the same name, removing this manifest was the right fix.
    if old.private or (now and now.name) or root.workspace.named(old.ecosystem, departure.name):
        return []
    return [path for path in source_left(root, departure) if not _is_adopted(root, path, old)]


def _is_adopted(root: PackageView, path: str, old: Manifest) -> bool:
    owner = root.repository.owner(path)
    if owner is None:
        return True
    if owner.identity.ecosystem != old.ecosystem:
        return False
    split_off = not paths.within(old.folder, owner.folder)
    return split_off or is_shipped(owner, path)


@derived
def remnants(package: PackageView) -> list[PackageView]:
    """Given the root, a view of each removed package whose code is still in its folder. Empty for other packages."""
    repository = package.repository
    if package is not repository.root:
        return []
    try:
        gone = [*departures(package), *_departures_since_release(package)]
    except (Skipped, Unverified):
        # The root's own comparison with the base fails in the same way, and reports the cause.
        return []
    left = {one.old.path: one.old for one in gone if one.old.folder and source_left(package, one)}
    return [repository.view_of(manifest) for manifest in left.values()]
