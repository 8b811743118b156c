"""Traces whole tests: their set-up, fixtures and rows of data, their body, and their tear-down."""

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import islice, product

from audit.languages.interface import language_of
from audit.languages.suites.model import Case
from audit.languages.suites.tracing.calls import Calls
from audit.languages.suites.tracing.checks import checks_among
from audit.languages.suites.tracing.lowering import lower
from audit.languages.suites.tracing.reach import Known, Reach, Search
from audit.languages.suites.tracing.state import Check, Class, Closure, Declared, Frame, Guard, Scope
from audit.languages.suites.tracing.terms import NOTHING, NULL, Term, elements, item, merged
from audit.languages.suites.tracing.values import TooLong
from audit.languages.syntax import Dialect, parse
from audit.languages.tests import Tests
from audit.model import Unverified

_MOST_RUNS = 1000
_LENIENT = re.compile(r"skip|xfail|flaky|retry")
_CLEARING = re.compile(r"clear|reset|flush|restore|forget|cache_clear")
_SET_UP = ("setUpBeforeClass", "setUpClass", "setup_class", "setUp", "asyncSetUp", "setup_method", "setup_function")
_TEAR_DOWN = ("assertPostConditions", "tearDown", "asyncTearDown", "teardown_method", "teardown_function")


class Traces:
    """The test code of one tree in one language. Ask for the tests of one file after another: a file that no
    other draws on is dropped when the next one is asked for, since its syntax tree and terms take megabytes.
    """

    def __init__(
        self, tests: Tests, read: Callable[[str], tuple[bytes, Dialect]], locate: Callable[[str, str], str | None]
    ) -> None:
        self._tests, self._read, self._locate = tests, read, locate
        self._files: dict[str, tuple[Scope, Calls]] = {}
        self._drawn_on: set[str] = set()
        self._too_long: set[str] = set()
        """The files that could be loaded only in part, and so seem to have fewer tests and helpers."""
        self._latest = ""
        self._mentions: Known = {}
        self._searches: dict[tuple[Scope, ...], Search] = {}
        self._set_ups: dict[Scope, _Run] = {}

    def checks(self, path: str, case: Case, support: Sequence[str]) -> list[Check]:
        """What a test asserts. `support` lists the files that apply to it without an import, the nearest first."""
        scope, loaded, shared = self._open(path, support)
        found: list[Check] = []
        for declared in loaded.declared.get(case.line, ()):
            for row in declared.rows[:_MOST_RUNS]:
                found += self._run().declared_test(declared, row)
        if test := self._function(scope, case):
            scopes = [*scope.outwards(), *shared]
            for given in islice(self._run().arguments(test, scopes), _MOST_RUNS):
                found += self._prepared(test, given, scopes).fork().function_test(test, given, scopes)
        return list(dict.fromkeys(found))

    def reach(self, path: str, case: Case, support: Sequence[str]) -> Reach:
        """All that `checks` could draw on for a test."""
        scope, loaded, shared = self._open(path, support)
        run, terms, scopes = self._run(), list[Term](), list[Scope]()
        for declared in loaded.declared.get(case.line, ()):
            scopes += declared.scope.outwards()
            given = [*(Term("list", "", *row) for row in declared.rows), *declared.steps]
            given += [] if declared.throws is None else [Term("throw", "", *declared.throws)]
            terms += [declared.body, *given, *(Term("if", *guard) for guard in declared.guards)]
        if test := self._function(scope, case):
            scopes += [*(owner.members for owner in run.ancestry(test.owner)), *scope.outwards(), *shared]
            terms += [test, *(test.owner.decorators if test.owner else ())]
        if (around := tuple(scopes)) not in self._searches:
            search = Search(run, self._mentions)
            search.reach((term for one in scopes for term in _implicit(one)), (*_SET_UP, *_TEAR_DOWN), scopes, path)
            self._searches[around] = search
        return self._searches[around].fork().reach(terms, (), (), path)

    def close(self) -> None:
        for path in list(self._files):
            self._drop(path)

    def _prepared(self, test: Closure, given: list[Term], scopes: list[Scope]) -> "_Run":
        """The tests of a class or module share one set-up.

        They cannot if it sees their arguments, or assigns outer variables, which each run restores at its end.
        """
        home = test.owner.members if test.owner else scopes[0]
        if (run := self._set_ups.get(home)) is None or run.has_asked_for(given):
            run = self._run()
            run.prepare(test, given, scopes)
            if not run.undo and not run.has_asked_for(given):
                self._set_ups[home] = run
        return run

    def _drop(self, path: str) -> None:
        """Scopes and their functions refer to each other, and a check may refer to them. Emptying frees them now."""
        if path in self._files:
            top, loaded = self._files.pop(path)
            classes = (one.members for one in top.names.values() if isinstance(one, Class))
            groups = (one for tests in loaded.declared.values() for test in tests for one in test.scope.outwards())
            for scope in [top, *classes, *groups]:
                if scope.path == path:
                    scope.empty()

    def _open(self, path: str, support: Sequence[str]) -> tuple[Scope, Calls, list[Scope]]:
        if self._latest != path:
            self._mentions.clear()
            self._searches.clear()
            self._set_ups.clear()
            if self._latest not in self._drawn_on:
                self._drop(self._latest)
        self._latest = path
        shared = [self._support(other) for other in support]
        scope, loaded = self._file(path)
        if shared and self._tests.shares_functions:
            scope.parent = shared[0]
        return scope, loaded, shared

    def _function(self, scope: Scope, case: Case) -> Closure | None:
        """The function that the runner would call. A later one of the same name hides an earlier one."""
        for group in case.groups:
            if isinstance(owner := scope.names.get(group), Class):
                scope = owner.members
        found = scope.names.get(case.name)
        return found if isinstance(found, Closure) and found.line == case.line else None

    def _run(self) -> "_Run":
        run = _Run(self._module, self._tests.expected_first)
        run.is_collecting = False
        return run

    def _module(self, importer: str, module: str) -> Scope | None:
        return self._support(path) if (path := self._locate(importer, module)) else None

    def _support(self, path: str) -> Scope:
        self._drawn_on.add(path)
        return self._file(path)[0]

    def _file(self, path: str) -> tuple[Scope, Calls]:
        if path in self._too_long:
            raise TooLong
        if path not in self._files:
            source, dialect = self._read(path)
            root = parse(source, dialect)
            scope, calls = self._files[path] = Scope(None, path), Calls(self._module, self._tests.expected_first)
            try:
                calls.load(lower(root), scope)
                for site in self._tests.sites(root, source) if language_of(dialect).has_macros else ():
                    calls.declared[site.line] = [Declared(lower(site.body), [[]], scope, ())]
            except (TooLong, RecursionError):
                self._too_long.add(path)
                raise
            except Unverified:
                del self._files[path]
                raise
        return self._files[path]


