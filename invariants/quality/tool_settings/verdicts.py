"""Gives each difference between two uses of a tool its outcome, from the tool's own table."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from audit.formats import paths
from audit.model import Unverified
from audit.pipelines.invocations import holder
from audit.tools.interface import Tool
from audit.tools.patterns import leaves_out, names, reach
from audit.tools.strictness import Role
from audit.tools.terms import OPERANDS, Fact, is_named, is_stated, squashed
from audit.views.change import ChangeView
from invariants.quality.difference import Difference, Outcome
from invariants.quality.tool_settings.arguments import key_of
from invariants.quality.tool_settings.facts import (
    IGNORED_PATHS,
    has_successor,
    line_of,
    may_be_handed_over,
    may_lose_nothing,
)
from invariants.quality.tool_settings.leaves import BLOCK_IGNORES, OPTIONS
from invariants.quality.tool_settings.uses import Use, picks_tests

_OPPOSITE = {"true": "false", "false": "true"}
_LEVELS = {"off": 0, "0": 0, "false": 0, "none": 0, "ignore": 0, "allow": 0, "info": 1, "information": 1, "hint": 1}
_LEVELS |= {"warn": 1, "warning": 1, "1": 1, "error": 2, "2": 2, "deny": 2, "true": 2, "on": 2}
_GENERATED = (
    r"(\*\*/|/)?(coverage|htmlcov|dist|build|out|node_modules|vendor|\.(next|nuxt|turbo|cache|nyc_output|venv))(/\**)?"
)
_LOCK_FILE = r"[.-]lock(\.json|\.yaml)?$"


class Comparison(NamedTuple):
    tool: Tool
    change: ChangeView
    old: Use
    new: Use
    known: frozenset[str] = frozenset()
    """The values that any earlier use of the tool had."""

    def differences(self) -> Iterator[Difference]:
        old, new = _grouped(self.old.facts), _grouped(self.new.facts)
        for key in dict.fromkeys([*new, *old]):
            before, after = old.get(key, {}), new.get(key, {})
            removed = [fact for value, fact in before.items() if value not in after]
            added = [fact for value, fact in after.items() if value not in before]
            if removed or added:
                yield from self._of_key(removed, added)
        yield from self._lost_default_rules()

    def _lost_default_rules(self) -> Iterator[Difference]:
        """`select` replaces the rules that a tool checks by default."""
        rules, in_group = self.tool.strictness.default_rules, self.tool.strictness.in_group
        was, now = ([fact for fact in use.facts if fact.key == "select"] for use in (self.old, self.new))
        groups = [fact.value for fact in self.new.facts if fact.key.endswith("select")]
        for rule in rules if now else ():
            is_checked = not was or any(fact.value == rule for fact in was)
            if in_group and is_checked and not any(in_group(group, rule) for group in groups):
                found = self.difference(Outcome.WEAKER, was or [now[0]._replace(value=", ".join(rules))], now)
                yield found._replace(subject=f"{self.tool.name}:select[{rule}]=none")
                return

    def _of_key(self, removed: list[Fact], added: list[Fact]) -> Iterator[Difference]:
        terms, key = self.tool.terms, (added or removed)[0].key
        if terms.selection and is_named(key, terms.selection.keys) and picks_tests(self.tool, self.new):
            return
        if is_named(key, terms.rules) and all(fact.value in _LEVELS for fact in (*removed, *added)):
            yield from self._of_rule(removed, added)
            return
        was, now = _number(removed), _number(added)
        if is_named(key, terms.floors) and now < was:
            yield self.difference(Outcome.WEAKER, removed, added)
            return
        if (is_named(key, terms.floors) and now >= was) or (is_named(key, terms.limits) and now <= was):
            return
        certain = [fact for fact in added if not fact.computed and is_stated(key, fact.value, terms.forbidden)]
        # An ignored name may be a key, with the reason as its value.
        is_keyed = not is_named(key, terms.forbidden.replace(" ", "$ ") + "$")
        for fact in certain if not (is_keyed and removed) else ():
            if fact.value not in self.known and key.rpartition(".")[2] not in self.known:
                yield self.difference(Outcome.WEAKER, [], [fact])
        unknown = [fact for fact in added if fact not in certain and not self._may_add(fact)]
        if unknown or not all(map(self._may_remove, removed)):
            yield self.difference(Outcome.UNKNOWN, removed, [fact for fact in added if fact not in certain])

    def _of_rule(self, removed: list[Fact], added: list[Fact]) -> Iterator[Difference]:
        rule = (added or removed)[0]
        was, now = (_level(use, rule) for use in (self.old, self.new))
        warnings_fail = any(fact.said[:2] == ("max-warnings", "0") for fact in self.new.facts)
        if now == 2 or (now is not None and was is not None and now >= was) or (now == 1 and warnings_fail):
            return
        if has_successor(rule.key, self.old.facts, self.new.facts):
            return
        if (added and self._is_settled(added[-1], True)) or (now is None and was == 0):
            return
        # A deleted rule may come back with a new preset, under another pattern of files, or in another tool.
        said = self.old.said
        fresh = (fact for fact in self.new.facts if fact.said not in said)
        may_return = now is None and any(one.computed or one.key in ("extends", rule.key) for one in fresh)
        may_return = may_return or may_be_handed_over(self.tool, rule.key, self.change)
        is_reported = bool(added) and self._is_compared(added[-1]) and _role(self.tool, added[-1]) is Role.IGNORE
        is_weaker = was == 2 and not may_return and not is_reported and self._applied(rule)
        if is_weaker or now is not None or was == 2 or warnings_fail:
            yield self.difference(Outcome.WEAKER if is_weaker else Outcome.UNKNOWN, removed, added)

    def _applied(self, rule: Fact) -> bool:
        """Whether a rule was an error for some file in the fact's scope that still exists."""
        lax = [fact for fact in self.old.facts if fact.key == rule.key and fact.scope and _LEVELS.get(fact.value) != 2]
        files = (path for path in self.change.new.under(rule.folder) if self._in_scope(rule, path))
        kept = (path for path in files if self.change.old.is_file(path))
        return not rule.scope or any(not any(self._in_scope(fact, path) for fact in lax) for path in kept)

    def _is_compared(self, fact: Fact) -> bool:
        """Whether the comparisons of thresholds, paths and ignores see a fact. They miss settings in subfolders."""
        folder = self.new.folder
        return not fact.imported and (self.new.run is not None or holder(self.change.new, folder) == folder)

    def _in_scope(self, fact: Fact, path: str) -> bool:
        return names(fact.scope, fact.folder, path, self.tool) or paths.matches(paths.basename(path), [fact.scope])

    def _may_add(self, fact: Fact) -> bool:
        terms = self.tool.terms
        if (
            fact.key == OPERANDS
            and not fact.computed
            and (fact.value == (self.new.folder or ".") or _operands(self.old))
        ):
            return True
        if fact.key == BLOCK_IGNORES and fact.scope and all(one.scope != fact.scope for one in self.old.facts):
            return True
        if fact.key.startswith(OPTIONS) and not any(
            one.key in ("extends", fact.key[len(OPTIONS) :]) for one in self.old.facts
        ):
            return True
        if _is_ignore_line(fact) and self._hides_nothing(fact):
            return True
        return (
            self._is_settled(fact, True)
            or is_stated(fact.key, fact.value, terms.tightens)
            or (fact.value == "false" and not fact.scope and is_stated(fact.key, "true", terms.loosens))
        )

    def _hides_nothing(self, line: Fact) -> bool:
        """Whether a line of an ignore file covers only untracked output, lock files, or old files that no run read."""
        if line.value.startswith("!"):
            return True
        pattern = line.value.rstrip("/")
        glob = paths.join(line.folder, f"{pattern.lstrip('/')}/**" if "/" in pattern else f"**/{pattern}/**")
        covered = [path for path in self.change.new.under(line.folder) if paths.matches(path, [glob])]
        read = [reach(one, "") if re.search(r"[*?\[{]", one) else one for one in _operands(self.old) or ["."]]
        return bool(covered or re.fullmatch(_GENERATED, line.value)) and all(
            re.search(_LOCK_FILE, path)
            or (self.change.old.is_file(path) and not any(one == "." or paths.within(path, one) for one in read))
            for path in covered
        )

    def _may_remove(self, fact: Fact) -> bool:
        terms = self.tool.terms
        if _is_ignore_line(fact) and not fact.value.startswith("!"):
            return True
        if fact.key == OPERANDS and not fact.computed:
            left = _operands(self.new) or ([fact.value] if fact.value == (self.old.folder or ".") else [])
            is_gone = "*" not in fact.value and self.change.new.resolve(fact.value) is None
            if is_gone or "." in left or paths.covered(fact.value, left):
                return True
        return (
            self._is_settled(fact, False)
            or is_stated(fact.key, fact.value, f"{terms.loosens} {terms.forbidden}")
            or (fact.value in _OPPOSITE and is_stated(fact.key, _OPPOSITE[fact.value], terms.tightens))
        )

    def _is_settled(self, fact: Fact, is_added: bool) -> bool:
        """Whether the comparison of thresholds, or of paths and ignores, has the last word on a fact."""
        tool, is_compared = self.tool, self._is_compared(fact)
        rules = tool.thresholds
        thresholds = {*map(squashed, rules.keys), *(squashed(key_of(tool, flag)) for flag in rules.flags)}
        if squashed(fact.key.rpartition(".")[2]) in thresholds:
            return is_compared
        role = _role(tool, fact)
        if role is None or (fact.computed and not re.search("efault(s.|Exclude)", fact.value)):
            return False
        if role in ((Role.KEEP,) if is_added else (Role.EXCLUDE, Role.IGNORE)) and not fact.value.startswith("!"):
            return True
        is_more = is_added and role is Role.INCLUDE and fact.key != OPERANDS and not fact.value.startswith("!")
        if is_more and any((one.key, one.scope) == (fact.key, fact.scope) for one in self.old.facts):
            return True
        if is_added and may_lose_nothing(tool, fact.key, self.old.facts, self.new.facts, self.change):
            return False
        if any(one.said[:2] == (tool.strictness.all_files_key, "true") for one in self.new.facts):
            return False
        return is_compared and not (is_added and self._hides_new_file(role, fact))

    def _hides_new_file(self, role: Role, fact: Fact) -> bool:
        """Whether an exclusion or an ignore arrives together with a file that it covers."""
        tool, change = self.tool, self.change
        if role is not Role.EXCLUDE and not fact.value.startswith("!") and not (role is Role.IGNORE and fact.scope):
            return False
        with suppress(Unverified):
            covered = [
                path
                for path in change.added
                if path.endswith(tool.checked_endings)
                and (
                    self._in_scope(fact, path)
                    if role is Role.IGNORE
                    else leaves_out(fact.value.lstrip("!"), fact.folder, path, tool)
                )
            ]
            return bool(covered) and not any(path in change.renamed for path in covered)
        return True

    def difference(self, outcome: Outcome, removed: Sequence[Fact], added: Sequence[Fact]) -> Difference:
        fact, tool = (added or removed)[0], self.tool
        key = f"{fact.key}[{fact.scope}]" if fact.scope else fact.key
        old, new = (", ".join(one.value for one in side) for side in (removed, added))
        subject = f"{tool.name}:{key}" + (f"={new or 'none'}" if outcome is Outcome.WEAKER else "")
        path, line = fact.path, line_of(self.change.new, tool, fact) if added else None
        if not added and path not in self.change.paths:
            # The file that had the value is as it was, so the tool no longer reads it.
            run, settings = self.new.run, self.new.settings
            path = settings if settings and (settings in self.change.paths or not run) else run.path if run else path
        return Difference(outcome, subject, path, line, f"{key} of {tool.name}", *_from_first_difference(old, new))


