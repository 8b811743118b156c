"""What each test asserts in one tree, with the files of test code that it draws on."""

import posixpath
import re
from collections.abc import Callable
from typing import TypeVar

from audit.formats import paths
from audit.git.snapshot import Snapshot
from audit.languages.interface import language_of, languages
from audit.languages.suites.model import Case
from audit.languages.suites.tracing.reach import Reach
from audit.languages.suites.tracing.state import Check
from audit.languages.suites.tracing.traces import Traces
from audit.languages.suites.tracing.values import TooLong
from audit.languages.syntax import Dialect, dialect_of, source_of
from audit.languages.tests import Tests
from audit.model import Unverified
from audit.views.derived import derived
from invariants.change.suites.files import is_test_code

T = TypeVar("T")

_INDEXES = ("index", "__init__")


class Tracer:
    """Traces the tests of one tree. It holds the syntax trees of their support files until it is closed."""

    def __init__(self, tree: Snapshot) -> None:
        self._tree = tree
        self._traces: dict[str, Traces] = {}

    def close(self) -> None:
        while self._traces:
            self._traces.popitem()[1].close()

    def checks(self, path: str, case: Case) -> list[Check]:
        return self._ask(Traces.checks, path, case)

    def reach(self, path: str, case: Case) -> Reach | None:
        """None if the search fails. It reads more files than a trace does, so the trace may still succeed."""
        try:
            return self._ask(Traces.reach, path, case)
        except Unverified:
            return None

    def _ask(self, question: Callable[[Traces, str, Case, list[str]], T], path: str, case: Case) -> T:
        if (language := language_of(dialect_of(path) or "").name) not in self._traces:
            self._traces[language] = _traces(self._tree, language)
        try:
            return question(self._traces[language], path, case, support_of(self._tree, path))
        except (TooLong, RecursionError):
            raise Unverified(f"{path}: {case.name} is too long or too deeply nested to follow; split it") from None


@derived
def support_of(tree: Snapshot, path: str) -> list[str]:
    """The files such as `conftest.py` that apply to a test file without an import, the nearest first."""
    stems, folders = _support_stems(path), paths.upwards(paths.parent(path))
    names = (posixpath.join(folder, stem + posixpath.splitext(path)[1]) for folder in folders for stem in stems)
    return [name for name in names if name != path and name in tree.files]


def is_implicit_support(path: str) -> bool:
    return posixpath.splitext(paths.basename(path))[0] in _support_stems(path)


def _support_stems(path: str) -> list[str]:
    tests = language_of(dialect_of(path) or "").part(Tests)
    return [stem for stem in (tests.support_stems if tests else ()) if stem not in _INDEXES]


def _traces(tree: Snapshot, language: str) -> Traces:
    def read(path: str) -> tuple[bytes, Dialect]:
        return source_of(tree.read(path)), dialect_of(path) or ""

    tests = languages()[language].part(Tests)
    assert tests
    return Traces(tests, read, lambda importer, module: _locate(tree, importer, module))


@derived
def _locate(tree: Snapshot, importer: str, module: str) -> str | None:
    """The file of test code that an import names: by its relative path, or the nearest one whose path ends so."""
    if module.isidentifier() and module not in _modules(tree):
        return None
    is_relative, dialects = module.startswith("."), language_of(dialect_of(importer) or "").dialects
    wanted = posixpath.normpath(posixpath.join(paths.parent(importer), module)) if is_relative else module
    wanted = _module_of(wanted) if dialect_of(wanted) else wanted
    found = [
        path
        for path in _modules(tree).get(paths.basename(wanted), ())
        if _module_of(path) == wanted or (not is_relative and _module_of(path).endswith(f"/{wanted}"))
        if dialect_of(path) in dialects and path != importer and _is_support(path)
    ]
    return max(found, key=lambda path: len(posixpath.commonpath([path, importer])), default=None)


def _is_support(path: str) -> bool:
    return is_test_code(path) or bool(re.search(r"(?i)(?:^|/)(?:conftest|test[-_]?(?:utils|helpers?))\.", path))


def _module_of(path: str) -> str:
    stem = path.rpartition(".")[0]
    return paths.parent(stem) if paths.basename(stem) in _INDEXES else stem


@derived
def _modules(tree: Snapshot) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in sorted(tree.files):
        found.setdefault(paths.basename(_module_of(path)), []).append(path)
    return found
