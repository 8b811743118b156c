from collections.abc import Iterator

from audit.model import Finding, Level
from audit.views import PackageView, invariant
from audit.views.departures import departures


@invariant(level=Level.REVIEW, root=True, of_change=True)
def dropped_package(package: PackageView) -> Iterator[Finding]:
    """A package of the base has vanished, left the audit or turned private.

    Why: a package that is not audited has no findings, so leaving is the shortest way to green. One that is only
    renamed or moved has not left.
    Fix: bring it back, or have an owner confirm that it is retired.
    Subject: the package's name at the base.
    Blind to: a whole repository that leaves a folder of repositories.
    """
    base = package.base
    if package.manifest and package.manifest.private and base and not base.identity.private:
        yield Finding(base.name, f"{base.name} has turned private", package.manifest.path)
    if package is package.repository.root:
        for name, manifest, reason in departures(package):
            fate = f"is no longer audited ({reason})" if reason else "has vanished"
            yield Finding(name, f"{name} {fate}", manifest)