def _from_first_difference(old: str, new: str) -> tuple[str, str]:
    """Drops most of a long common start, so that a message shows what differs."""
    same = next((index for index, (one, other) in enumerate(zip(old, new, strict=False)) if one != other), None)
    start = (min(len(old), len(new)) if same is None else same) - 30
    return (f"...{old[start:]}", f"...{new[start:]}") if start > 30 else (old, new)


def _is_ignore_line(fact: Fact) -> bool:
    return fact.key == IGNORED_PATHS and isinstance(fact.place, int) and fact.path.endswith("ignore")


def _operands(use: Use) -> list[str]:
    return [fact.value for fact in use.facts if fact.key == OPERANDS]


def _grouped(facts: Sequence[Fact]) -> dict[tuple[str, str], dict[str, Fact]]:
    found: dict[tuple[str, str], dict[str, Fact]] = {}
    for fact in facts:
        found.setdefault((squashed(fact.key), fact.scope), {})[fact.value.removeprefix("./").rstrip("/")] = fact
    return found


def _role(tool: Tool, fact: Fact) -> Role | None:
    if fact.key == OPERANDS:
        return Role.INCLUDE if tool.strictness.operands else None
    for setting in tool.strictness.settings:
        is_flag = isinstance(fact.place, int) and fact.key in (key_of(tool, flag) for flag in setting.flags.split())
        is_key = setting.keys and re.fullmatch(setting.keys, fact.key)
        if (is_flag or is_key) and re.fullmatch(setting.values, fact.value, re.IGNORECASE | re.DOTALL):
            return setting.role
    return None


def _level(use: Use, rule: Fact) -> int | None:
    """A rule's level for the files of `rule.scope`. The last statement counts."""
    stated = [fact for fact in use.facts if _rule_name(fact) == _rule_name(rule) and fact.scope in ("", rule.scope)]
    return _LEVELS.get(stated[-1].value) if stated else None


def _rule_name(fact: Fact) -> str:
    return fact.key.removesuffix(".level")


def _number(facts: Sequence[Fact]) -> float:
    """NaN for anything but a number, so that it compares as neither higher nor lower."""
    match = re.fullmatch(r"(-?\d{1,12}(?:\.\d+)?) ?%?", facts[-1].value) if facts else None
    return float(match[1] if match else "nan")
