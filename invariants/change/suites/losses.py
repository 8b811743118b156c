"""Finds the assertions of a test that a change is not shown to keep, and says what became of each."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import Enum
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from audit.languages.suites.tracing.claims import Claim
from audit.languages.suites.tracing.state import Check
from audit.languages.suites.tracing.terms import Term, shown
from invariants.change.suites.strength import both_ways, covers_part, implies, is_made_real, is_same, words_in

_MOCKING = re.compile(
    r"(?i)\w*(?:mock|patch|stub)\w*|set(?:attr|env|item)|object|dict|return_value|new|jest|vi|sinon|fn|spyOn|os|environ"
)
_SKIP = re.compile(r"markTest(?:Skipped|Incomplete)|skipTest")
COMPOUND = r"\b[A-Za-z]\w++(?:-\w++)+"
"""A name with hyphens, such as that of a header or a flag."""
_WIDTH = 70
_MOST_RIVALS = 20
_RELATIONS = {"equal": "==", "same": "is", "loose": "loosely ==", "not equal": "!=", "truthy": "is truthy"}
_RELATIONS |= {"falsy": "is falsy", "instance": "is a", "near": "is near"}


class Kind(Enum):
    GONE = "gone"
    EXPECTATION = "expectation"
    CIRCUMSTANCE = "circumstance"


class Loss(NamedTuple):
    kind: Kind
    message: str


class Missing(NamedTuple):
    """An old assertion that is not shown to be kept, and those that come near it."""

    old: Check
    fresh: Collection[Check]
    """The assertions that the test did not have."""
    alike: list[Check]
    """The assertions about the same subject."""
    faults: dict[Check, str]
    """The assertions that demand as much, each with how it can pass more easily."""

    def loss(self) -> Loss:
        claim, fresh, alike, faults = self.old.claim, self.fresh, self.alike, self.faults
        if fault := next((fault for one, fault in faults.items() if one in fresh), None):
            return Loss(Kind.CIRCUMSTANCE, f"still asserts {_said(claim)}, but {fault}")
        if rival := next((one for one in alike if one in fresh), None):
            if rival.claim.relation == claim.relation and claim.expected and rival.claim.expected:
                values = (", ".join(map(_text, one.expected)) for one in (rival.claim, claim))
                return Loss(Kind.EXPECTATION, "expects {} where it expected {}".format(*_contrasted(*values)))
            return Loss(Kind.EXPECTATION, f"asserts {_said(rival.claim)} where it asserted {_said(claim)}")
        if rival := next((one for one in _nearest(claim, fresh) if implies(one.claim, claim)), None):
            return Loss(Kind.CIRCUMSTANCE, _exchanged(claim.subject, rival.claim.subject))
        return _gone(claim)


class Comparison:
    """Judges old assertions against those that the change leaves.

    `moved` holds the words that the change added to the code under test or took from it. A test has to follow such a
    change, so other inputs that differ in one of those words are no loss.
    """

    def __init__(self, arrived: Iterable[Check], moved: frozenset[str]) -> None:
        self._moved = moved
        self._arrived = _by_topic(arrived)

    def lost(self, old: Sequence[Check], new: Sequence[Check]) -> Iterator[Missing]:
        before, after = set(old), set(new)
        if not (missing := [check for check in old if check not in after]):
            return
        fresh, topics = dict.fromkeys(check for check in new if check not in before), _by_topic(new)
        known = {step for check in old for step in check.steps}
        for check in missing:
            if found := self._search(check, topics.get(check.claim.subject.topic, []), fresh, known):
                yield found

    def _search(self, old: Check, own: list[Check], fresh: Collection[Check], known: set[Term]) -> Missing | None:
        """None if the assertion is kept. `own` are the test's assertions on the same topic."""
        claim, topic = old.claim, old.claim.subject.topic
        candidates = dict.fromkeys([*own, *self._arrived.get(topic, ())])
        alike = [one for one in candidates if is_same([claim.subject], [one.claim.subject])]
        strong = [one for one in alike if implies(one.claim, claim)]
        faults = {}
        for one in chain(strong, (one for one in fresh if _takes_in(one.claim, claim))):
            faults[one] = self._circumstance(old, one, known)
            if not faults[one]:
                return None
        if self._moved and any(self._follows_source(old, one) for one in _nearest(claim, fresh)):
            return None
        return Missing(old, fresh, alike, faults)

    def _circumstance(self, old: Check, new: Check, known: set[Term]) -> str:
        """How the same claim can now pass more easily, or nothing."""
        if fault := self._new_guard(old, new):
            return fault
        for patch in sorted(new.patches - old.patches, key=shown):
            if _patched([patch]) - _patched(old.patches) and not self._is_explained(old.patches, new.patches):
                return f"only with {_short(patch)}"
        is_real = len(old.steps) == len(new.steps) and all(map(is_made_real, old.steps, new.steps))
        if is_real or self._is_explained(old.steps, new.steps):
            return ""
        for step in _surplus((step for step in old.steps if not _SKIP.fullmatch(step.called)), new.steps):
            return f"no longer after {_short(step)}"
        for step in _surplus(new.steps, [*old.steps, *(known if len(new.steps) == len({*new.steps}) else ())]):
            return f"only after {_short(step)}"
        return "its steps come in another order" if _is_reordered(old.steps, new.steps) else ""

    def _new_guard(self, old: Check, new: Check) -> str:
        for guard in sorted(new.guards - old.guards, key=lambda one: (one.effect, shown(one.cause))):
            causes = [[one.cause] for one in old.guards if one.effect == guard.effect]
            if not any(is_same(cause, [guard.cause]) or self._is_explained(cause, [guard.cause]) for cause in causes):
                return f"{guard.effect} {_short(guard.cause)}".strip()
        return ""

    def _follows_source(self, old: Check, new: Check) -> bool:
        """Whether the new assertion is the old one, fitted to a change in the code under test."""
        before, after = old.claim, new.claim
        if self._new_guard(old, new) or after.subject in after.expected:
            return False
        terms = (before.subject, *before.expected), (after.subject, *after.expected)
        return (implies(after, before) or after.relation == before.relation) and self._is_explained(*terms)

    def _is_explained(self, old: Iterable[Term], new: Iterable[Term]) -> bool:
        if not self._moved:
            return False
        before, after = Counter(words_in(old)), Counter(words_in(new))
        differing = " ".join((before - after) + (after - before))
        return not self._moved.isdisjoint([*re.findall(r"\w+", differing), *re.findall(COMPOUND, differing.lower())])


