from collections.abc import Iterator

from audit.model import Finding, Level, Mode, Skipped, Unverified
from audit.views.declaration import invariant
from audit.views.package import PackageView
from audit.views.privacy import stays_private


@invariant(level=Level.ERROR, modes=(Mode.RELEASE,), graded=Level.WARNING)
def leaky_archive(package: PackageView) -> Iterator[Finding | Unverified]:
    """The archive would hold a secret or lack an entry point. Shipped tests and CI files are a warning.

    Why: every user downloads the archive, and a published one cannot be corrected.
    Fix: correct export-ignore in .gitattributes, `files` in package.json, or the build's include and exclude lists.
    Subject: the outermost folder or the file, as seen from the package.
    Options: a `level` in the policy holds for all findings, the warnings too. [Releases](releases.md#the-archive)
    lists what blocks.
    Skipped: for a package that was private at its last release and still is, and for ecosystems without an archive.
    Where the archive's files cannot be worked out, secrets and entry points that name no file are still looked for.
    Blind to: build outputs and other files that are not committed; secrets among tests and fixtures or in compressed
    files; a password of no known form outside a file for logins; and a split repository's loss of the
    `.gitattributes` above the package.
    """
    if stays_private(package):
        raise Skipped("the package is private")
    from invariants.release.leaky_archive.findings import archive_findings

    yield from archive_findings(package)
