"""The `@invariant` decorator, and the record that it makes of a check function."""

import re
from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from audit.model import Finding, Level, Mode, Skipped, Unverified
from audit.remote.queries import Query

Check = Callable[..., Iterable[Finding | Unverified | Skipped]]
Needs = Callable[..., Iterable[Query[Any]]]
Successors = Callable[[list[Finding], list[Finding]], Iterable[Finding]]

_SECTION = re.compile(r"(?m)^\s*(Why|Fix|Subject|Skipped|Options|Blind to):\s")


class Phase(Enum):
    MAIN = auto()
    LAST = auto()
    """After all other invariants, when it is known which waivers their findings have used."""


class Invariant(NamedTuple):
    id: str
    family: str
    check: Check
    level: Level
    modes: tuple[Mode, ...]
    options: Any
    needs: Needs | None
    root: bool
    of_change: bool
    waivable: bool
    configurable: bool
    graded: Level | None
    can_be_debt: bool
    phase: Phase
    release_level: Level
    concerns: Callable[..., object] | None
    successors: Successors | None

    def level_in(self, mode: Mode) -> Level:
        """The level when the policy sets none."""
        return self.release_level if mode is Mode.RELEASE else self.level

    @property
    def levels(self) -> str:
        """The default level in words."""
        return self.level if self.level is self.release_level else f"{self.level}, {self.release_level} in release"

    @property
    def defaults(self) -> dict[str, Any]:
        """The invariant's settings when the policy sets none."""
        options = self.options._field_defaults if self.options else {}
        level = f"error or {self.graded}" if self.graded else self.release_level
        return {"level": level, "enforce": "always"} | {name.replace("_", "-"): options[name] for name in options}

    @property
    def page(self) -> dict[str, str]:
        """The sections of the check's docstring by label. The text before the first label is the "Summary"."""
        parts = ["Summary", *_SECTION.split(self.check.__doc__ or "")]
        return {label: " ".join(text.split()) for label, text in zip(parts[::2], parts[1::2], strict=True)}

    def arguments(self, settings: Mapping[str, Any]) -> tuple[Any, ...]:
        """The arguments to pass to `check` or `needs` after the package: the options, if the invariant has any."""
        if self.options is None:
            return ()
        given = {
            key.replace("-", "_"): tuple(value) if isinstance(value, list) else value for key, value in settings.items()
        }
        return (self.options(**{name: given[name] for name in self.options._fields if name in given}),)


def invariant(
    *,
    level: Level,
    release_level: Level | None = None,
    modes: tuple[Mode, ...] = (Mode.CHECK, Mode.RELEASE),
    options: type[tuple[Any, ...]] | None = None,
    needs: Needs | None = None,
    root: bool = False,
    of_change: bool = False,
    waivable: bool = True,
    configurable: bool = True,
    graded: Level | None = None,
    can_be_debt: bool = True,
    phase: Phase = Phase.MAIN,
    concerns: Callable[..., object] | None = None,
    successors: Successors | None = None,
) -> Callable[[Check], Invariant]:
    """Declare a function as an invariant. It takes a package, and its options if it has any, and yields findings.

    It raises Skipped or Unverified to stop. It yields an Unverified to report one unknown and go on, and a Skipped to
    name a part that it leaves out on purpose, which the report shows and which does not block.

    release_level: its level in `release`, if that differs. A level in the policy replaces both.
    options: a named tuple whose fields have defaults.
    needs: takes the same arguments, and gives the queries that the engine must answer first.
    concerns: takes a language and the options, and is false if code in that language cannot break the invariant.
    successors: takes the base's findings that are gone and the new ones, and gives those that only restate an old one.
    root: also run on the files that belong to no package.
    of_change: it looks only at the changes since the base.
    graded: a lower level that it gives some findings. Each then keeps its own level, unless the policy sets one.
    can_be_debt: `enforce = "new"` may excuse an old finding. Never so with `of_change`, or if only `release` runs it.
    """

    def declare(check: Check) -> Invariant:
        name, family = check.__name__.replace("_", "-"), check.__module__.split(".")[1]
        debt = can_be_debt and not of_change and Mode.CHECK in modes
        traits = (root, of_change, waivable, configurable, graded, debt, phase, release_level or level)
        return Invariant(name, family, check, level, modes, options, needs, *traits, concerns, successors)

    return declare
