"""Picks, for each assertion that a test reaches, the earlier steps that may bear on it."""

import re
from collections.abc import Sequence

from audit.languages.suites.tracing.claims import FAILURE, Claim
from audit.languages.suites.tracing.state import Check, Guard
from audit.languages.suites.tracing.terms import TRUE, Term

_PATCHING = re.compile(
    r"patch|set(?:attr|item|env)|putenv|(?:do)?[mM]ock|stub(?:Env|Global)?|mock(?:Return|Resolved|Impl|Module)\w*"
)
_UNIMPORTANT = re.compile(
    r"print|log|debug|info|var_dump|dump|addCleanup|close|setUp|tearDown|setTimeout|sleep|importorskip|nullcontext"
    r"|setAccessible"
)


def checks_among(reached: Sequence[tuple[Claim, tuple[Guard, ...], tuple[Term, ...]]]) -> list[Check]:
    steps = {step for _, _, earlier in reached for step in earlier}
    # A result that is passed on or asserted is the same input whether or not a variable holds it.
    passed = set[Term]().union(*(term.objects for claim, _, _ in reached for term in (claim.subject, *claim.expected)))
    passed.update(*(step.objects - {_action(step)} for step in steps))
    patches = {step for step in steps if _is_patch(_action(step))}
    actions = {step for step in steps - patches if _acts(step, passed)}
    return [
        Check(
            claim,
            frozenset(guards),
            tuple(_action(step) for step in earlier if step in actions and _bears_on(step, claim)),
            frozenset(_action(step) for step in earlier if step in patches),
        )
        for claim, guards, earlier in reached
        if not _is_trivial(claim) and (guards or claim != FAILURE)
        if claim.relation != "assertions" or any(held for _, held, _ in reached)
    ]


def _action(step: Term) -> Term:
    return step.parts[0] if step.kind == "result" else step


def _acts(step: Term, passed: set[Term]) -> bool:
    name = _action(step).called
    if step.kind == "result":
        return _action(step) not in passed and not name[:1].isupper()
    return not _UNIMPORTANT.fullmatch(name)


def _is_trivial(claim: Claim) -> bool:
    relation, subject, expected = claim
    if relation in ("truthy", "falsy"):
        return subject.truth == (relation == "truthy")
    # Any other literal may be the first value of a variable that a call changes through a reference.
    return subject == TRUE and expected == (TRUE,)


def _is_patch(step: Term) -> bool:
    if step.kind == "assign":
        place, value = step.parts
        return value.kind == "callback" or not place.objects or place.text in ("return_value", "side_effect")
    return step.kind == "call" and any(map(_PATCHING.fullmatch, (step.called, *step.parts[0].words[:2])))


def _bears_on(step: Term, claim: Claim) -> bool:
    """Whether the step touches an object that the claim is about, or else may change global state."""
    action, subject = _action(step), claim.subject
    if action == subject and claim.relation.startswith("raises"):
        return False
    if any(not action.objects.isdisjoint(term.objects) for term in (subject, *filter(_is_call, claim.expected))):
        return True
    is_global = step.kind == "call" and not step.parts[0].objects and not any(one.called for one in step.parts[1:])
    is_construction = step.called[:1].isupper()
    return is_global and not is_construction and (len(step.parts) > 1 or subject.objects <= {subject})


def _is_call(term: Term) -> bool:
    return term.kind == "call"
