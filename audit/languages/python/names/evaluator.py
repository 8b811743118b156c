"""The base class of type inference, through which annotations, classes and calls evaluate their subexpressions."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

from audit.languages.python.names.codebase import Codebase, declarations, is_readable
from audit.languages.python.names.scoping import bindings_of
from audit.languages.python.names.values import UNKNOWN, Class, Function, Module, Standard, Values
from audit.languages.python.program.model import Scope, Term
from audit.languages.python.standard import canonical
from audit.views.derived import anything

_MOST_NESTED = 60


class Evaluator(ABC):
    def __init__(self, codebase: Codebase) -> None:
        anything()
        self.codebase = codebase
        self._known: dict[tuple[object, str, int], tuple[Term, Values]] = {}
        self._depth = 0

    @abstractmethod
    def values(self, path: str, term: Term) -> Values:
        """The values that an expression in the file at `path` may have."""

    @abstractmethod
    def operated(self, values: Values, operation: str, position: str = "") -> Values:
        """The result of an operation on these values, such as iterating (`each`), indexing (`item`) or `await`."""

    def once(self, work: Callable[[Self, str, Term], Values], path: str, term: Term) -> Values:
        """Calls `work` and caches the result. A circular or very deep evaluation gives UNKNOWN."""
        if (key := (work, path, id(term))) not in self._known:
            if self._depth > _MOST_NESTED:
                return UNKNOWN
            self._known[key] = term, UNKNOWN
            self._depth += 1
            try:
                self._known[key] = term, work(self, path, term)
            finally:
                self._depth -= 1
        return self._known[key][1]

    def scope(self, of: Class | Function) -> Scope:
        return self.codebase.program(of.path).scopes[of.scope]

    def standard_name(self, path: str, term: Term) -> str:
        names = {canonical(each.name) if isinstance(each, Standard) else "" for each in self.values(path, term)}
        return names.pop() if len(names) == 1 else ""

    def definitions(self, path: str, term: Term) -> list[tuple[str, Term]]:
        """The expressions bound to a variable, or to a name in a module or class, each with the path of its file."""
        if term.form == "name":
            found = bindings_of(self.codebase.program(path), term)
            return [(path, binding.value) for binding in found] or declarations(self.codebase, path, term.text)
        holders = self.values(path, term.parts[0])
        if len(holders) == 1 and isinstance(holders[0], Module) and is_readable(holders[0]):
            return declarations(self.codebase, holders[0].path, term.text)
        if len(holders) == 1 and isinstance(holders[0], Class):
            inner = [binding.value for binding in self.scope(holders[0]).bindings.get(term.text, ())]
            return [(holders[0].path, each) for each in inner] if all(each.form == "class" for each in inner) else []
        return []
