"""Works out which of the assertions of a package's tests a change keeps."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from audit.formats import paths
from audit.formats.text import decode_text
from audit.git.snapshot import Snapshot
from audit.languages.interface import language_of, languages
from audit.languages.suites.cases import read_suite
from audit.languages.suites.model import Effect, Words
from audit.languages.suites.tracing.reach import Reach
from audit.languages.suites.tracing.state import Check
from audit.languages.suites.tracing.terms import SYNONYMS
from audit.languages.syntax import dialect_of
from audit.model import Unverified
from audit.views.change import ChangeView
from audit.views.derived import derived
from audit.views.edits import Edit, edits_among
from audit.views.package import PackageView
from invariants.change.suites.files import is_named_as_test, is_test_code, stem_of
from invariants.change.suites.lineage import Pairing, is_fixture_or_vendored, lineage, suites_of, whole_lineage
from invariants.change.suites.losses import COMPOUND, Comparison, Loss
from invariants.change.suites.similarity import Test
from invariants.change.suites.traced import Tracer, is_implicit_support, support_of

_MOST_LOSSES = 10
_MOST_DEPENDENTS = 10
_MOST_SAMPLED = 3
_COMMONPLACE = frozenset(
    re.findall(
        r"\w+",
        "and not true false null undefined len count length each key either last all any abs round floor ceil min max "
        "int float str bool list set String Number Math sort sorted strip trim lower toLowerCase strtolower slice",
    )
)
"""Words that any edit to the source may bring, and with which a test can blunt a result."""
_DEFINITION = re.compile(rb"(?m)^\s*(?:\w+ )*?(?:def|function|const|class) (\w+)")
_IMPORT = re.compile(r"import |from \S+ import |use \w*\\")
_COMMENT = re.compile(rb"\s*(?:#(?!\[)|//|/?\*)")


class Retained(NamedTuple):
    old: Test
    new: Test | None
    losses: list[Loss]
    is_whole: bool
    """Whether the test asserted something, and all of it is still asserted with the same words."""


class Retention(NamedTuple):
    tests: dict[Test, Retained]
    """By the old test."""
    unread: dict[str, Unverified]


class _Sides:
    """Traces pairs of tests in the two trees of a change."""

    def __init__(self, change: ChangeView) -> None:
        self._old, self._new = Tracer(change.old), Tracer(change.new)

    def close(self) -> None:
        self._old.close()
        self._new.close()

    def before(self, test: Test | None) -> dict[Check, None]:
        return dict.fromkeys(self._old.checks(test.edit.old_path or "", test.case) if test else ())

    def after(self, test: Test | None) -> dict[Check, None]:
        return dict.fromkeys(self._new.checks(test.edit.new_path or "", test.case) if test else ())

    def reached_before(self, test: Test) -> Reach | None:
        return self._old.reach(test.edit.old_path or "", test.case)

    def reached_after(self, test: Test) -> Reach | None:
        return self._new.reach(test.edit.new_path or "", test.case)


class _Names(NamedTuple):
    """The words of a lost assertion's subject, without which no other test can have taken it over."""

    reached: frozenset[str]
    """The names, which such a test has to reach."""
    in_file: frozenset[str]
    """The names and strings in the old test's own file, which a file of another package has to hold too."""
    in_body: frozenset[str]
    """The words in the old test's body, most of which a test of another package has to have gained."""


@derived
def retention(package: PackageView) -> Retention:
    """Covers the old tests that lie in the package, before the change or after it."""
    with closing(_Sides(package.change)) as sides:
        return _retention(package.change, _pairings_of(package), sides)


def _retention(change: ChangeView, own: list[Pairing], sides: _Sides) -> Retention:
    unread, tests = dict[str, Unverified](), {}
    arrived, doubtful, sought = list[Check](), [], set[_Names]()
    for old, new, _ in own:
        if not old or (new and _is_untouched(change, old, new)):
            continue
        reach = sides.reached_before(old)
        if new and reach and (now := sides.reached_after(new)) and reach.code == now.code:
            continue
        try:
            before, after = sides.before(old), sides.after(new)
        except Unverified as cause:
            unread |= {test.edit.path: cause for test in (old, new) if test}
            continue
        arrived += [check for check in after if check not in before] if new and _runs(new) else []
        if lost := [missing.old for missing in Comparison((), frozenset()).lost(list(before), list(after))]:
            doubtful.append((old, new, list(before), list(after)))
            sought.update(_names_in(check, old, reach) for check in lost)
        else:
            tests[old] = Retained(old, new, [], bool(before))
    if doubtful:
        arrived += _arrivals(change, own, sides, sought)
        lenient, strict = Comparison(arrived, _moved_words(change)), Comparison(arrived, frozenset())
        for old, new, was, is_now in doubtful:
            is_kept = not any(strict.lost(was, is_now))
            gone = islice(lenient.lost(was, is_now), _MOST_LOSSES) if new and not is_kept else ()
            tests[old] = Retained(old, new, [missing.loss() for missing in gone], is_kept)
    return Retention(tests, unread)


