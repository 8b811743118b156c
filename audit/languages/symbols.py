"""Python and TypeScript declarations together with their files, and the lookup of inherited members."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from audit.languages.declarations import Declaration
from audit.views.package import PackageView

MOST_STEPS = 40
"""The longest chain of re-exports or base classes that is followed."""


class Symbol(NamedTuple):
    package: PackageView
    path: str
    declaration: Declaration

    @property
    def place(self) -> tuple[str, int, str]:
        """Identifies the declaration, whichever alias or re-export it was reached through."""
        return self.path, self.declaration.line, self.declaration.name


class Names(NamedTuple):
    """The names in a module or class. A name maps to None if its source is not in the workspace."""

    known: Mapping[str, Symbol | None]
    open_ended: bool = False

    def lacks(self, name: str) -> bool:
        return not self.open_ended and name not in self.known


def inherited(symbol: Symbol, base_of: Callable[[Symbol, str], Symbol | Names]) -> Names:
    """A type's own and inherited members. `base_of` resolves a base, or lists its names if it has no source."""
    known: dict[str, Symbol | None] = {}
    pending, seen, open_ended = list[Symbol | Names]([symbol]), set(), False
    while pending:
        holder = pending.pop()
        if isinstance(holder, Names):
            known, open_ended = {**holder.known, **known}, open_ended or holder.open_ended
        elif holder.place not in seen:
            seen.add(holder.place)
            found = holder.declaration
            known = {
                name: Symbol(holder.package, holder.path, member) for name, member in found.members.items()
            } | known
            open_ended = open_ended or found.open_ended or found.kind not in ("class", "interface", "enum", "type")
            pending += [base_of(holder, base) for base in reversed(found.bases) if found.kind != "alias"]
    return Names(known, open_ended)
