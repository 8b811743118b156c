"""The packages that a repository had at the base and has no more."""

from typing import NamedTuple

from audit import paths
from audit.readers.values import strings
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.views.waivers import policy_of
from audit.workspace.discovery import Choice, discover


class Departure(NamedTuple):
    name: str
    manifest: str
    reason: str | None
    """Why the manifest is no package any more. None when it is gone."""


@derived
def departures(root: PackageView) -> list[Departure]:
    repository, base = root.repository, root.base_repository
    if not root.change.paths:
        return []
    # The policy of that time says what was audited then.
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
            gone.append(Departure(name, now.manifest.path, now.reason) if now else Departure(name, old.path, None))
    return gone
