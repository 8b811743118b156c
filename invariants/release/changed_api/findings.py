"""The breaks that a change makes to released API, each with the workspace packages that it reaches."""

import re
from collections.abc import Iterator
from contextlib import suppress

from audit.formats import paths
from audit.formats.versions import Version, parse_version, real_version
from audit.languages.public_api import Break, PublicModules, public_api_of, require_readable_manifest
from audit.languages.sibling_uses import Mismatch, sibling_uses_of
from audit.model import Finding, Skipped, Unverified
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.views.privacy import stays_private
from audit.views.touch import changed_files, is_source
from invariants.dependencies.incompatible_sibling.versions import next_major, required_siblings
from invariants.dependencies.unsatisfied_sibling.siblings import changelog_versions, is_tagged_elsewhere, next_version

_MOST_NAMED = 8


def api_changes(package: PackageView) -> Iterator[Finding | Unverified]:
    if stays_private(package):
        raise Skipped("a private package has no public API")
    changed = [path for path in changed_files(package) if is_source(paths.relative(path, package.folder))]
    is_redefined = package.manifest and package.manifest.path in changed_files(package)
    if not (changed or is_redefined) or (base := package.base) is None:
        return
    version, released = _last_stable(package)
    found = list(_breaks(base, package))
    yield from (unknown for unknown in found if isinstance(unknown, Unverified))
    breaks = [one for one in found if isinstance(one, Break)]
    if breaks and released and released is not base:
        # What was added since the last release may still change freely.
        promised = {one.subject for one in _breaks(released, package) if isinstance(one, Break)}
        breaks = [one for one in breaks if one.subject in promised]
    breaks += _new_duties(package, base, changed, breaks)
    major = next_major(version)
    is_under_way = bool(breaks) and _is_under_way(package, base, major)
    fix = f"Keep the old API and deprecate it, or release this as {'.'.join(map(str, major))}"
    for one in breaks:
        users = [user.name for user in _dependents(package) if _is_reached(user, package, base, one)]
        if users:
            more = f" and {len(users) - _MOST_NAMED} more" if len(users) > _MOST_NAMED else ""
            message = f"{one.message}, which affects {', '.join(users[:_MOST_NAMED])}{more}"
            yield Finding(one.subject, message, one.path, one.line, f"{fix} and update the dependents.")
        elif not is_under_way:
            yield Finding(one.subject, one.message, one.path, one.line, f"{fix}.")


def _last_stable(package: PackageView) -> tuple[Version, PackageView | None]:
    """The last stable version, and the package at its tag if that is in this repository."""
    released = None
    if is_tagged_elsewhere(package):
        version = parse_version(next(iter(changelog_versions(package)), ""))
    else:
        package.require_known_releases()
        tag = package.repository.releases.last([tag for tag in package.tags if not tag.version.is_prerelease])
        released = package.at(tag.commit) if tag else None
        version = (real_version(released.identity.version) or tag.version) if tag and released else None
    if version is None or version.is_prerelease or not any(version.numbers[:2]):
        raise Skipped("no stable release above 0.0.x promises an API")
    return version, released


def _breaks(old: PackageView, new: PackageView) -> Iterator[Break | Unverified]:
    require_readable_manifest(old)
    require_readable_manifest(new)
    yield from public_api_of(new).breaks(old, new, PublicModules(new.options_of("breaking-change").public_modules))


def _is_under_way(package: PackageView, base: PackageView, major: tuple[int, int, int]) -> bool:
    """Whether a major version was announced before this change: in the manifest or changelog, or by a prerelease."""
    last = package.last_release
    versions = (parse_version(next_version(base) or ""), last and last.version)
    return any(version and version.numbers[:3] >= major for version in versions)


@derived
def _dependents(package: PackageView) -> list[PackageView]:
    found = []
    for other in package.workspace.packages:
        with suppress(Unverified):
            found += [other] if any(sibling is package for _, sibling in required_siblings(other)) else []
    return sorted(found, key=lambda other: other.name)


@derived
def _new_mismatches(user: PackageView, package: PackageView, base: PackageView) -> list[Mismatch]:
    """What would have kept a dependent, as it was before the change, from working with the changed package."""
    with suppress(Unverified):
        then = user.base if user.repository is package.repository else user
        if then and (part := sibling_uses_of(user)) and (now := list(part.mismatches(then, package, [base]))):
            before = set(part.mismatches(then, base, [package]))
            return [mismatch for mismatch in now if mismatch not in before]
    return []


def _new_duties(package: PackageView, base: PackageView, changed: list[str], known: list[Break]) -> list[Break]:
    """The members added to types that may be plain data. They are a break only if a dependent implements the type."""
    part, duties = sibling_uses_of(package), dict[str, Break]()
    grown = [path for path in changed if part and part.loose_duties(package, path) - part.loose_duties(base, path)]
    if not (texts := {path: package.tree.read(path) for path in grown}):
        return []
    for user in _dependents(package):
        for name in (one.name for one in _new_mismatches(user, package, base) if one.implementer):
            path = next((path for path, text in texts.items() if _last_word(name).encode() in text), None)
            duties[name] = Break(name, f"{name} must now be implemented by its subtypes", path)
    return [duty for duty in duties.values() if all(duty.subject not in one.subject for one in known)]


def _is_reached(user: PackageView, package: PackageView, base: PackageView, found: Break) -> bool:
    if any(_last_word(one.name) == _last_word(found.subject) for one in _new_mismatches(user, package, base)):
        return True
    with suppress(Unverified):
        return bool((part := sibling_uses_of(user)) and part.uses(user, base, found.subject))
    return False


def _last_word(name: str) -> str:
    return "".join(re.findall(r"\w+", name)[-1:])
