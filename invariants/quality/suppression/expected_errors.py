"""Tells a directive that asserts a fault in a test from one that hides a fault."""

import re
from collections import Counter
from contextlib import suppress

from audit.formats import paths
from audit.languages.syntax import dialect_of, source_of
from audit.model import Level, Skipped, Unverified
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.views.sources import is_shipped
from audit.workspace.folders import kinds_along
from invariants.quality.suppression.reader import Suppression, plain, read_suppressions

_TYPE_TEST = (
    r"(?:\.(?:test-d|spec-d|tst)|(?:\A|[/.-])types?[.-](?:test|spec))\.\w++\Z|(?:\A|/)(?:test-d|types?-tests?)/"
)


def level_of(package: PackageView, path: str, found: Suppression) -> Level | None:
    """The level at which to report a directive, or None if it is a test's assertion that the code has a fault."""
    if not found.may_assert:
        return Level.ERROR
    is_type_test = bool(re.search(_TYPE_TEST, path))
    if not is_type_test and not _is_test(package, path):
        return Level.ERROR
    was_checked = found.code in _newly_covered(package, path, found.tools[0])
    if is_type_test or found.is_asserted:
        return Level.REVIEW if was_checked else None
    return Level.ERROR if was_checked else Level.REVIEW


def _is_test(package: PackageView, path: str) -> bool:
    if re.search(r"\.(?:test|spec)\.\w++\Z", path):
        return True
    return "test" in kinds_along(paths.parent(paths.relative(path, package.folder))) and not is_shipped(package, path)


@derived
def _newly_covered(package: PackageView, path: str, tool: str) -> Counter[str]:
    """The lines of code that the file had more often without a directive at the base than it has now."""
    with suppress(Skipped, Unverified):
        then = package.base_repository.tree
        old = path if then.is_file(path) or not then.commit else package.change.renamed.get(path, path)
        if then.is_file(old) and then.blob(old) != package.tree.blob(path):
            return _uncovered(then.read(old), path, tool) - _uncovered(package.tree.read(path), path, tool)
    return Counter()


def _uncovered(data: bytes, path: str, tool: str) -> Counter[str]:
    lines = Counter(filter(None, map(plain, source_of(data).split(b"\n"))))
    return lines - Counter(one.code for one in read_suppressions(data, dialect_of(path)) if tool in one.tools)
