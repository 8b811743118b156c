from collections.abc import Iterator, Sequence
from typing import NamedTuple

from audit.model import Finding, Level, Unverified
from audit.queries import Absent, Query
from audit.views import PackageView, invariant
from audit.views.dependencies import is_own, locked_versions
from audit.views.newcomers import Newcomer, allowed, judged, newcomers
from audit.views.registry import Listing, Release


class Options(NamedTuple):
    min_age_days: int = 60
    min_releases: int = 2
    min_version_age_days: int = 0


def _needs(package: PackageView, options: Options) -> list[Query[Listing]]:
    return [newcomer.query() for newcomer in newcomers(package) if not is_own(package, newcomer.first)]


@invariant(level=Level.ERROR, options=Options, needs=_needs, root=True, of_change=True)
def young_dependency(package: PackageView, options: Options) -> Iterator[Finding | Unverified]:
    """A new direct dependency was first published only recently, or has too few releases.

    Why: a name that was registered to catch a model's invention exists, but it has no history.
    The workspace's own vendor or scope is exempt.
    Fix: use an established package or do without it. Only an owner can approve a young one.
    Subject: the name.
    Skipped: outside git.
    Options: `min-age-days` since the first release; `min-releases` that are not withdrawn; `min-version-age-days` for
    the locked version or, without a lock file, the oldest one that the constraint allows.
    Blind to: an old package in new hands; backdated commits on a Composer registry that has no `published-time`.
    """
    return judged(package, lambda newcomer: _fault(newcomer, options))


def _fault(newcomer: Newcomer, options: Options) -> Finding | None:
    if is_own(newcomer.package, newcomer.first) or isinstance(answer := newcomer.answer(), Absent):
        return None
    listing, dependency = answer.value, newcomer.first
    if all(release.withdrawn for release in listing.releases) and not dependency.branches:
        # That is unknown-dependency's finding.
        return None
    history = (*listing.releases, *listing.upstream)
    count = len({release.version for release in history if not release.withdrawn})
    few = count < options.min_releases and not listing.undated
    scarcity = (
        f"has {f'only {count}' if count else 'no'} release{'s' * (count > 1)}; the minimum is {options.min_releases}"
    )
    if few and not all(release.published for release in history):
        return newcomer.finding(scarcity)
    if youth := _youth(newcomer, listing, history, options.min_age_days):
        return newcomer.finding(f"was first {youth}")
    if few:
        return newcomer.finding(scarcity)
    return _young_version(newcomer, listing, options.min_version_age_days) if options.min_version_age_days else None


def _young_version(newcomer: Newcomer, listing: Listing, days: int) -> Finding | None:
    dependency = newcomer.first
    fitting = [release for release in allowed(dependency, listing.releases + listing.upstream) if not release.withdrawn]
    for version in locked_versions(newcomer.package, dependency):
        exact = dependency._replace(constraint=f"=={version}" if dependency.ecosystem == "python" else version)
        if youth := _youth(newcomer, listing, allowed(exact, fitting), days):
            return newcomer.finding(f"is locked at {version}, which was {youth}")
    youth = _youth(newcomer, listing, fitting, days)
    return newcomer.finding(f"{dependency.constraint or 'in any version'} was first {youth}") if youth else None


def _youth(newcomer: Newcomer, listing: Listing, releases: Sequence[Release], days: int) -> str | None:
    """How young the oldest of these releases is, if too young."""
    today, dependency = newcomer.package.workspace.as_of, newcomer.first
    dated = {release.version for release in releases if release.published}
    first = min((release.published.date() for release in releases if release.published), default=None)
    if not days or not releases or (first and (today - first).days >= days):
        return None
    if first is None or any(release.version not in dated and not release.withdrawn for release in releases):
        cure = f"set `dates` under [mirrors.{dependency.ecosystem}] to a registry that has them"
        raise Unverified(f"{dependency.name} is new, and {listing.undated or f'the registry gives no dates; {cure}'}")
    age = max((today - first).days, 0)
    return f"published on {first}, {age} day{'s' * (age != 1)} ago; the minimum is {days}"
