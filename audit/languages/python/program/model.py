"""The model of a Python file. Positions are byte offsets, and a scope is named by its key in `Program.scopes`."""

from typing import NamedTuple


class Term(NamedTuple):
    """An expression, reduced to the parts that determine its type."""

    form: str
    text: str = ""
    parts: tuple["Term", ...] = ()
    scope: int = 0
    at: int = 0

    @property
    def without_call(self) -> "Term":
        """`a.b` for both `a.b` and `a.b()`."""
        return self.parts[0] if self.form == "call" else self

    @property
    def spelling(self) -> str:
        """The expression as text, such as `self.parts[0]`. A part that is not a name, attribute or item is `?`."""
        if self.form == "attribute":
            return f"{self.parts[0].spelling}.{self.text}"
        if self.form == "item":
            return f"{self.parts[0].spelling}[{self.text}]"
        return self.text if self.form == "name" else "?"


OPAQUE = Term("opaque")
"""An expression whose type is not inferred."""
SLOT = Term("slot")
"""Stands in for the value of an attribute that is only declared, as in `__slots__`."""


class Binding(NamedTuple):
    """One assignment, definition or import of a name."""

    value: Term
    at: int = 0
    until: int = 0
    """Code between the offsets `at` and `until` is sure to run after this binding."""
    line: int = 0
    """0 if no ordinary statement makes the binding, as with `:=`, a `case` pattern or `setattr`."""
    incidental: bool = False
    """The name is not meant for importers, such as a loop variable or a name under `if TYPE_CHECKING`."""


class Narrowing(NamedTuple):
    """A check such as `isinstance(x, C)`, with the span of code in which it is known to be true."""

    classes: Term
    start: int
    end: int


class Scope(NamedTuple):
    kind: str
    """`module`, `class`, `function`, or `inline` for a lambda, a comprehension or a list of type parameters."""
    name: str
    parent: int
    bindings: dict[str, list[Binding]]
    fields: dict[str, list[Binding]]
    """The attributes that the methods of a class assign on `self` or `cls`."""
    narrowings: dict[str, list[Narrowing]]
    loops: list[tuple[int, int]]
    marks: set[str]
    """Flags: `async`, `generator`, `dynamic` (may have names that the source does not show), `extras` (may accept
    extra pydantic fields) and `checking` (a metaclass that adds no members)."""
    decorators: tuple[Term, ...] = ()
    bases: tuple[Term, ...] = ()
    returns: Term = OPAQUE
    serves: tuple[Term, ...] = (OPAQUE,)
    """For a `__getattr__` function: the names that it answers, as strings, and the objects that it delegates to."""


class Use(NamedTuple):
    term: Term
    """The used expression. Its form is `name`, `attribute`, `module`, `imported`, or `listed` for `__all__`."""
    line: int
    called: bool = False
    skippable: bool = False
    """True inside a `try` whose handlers only skip tests, the idiom for an optional dependency."""

    @property
    def words(self) -> list[str]:
        return self.term.text.split(".")


class Program(NamedTuple):
    scopes: dict[int, Scope]
    """Outer ones first. The module's key is 0, and the others are the same whichever functions a walk skips."""
    uses: list[Use]
    """The uses on the requested lines, except in code that expects a missing name (`except ImportError`)."""
    stars: list[Term]
    stores: dict[str, list[Term]]
    """For each attribute name, the objects other than `self` on which it is assigned. A computed name is ""."""
    probed: set[str]
    """The attribute names that the file passes to `hasattr` or `getattr`."""
    elements: dict[int, Term]
    """The element expression of each comprehension, by the comprehension's start offset."""
