"""Finds the tests that a run picked before, that still exist, and that no run picks now."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from audit.formats import paths
from audit.model import Unverified
from audit.tools.interface import Tool
from audit.tools.terms import BY_DEFAULT, Fact, Facts, Selection, is_named
from audit.views.change import ChangeView
from invariants.quality.difference import Difference, Outcome
from invariants.quality.tool_settings.uses import Use, by_key, picks_tests
from invariants.quality.tool_settings.verdicts import Comparison
from invariants.quality.weakened_gate.weakening import some

_DEFAULTS = r"efaults\.|defaultExclude|defaultInclude"


class _Picker(NamedTuple):
    """The part of a use that picks tests."""

    use: Use
    facts: Facts
    said: frozenset[object]

    @property
    def unknown(self) -> list[Fact]:
        return [fact for facts in self.facts.values() for fact in facts if fact.computed]


def _pickers(selection: Selection, uses: Sequence[Use]) -> list[_Picker]:
    found: dict[object, _Picker] = {}
    for use in uses:
        facts = [fact for fact in use.facts if is_named(fact.key, selection.keys)]
        facts = [fact for fact in facts if not (fact.computed and re.search(_DEFAULTS, fact.value))]
        said = frozenset([use.home, *(fact.said for fact in facts)])
        found.setdefault(said, _Picker(use, by_key(facts), said))
    return list(found.values())


def unrun_tests(tool: Tool, change: ChangeView, old: Sequence[Use], new: Sequence[Use]) -> Iterator[Difference]:
    """Compares all uses of a test runner, and then only those in CI."""
    old, new = ([use for use in side if picks_tests(tool, use)] for side in (old, new))
    in_ci = [[use for use in side if use.in_ci] for side in (old, new)]
    for before, after in [(old, new), *([(in_ci[0], in_ci[1])] if all(in_ci) else [])]:
        if (selection := tool.terms.selection) and before and after:
            yield from _compare(tool, selection, change, _pickers(selection, before), _pickers(selection, after))


def _compare(
    tool: Tool, selection: Selection, change: ChangeView, old: list[_Picker], new: list[_Picker]
) -> Iterator[Difference]:
    had, has = {picker.said for picker in old}, {picker.said for picker in new}
    gone, fresh = [one for one in old if one.said not in has], [one for one in new if one.said not in had]
    if not gone or not fresh:
        return
    said = {said for picker in old for said in picker.said}
    judge = Comparison(tool, change, gone[0].use, fresh[0].use)
    if unknown := [fact for picker in fresh for fact in picker.unknown if fact.said not in said]:
        yield judge.difference(Outcome.UNKNOWN, gone[0].facts.get(unknown[0].key, ()), unknown[:1])
        return
    lost: dict[tuple[Fact, bool], list[str]] = {}
    try:
        for test, existed in _tests(tool, selection, change):
            picking = [one for one in gone if not selection.left_out(one.facts, one.use.home, test)]
            if not picking or not all(selection.left_out(one.facts, one.use.home, test) for one in new):
                continue
            causes = [selection.left_out(one.facts, one.use.home, test) or BY_DEFAULT for one in fresh]
            stated = sorted((cause for cause in causes if cause.path), key=lambda cause: cause.said in said)
            removed = [one for facts in picking[0].facts.values() for one in facts]
            removed = [fact._replace(value="none") for fact in removed if all(fact.said not in one for one in has)]
            is_proven = existed and not any(one.unknown for one in (*picking, *new))
            is_proven = is_proven and not _is_out_of_sight(test, picking, fresh)
            for cause in (stated or removed)[:1]:
                # A runner's settings file is deleted when another runner takes over, so its loss proves nothing.
                is_deleted = not stated and not change.new.is_file(cause.path)
                lost.setdefault((cause, is_proven and not is_deleted), []).append(test)
    except Unverified as cause:
        yield Difference(Outcome.UNKNOWN, f"{tool.name}:tests", _place(fresh[0].use), None, "a pattern", "", str(cause))
    for (fact, is_proven), tests in lost.items():
        if is_proven or (fact, True) not in lost:
            found = judge.difference(Outcome.WEAKER if is_proven else Outcome.UNKNOWN, (), [fact])
            before = ", ".join(dict.fromkeys(one.value for picker in gone for one in picker.facts.get(fact.key, ())))
            yield found._replace(what=f"{some(tests)} no longer runs: {found.what}", old=before)


def _is_out_of_sight(test: str, picking: list[_Picker], fresh: list[_Picker]) -> bool:
    """Whether no new run stands in for those that picked a test by settings, so that its run may be one we miss.

    A new run does not if it is for another folder, or finds no settings above them and names nothing.
    """
    homes = {one.use.home for one in picking}
    return all(one.use.settings for one in picking) and all(
        one.use.home not in homes and (not paths.within(test, one.use.home) or not (one.use.settings or one.facts))
        for one in fresh
    )


def _place(use: Use) -> str:
    return use.run.path if use.run else use.settings or use.folder


def _tests(tool: Tool, selection: Selection, change: ChangeView) -> Iterator[tuple[str, bool]]:
    """Each test that may be one of this runner's, and whether it existed before. A moved test is not judged here."""
    for path in change.new.under(""):
        if path.endswith(tool.checked_endings) and re.search(r"(?i)test|spec", path) and not _is_moved(change, path):
            existed = change.old.is_file(path)
            if selection.tests_in is None:
                yield path, existed
            elif "test" in paths.basename(path):
                earlier = change.old.facts(selection.tests_in, path) if existed else ()
                yield from ((f"{path}::{name}", name in earlier) for name in change.new.facts(selection.tests_in, path))


def _is_moved(change: ChangeView, path: str) -> bool:
    return not change.old.is_file(path) and path in change.renamed