class _Run(Calls):
    """One run of one test."""

    def declared_test(self, test: Declared, row: list[Term]) -> list[Check]:
        scopes = [*test.scope.outwards()][::-1]
        self.steps = list(dict.fromkeys([*(step for scope in scopes for step in scope.steps), *test.steps]))
        hooks = [(name, hook) for scope in scopes for name, hook in scope.hooks]
        self.throws = None if test.throws is None else list(test.throws)
        before, after = ([hook for name, hook in hooks if name.startswith(word)] for word in ("before", "after"))
        self._set_up(before)
        self._test(test.body, row, test.guards, test.scope)
        self._call_all(after)
        return self._checks()

    def prepare(self, test: Closure, given: list[Term], scopes: list[Scope]) -> None:
        """Follows the set-up and the fixtures that every test gets."""
        self.instance = test.owner
        classes = self.ancestry(test.owner)
        self._scopes = [*(owner.members for owner in classes), *scopes]
        self.steps = [step for scope in scopes for step in scope.steps]
        self._set_up([self.inherited(classes, name) or scopes[0].names.get(name) for name in _SET_UP])
        self._fixtures, self._asked = _by_keyword(given), set[str]()
        for scope in self._scopes:
            self._call_all(scope.before_each)
            for name in scope.autouse:
                self._fixture(name)
        self._fixtures = {name: value for name, value in self._fixtures.items() if name in self._asked}

    def has_asked_for(self, given: list[Term]) -> bool:
        """Whether one of these arguments would have changed the run so far."""
        return any(name.removeprefix("request of ") in self._asked for name in _by_keyword(given))

    def fork(self) -> "_Run":
        """A run that goes on from here and leaves this one as it is."""
        run = copy(self)
        vars(run).update({name: copy(held) for name, held in vars(self).items() if isinstance(held, list | dict | set)})
        run.frame = Frame()
        return run

    def function_test(self, test: Closure, given: list[Term], scopes: list[Scope]) -> list[Check]:
        """Goes on from `prepare`."""
        classes = self.ancestry(test.owner)
        self._fixtures |= _by_keyword(given)
        guards, doubles = self._decorate(test)
        is_positional = given and given[0].kind != "keyword"
        arguments = given if is_positional else [*doubles, *self._requested(test, len(doubles))]
        self._test(test, arguments, (*test.guards, *guards), test.scope)
        self._call_all([self.inherited(classes, name) or scopes[0].names.get(name) for name in _TEAR_DOWN])
        return self._checks()

    def arguments(self, test: Closure, scopes: list[Scope]) -> Iterator[list[Term]]:
        """The arguments of each run. Tables of `parametrize` multiply, and data providers add up."""
        owner = self.instance = test.owner
        factors, rows, is_provided = list(self._fixture_tables(test, scopes)), list[list[Term]](), False
        scope = Scope(test.scope)
        scope.names = dict(owner.members.names) if owner else {}
        for decorator in (*test.function.decorators, *(owner.decorators if owner else ())):
            name = decorator.called
            if name == "parametrize" and len(given := self.values(decorator.parts[1:], scope)) > 1:
                factors.append(
                    self._parametrized(*(one.parts[0] if one.kind == "keyword" else one for one in given[:2]))
                )
            elif name in ("TestWith", "DataSet", "DataProvider", "DataProviderExternal") and decorator.parts[1:]:
                rows += self._provided(self.values(decorator.parts[1:], scope), name, scope.path)
                is_provided = True
        yield from rows if is_provided else ([cell for row in run for cell in row] for run in product(*factors))

    def _fixture_tables(self, test: Closure, scopes: list[Scope]) -> Iterator[list[list[Term]]]:
        """For each fixture with `params` that the test names, the values of its `request`."""
        for target, _ in test.function.parameters:
            fixture = next((scope.names[target.text] for scope in scopes if target.text in scope.names), None)
            if isinstance(fixture, Closure):
                settings = (part for one in fixture.function.decorators for part in one.parts[1:])
                for table in (
                    self.value(part.parts[0], fixture.scope)
                    for part in settings
                    if (part.kind, part.text) == ("keyword", "params")
                ):
                    rows = self._parametrized(Term("name", "param"), table)
                    yield [[Term("keyword", f"request of {target.text}", merged(row))] for row in rows]

    def _provided(self, given: list[Term], attribute: str, path: str) -> list[list[Term]]:
        table = Term("list", "", given[0])
        if attribute.startswith("DataProvider"):
            owner = given[0] if len(given) > 1 else Term("self")
            provider = self.member(owner, given[-1].text[1:], path)
            table = self.enter(provider, ()) if isinstance(provider, Closure) else provider
        rows = self.table(table)
        keyed = (elements(row[0]) if len(row) == 1 and row[0].kind == "map" else None for row in rows)
        return [
            [Term("keyword", key.text[1:], cell) for key, cell in cells] if cells else row
            for row, cells in zip(rows, keyed, strict=True)
        ]

    def _parametrized(self, columns: Term, table: Term) -> list[list[Term]]:
        names, found = re.findall(r"\w+", " ".join(columns.words)), []
        known = self.rows(table) or elements(table)
        for _, row in [(NOTHING, Term("operator", "each", table))] if known is None else known:
            cells = [row] if len(names) == 1 else [item(row, Term("literal", str(at))) for at in range(len(names))]
            if row.called == "param":
                cells = [cell for cell in row.parts[1:] if cell.kind != "keyword"]
                if any(_LENIENT.match(mark.called or mark.name) for mark in _marks(row)):
                    continue
            found.append([Term("keyword", name, cell) for name, cell in zip(names, cells, strict=False)])
        return found

    def _decorate(self, test: Closure) -> tuple[list[Guard], list[Term]]:
        """The guards that the test code's own decorators put on a test, and the doubles that `patch` passes to it."""
        guards, doubles = [], []
        for decorator in reversed((*(test.owner.decorators if test.owner else ()), *test.function.decorators)):
            callee = self.value(decorator.parts[0] if decorator.kind == "call" else decorator, test.scope)
            if isinstance(callee, Closure) or _LENIENT.match(callee.called or callee.name):
                guards.append(Guard("the test is wrapped by", Term("name", decorator.called or decorator.text)))
            elif "patch" in callee.words or "object" in callee.words:
                self.steps.append(double := self.value(decorator, test.scope))
                doubles.append(double)
            elif callee.name == "given":
                self.steps.append(
                    Term("assign", "", callee, Term("list", "", *self.values(decorator.parts[1:], test.scope)))
                )
            elif callee.name == "usefixtures":
                for name in decorator.parts[1:]:
                    self._fixture(name.text[1:])
            elif callee.name == "ExpectException":
                self.throws = self.values(decorator.parts[1:], test.scope)
        return guards, doubles

    def _requested(self, function: Closure, skipped: int = 0) -> list[Term]:
        names = [(target.text.lstrip("$"), default) for target, default in function.function.parameters]
        self._asked.update(name for name, _ in names)
        wanted = [
            name for name, default in names if name not in ("self", "cls") and (not default or name in self._fixtures)
        ]
        return [Term("keyword", name, self._fixture(name)) for name in wanted[skipped:]]

    def _fixture(self, name: str) -> Term:
        self._asked.add(name)
        if name not in self._fixtures:
            self._fixtures[name] = Term("given", "", Term("name", name))
            for scope in self._scopes:
                fixture = self.resolved(scope.names.get(name, NOTHING))
                if isinstance(fixture, Closure) and any("fixture" in one.words for one in fixture.function.decorators):
                    frame, given = Frame(fixture.owner), self._requested(fixture)
                    if request := self._fixtures.get(f"request of {name}"):
                        given.append(Term("keyword", "request", request))
                    value = self.enter(fixture, given, frame)
                    self._fixtures[name] = frame.yielded[0] if frame.yielded else value
                    break
        return self._fixtures[name]

    def _set_up(self, hooks: Sequence[Term | None]) -> None:
        """Clearing global state before a test only undoes what other tests did, so it is no input."""
        self._call_all(hooks)
        self.steps = [step for step in self.steps if not _clears_global_state(step)]

    def _call_all(self, hooks: Sequence[Term | None]) -> None:
        for hook in hooks:
            if isinstance(hook, Closure):
                self.enter(hook, ())

    def _test(self, body: Term, arguments: Sequence[Term], guards: Sequence[Guard], scope: Scope) -> None:
        with self.guarded(*guards):
            if isinstance(body, Closure):
                self.enter(body, arguments)
            else:
                self.value(body, Scope(scope))
            if self.throws is not None:
                if self.last in self.steps:
                    # What follows the last such call is clean-up.
                    del self.steps[len(self.steps) - 1 - self.steps[::-1].index(self.last) :]
                self._raised(self.last, self.throws)

    def _checks(self) -> list[Check]:
        for scope, name, value in reversed(self.undo):
            scope.names[name] = value
        return checks_among(self.reached)


def _implicit(scope: Scope) -> list[Term]:
    """What bears on every test in a scope, though none names it."""
    hooks = (Term("keyword", *hook) for hook in scope.hooks)
    return [*scope.steps, *scope.before_each, *hooks, *(Term("name", name) for name in scope.autouse)]


def _by_keyword(given: list[Term]) -> dict[str, Term]:
    return {term.text: term.parts[0] for term in given if term.kind == "keyword"}


def _clears_global_state(step: Term) -> bool:
    if not step.called or step.parts[0].objects:
        return False
    given = step.parts[1:]
    return given == (NULL,) if step.called.startswith("set") else not given and bool(_CLEARING.match(step.called))


def _marks(row: Term) -> Iterator[Term]:
    for cell in row.parts:
        if (cell.kind, cell.text) == ("keyword", "marks"):
            yield from cell.parts[0].parts if cell.parts[0].kind == "list" else cell.parts
