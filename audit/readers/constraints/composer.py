"""The constraints of Composer, for which Python has no library."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

_VERSION = re.compile(
    r"v?(\d+(?:\.\d+){0,3})((?:\.[x*]){0,3})"
    r"(?:[._-]?(stable|beta|b|rc|alpha|a|patch|pl|p)((?:[.-]?\d++)*+))?([.-]?dev)?(?:\+\S+)?",
    re.IGNORECASE | re.ASCII,
)
_DEV, _STABLE = 0, 4
_STAGES = {"alpha": 1, "a": 1, "beta": 2, "b": 2, "rc": 3, "stable": _STABLE, "patch": 5, "pl": 5, "p": 5}
_BRANCH_NUMBER = 9_999_999
_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    **dict.fromkeys(("", "=", "=="), operator.eq),
    **dict.fromkeys(("!=", "<>"), operator.ne),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

_Key = tuple[tuple[int, ...], int, tuple[int, ...]]
_Bound = tuple[str, _Key | str]
"""An operator with a version, or with the name of a branch."""


class _Written(NamedTuple):
    numbers: tuple[int, ...]
    wildcard: bool
    key: _Key
    has_suffix: bool

    @property
    def floor(self) -> _Key:
        """A bound without a suffix takes the prereleases of its version with it."""
        return self.key if self.has_suffix else _start(self.numbers)

    def following(self, size: int) -> _Key:
        return _start((*self.numbers[: size - 1], self.numbers[size - 1] + 1))


def _start(numbers: tuple[int, ...]) -> _Key:
    return (*numbers, 0, 0, 0)[:4], _DEV, ()


def _parse(text: str) -> _Written:
    if (match := _VERSION.fullmatch(text)) is None:
        raise ValueError(text)
    core, wildcard, stage, counts, dev = match.groups("")
    numbers = tuple(map(int, core.split(".")))
    padded = (*numbers, *[_BRANCH_NUMBER if wildcard else 0] * 3)[:4]
    rank = _STAGES[stage.lower()] if stage else _DEV if dev else _STABLE
    key = padded, rank, tuple(map(int, re.findall(r"\d+", counts)))
    return _Written(numbers, bool(wildcard), key, bool(stage or dev))


def meets(version: str, constraint: str) -> bool:
    alternatives = _alternatives(constraint)
    try:
        key = version if version.startswith("dev-") else _parse(version).key
    except ValueError:
        return False
    return any(all(_within(key, *bound) for bound in bounds) for bounds in alternatives)


def _within(key: _Key | str, sign: str, limit: _Key | str) -> bool:
    compare = _OPERATORS[sign]
    ordered = not isinstance(key, str) and not isinstance(limit, str)
    return (ordered or compare in (operator.eq, operator.ne)) and compare(key, limit)


@lru_cache(maxsize=256)
def _alternatives(constraint: str) -> list[list[_Bound]]:
    alternatives = []
    for text in re.split(r"\|\|?", " ".join(constraint.split())):
        joined = re.sub(r"(?<=[<>=]) ", "", re.sub(r" as \S+", "", text)).replace(" - ", "\0")
        if not (terms := joined.replace(",", " ").split()):
            raise ValueError(constraint)
        alternatives.append([bound for term in terms for bound in _bounds(term)])
    return alternatives


def _bounds(term: str) -> list[_Bound]:
    term = re.sub(r"(?i)@(?:stable|rc|beta|alpha|dev)$", "", term).partition("#")[0]
    if re.fullmatch(r"(?:v?[xX*](?:\.[xX*])*)?", term):
        return []
    if "\0" in term:
        low, high = map(_parse, term.split("\0"))
        whole = len(high.numbers) > 2 or high.has_suffix
        return [(">=", low.floor), ("<=", high.key) if whole else ("<", high.following(len(high.numbers)))]
    text = term.lstrip("<>=!~^")
    sign = term.removesuffix(text)
    if sign not in (*_OPERATORS, "~", "^"):
        raise ValueError(term)
    if sign in _OPERATORS and (text.startswith("dev-") or (text.endswith("-dev") and not _VERSION.fullmatch(text))):
        return [(sign, text if text.startswith("dev-") else f"dev-{text.removesuffix('-dev')}")]
    return _numeric_bounds(sign, _parse(text))


def _numeric_bounds(sign: str, version: _Written) -> list[_Bound]:
    size = len(version.numbers)
    if version.wildcard and not version.has_suffix:
        if sign:
            raise ValueError(sign)
        return [(">=", version.floor), ("<", version.following(size))]
    if sign == "~":
        return [(">=", version.floor), ("<", version.following(max(1, size + version.wildcard - 1)))]
    if sign == "^":
        first = next((place for place, number in enumerate(version.numbers[:3], 1) if number), min(size, 3))
        return [(">=", version.floor), ("<", version.following(first))]
    return [(sign, version.floor if sign in ("<", ">=") else version.key)]