def is_whole(package: PackageView, old: Test) -> bool:
    found = retention(package).tests.get(old)
    return bool(found and found.is_whole)


def _pairings_of(package: PackageView) -> list[Pairing]:
    change, owner = package.change, package.repository.owner
    files = {path for path in _by_file(change) if owner(path) is package}
    found = [*lineage(package).pairings, *(pairing for path in sorted(files) for pairing in _by_file(change)[path])]
    found += _unedited_tests(change, {path for path in _users_of_edited_support(change) if owner(path) is package})
    distinct = {id(pairing): pairing for pairing in found}.values()
    return sorted(distinct, key=lambda pairing: [test.edit.path for test in pairing[:2] if test])


@derived
def _by_file(change: ChangeView) -> dict[str, list[Pairing]]:
    """The pairings by the file of the new test or, for a deleted test, of the old one."""
    found: dict[str, list[Pairing]] = {}
    for pairing in whole_lineage(change).pairings:
        if test := pairing.new or pairing.old:
            found.setdefault(test.edit.path, []).append(pairing)
    return found


def _runs(test: Test) -> bool:
    return all(mark.effect is Effect.FOCUSED for mark in test.case.marks)


def _names_in(check: Check, test: Test, reach: Reach | None) -> _Names:
    subject, in_file = check.claim.subject, _words_of(test.edit.old, test.edit.old_path or "")
    terms = [term for term in subject.walk() if term.text in subject.topic]
    names = frozenset(term.text for term in terms if term.name and term.text not in SYNONYMS.values())
    strings = " ".join(term.text for term in terms if term.kind == "literal" and term.text[:1] == '"')
    reached = names.intersection(reach.words if reach else ())
    return _Names(reached, in_file & {*names, *re.findall(r"\w+", strings)}, subject.topic & test.words)


def _arrivals(change: ChangeView, own: list[Pairing], sides: _Sides, sought: set[_Names]) -> Iterator[Check]:
    """What the package's new tests and other packages' edited ones newly assert, if it may be one of those sought."""
    taken = set(map(id, own))
    for path, pairings in sorted(_by_file(change).items()):
        is_foreign = any(id(one) not in taken and one.new and one.new.words for one in pairings)
        words = _words_of(change.new, path) if is_foreign else frozenset()
        in_file = [names for names in sought if names.in_file and names.in_file <= words]
        for pairing in pairings:
            old, new, _ = pairing
            if not (new and _runs(new)) or (old and id(pairing) in taken):
                continue
            wanted = sought if id(pairing) in taken else [one for one in in_file if _has_gained(old, new, one.in_body)]
            reach = sides.reached_after(new) if wanted else None
            if any(not reach or names.reached <= reach.words for names in wanted):
                # The package that holds an old test reports why it cannot be traced.
                with suppress(Unverified):
                    before = sides.before(old)
                    yield from (check for check in sides.after(new) if check not in before)


def _has_gained(old: Test | None, new: Test, words: frozenset[str]) -> bool:
    """Whether a test has most of these words now, and had fewer before."""
    count = len(words & new.words)
    return count * 2 > len(words) and not (old and count <= len(words & old.words))


@derived
def _words_of(tree: Snapshot, path: str) -> frozenset[str]:
    return frozenset(map(sys.intern, re.findall(r"\w+", decode_text(tree.read(path)))))


def _is_untouched(change: ChangeView, old: Test, new: Test) -> bool:
    if old.edit is not new.edit or old.case.body or new.case.body or old.case.groups != new.case.groups:
        return False
    return new.edit.path not in _users_of_edited_support(change) and _edits_only_tests(change, old.edit.path)


@derived
def _edits_only_tests(change: ChangeView, path: str) -> bool:
    """Whether all outside the file's tests is as it was, but for imports of names that it did not use."""
    (edit,) = edits_among(change, [path])
    before, after = suites_of(change, edit)
    if len({(case.groups, case.name) for case in after.cases}) < len(after.cases):
        return False
    # Hunks leave out changes of indentation, which can move an assertion out of its loop.
    lines = Counter(edit.old_source.splitlines()) - Counter(edit.new_source.splitlines())
    stripped = Counter(map(bytes.strip, edit.old_source.splitlines())) - Counter(
        map(bytes.strip, edit.new_source.splitlines())
    )
    old, new = ([line for line in suite.outside if not _IMPORT.match(line)] for suite in (before, after))
    names = {name.encode() for _, name in _imported(before.outside) ^ _imported(after.outside)}
    is_rebound = any(name in edit.old_source and name in edit.new_source for name in names)
    return old == new and edit.old_path == path and not is_rebound and lines.total() == stripped.total()


