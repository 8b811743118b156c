from collections.abc import Iterator

from audit.model import Finding, Level, Mode
from audit.views import PackageView, invariant
from audit.views.archives.contents import archives_of, gaps, leaks


@invariant(level=Level.WARNING, modes=(Mode.RELEASE,))
def leaky_archive(package: PackageView) -> Iterator[Finding]:
    """The archive would hold tests, CI files or secrets, or lack a file that the manifest needs.

    Why: every user downloads the archive, and a published one cannot be corrected.
    Fix: correct export-ignore in .gitattributes, `files` in package.json, or the build's include and exclude lists.
    Subject: the outermost folder or the file, as seen from the package.
    Skipped: for private packages, ecosystems without an archive, a `setup.py` that computes its packages, and Python
    build backends other than Hatch, setuptools, Poetry and Flit.
    Blind to: build outputs and other files that are not committed; secrets in files that are not named like a key or
    a credentials file; and a split repository's loss of the `.gitattributes` above the package. Tests and CI files
    are normal in an sdist.
    """
    reported, manifest = set(), package.manifest.path if package.manifest else None
    for archive in archives_of(package):
        for place, kind in leaks(package, archive):
            if place not in reported:
                reported.add(place)
                path = package.path(place.partition("/**")[0])
                yield Finding(place, f"the {archive.name} would hold {kind}: {place}", path)
        for need in gaps(package, archive):
            yield Finding(need, f"the {archive.name} would lack {need}, which the manifest needs", manifest)
