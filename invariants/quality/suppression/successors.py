"""Finds the directives that silence no more than ones that are gone: respelled, split, joined or narrowed.

An old directive is taken apart into one allowance for each of its rules and tools. A new directive is a successor if
each of its rules can use up an allowance.
"""

import re
from collections.abc import Hashable, Iterator, Mapping

from audit.model import Finding
from invariants.quality.suppression.reader import Suppression

_ALL = "all"
_ASSERTION, _LINE, _FILE = "assertion", "line", "file"
_ONE_LINE = (
    r".*(?:-line|-next|next-line|nextline|ignoreline)|noqa|nosec|nolint|@ts-ignore|"
    r"(?:type|pyright|pyrefly|ty|ruff): ignore|phpcs:ignore|@phpstan-ignore|biome-ignore"
)
_WHOLE_FILE = r".*file.*|.*-all|@ts-nocheck|(?:ruff|flake8): noqa"


def successors(gone: list[Finding], added: list[Finding]) -> Iterator[Finding]:
    stock: dict[Hashable, list[Hashable]] = {}
    whole_files: set[Hashable] = set()
    for number, old in enumerate(gone):
        for tool in old.extent.tools:
            for rule in _rules(old.extent):
                for key in _offered(old, tool, rule):
                    stock.setdefault(key, []).append((number, tool, rule))
                if _span(old.extent) == _FILE:
                    whole_files.add((old.path, tool, rule))
    wanted = {
        (number, rule)
        for number, new in enumerate(added)
        for rule in _rules(new.extent)
        if whole_files.isdisjoint((new.path, new.extent.tools[0], one) for one in (rule, _ALL))
    }
    used: set[Hashable] = set()
    former = _former_names(gone, added)
    # The closest match comes first for all, so that no looser one takes its allowance.
    for closeness in range(7):
        for number, rule in sorted(wanted):
            left = stock.get(_asked(added[number], rule, former)[closeness], [])
            while left and left[-1] in used:
                left.pop()
            if left:
                wanted.remove((number, rule))
                # One directive for all rules gives way to one that lists several.
                is_last = all((number, other) not in wanted for other in _rules(added[number].extent))
                used.update([left[-1]] if is_last or closeness != 1 else [])
    unmatched = {number for number, _ in wanted}
    return (new for number, new in enumerate(added) if number not in unmatched)


def _former_names(gone: list[Finding], added: list[Finding]) -> dict[str, str]:
    """What a rule was called before, where the change shows it by respelling a directive on unchanged code."""
    before = {(old.path, old.context): old.extent.rules for old in gone}
    pairs = (
        (*new.extent.rules, *before.get((new.path, new.context), ())) for new in added if len(new.extent.rules) == 1
    )
    return {pair[0]: pair[1] for pair in pairs if sorted(map(_vocabulary, pair)) == ["name", "number"]}


def _offered(old: Finding, tool: str, rule: str) -> Iterator[Hashable]:
    span = _span(old.extent)
    narrower = [] if span == _ASSERTION else [_ASSERTION, _LINE]
    vocabulary = _vocabulary(rule) if tool == old.extent.tools[0] else "another tool's"
    for one in dict.fromkeys([span, *narrower]):
        yield tool, one, "rule", old.context, rule
        if rule != _ALL:
            yield tool, one, "file", old.path, rule
            yield tool, one, "without plugin", old.context, rule.rpartition("/")[2]
            yield tool, one, "vocabulary", old.context, vocabulary


def _asked(new: Finding, rule: str, former: Mapping[str, str]) -> list[Hashable]:
    """The keys under which an allowance may be found, the closest first."""
    translated = {"number": "name", "name": "number"}.get(_vocabulary(rule))
    places = [
        ("rule", new.context, rule),
        ("rule", new.context, _ALL),
        ("vocabulary", new.context, translated),
        ("vocabulary", new.context, "another tool's" if rule != _ALL else None),
        ("without plugin", new.context, rule.rpartition("/")[2]),
        ("file", new.path, rule),
        ("file", new.path, former.get(rule)),
    ]
    return [(new.extent.tools[0], _span(new.extent), *place) for place in places]


def _rules(found: Suppression) -> tuple[str, ...]:
    return (_ALL,) if not found.rules or _ALL in map(str.lower, found.rules) else found.rules


def _vocabulary(rule: str) -> str:
    """Ruff and Pylint have a number and a name for each rule. On unchanged code, one is taken to mean the other."""
    if re.fullmatch(r"[A-Z]++\d{3,}", rule):
        return "number"
    return "name" if rule != _ALL and re.fullmatch(r"[a-z][a-z\d-]++", rule) else ""


def _span(found: Suppression) -> str:
    """How much code a directive covers. One that covers a block can only be compared with its own form."""
    form = found.form.lower()
    if found.may_assert:
        return _ASSERTION
    if re.fullmatch(_ONE_LINE, form):
        return _LINE
    is_rest_of_file = found.is_open_ended and form.endswith("disable")
    return _FILE if is_rest_of_file or re.fullmatch(_WHOLE_FILE, form) else form