def _imported(lines: Words) -> set[tuple[str, str]]:
    """Each word of the import lines, with the module that it comes from."""
    found = set()
    for line in filter(_IMPORT.match, lines):
        origin = module[0] if (module := re.search(r"from \S+|^use .*\\", line)) else ""
        found |= {(origin, name) for name in re.findall(r"\w+", line.replace(origin, "")) if name != "import"}
    return found


@derived
def _users_of_edited_support(change: ChangeView) -> set[str]:
    """The test files that draw on an edited helper, base class or `conftest.py`."""
    tests = cache(partial(_test_sources, change.new))
    return {
        path
        for edit in edits_among(change, change.paths)
        if edit.language and (is_test_code(edit.path) or stem_of(edit.path) == "conftest")
        if not is_named_as_test(edit.path) or re.search(r"Case\.|[uU]til|[hH]elper|[bB]ase", paths.basename(edit.path))
        for path in _users(change, edit, tests)
    }


def _test_sources(tree: Snapshot, language: str) -> dict[str, bytes]:
    dialects, sources = languages()[language].dialects, {}
    for path in tree.files:
        if dialect_of(path) in dialects and is_named_as_test(path) and not is_fixture_or_vendored(path):
            with suppress(Unverified):
                sources[path] = tree.read(path)
    return sources


def _unedited_tests(change: ChangeView, files: set[str]) -> Iterator[Pairing]:
    for path in sorted(files.difference(change.paths)):
        same = Edit(change.old, change.new, path, path)
        cases = change.new.facts(read_suite, path, same.language or "", stem_of(path), ()).cases
        yield from (Pairing(Test(same, case), Test(same, case)) for case in cases)


def _users(change: ChangeView, edit: Edit, tests: Callable[[str], dict[str, bytes]]) -> list[str]:
    """The test files that can see the edited file, and first those that name the most of what was edited."""
    stem = paths.basename(edit.path).rpartition(".")[0]
    needs_no_import = is_implicit_support(edit.path)
    if not (edit.old_path or needs_no_import):
        return []
    stem = paths.basename(paths.parent(edit.path)) if stem in ("index", "__init__") else stem
    try:
        names = _edited_definitions(edit)
    except Unverified:
        return []
    ranked = []
    for path, source in tests(language_of(edit.language or "").name).items() if names else ():
        if (edit.old_path and stem.encode() in source) or (
            needs_no_import and edit.path in support_of(change.new, path)
        ):
            ranked.append((-sum(name in source for name in names), path))
    ranked.sort()
    # An edit that no file names, such as one to `setUp`, affects all alike, so a few files show it.
    named = [path for count, path in ranked[:_MOST_DEPENDENTS] if count]
    return [*named, *[path for count, path in ranked if not count][:_MOST_SAMPLED]]


def _edited_definitions(edit: Edit) -> set[bytes]:
    names, current = set(), b"\0"
    for source, lines in ((edit.old_source, edit.removed), (edit.new_source, edit.added)):
        for number, line in enumerate(source.splitlines(), 1):
            current = found[1] if (found := _DEFINITION.match(line)) else current
            if number in lines and line.strip() and not _COMMENT.match(line):
                names.add(current)
    return names


@derived
def _moved_words(change: ChangeView) -> frozenset[str]:
    """The words that the change added to a file of the code under test, or removed from one."""
    found: set[bytes] = set()
    for edit in edits_among(change, change.paths):
        if edit.language and not is_test_code(edit.path) and stem_of(edit.path) != "conftest":
            try:
                found |= _words(edit.old_source, edit.removed) ^ _words(edit.new_source, edit.added)
            except Unverified:
                continue
    return frozenset(word.decode() for word in found) - _COMMONPLACE


def _words(source: bytes, numbers: frozenset[int]) -> set[bytes]:
    lines = (line for number, line in enumerate(source.splitlines(), 1) if number in numbers)
    code = b"\n".join(line for line in lines if not _COMMENT.match(line))
    return {*re.findall(rb"\b[A-Za-z_]\w\w+", code), *re.findall(COMPOUND.encode(), code.lower())}