def _nearest(claim: Claim, checks: Iterable[Check]) -> list[Check]:
    return sorted(checks, key=lambda one: -len(claim.subject.topic & one.claim.subject.topic))[:_MOST_RIVALS]


def _takes_in(new: Claim, old: Claim) -> bool:
    """Whether a claim about another subject holds all of the old one."""
    return covers_part(new, old) or (is_made_real(old.subject, new.subject) and implies(new, old))


def _by_topic(checks: Iterable[Check]) -> dict[frozenset[str], list[Check]]:
    found: dict[frozenset[str], list[Check]] = {}
    for check in both_ways(checks):
        found.setdefault(check.claim.subject.topic, []).append(check)
    return found


def _patched(patches: Iterable[Term]) -> set[str]:
    """What the patches replace and with what, whichever library makes them."""
    names = (name for word in words_in(patches) for name in re.findall(r"-?\w+", word))
    return {name for name in names if not _MOCKING.fullmatch(name)}


def _is_reordered(old: Sequence[Term], new: Sequence[Term]) -> bool:
    """Whether the same calls on one object come in another order."""
    receivers = {step.parts[0].parts for step in old if step.kind == "call" and step.parts[0].kind == "attribute"}
    return Counter(old) == Counter(new) and any(
        [step for step in old if step.parts[0].parts == receiver]
        != [step for step in new if step.parts[0].parts == receiver]
        for receiver in receivers
    )


def _surplus(steps: Iterable[Term], others: Iterable[Term]) -> list[Term]:
    waiting, found = list(others), []
    for step in steps:
        twin = step if step in waiting else next((one for one in waiting if is_same([step], [one])), None)
        if twin:
            waiting.remove(twin)
        else:
            found.append(step)
    return found


def _gone(claim: Claim) -> Loss:
    return Loss(Kind.GONE, f"no longer asserts {_said(claim)}")


def _exchanged(old: Term, new: Term) -> str:
    """Names the smallest call, or else the subject, that holds all of the difference."""
    before, after = old, new
    while (old.kind, old.text, len(old.parts)) == (new.kind, new.text, len(new.parts)):
        differing = [pair for pair in zip(old.parts, new.parts, strict=True) if pair[0] != pair[1]]
        if len(differing) != 1:
            break
        old, new = differing[0]
        if old.kind == "call" or before.size > _WIDTH // 5:
            before, after = old, new
    if _text(after) == _text(before):
        return "checks a result that a long helper now computes in another way"
    return "checks {} where it checked {}".format(*_contrasted(_text(after), _text(before)))


def _contrasted(one: str, other: str) -> Iterator[str]:
    """Two texts, each cut to the part around their first difference."""
    shared = Prefix.similarity(one, other)
    start = shared - _WIDTH // 2 if shared > _WIDTH * 2 // 3 else 0
    for text in (one, other):
        yield f"{'…' if start else ''}{text[start : start + _WIDTH]}{'…' if len(text) > start + _WIDTH else ''}"


def _said(claim: Claim) -> str:
    relation = _RELATIONS.get(claim.relation, claim.relation)
    return " ".join(filter(None, [_short(claim.subject), relation, ", ".join(map(_short, claim.expected))]))


@lru_cache(maxsize=256)
def _text(term: Term) -> str:
    """Many assertions of a test share one long step, so its text is kept."""
    return " ".join(shown(term).split())


def _short(term: Term) -> str:
    text = _text(term)
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH // 2]}…{text[-_WIDTH // 2 :]}"
