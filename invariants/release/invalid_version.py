from collections.abc import Iterator
from typing import Any

from audit.ecosystems.constraints import expected_form
from audit.ecosystems.listings import Listing
from audit.ecosystems.queries import listing_query
from audit.formats.versions import Version, parse_version, real_version
from audit.git import history
from audit.model import Finding, Level, Mode
from audit.remote.queries import Found, Query
from audit.views.declaration import invariant
from audit.views.package import PackageView
from audit.workspace.tags import ReleaseTag
from invariants.release.candidate_tags import candidate_tags, is_tagged


def _needs(package: PackageView) -> Iterator[Query[Any]]:
    if query := _own_listing(package):
        yield query


@invariant(level=Level.ERROR, modes=(Mode.RELEASE,), needs=_needs)
def invalid_version(package: PackageView) -> Iterator[Finding]:
    """The version is malformed, used already, not above the last release, or not the one in the manifest.

    Why: a published version can never be taken back or replaced. A tag of this version on this very commit is the
    release itself, so a publish that the tag triggers can be guarded too. Prerelease channels are separate, so
    `1.3.0-alpha.1` may follow `1.3.0-next.0`, but not `1.3.0-beta.0`. A higher tag no longer counts once a lower
    version of its major has been released on top of it.
    Fix: choose an unused version above the last release, and put it in the manifest and the changelog;
    `package-audit plan` proposes one.
    Subject: the version.
    Blind to: whether the size of the step fits the changes, and versions that a build tool computes.
    """
    number, manifest, references = package.candidate, package.manifest, package.repository.references
    if number is None or manifest is None:
        fix = f"Name it, as in `package-audit release {package.name}@1.0.0`. `package-audit plan` proposes one."
        yield Finding("none", "neither the manifest nor the changelog states a version", fix=fix)
        return
    version, stated = parse_version(number), real_version(manifest.version)
    if (wanted := expected_form(manifest.ecosystem, number)) or version is None:
        yield Finding(number, f"{number} is not {wanted}")
    elif stated and stated != version:
        yield Finding(number, f"{number} differs from {manifest.version} in the manifest", manifest.path)
    elif used := next((tag for tag in candidate_tags(package) if tag.commit != references.head), None):
        yield Finding(number, f"{number} is used already: {used.name} is at {used.commit[:7]}", shared=not used.owner)
    elif higher := _higher_release(package, version):
        yield Finding(number, f"{number} is not above the last release, {higher.name}", shared=not higher.owner)
    elif _is_published(package, version):
        yield Finding(number, f"{number} is used already: the registry has it")
    else:
        references.require_remote()


def _own_listing(package: PackageView) -> Query[Listing] | None:
    """The query for the package's published versions. None if it is private, has no registry or is tagged already."""
    manifest = package.manifest
    if manifest is None or manifest.private or manifest.name is None or is_tagged(package):
        return None
    if not package.ecosystem or not package.ecosystem.public_registry:
        return None
    return listing_query(package, manifest.ecosystem, manifest.name)


def _is_published(package: PackageView, version: Version) -> bool:
    """Whether the registry has this version. A withdrawn one counts, because its number cannot be used again."""
    query = _own_listing(package)
    answer = package.workspace.answer(query) if query else None
    return isinstance(answer, Found) and any(parse_version(known.version) == version for known in answer.value.releases)


def _channel(version: Version) -> str:
    """The first word of a prerelease, such as `next`. Alpha, beta and rc are the stages of one channel."""
    word = next((word for _, _, word in version.labels if word), "")
    return "" if word in ("alpha", "beta", "rc") else word


def _higher_release(package: PackageView, version: Version) -> ReleaseTag | None:
    """An earlier release with a higher number. A prerelease only outranks those of its version and channel."""
    releases = package.repository.releases
    package.require_known_releases()
    # Under shared tags a package may have started its numbers anew, so what came before its last release is past.
    last = package.last_release if package.tags else None
    # Seen from an old tag, the later releases of its own branch have the same fork, and are not earlier.
    is_earlier = releases.contains if is_tagged(package) else releases.precedes
    higher = (
        tag
        for tag in reversed(package.tags)
        if (last is None or tag.version > last.version)
        and (then := package.version_at(tag, version)) > version
        and (not tag.version.is_prerelease or (then.numbers, _channel(then)) == (version.numbers, _channel(version)))
        # A shared tag of a higher major version says nothing about a package that came later.
        and (tag.owner or then.numbers[0] == version.numbers[0] or package.at(tag.commit))
        and not _was_passed_over(package, tag, last)
    )
    head = package.repository.references.head
    return next(
        (tag for tag in higher if is_earlier(tag.commit) and not (tag.commit == head and is_tagged(package))), None
    )


def _was_passed_over(package: PackageView, tag: ReleaseTag, last: ReleaseTag | None) -> bool:
    """Whether a lower number was released on top of a tag, which shows that tag to have been a mistake."""
    repository = package.repository.references.repository
    if last is None or last.commit == tag.commit or last.version.numbers[0] != tag.version.numbers[0]:
        return False
    return history.contains(repository, [last.commit], tag.commit)
