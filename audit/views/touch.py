"""The packages and files that a change touches, and which of those files are source code."""

import re
from contextlib import suppress
from functools import lru_cache

from audit.formats import paths
from audit.model import Skipped, Unverified
from audit.policy.trust import is_document
from audit.system.reads import apart
from audit.views.change import ChangeView
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView, WorkspaceView
from audit.workspace.folders import kinds_along

_TEST_FILE = r".*\.(?:test|spec|test-d|stories)\.\w+|conftest\.py|test_.*\.py|.*_test\.\w+"
_SETTINGS = (
    r"\..*|.*\.(?:lock|dist|neon|ini|cfg|toml|json5)|.*\.(?:config|conf)\.\w+|[tj]sconfig.*\.json|Makefile|"
    r"(?:package|package-lock|composer|infection)\.json|(?:phpunit|psalm|phpcs).*\.xml|(?:rector|testo)\.php"
)


@derived
def changed_files(package: PackageView) -> list[str]:
    """The package's files that were added, edited or removed since the base."""
    change = package.change
    # Of all edits, only one to a file of the package can alter this list.
    package.tree.note(package.files)
    return apart(changes_by_folder, package.repository, change)[0].get(package.folder, [])


def is_substantial(path: str) -> bool:
    """Whether a file is anything but documentation, the policy or the tag ledger."""
    return not is_document(path) and path not in (paths.POLICY_FILE, paths.LEDGER_FILE)


@derived
def changes_by_folder(repository: RepositoryView, change: ChangeView) -> dict[str, list[str]]:
    """The changed paths, grouped by the folder of the package that each belongs to."""
    groups: dict[str, list[str]] = {}
    for path in change.paths:
        if owner := repository.owner(path):
            groups.setdefault(owner.folder, []).append(path)
    return groups


@derived
def changed_packages(workspace: WorkspaceView) -> list[PackageView]:
    """The audited packages of all shards whose files changed. Of two in one folder, only the first."""
    found: dict[str, PackageView] = {}
    for package in workspace.audited:
        # Each invariant will fail in the same way on that package, and report the cause.
        with suppress(Skipped, Unverified):
            if package.folder in changes_by_folder(package.repository, package.change):
                found.setdefault(package.identity.path, package)
    return list(found.values())


def is_source(inner: str) -> bool:
    """Whether a path inside a package is source code, as opposed to a test, a document or a settings file."""
    folder, name = paths.parent(inner), paths.basename(inner)
    if inner.startswith(".") or name.startswith(".git") or _is_aside(folder) or not is_substantial(inner):
        return False
    return not re.fullmatch(_TEST_FILE, name) and not (not folder and re.fullmatch(_SETTINGS, name))


@lru_cache(maxsize=256)
def _is_aside(folder: str) -> bool:
    # By PHP's custom `Test` holds what users build their own tests on, and `Tests` the package's own.
    kinds = kinds_along("/".join(step for step in folder.split("/") if step != "Test"))
    return kinds[:1] in (["documentation"], ["example"]) or "test" in kinds or "fixture" in kinds
