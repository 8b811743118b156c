"""The existing tags of the version that is about to be released."""

from audit.formats.versions import parse_version
from audit.views.package import PackageView
from audit.workspace.tags import ReleaseTag


def candidate_tags(package: PackageView) -> list[ReleaseTag]:
    """The local and remote tags that already exist for the version to be released."""
    version = parse_version(package.candidate or "")
    both = (*package.tags, *package.tags_in(package.repository.releases.local))
    same = (tag for tag in both if version and tag.version.numbers == version.numbers)
    return [tag for tag in same if version and package.version_at(tag, version) == version]


def is_tagged(package: PackageView) -> bool:
    """Whether HEAD already has the tag of the version to be released, as in a publish job that the tag started."""
    return any(tag.commit == package.repository.references.head for tag in candidate_tags(package))
