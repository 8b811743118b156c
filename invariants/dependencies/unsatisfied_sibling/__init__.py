from collections.abc import Iterator

from audit.ecosystems.listings import Listing
from audit.model import Finding, Level, Mode, Skipped, Unverified
from audit.remote.queries import Query
from audit.views.declaration import invariant
from audit.views.package import PackageView


def _needs(package: PackageView) -> Iterator[Query[Listing]]:
    if package.workspace.mode is Mode.RELEASE:
        from invariants.dependencies.unsatisfied_sibling.siblings import sibling_queries

        yield from sibling_queries(package)


@invariant(level=Level.ERROR, needs=_needs, root=True)
def unsatisfied_sibling(package: PackageView) -> Iterator[Finding | Unverified | Skipped]:
    """A constraint on another package of the workspace is met by none of that package's versions.

    Why: the workspace links the sibling's working copy, so it all works here and fails for whoever installs it.
    A sibling's versions are its tags, its manifest's version, its branch aliases and its changelog's headings. In
    `release`, what users install must be met by a version that is released or part of this release, and must not be
    a local path. Released means tagged or, for a sibling that is tagged in another repository, listed by the registry.
    The registry is also asked about a sibling without tags that an earlier release already required.
    `workspace:` stands for the version that the sibling has.
    Fix: correct the constraint, or release the sibling first or in the same call.
    Subject: the sibling's name.
    Skipped: in a lone clone, where no sibling can be seen.
    Blind to: whether a tagged version reached the registry; for a sibling that is tagged in another repository and is
    private or not in the registry, any version up to the highest in its changelog or branch alias.
    """
    from invariants.dependencies.unsatisfied_sibling.siblings import require_siblings, sibling_faults

    yield from sibling_faults(package)
    require_siblings(package)
