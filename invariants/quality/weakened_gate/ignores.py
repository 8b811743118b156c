"""Finds ignores that were added to settings, and checks that were removed."""

import re
from collections.abc import Iterator

from audit.formats import paths
from audit.tools.interface import Tool
from audit.tools.patterns import names
from audit.tools.strictness import Entry, Role
from audit.views.package import PackageView
from invariants.quality.tool_settings.facts import may_lose_nothing, settings_facts
from invariants.quality.weakened_gate.measure import checks, moves
from invariants.quality.weakened_gate.setups import PATH_ROLES, Setup, line_of, setups
from invariants.quality.weakened_gate.weakening import Weakening


def loosenings(
    package: PackageView, state: PackageView, tool: Tool, old: list[Setup], now: list[Setup]
) -> Iterator[Weakening]:
    """Compares each earlier setup with the current one that loosens it least."""
    old, now = ([*{(setup.settings, *_rules(setup)): setup for setup in side}.values()] for side in (old, now))
    for before in old:
        name = paths.relative(before.settings or "", state.folder)
        heirs = [setup for setup in now if paths.relative(setup.settings or "", package.folder) == name] or now
        yield from min((list(_compare(package, state, tool, before, after)) for after in heirs), key=len)


def _rules(setup: Setup) -> Iterator[tuple[str, str, str]]:
    return (entry.said for entry in setup.entries if entry.role not in PATH_ROLES)


def _compare(package: PackageView, state: PackageView, tool: Tool, old: Setup, now: Setup) -> Iterator[Weakening]:
    had, has = ({entry.said for entry in setup.entries} for setup in (old, now))
    if tool.reads_below and not old.settings and now.settings:
        had |= _ignored_by_own_settings(package, state, tool, now)
    hidden = {entry.key for entry in old.entries if entry.computed and entry.said not in has}
    for entry in now.entries:
        if entry.role is Role.IGNORE and entry.said not in had:
            if entry.computed or entry.key in hidden or _may_be_harmless(package, state, tool, old, now, entry.key):
                continue
            if _silences_more(package, state, tool, old, entry):
                key = f"{entry.key}[{entry.scope}]" if entry.scope else entry.key
                text = f"{tool.name} has ignored more faults through {key} = {entry.value}"
                yield Weakening(
                    f"{tool.name}:{key}={entry.value}", text, entry.path, line_of(package.tree, tool, entry)
                )
    for entry in old.entries:
        if entry.said in has or entry.computed:
            continue
        rivals = [one for one in now.entries if one.key == entry.key]
        path = now.settings if now.settings and entry.path in ("", old.settings) else entry.path
        if entry.role in (Role.FLOOR, Role.CEILING) and rivals:
            sign = 1 if entry.role is Role.FLOOR else -1
            if sign * _number(rivals[-1].value) < sign * _number(entry.value):
                text = f"{entry.key} of {tool.name} went from {entry.value} to {rivals[-1].value}"
                line = line_of(package.tree, tool, rivals[-1])
                yield Weakening(f"{tool.name}:{entry.key}={rivals[-1].value}", text, rivals[-1].path or path, line)
        elif entry.role is Role.CEILING or (entry.role is Role.KEEP and not _is_kept(tool, entry, now)):
            key = entry.key if entry.value == "true" or entry.role is Role.CEILING else f"{entry.key}[{entry.value}]"
            yield Weakening(f"{tool.name}:{key}=none", f"{tool.name} has run without {key}", path, None)


def _ignored_by_own_settings(
    package: PackageView, state: PackageView, tool: Tool, now: Setup
) -> set[tuple[str, str, str]]:
    """The ignores that may have held for a run without settings, as the tool reads those of each file's package."""
    if package.is_root and not any(path.endswith(tool.checked_endings) for path in package.files):
        # Each package answers for its own files, and the root has none.
        return {entry.said for entry in now.entries if entry.path == now.settings}
    own = (
        setup for setup in setups(state, tool, state) if setup.settings and paths.within(setup.settings, state.folder)
    )
    return {entry.said for setup in own for entry in setup.entries if entry.path == setup.settings}


def _may_be_harmless(package: PackageView, state: PackageView, tool: Tool, old: Setup, now: Setup, key: str) -> bool:
    if not (tool.terms.rules and old.settings and now.settings):
        return False
    before = settings_facts(state.repository, tool.name, old.settings)
    after = settings_facts(package.repository, tool.name, now.settings)
    return may_lose_nothing(tool, key, before, after, package.repository.since(state.repository))


def _number(text: str) -> float:
    """NaN for text that is not a number, so that it compares as neither higher nor lower."""
    return float(text) if re.fullmatch(r"\d{1,12}(\.\d+)?", text) else float("nan")


def _is_kept(tool: Tool, entry: Entry, now: Setup) -> bool:
    rivals = [one for one in now.entries if one.key == entry.key]
    if in_group := tool.strictness.in_group:
        return any(in_group(code, entry.value) for code in _selected(tool, now))
    if entry.key.startswith("mutators."):
        # A disabled mutator is reported as a new ignore, and one with options is still enabled.
        name = entry.key.removeprefix("mutators.")
        return any(
            one.key == entry.key or one.key.startswith(f"{name}.") or one.said[:2] == ("mutators.@default", "true")
            for one in now.entries
        )
    return any(one.computed or one.role is Role.IGNORE for one in rivals)


def _selected(tool: Tool, setup: Setup) -> list[str]:
    return [*(entry.value for entry in setup.entries if entry.key == "select"), *tool.strictness.default_rules]


def _silences_more(package: PackageView, state: PackageView, tool: Tool, old: Setup, entry: Entry) -> bool:
    rules, in_group = tool.strictness, tool.strictness.in_group
    if rules.built_in_ignores:
        listed = {one.value for one in old.entries if one.role is Role.IGNORE}
        return entry.value not in listed and not re.fullmatch(rules.built_in_ignores, entry.value)
    if (
        in_group
        and rules.default_rules
        and not any(in_group(code, entry.value) or in_group(entry.value, code) for code in _selected(tool, old))
    ):
        return False
    earlier = [
        one
        for one in old.entries
        if one.role is Role.IGNORE
        and (in_group(one.value, entry.value) if in_group else one.said[:2] == entry.said[:2])
    ]
    if any(not one.scope for one in earlier):
        return False
    if (
        not entry.scope
        or rules.scopes == "opaque"
        or (rules.scopes == "path-or-symbol" and not _is_path(package, entry))
    ):
        return True
    # An ignore for some files is new only if one of those files, under its earlier path, was not ignored before.
    files = [path for path in package.files if path.endswith(tool.checked_endings) and _covers(tool, entry, path)]
    was = moves(package, state) if files else {}
    # A file that is new, or that the tool did not check before, loses no check.
    checked = (was[path] for path in files if path in was and checks(state, tool, old, was[path]))
    return any(not any(_covers(tool, one, path) for one in earlier) for path in checked)


def _is_path(package: PackageView, entry: Entry) -> bool:
    return "/" in entry.scope or package.tree.resolve(paths.join(entry.folder, entry.scope)) is not None


def _covers(tool: Tool, entry: Entry, path: str) -> bool:
    pattern = entry.scope.lstrip("!")
    anywhere = "/" not in pattern and tool.strictness.scopes == "anywhere"
    found = names(pattern, entry.folder, path, tool) or (anywhere and paths.matches(paths.basename(path), [pattern]))
    return found != entry.scope.startswith("!")
