"""The declarations and imports of a source file, in one model that Python and TypeScript share."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Kind = Literal["class", "interface", "enum", "type", "function", "variable", "alias", "module"]


class Parameter(NamedTuple):
    name: str
    passed: Literal["position", "either", "keyword", "rest", "keywords"]
    required: bool
    type_text: str = ""
    """A subscripted type that is the only annotation or the only default, as in `a: list[B]` or `a=list[B]`."""


class Declaration(NamedTuple):
    name: str
    kind: Kind
    line: int
    signatures: tuple[tuple[Parameter, ...], ...] = ()
    """The parameters of each overload, without `self` or `this`. Empty if the signature is unknown."""
    members: Mapping[str, "Declaration"] = {}
    bases: tuple[str, ...] = ()
    """The base types, as dotted names in their source spelling. For an alias, the name that it stands for."""
    open_ended: bool = False
    """The type may have members that the source does not show."""
    incidental: bool = False
    """The name is not public API: a private member, a loop variable, a logger."""
    experimental: bool = False
    """The name is marked `@alpha` or `@experimental`, so a later release may change it."""
    abstract: bool = False
    """A member that a subtype must implement, or a class that is declared abstract."""
    implements: tuple[str, ...] = ()
    """The interfaces that a class promises to implement, and from which it inherits nothing."""


class Import(NamedTuple):
    name: str
    """The local name that the import binds, or `*` for a star import."""
    module: str
    """The imported module as the source spells it, possibly relative."""
    original: str | None
    """The name inside the imported module, or None if the module itself is imported."""
    line: int
