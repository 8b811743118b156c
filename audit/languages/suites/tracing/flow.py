"""Follows the statements of test code, and notes under which conditions each assertion is reached."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from audit.languages.suites.tracing.claims import (
    FAILURE,
    Claim,
    about_error,
    delegated_claims,
    mock_claims,
    of_condition,
    raising,
)
from audit.languages.suites.tracing.state import Guard, Scope
from audit.languages.suites.tracing.terms import NOTHING, Term, elements, operation
from audit.languages.suites.tracing.values import MOST_STEPS, Values

SWALLOWED = Guard("its failure is caught")
_IF, _LOOP = "it runs only if", "it runs only for each of"
_MOST_ROWS = 200


class Flow(Values):
    def __init__(self, module: Callable[[str, str], Scope | None]) -> None:
        super().__init__(module)
        self.reached: list[tuple[Claim, tuple[Guard, ...], tuple[Term, ...]]] = []
        """Each claim with the guards around it and the steps before it."""
        self.last = NOTHING
        """The latest call of code that is not followed."""
        self.is_awaited = True
        self.is_collecting = True
        """Whether a file is being loaded, and no test runs yet."""

    def claim(self, claims: Iterable[Claim]) -> None:
        self.reached += [
            (claim, tuple(self.guards), tuple(self.steps[-MOST_STEPS:])) for one in claims for claim in about_error(one)
        ]

    @contextmanager
    def guarded(self, *guards: Guard) -> Iterator[None]:
        start = len(self.guards)
        self.guards += guards
        yield
        del self.guards[start : start + len(guards)]

    def rows(self, table: Term) -> list[tuple[Term, Term]] | None:
        """The keys and values that a loop goes through, if the test code spells them out."""
        name, given = table.called, [*table.parts[0].parts, *table.parts[1:]] if table.kind == "call" else []
        if name == "range" and given and all(part.text.isdecimal() and len(part.text) < 2 for part in given[:2]):
            numbers = range(*(int(part.text) for part in given[:2])) if len(given) < 3 else ()
            table = Term("list", "", *(Term("literal", str(number)) for number in numbers))
        elif name in ("items", "entries", "enumerate") and given and (known := elements(given[-1])):
            table = Term("list", "", *(Term("list", "", *pair) for pair in known))
        elif name == "zip" and all(columns := [elements(part) or [] for part in given]):
            lines = zip(*columns, strict=False)
            table = Term("list", "", *(Term("list", "", *(cell for _, cell in line)) for line in lines))
        found = elements(table)
        return found if found and len(found) <= _MOST_ROWS else None

    def _is_empty(self, table: Term) -> bool:
        """Whether a list is written empty, and nothing can have filled it since."""
        return table.kind in ("list", "map") and not table.parts and all(table not in one.objects for one in self.steps)

    def _on_comprehension(self, term: Term, scope: Scope) -> Term:
        scope, (first, *rest) = Scope(scope), term.parts
        if len(rest) == 1 and (known := self.rows(self.value(first.parts[1].parts[0], scope))):
            found = []
            for _, row in known:
                scope.names.clear()
                self.bind(first.parts[0], row, scope)
                found.append(self.value(rest[0], scope))
            return Term("map" if rest[0].kind == "pair" else "list", "", *found)
        found = self.values(term.parts, scope)
        return Term("comprehension", "", *(value for value in found[:-1] if value.text == "if"), found[-1])

    def _swallow(self, start: int, end: int | None = None) -> None:
        self.reached[start:end] = [(claim, (*held, SWALLOWED), steps) for claim, held, steps in self.reached[start:end]]

    def _raised(self, subject: Term, given: Sequence[Term]) -> None:
        """Notes that a call has to raise an error. A call that fails is no step towards later assertions."""
        self.steps = [step for step in self.steps if subject not in (step, *step.parts[:1])]
        self.claim(raising(subject, given))

    def _on_block(self, term: Term, scope: Scope) -> Term:
        for part in term.parts:
            if self.frame.exit:
                break
            self.value(part, scope)
        return NOTHING

    def _on_statement(self, term: Term, scope: Scope) -> Term:
        for part in term.parts:
            outer, count, self.is_awaited = self.is_awaited, len(self.reached), part.kind == "assign"
            value = self.value(part, scope)
            self.is_awaited = outer
            if part.kind != "assign":
                self.finish(value, len(self.reached) > count)
        return NOTHING

    def finish(self, value: Term, asserted: bool) -> None:
        """Takes the value of a statement for an assertion, such as Chai's `to.be.true`, or for a step."""
        if claims := mock_claims(value) or (not asserted and delegated_claims(value)):
            self.claim(claims)
        elif value.kind == "call" and not asserted:
            self.steps.append(value)

    def _on_await(self, term: Term, scope: Scope) -> Term:
        outer, self.is_awaited = self.is_awaited, True
        value = self.value(term.parts[0], scope) if term.parts else term
        self.is_awaited = outer
        return value

    def _on_return(self, term: Term, scope: Scope) -> Term:
        self.frame.results.append(self._on_await(term, scope) if term.parts else NOTHING)
        self.frame.exit = "return"
        return NOTHING

    def _on_jump(self, term: Term, scope: Scope) -> Term:
        self.frame.exit = term.kind
        return NOTHING

    _on_break = _on_jump

    def _on_throw(self, term: Term, scope: Scope) -> Term:
        self.frame.exit = "throw"
        self.last = Term("throw", "", *self.values(term.parts, scope))
        return self.last

    def _on_assert(self, term: Term, scope: Scope) -> Term:
        self.claim(of_condition(self.value(term.parts[0], scope)) if term.parts else ())
        return NOTHING

    def _on_yield(self, term: Term, scope: Scope) -> Term:
        frame, found = self.frame, self.values(term.parts, scope)
        frame.yielded += found
        if frame.block:
            (target, body, outer), frame.block = frame.block, None
            self.bind(target, found[0] if found else NOTHING, outer)
            self.value(body, outer)
        return NOTHING

    def _on_operator(self, term: Term, scope: Scope) -> Term:
        first = self.value(term.parts[0], scope)
        if term.text not in ("and", "or", "??"):
            return operation(term.text, first, *self.values(term.parts[1:], scope))
        with self.guarded(Guard(_IF, first if term.text == "and" else operation("not", first))):
            return operation(term.text, first, *self.values(term.parts[1:], scope))

    def _branch(self, body: Term, scope: Scope, *guards: Guard) -> tuple[Term, str]:
        """Follows code that may not run. Returns its value and how it ends, which is `throw` if it fails the test."""
        count = len(self.reached)
        self._branches += 1
        with self.guarded(*guards):
            value, inside = self.value(body, scope), tuple(self.guards)
        self._branches -= 1
        ending, self.frame.exit = self.frame.exit, ""
        if self.reached[count:] and self.reached[-1][:2] == (FAILURE, inside):
            self.reached.pop()
            ending = "throw"
        return value, ending

    def _on_if(self, term: Term, scope: Scope) -> Term:
        condition = self.value(term.parts[0], scope)
        if condition.truth is not None or self._is_empty(condition) or (condition.kind == "list" and condition.parts):
            return self.value(term.parts[1 if condition.truth or condition.parts else 2], scope)
        guards = Guard(_IF, condition), Guard(_IF, operation("not", condition))
        (then, first), (otherwise, second) = (self._branch(term.parts[1 + at], scope, guards[at]) for at in (0, 1))
        if "throw" in (first, second) and first != second:
            self.claim(of_condition(condition, second == "throw"))
        if first and second:
            self.frame.exit = second if first == "throw" else first
        elif (first or second) not in ("", "throw"):
            self.guards.append(guards[bool(first)])
        return Term("operator", "if", condition, then, otherwise)

    def _on_cases(self, term: Term, scope: Scope) -> Term:
        for part in term.parts:
            self._branch(part, scope, Guard("it runs only in one case of a switch"))
        return NOTHING

    def _on_while(self, term: Term, scope: Scope) -> Term:
        condition, start = self.value(term.parts[0], scope), len(self.guards)
        if condition.truth is not False:
            self._branch(term.parts[1], scope, *([] if condition.truth else [Guard(_IF, condition)]))
        del self.guards[start:]
        return NOTHING

    def _on_for(self, term: Term, scope: Scope) -> Term:
        target, table, start = term.parts[0], self.value(term.parts[1], scope), len(self.guards)
        known, outer = self.rows(table), scope
        unknown = [] if self._is_empty(table) else [(operation("key", table), operation("each", table))]
        for key, row in known or unknown:
            # A test that is declared in a loop runs later, with the values of its own round.
            scope = Scope(outer) if self.is_collecting else outer
            if target.kind == "pair":
                self.bind(target.parts[0], key, scope)
            scope.names.pop(target.text, None)
            row = key if known and table.kind == "map" and not term.text else row
            self.bind(target.parts[1] if target.kind == "pair" else target, row, scope)
            self.guards += [] if known else [Guard(_LOOP, table)]
            count = len(self.reached)
            self.value(term.parts[2], scope)
            ending = self.frame.exit
            if not known and ending in ("break", "return"):
                once = Guard("its loop ends after one round")
                self.reached[count:] = [(claim, (*held, once), steps) for claim, held, steps in self.reached[count:]]
            self.frame.exit = ending if known and ending in ("return", "throw") else ""
            del self.guards[start:]
            if ending not in ("", "jump"):
                break
        for name, value in scope.names.items() if not known else ():
            if value.kind != "closure" and unknown and value.holds(unknown[0][1]):
                scope.names[name] = operation("last", value)
        return NOTHING

    def _on_try(self, term: Term, scope: Scope) -> Term:
        body, otherwise, last, *handlers = term.parts
        start = len(self.reached)
        self.value(Term("block", "", body, otherwise), scope)
        ending, self.frame.exit, subject = self.frame.exit, "", self.last
        must_raise = bool(handlers and self.reached[start:] and self.reached[-1][0] == FAILURE)
        if must_raise:
            self.reached.pop()
        end = len(self.reached)
        # `expect.assertions` fails the test if the handler, which holds the assertions, does not run.
        must_raise |= start == end and any(claim.relation == "assertions" for claim, _, _ in self.reached)
        for handler in handlers:
            caught = self.values(handler.parts[:1], scope)
            self.bind(handler.parts[1], Term("caught", "", subject), scope)
            if must_raise:
                self._raised(subject, [kind for kind in caught if kind != NOTHING])
            guards = [] if must_raise else [Guard("it runs only after an error")]
            if self._branch(handler.parts[2], scope, *guards)[1] != "throw" and not must_raise:
                self._swallow(start, end)
        self.value(last, scope)
        # An expected error comes from the body, and not from the clean-up.
        self.last = subject
        if self.frame.exit == "return":
            self._swallow(start, end)
        self.frame.exit = self.frame.exit or ("" if handlers and ending == "throw" else ending)
        return NOTHING
