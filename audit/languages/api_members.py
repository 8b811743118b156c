"""Compares the members of a Python or TypeScript type between two releases, reporting each cause once."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from audit.formats import paths
from audit.languages.public_api import Break
from audit.languages.symbols import Names, Symbol
from audit.languages.unread import Unread
from audit.model import Unverified
from audit.views.package import PackageView

Caused = tuple[Hashable, Break]
"""A break and its cause. A declaration that is exported under several names has the same cause under each."""

_MOST_NESTED = 3


class Rules(NamedTuple):
    """The language-specific functions that the comparison of members needs."""

    members: Callable[[Symbol], Names]
    is_public: Callable[[str], bool]
    narrowings: Callable[[Symbol, Symbol], Iterable[str]]
    constructor: str
    duties: Callable[[Symbol], Collection[str] | None]
    """The methods that an implementation of a protocol or an interface needs. None for any other type."""


def changes(rules: Rules, subject: str, old: Symbol, new: Symbol, depth: int = 0) -> Iterator[Caused]:
    """The breaking changes of a declaration and its members, except members inherited from another package."""
    for text in rules.narrowings(old, new):
        yield (old.place, text), _break_at(new, subject, f"{subject}() {text}")
    if not (old.declaration.members or old.declaration.bases) or depth > _MOST_NESTED:
        return
    before, now = rules.members(old), rules.members(new)
    for name, member in before.known.items():
        if member is None or member.package is not old.package or member.declaration.incidental:
            continue
        if not rules.is_public(name) or member.declaration.experimental:
            continue
        if kept := now.known.get(name):
            if kept.declaration.incidental and kept.declaration.kind == "function":
                yield member.place, _break_at(kept, f"{subject}.{name}", f"{subject}.{name} is no longer public")
            else:
                yield from changes(rules, f"{subject}.{name}", member, kept, depth + 1)
        elif now.lacks(name) and name != rules.constructor:
            yield member.place, _break_at(new, f"{subject}.{name}", f"{subject}.{name} was removed")
    yield from _new_duties(rules, subject, old, new, before, now)


def _new_duties(rules: Rules, subject: str, old: Symbol, new: Symbol, before: Names, now: Names) -> Iterator[Caused]:
    """The members that an abstract class, a protocol or an interface newly demands of those who implement it."""
    if (were := rules.duties(old)) is None or (are := rules.duties(new)) is None:
        were, are = _abstract(before), _abstract(now)
        if new.declaration.kind != "class" or not were:
            return
    for name, member in now.known.items():
        is_new = name in are and name not in were and (before.lacks(name) or before.known.get(name))
        if member and is_new and member.package is new.package:
            message = f"{subject}.{name} must now be implemented by its subtypes"
            yield member.place, _break_at(member, f"{subject}.{name}", message)


def _abstract(names: Names) -> set[str]:
    return {name for name, member in names.known.items() if member and member.declaration.abstract}


def _break_at(symbol: Symbol, subject: str, message: str) -> Break:
    return Break(subject, message, symbol.path, symbol.declaration.line)


def once(comparisons: Iterable[Iterator[Caused]]) -> Iterator[Break | Unverified]:
    """Yields the first break for each cause. An unreadable file stops only the comparison that needs it."""
    seen: set[Hashable] = set()
    for comparison in comparisons:
        try:
            for cause, found in comparison:
                if cause not in seen:
                    seen.add(cause)
                    yield found
        except Unverified as unknown:
            if str(unknown) not in seen:
                seen.add(str(unknown))
                yield unknown


def affects_comparison(package: PackageView, other: PackageView, path: str, star_import: bytes) -> bool:
    """Whether a file that does not parse could hide a difference between two releases.

    An unchanged file cannot, unless it re-exports all names of another file, which `star_import` searches for.
    """
    there = other.path(paths.relative(path, package.folder)) if paths.within(path, package.folder) else path
    if package.tree.blob(path) != other.tree.blob(there):
        return True
    return package.repository is package.repository.present and bool(re.search(star_import, package.tree.read(path)))


def unreadable_file(package: PackageView, path: str, unread: Unread) -> Unverified:
    if package.repository is package.repository.present:
        return Unverified(unread.describe(path))
    return Unverified(f"{path}:{unread.line} of the last release has {unread.cause}; compare its API by hand")
