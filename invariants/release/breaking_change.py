from collections.abc import Iterator
from typing import NamedTuple

from audit.formats.versions import Version, parse_version
from audit.model import Finding, Level, Mode, Skipped, Unverified
from audit.views.declaration import invariant
from audit.views.package import PackageView
from audit.views.privacy import stays_private


class Options(NamedTuple):
    public_modules: tuple[str, ...] = ()


@invariant(level=Level.ERROR, modes=(Mode.RELEASE,), options=Options, graded=Level.REVIEW)
def breaking_change(package: PackageView, options: Options) -> Iterator[Finding | Unverified]:
    """Public API was removed or narrowed since the last stable release, without a major bump (minor below 1.0).

    Why: users' version ranges accept this release automatically, and their code stops working. It is a review for
    a Python name that the last release's API reference, entry points or `__all__` show to be probably internal.
    Fix: restore the old API and deprecate it, or release the next major version (minor below 1.0).
    Subject: the name of the type, function or member.
    Skipped: for a package that was private at its last release and still is, a first stable release, a version that
    may break (any after 0.0.x), and where the earlier release has no API in PHP, Python or TypeScript source.
    Options: `public-modules` limits the API to some Python modules, PHP namespaces or npm entry points, as for an
    application that promises only its plugin interface.
    Blind to: changes of behaviour, and whatever depends on a type that is not in the workspace.
    """
    from audit.languages.public_api import PublicModules, public_api_of, require_readable_manifest

    if stays_private(package):
        raise Skipped("a private package has no public API")
    tag, released, breaking_version = _release_to_compare(package)
    public_api = public_api_of(package)
    require_readable_manifest(released)
    require_readable_manifest(package)
    fix = f"Restore the API of {tag} and deprecate it, or release this as {breaking_version}."
    for found in public_api.breaks(released, package, PublicModules(options.public_modules)):
        if isinstance(found, Unverified):
            yield found
            continue
        finding = Finding(found.subject, f"since {tag}, {found.message}", found.path, found.line, fix)
        if found.doubt:
            message = f"{finding.message}; {found.doubt}"
            finding = finding._replace(message=message, level=Level.REVIEW)
        yield finding


def _release_to_compare(package: PackageView) -> tuple[str, PackageView, str]:
    """The tag of the last stable release, the package at that tag, and the lowest version that may break its API.

    Raises Skipped if there is no such release, or if the version being released may break its API.
    """
    if (candidate := parse_version(package.candidate or "")) is None:
        raise Skipped("no valid version to judge by")
    package.repository.require_git()
    package.require_known_releases()
    versions = {tag: package.version_at(tag, candidate) for tag in package.tags}
    stable = [tag for tag, version in versions.items() if version < candidate and not version.is_prerelease]
    tag = package.repository.releases.last(stable)
    if tag is None or (released := package.at(tag.commit)) is None:
        raise Skipped("no earlier stable release to compare with")
    breaking = _next_breaking(versions[tag])
    if candidate.numbers[:3] >= breaking:
        raise Skipped(f"{package.candidate} may break the API of {tag.name}")
    return tag.name, released, ".".join(map(str, breaking))


def _next_breaking(version: Version) -> tuple[int, int, int]:
    """The first version outside `^version`: its first non-zero number goes up by one."""
    major, minor, patch, _ = version.numbers
    return (major + 1, 0, 0) if major else (0, minor + 1, 0) if minor else (0, 0, patch + 1)
