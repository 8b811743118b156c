from collections.abc import Iterator

from audit.model import Finding, Level, Unverified
from audit.queries import Absent, Found, Query
from audit.views import PackageView, invariant
from audit.views.dependencies.newcomers import Newcomer, allowed, is_provided, judged, newcomers
from audit.views.dependencies.registry import Listing


def _needs(package: PackageView) -> Iterator[Query[Listing]]:
    for newcomer in newcomers(package):
        yield newcomer.query()
        if any(dependency.branches for dependency in newcomer.declarations):
            yield newcomer.query(branches=True)


@invariant(level=Level.ERROR, needs=_needs, root=True, of_change=True)
def unknown_dependency(package: PackageView) -> Iterator[Finding | Unverified]:
    """A new dependency is not in the registry, or no release that is still offered meets its constraint.

    Why: models invent plausible names and versions, and whoever registers such a name gets to run code in the build.
    A name is new when no manifest or lock file of the repository had it at the base, and one that only a lock file
    holds is looked up too.
    Fix: use the name and a version of the real package, as its own documentation gives them, or do without it.
    Subject: the name.
    Skipped: outside git.
    Blind to: a new constraint on an old name; siblings and git, URL and path dependencies; the manifests of fixtures
    and examples; requirements that `setup.py` computes.
    """
    return judged(package, _fault)


def _fault(newcomer: Newcomer) -> Finding | None:
    answer, ecosystem = newcomer.answer(), newcomer.first.ecosystem
    for dependency in newcomer.declarations:
        releases = answer.value.releases if isinstance(answer, Found) else ()
        fitting = allowed(dependency, releases)
        if not fitting and dependency.branches and isinstance(branches := newcomer.answer(branches=True), Found):
            releases += branches.value.releases
            fitting = allowed(dependency, releases)
        if any(not release.withdrawn for release in fitting):
            continue
        if not releases and is_provided(newcomer):
            return None
        if not releases and isinstance(answer, Absent):
            return newcomer.finding(f"is not in the {ecosystem} registry{answer.detail and f': {answer.detail}'}")
        if not releases:
            return newcomer.finding(f"is in the {ecosystem} registry, but has no release")
        fault = "has only withdrawn releases" if fitting else "has no release"
        return newcomer.finding(f"{fault} for {dependency.constraint or 'any version'}", dependency)
    return None
