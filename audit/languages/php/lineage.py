"""Resolves the ancestors and inherited members of a PHP type from the workspace and PHP's built-in types."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from audit.languages.php.autoload import Key, facts_of, key_of, reachable
from audit.languages.php.facts import Alias, Declaration, TraitRule
from audit.views.derived import anything, derived
from audit.views.package import PackageView

_DEEPEST = 40
_THROWABLE = "getMessage getCode getFile getLine getTrace getTraceAsString getPrevious"
_INTERFACES = {
    "Traversable": ("", ""),
    "Stringable": ("", "__toString"),
    "Countable": ("", "count"),
    "JsonSerializable": ("", "jsonSerialize"),
    "ArrayAccess": ("", "offsetExists offsetGet offsetSet offsetUnset"),
    "IteratorAggregate": ("Traversable", "getIterator"),
    "Iterator": ("Traversable", "current key next rewind valid"),
    "Throwable": ("Stringable", _THROWABLE),
}
_EXCEPTIONS = {
    "Exception": "LogicException RuntimeException JsonException",
    "LogicException": "BadFunctionCallException DomainException InvalidArgumentException LengthException "
    "OutOfRangeException",
    "BadFunctionCallException": "BadMethodCallException",
    "RuntimeException": "OutOfBoundsException OverflowException RangeException UnderflowException "
    "UnexpectedValueException",
    "Error": "TypeError ValueError",
}


class Member(NamedTuple):
    declared: Declaration
    owner: Declaration
    """The class, interface or trait that declares the member."""
    path: str | None
    """The file of the declaring type, or None if that type belongs to another package or to PHP."""
    home: str
    """The class that `self` refers to in the member's signature."""

    @property
    def is_built_in(self) -> bool:
        """Whether PHP itself declares the member, in which case its signature is unknown."""
        return not self.owner.line


class Lineage(NamedTuple):
    declared: Declaration
    path: str | None
    members: dict[Key, Member]
    ancestors: dict[str, str]
    """Parents and interfaces at any depth, by their names in lower case."""
    traits: frozenset[str]
    unknown: frozenset[tuple[str, str]]
    """The role (class, interface or trait) and name of each base type whose source was not found."""

    def may_inherit(self, *roles: str) -> bool:
        return any(role in roles for role, _ in self.unknown)


@cache
def built_in_types() -> dict[str, Declaration]:
    def members(kind: str, names: str, *modifiers: str) -> tuple[Declaration, ...]:
        return tuple(Declaration(kind, name, 0, modifiers=modifiers) for name in names.split())

    types = [
        Declaration("interface", name, 0, extends=tuple(parent.split()), members=members("method", own, "abstract"))
        for name, (parent, own) in _INTERFACES.items()
    ]
    thrown = members("method", f"__construct __toString {_THROWABLE}") + members("property", "message code file line")
    types += (
        Declaration("class", name, 0, implements=("Throwable",), members=thrown) for name in ("Exception", "Error")
    )
    for parent, names in _EXCEPTIONS.items():
        types += (Declaration("class", name, 0, extends=(parent,)) for name in names.split())
    return {declared.name.lower(): declared for declared in types}


@derived
def _types_underway(package: PackageView) -> set[str]:
    return set()


def lineage(package: PackageView, name: str) -> Lineage | None:
    """A type with all that it inherits. None if it is not found, does not parse, or is declared more than once."""
    underway = _types_underway(package)
    if name in underway or len(underway) >= _DEEPEST:
        # The type inherits from itself, so the answer depends on where the search began.
        anything()
        return None
    underway.add(name)
    try:
        return _lineage(package, name)
    finally:
        underway.remove(name)


@derived
def _lineage(package: PackageView, name: str) -> Lineage | None:
    if not (found := reachable(package, "type", name)):
        built_in = built_in_types().get(name.lower())
        return _inherit(package, built_in, None) if built_in else None
    if isinstance(declared := found[0].declared, Alias):
        return lineage(package, declared.original) if declared.original else None
    if len(found) > 1 or facts_of(found[0].package, found[0].path).unread_line is not None:
        return None
    return _inherit(package, declared, found[0].path if found[0].package is package else None)


def _inherit(package: PackageView, declared: Declaration, path: str | None) -> Lineage:
    members = {key_of(member): Member(member, declared, path, declared.name) for member in declared.members}
    own, ancestors, traits, unknown = set(members), dict[str, str](), set[str](), set[tuple[str, str]]()
    bases = [("trait", name) for name in declared.traits]
    bases += [(declared.kind, name) for name in declared.extends]
    bases += [("interface", name) for name in declared.implements]
    for role, name in bases:
        base = lineage(package, name)
        names = {spelled.lower(): spelled for spelled in (name, base.declared.name if base else name)}
        if role == "trait":
            traits |= names.keys()
        else:
            ancestors |= names
        if base is None:
            unknown.add((role, name.lower()))
            continue
        ancestors, traits, unknown = ancestors | base.ancestors, traits | base.traits, unknown | base.unknown
        for member in _used(base, declared) if role == "trait" else base.members.values():
            key = key_of(member.declared)
            if key not in members or (key not in own and _is_abstract(members[key]) and not _is_abstract(member)):
                members[key] = member
    if ("method", "__tostring") in members and declared.kind != "trait":
        ancestors["stringable"] = "Stringable"
    if declared.kind == "enum":
        ancestors |= {"unitenum": "UnitEnum", "backedenum": "BackedEnum"}
    return Lineage(declared, path, members, ancestors, frozenset(traits), frozenset(unknown))


def _is_abstract(member: Member) -> bool:
    return "abstract" in member.declared.modifiers


def _used(trait: Lineage, user: Declaration) -> Iterator[Member]:
    """A trait's members, with the aliases and visibilities that the using class gives them."""

    def applies(rule: TraitRule, declared: Declaration) -> bool:
        same_trait = (rule.trait or trait.declared.name).lower() == trait.declared.name.lower()
        return same_trait and key_of(declared) == ("method", rule.method.lower())

    for member in trait.members.values():
        declared = member.declared
        rules = [rule for rule in user.trait_rules if applies(rule, declared)]
        if all(rule.alias for rule in rules):
            yield member._replace(home=user.name)
        for rule in rules:
            if not rule.excluded:
                named = declared._replace(name=rule.alias or declared.name)
                named = named._replace(visibility=rule.visibility or declared.visibility)
                yield member._replace(declared=named, home=user.name)
