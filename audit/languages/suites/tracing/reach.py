"""Finds the definitions of the test code that a test may reach, by their names alone and without tracing it.

Every word of a reached definition is looked up in every scope met so far. That errs towards reaching too much, so a
test that reaches the same code in two trees asserts the same in both.
"""

import re
from collections.abc import Hashable, Iterable, Iterator
from copy import copy
from typing import NamedTuple

from audit.languages.suites.tracing.lowering import Function
from audit.languages.suites.tracing.state import Class, Closure, Imported, Scope
from audit.languages.suites.tracing.terms import Term
from audit.languages.suites.tracing.values import Values
from audit.languages.syntax import text_of

_WORD = re.compile(r"\w+")
_QUALIFIER = re.compile(r"\b([A-Z]\w*+)\s*+(?:::|\??\.)")
_COMPUTED_NAME = re.compile(r"""getattr\([^,]*+,(?!\s*+["']\w*+["']\s*+[,)])""")


class Reach(NamedTuple):
    code: list[Hashable]
    """The reached definitions, in a form that can be compared between trees."""
    words: set[str]


class _Mentions(NamedTuple):
    words: frozenset[str]
    classes: list[str]
    """The names that may stand for a class in another file."""
    inner: list[Term]
    """The functions, classes and imports in a term, which its key does not tell from edited ones."""
    computes_names: bool = False


Known = dict[int, tuple[Term, _Mentions]]
"""What each term mentions, by the term's id. The searches from the tests of one file share it."""


class Search:
    """A search that goes on from more and more starting points."""

    def __init__(self, values: Values, known: Known) -> None:
        self._values, self._known = values, known
        self._found = Reach([], set())
        self._followed: dict[Scope, frozenset[str]] = {}
        """The scopes that were met, each with the words whose definitions there are reached."""
        self._seen: dict[int, tuple[int, Term]] = {}
        self._computes_names = False

    def fork(self) -> "Search":
        """A search that goes on from here and leaves this one as it is."""
        search = copy(self)
        search._found = Reach([*self._found.code], {*self._found.words})
        search._followed, search._seen = dict(self._followed), dict(self._seen)
        return search

    def reach(self, terms: Iterable[Term], names: Iterable[str], scopes: Iterable[Scope], path: str) -> Reach:
        self._found.words.update(names)
        self._meet(scopes)
        for term in terms:
            self._take(term, path)
        while named := list(self._newly_named()):
            for place, scope, name in named:
                self._found.code.append((place, name))
                self._take(scope.names[name], scope.path)
        return self._found

    def _meet(self, scopes: Iterable[Scope | None]) -> None:
        for scope in scopes:
            if scope:
                self._followed.setdefault(scope, frozenset())

    def _newly_named(self) -> Iterator[tuple[int, Scope, str]]:
        for place, (scope, followed) in enumerate(self._followed.items()):
            defined = scope.spellings.keys()
            if fresh := (defined if self._computes_names else defined & self._found.words) - followed:
                self._followed[scope] = followed | fresh
                yield from ((place, scope, name) for word in sorted(fresh) for name in scope.spellings[word])

    def _take(self, term: Term, path: str) -> None:
        code = self._found.code
        if id(term) in self._seen:
            code.append(self._seen[id(term)][0])
            return
        self._seen[id(term)] = len(self._seen), term
        code.append((term.key, term.node.text) if isinstance(term, Function) else term.key)
        inner: list[Term] = []
        if isinstance(term, Closure):
            self._meet(term.scope.outwards())
            code.append(term.guards)
            inner, path = [term.function], term.scope.path
        elif isinstance(term, Class):
            classes = self._values.ancestry(term)
            self._meet(owner.members for owner in classes)
            code.append(tuple(term.members.names))
            inner, path = [*term.bases, *classes[1:]], term.members.path
        elif isinstance(term, Imported):
            code.append((term.module, term.original))
            self._found.words.add(term.text)
            modules = (term.module, f"{term.module}/{term.original}".rstrip("/"))
            self._meet(self._values.module(term.importer, module) for module in modules)
        else:
            if id(term) not in self._known:
                self._known[id(term)] = term, _in_function(term) if isinstance(term, Function) else _in_term(term, path)
            words, names, inner, computes_names = self._known[id(term)][1]
            self._found.words.update(words)
            self._meet(self._values.module(path, name) for name in names)
            self._computes_names |= computes_names
        for part in inner:
            self._take(part, path)


def _in_term(term: Term, path: str) -> _Mentions:
    parts = list(term.walk())
    words = frozenset(_WORD.findall(" ".join(part.text for part in parts)))
    classes = {part.text for part in parts if part.kind == "name" and part.text[:1].isupper()}
    inner = [part for part in parts if isinstance(part, Function | Closure | Class | Imported)]
    return _Mentions(words, sorted(classes), [*inner, *_imports(parts, path)])


def _in_function(function: Function) -> _Mentions:
    """A body is searched as text, which is much faster than lowering it."""
    text = text_of(function.node)
    words = frozenset(_WORD.findall(text))
    inner = [*function.decorators, *([] if words.isdisjoint(("import", "require")) else [function.body])]
    return _Mentions(words, sorted(set(_QUALIFIER.findall(text))), inner, bool(_COMPUTED_NAME.search(text)))


def _imports(code: list[Term], path: str) -> Iterator[Imported]:
    for term in code:
        if term.kind == "imports":
            yield Imported(term.text, path, term.parts[0].text, term.parts[1].text)
        elif term.called == "require" and len(term.parts) == 2:
            yield Imported("", path, term.parts[1].text[1:], "")
