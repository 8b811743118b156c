"""Who owns a file. CODEOWNERS comes from the trusted commit, so a change cannot choose its own reviewer."""

import re
from contextlib import suppress

from audit import paths
from audit.model import Finding, Unverified
from audit.readers.codeowners import read_codeowners
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.views.repository import RepositoryView

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")


def owners_of(package: PackageView, finding: Finding) -> tuple[str, ...]:
    """Those that the invariant named, else those of its file, else those of the package's manifest."""
    if finding.owners:
        return finding.owners
    if finding.path is not None and paths.escapes(finding.path):
        return _owners(package.workspace.top, paths.join(package.repository.prefix, finding.path))
    manifest = package.manifest.path if package.manifest else "."
    path = finding.path or manifest
    # A rule such as `/src/` only matches what lies below the folder.
    return _owners(package.repository, f"{path}/" if package.tree.is_folder(path) else path)


@derived
def _owners(repository: RepositoryView, path: str) -> tuple[str, ...]:
    return next((owners for pattern, owners in _rules(repository) if pattern.fullmatch(path)), ())


@derived
def _rules(repository: RepositoryView) -> list[tuple[re.Pattern[str], tuple[str, ...]]]:
    with suppress(Unverified):
        tree = repository.trusted.tree
        if path := next(filter(tree.is_file, _PLACES), None):
            return [(re.compile(rule.expression), rule.owners) for rule in reversed(tree.facts(read_codeowners, path))]
    return []
