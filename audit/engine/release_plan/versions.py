"""The lowest honest version for the next release of one package."""

from collections.abc import Iterator
from typing import NamedTuple

from audit.engine.release_plan.changes import api_change, shipped_changes
from audit.engine.release_plan.numbers import (
    Step,
    final_of,
    least_after,
    next_prerelease,
    raised,
    version_of,
    without_development,
)
from audit.formats import paths
from audit.formats.changelog import read_changeset
from audit.formats.versions import Version, parse_version
from audit.languages.public_api import require_readable_manifest
from audit.model import Unverified
from audit.views.changelog import changelog_of, changesets_settings, fragments
from audit.views.package import PackageView
from audit.workspace.tags import ReleaseTag

_FIRST = "0.1.0"


class Proposal(NamedTuple):
    tag: ReleaseTag | None
    """The latest release, which may be a prerelease."""
    last: str | None
    """The package's version in that release."""
    number: str
    """The version that a release would have, whether one is due or not."""
    reasons: tuple[str, ...] = ()
    """Why a release is due. Empty if none is."""
    doubts: tuple[str, ...] = ()


class _Ask(NamedTuple):
    number: str
    source: str
    is_due: bool = True
    """False for a placeholder, which names the next version and does not call for a release."""


def propose(package: PackageView) -> Proposal:
    """Raises Unverified if the last release is unknown, and Skipped outside git."""
    require_readable_manifest(package)
    package.require_known_releases()
    stable = package.last_release
    if stable is None or (released := package.released) is None:
        return _first(package)
    tag, latest = _latest(package, stable, released)
    last, base = _number_at(package, tag), version_of(_number_at(package, stable))
    asks = [ask for ask in _asks(package, base) if version_of(ask.number) > version_of(last)]
    reasons = list(shipped_changes(latest, package))
    step, doubts = Step.PATCH, list[str]()
    if reasons or any(ask.is_due for ask in asks):
        step, found, doubts = api_change(released, package)
        reasons = [*found, *reasons]
    least = final_of(base) if base.is_prerelease else least_after(base, step)
    least = max(least, final_of(version_of(last)), key=version_of)
    # A prerelease of the lowest honest version is honest too.
    enough = [ask for ask in asks if version_of(ask.number).numbers >= version_of(least).numbers]
    highest = max(enough, key=lambda ask: version_of(ask.number), default=None)
    number = highest.number if highest else least
    if not highest and version_of(last).is_prerelease and least == final_of(version_of(last)):
        number = next_prerelease(last)
    if due := [ask for ask in asks if ask.is_due or (reasons and ask is highest)]:
        ask = max(due, key=lambda ask: version_of(ask.number))
        reasons.append(f"{ask.source} asks for {ask.number}{'' if ask in enough else ', which is too low'}")
    return Proposal(tag, last, number, tuple(reasons), tuple(doubts))


def _latest(package: PackageView, stable: ReleaseTag, released: PackageView) -> tuple[ReleaseTag, PackageView]:
    """The latest prerelease since the last stable release, or else that release, and the package as it was then."""
    releases = package.repository.releases
    later = [tag for tag in package.tags if tag.version > stable.version and releases.contains(tag.commit)]
    tag = releases.last(later)
    then = package.at(tag.commit) if tag else None
    return (tag, then) if tag and then else (stable, released)


def _number_at(package: PackageView, tag: ReleaseTag) -> str:
    """The version of the tag or, for a package that keeps lower numbers under shared tags, of its manifest then."""
    if package.is_split_off:
        return ".".join(map(str, package.version_at(tag, tag.version).numbers[:3]))
    stated = parse_version(package.identity.version or "")
    then = package.at(tag.commit) if stated and package.version_at(tag, stated) != tag.version else None
    return (then.identity.version or tag.number) if then else tag.number


def _first(package: PackageView) -> Proposal:
    changelog, tags = changelog_of(package), package.tags
    if not tags and changelog and sum(not section.unreleased for section in changelog.versioned) > 1:
        raise Unverified(f"{changelog.path} lists releases that have no tag here; fetch the tags, or tag the last one")
    asks = list(_asks(package, version_of("0.0.0")))
    number = max((ask.number for ask in asks), key=version_of, default=_FIRST)
    # A new package in a repository whose tags release everything starts at the next number of those tags.
    shared = package.repository.releases.last([tag for tag in tags if tag.shared])
    stated = parse_version(package.identity.version or "")
    if shared and (stated is None or not any(stated.numbers) or stated.numbers[0] >= shared.version.numbers[0]):
        number = max(number, least_after(shared.version, Step.MINOR), key=version_of)
        return Proposal(shared, None, number, ("it has never been released",))
    return Proposal(None, None, number, ("it has never been released",))


def _asks(package: PackageView, base: Version) -> Iterator[_Ask]:
    """The versions that the manifest, the changelog's top heading and the changesets ask for."""
    stated = parse_version(package.identity.version or "")
    if package.manifest and package.manifest.version and stated and any(stated.numbers):
        number = without_development(package.manifest.version)
        yield _Ask(number, paths.basename(package.manifest.path), not stated.is_development)
    if (changelog := changelog_of(package)) and changelog.versioned:
        top = changelog.versioned[0]
        # One heading may have the versions of several groups of packages.
        number = min(top.versions, key=lambda number: abs(version_of(number).numbers[0] - base.numbers[0]))
        number += ".0" if number.replace(".", "", 1).isdigit() and not _has_short_tags(package) else ""
        is_due = not top.unreleased and not version_of(number).is_development
        yield _Ask(without_development(number), changelog.name, is_due)
    for path in fragments(package) if changesets_settings(package) else ():
        bump = package.tree.facts(read_changeset, path).get(package.name, "").upper()
        if bump in Step.__members__:
            yield _Ask(raised(base, Step[bump]), f"the changeset {paths.basename(path)}")


def _has_short_tags(package: PackageView) -> bool:
    return bool(package.tags) and package.tags[-1].number.count(".") == 1
