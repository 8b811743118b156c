"""Compares a package's thresholds with those at an earlier commit."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from audit.model import Malformed, Unverified
from audit.pipelines.invocations import unread
from audit.tools.catalogue import tool_named
from audit.tools.thresholds.readings import (
    inherited,
    is_unchanged,
    known_readings,
)
from audit.tools.thresholds.rules import ANY, Reading, Threshold
from audit.views.package import PackageView
from invariants.quality.lowered_threshold.rewrites import new_rewrites


class Drop(NamedTuple):
    """A weakened threshold. `now` has the value "none" if it is gone, and no strength if it cannot be compared."""

    old: Threshold
    now: Threshold
    since: str = ""


def drops(package: PackageView, state: PackageView) -> Iterator[Drop | Unverified]:
    """The thresholds that are weaker now than in an earlier state of the package."""
    if is_unchanged(package, state):
        return
    now, unknown = known_readings(package)
    old, hidden = known_readings(state)
    # Earlier settings that did not parse enforced no threshold.
    yield from (cause for cause in hidden.values() if not isinstance(cause, Malformed))
    yield from (cause for tool, cause in unknown.items() if any(reading.tool == tool for reading in old))
    for ecosystem in dict.fromkeys(tool_named(reading.tool).ecosystem for reading in old):
        before = [found for found in old if tool_named(found.tool).ecosystem == ecosystem and found.tool not in unknown]
        after = [found for found in now if tool_named(found.tool).ecosystem == ecosystem]
        for drop in _without_implied(list(_compare(package, before, after)), before):
            if any(inherited(state, reading.tool, drop.old.path) for reading in before):
                continue
            lost = [cause for cause in unread(package) if drop.old.flag and drop.now.value == "none"]
            yield lost[0] if lost else drop
    # A change does not answer for a variable that its base has too.
    base = package.base if package.workspace.only_change else None
    yield from _unknown_words(old, now, known_readings(base)[0] if base else [])
    yield from new_rewrites(package, state, now) if old else ()
    if old and (causes := unread(package)):
        known = {getattr(cause, "path", str(cause)) for cause in unread(state)}
        yield from (cause for cause in causes if getattr(cause, "path", str(cause)) not in known)


def _unknown_words(old: list[Reading], now: list[Reading], at_base: list[Reading]) -> Iterator[Unverified]:
    """A new variable of unknown value on a tool's command line may override any threshold."""
    known = {
        (one.tool, word) for one in (*old, *at_base) if ANY in one.values for word in one.values[ANY].value.split()
    }
    held = {one.tool for one in old if any(found.strength for found in one.values.values())}
    for reading in now:
        word = reading.values.get(ANY)
        fresh = word and word.flag and any((reading.tool, part) not in known for part in word.value.split())
        if word and fresh and reading.tool in held and len(reading.values) > 1:
            yield Unverified(
                f"{word.value} in {word.path}:{word.line} may override the thresholds of {reading.tool}; "
                "write the options out, or give the variable its value in the repository"
            )


def _compare(package: PackageView, old: list[Reading], now: list[Reading]) -> Iterator[Drop]:
    for name in dict.fromkeys(name for reading in (*old, *now) for name in reading.values):
        plain, _, scope = name.removesuffix("]").partition("[")
        before, after = ([one for one in side if plain in tool_named(one.tool).thresholds.keys] for side in (old, now))
        if name == ANY:
            yield from _changed_computation(old, now)
        elif not scope.startswith("./") or "*" in scope or package.tree.resolve(package.path(scope)) is not None:
            found = next(filter(None, _candidates(name, before, after)), None)
            yield from [found] if found else []


def _candidates(name: str, old: list[Reading], now: list[Reading]) -> Iterator[Drop | None]:
    """Compares a threshold in the strictest run, the strictest CI run and the laxest run of each settings file."""
    yield _drop(name, old, now, strictest=True)
    old_ci, now_ci = ([reading for reading in side if reading.run and reading.run.in_ci] for side in (old, now))
    if old_ci and now_ci:
        yield _drop(name, old_ci, now_ci, strictest=True)
    for key in dict.fromkeys((reading.tool, reading.origin) for reading in old):
        before, after = ([one for one in side if (one.tool, one.origin) == key] for side in (old, now))
        if _held(name, after):
            yield _drop(name, before, after, strictest=False)


def _held(name: str, side: Sequence[Reading]) -> list[Threshold]:
    """A threshold's value in each reading. One for certain files falls back to the package-wide value."""
    found = (
        one.values.get(name)
        or (one.values.get(name.partition("[")[0]) if tool_named(one.tool).thresholds.scopes_override else None)
        for one in side
    )
    return [threshold._replace(name=name) for threshold in found if threshold]


def _drop(name: str, old: list[Reading], now: list[Reading], strictest: bool) -> Drop | None:
    before, after, pick = _held(name, old), _held(name, now), max if strictest else min
    if not before:
        return None
    was = pick(before, key=lambda found: -1e9 if found.strength is None and strictest else found.strength or 0)
    fresh = [found for found in after if found.strength is None and found.value not in {one.value for one in before}]
    known = [found for found in after if found.strength is not None]
    if was.strength == 0:
        return None
    if not after:
        return Drop(was, _gone(name, was, old, now))
    if was.strength is None or not known:
        return Drop(was, (fresh or after)[0]) if fresh or was.strength is not None else None
    best = pick(known, key=lambda found: found.strength or 0)
    if best.strength and (best.strength < 0) != (was.strength < 0):
        return Drop(was, best._replace(strength=None))
    if (best.strength or 0) < was.strength or best.strength == 0:
        return Drop(was, best)
    return Drop(was, fresh[0]) if fresh else None


def _gone(name: str, was: Threshold, old: list[Reading], now: list[Reading]) -> Threshold:
    """The replacement for a threshold that is gone: a new computed value that may contain it, or else "none"."""
    earlier = {reading.values[ANY].value for reading in old if ANY in reading.values}
    computed = [one.values[ANY] for one in now if ANY in one.values and one.values[ANY].value not in earlier]
    if computed:
        return computed[0]._replace(name=name)
    runs = [reading.run for reading in now if was.flag and reading.run and reading.run.path == was.path]
    if runs:
        return Threshold(name, "none", 0, runs[0].path, runs[0].line)
    tools = {reading.tool for reading in old if name in reading.values}
    kept = (reading.settings for reading in now if reading.settings and reading.tool in tools and not was.flag)
    return Threshold(name, "none", 0, next(kept, was.path), None)


def _changed_computation(old: list[Reading], now: list[Reading]) -> Iterator[Drop]:
    before, after = ([reading.values[ANY] for reading in side if ANY in reading.values] for side in (old, now))
    for was in before:
        if after and "threshold" in was.value.lower() and all(found.value != was.value for found in after):
            yield Drop(was._replace(name="a threshold"), after[0]._replace(name="a threshold"))


def _without_implied(found: list[Drop], old: list[Reading]) -> Iterator[Drop]:
    """Reports a lost `strict` once instead of each option that it implies, and not at all if those options stay on."""
    names = {drop.now.name for drop in found}
    implied = {name for reading in old for name in tool_named(reading.tool).thresholds.implies.get("strict", ())}
    for drop in found:
        plain = drop.now.name.partition("[")[0]
        if plain != drop.now.name and plain in names and drop.now._replace(name=plain) in [one.now for one in found]:
            continue
        if plain == "strict" and not implied & names and drop.now.name == plain:
            continue
        if not ("strict" in names and plain in implied):
            yield drop
