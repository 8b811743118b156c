"""The variables, functions and results of a trace."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from audit.languages.suites.model import Words
from audit.languages.suites.tracing.claims import Claim
from audit.languages.suites.tracing.lowering import Function
from audit.languages.suites.tracing.terms import NOTHING, TRUE, Term

_AUTOUSE = Term("keyword", "autouse", TRUE)


class Guard(NamedTuple):
    """Something that can keep an assertion from running, or from failing the test."""

    effect: str
    """What it does to the assertion, in words for a message."""
    cause: Term = NOTHING


class Check(NamedTuple):
    """One assertion as a test reaches it, with every variable replaced by its value."""

    claim: Claim
    guards: frozenset[Guard]
    steps: tuple[Term, ...]
    """The earlier calls and assignments that may bear on the subject."""
    patches: frozenset[Term]
    """The steps that replace code with a double."""


class Scope:
    """The names of a module, class, group of tests or function call."""

    def __init__(self, parent: "Scope | None", path: str = "") -> None:
        self.parent = parent
        self.path: str = parent.path if parent else path
        self.names: dict[str, Term] = {}
        self.hooks: list[tuple[str, Term]] = []
        self.steps: list[Term] = []

    @cached_property
    def before_each(self) -> list[Term]:
        """The methods that an attribute marks as set-up."""
        return [function for function, mark in self._decorated() if mark.called in ("Before", "BeforeTest")]

    @cached_property
    def autouse(self) -> list[str]:
        """The fixtures that every test gets without asking."""
        marked = ((function, part) for function, mark in self._decorated() for part in mark.parts[1:])
        return [function.text for function, part in marked if part == _AUTOUSE]

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The names by their first word, which leaves out a sign such as `$`."""
        found: dict[str, list[str]] = {}
        for name in self.names:
            found.setdefault(word[0] if (word := re.search(r"\w+", name)) else "", []).append(name)
        return found

    def _decorated(self) -> Iterator[tuple[Term, Term]]:
        for value in self.names.values():
            if isinstance(value, Closure):
                yield from ((value, decorator) for decorator in value.function.decorators)

    def empty(self) -> None:
        self.names, self.hooks, self.steps, self.before_each = {}, [], [], []

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def holder(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope and name not in scope.names:
            scope = scope.parent
        return scope


class Closure(Term):
    def __init__(self, function: Function, scope: Scope, guards: tuple[Guard, ...]) -> None:
        super().__init__("closure", function.text, line=function.line)
        self.function, self.scope, self.guards = function, scope, guards
        self.owner: Class | None = None


class Class(Term):
    """A class of the test code. Two are the same if they give the same canned answers, whatever their names."""

    def __init__(self, code: Term, members: Scope, bases: tuple[Term, ...]) -> None:
        super().__init__("class", code.text)
        # The key tells a class from an edited one of the same name.
        texts = (part.node.text for part in code.parts[1].parts if isinstance(part, Function))
        self.key = hash((self.key, *texts))
        self._code, decorators = code, code.parts[2].parts
        self.members, self.bases, self.decorators = members, bases, decorators

    @cached_property
    def words(self) -> Words:
        if self._code.kind == "global_type":
            return (self.text,)
        methods = (part for part in self._code.parts[1].parts if isinstance(part, Function))
        returns = ((method, part) for method in methods for part in method.body.parts if part.kind == "return")
        answers = sorted(
            (method.text, one.text) for method, part in returns for one in part.parts if one.kind == "literal"
        )
        return (
            "#class",
            *(word for base in self.bases for word in base.words),
            *(word for pair in answers for word in pair),
        )


class Imported(Term):
    """A name from another module. `original` is empty for the module itself."""

    def __init__(self, local: str, importer: str, module: str, original: str) -> None:
        name = module.removeprefix("node:")
        self.is_assertion = name in ("assert", "assert/strict")
        super().__init__("import", original or (name.rpartition("/")[2] if self.is_assertion else local or "module"))
        self.importer, self.module, self.original = importer, module, original


class Declared(NamedTuple):
    """A test that a call such as `it(...)` declared. One call in a loop declares many."""

    body: Term
    rows: list[list[Term]]
    scope: Scope
    guards: tuple[Guard, ...]
    steps: tuple[Term, ...] = ()
    throws: tuple[Term, ...] | None = None


class Frame:
    """One call of a function of the test code."""

    def __init__(self, owner: Class | None = None, block: tuple[Term, Term, Scope] | None = None) -> None:
        self.owner = owner
        self.block = block
        """For a context manager: the target, body and scope of the `with` statement that its `yield` runs."""
        self.results: list[Term] = []
        self.yielded: list[Term] = []
        self.exit = ""
        """`return`, `throw`, `jump` or `break` once the rest of the block cannot be reached."""
