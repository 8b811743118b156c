"""Finds assertions whose subject is unchanged and whose expected value differs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Prefix

from audit.languages.suites.model import Assertion, Words
from audit.languages.suites.words import TEMPLATE, is_literal
from audit.model import Finding, Unverified
from audit.views.change import ChangeView
from audit.views.derived import derived
from audit.views.edits import edits_among
from audit.views.package import PackageView
from invariants.change.suites.files import is_test_code
from invariants.change.suites.lineage import Pairing, lineage
from invariants.change.suites.retention import is_whole
from invariants.change.suites.summary import summarised
from invariants.change.surplus import surplus

_LOOSER = re.compile(r"order|in|.*(?:contain|include|match|greater|less|above|below).*")
_WILDCARD = re.compile(r"Is[A-Z]\w*|ANY|any(?:thing)?")
_FORMATTING = {TEMPLATE, "sprintf", "format"}
_WIDTH = 50


def changed_expectations(package: PackageView) -> Iterator[Finding | Unverified]:
    pairings, unread = lineage(package)
    yield from unread.values()
    findings = []
    for pairing in pairings:
        if (new := pairing.new) and (changed := edited_expectations(package, pairing)):
            before, after = changed[0]
            more = f", and {len(changed) - 1} more changed" if len(changed) > 1 else ""
            message = f"{new.case.title} {_contrast(before.expected, after.expected)}{more}"
            findings.append(Finding(new.case.title, message, new.edit.path, after.line))
    yield from summarised(findings, "tests expect other values than before")


def edited_expectations(package: PackageView, pairing: Pairing) -> list[tuple[Assertion, Assertion]]:
    """Each assertion before and after its expected value was edited, unless the test keeps all that it asserted."""
    old, new, same = pairing
    if not (same and old and new and old.case.body and new.case.body):
        return []
    pairs = _replaced(old.case.body.assertions, new.case.body.assertions)
    changed = [pair for pair in pairs if _differs(*pair, package.change)]
    return [] if changed and is_whole(package, old) else changed


def _replaced(old: Sequence[Assertion], new: Sequence[Assertion]) -> Iterator[tuple[Assertion, Assertion]]:
    gone = _without(old, new)
    for after in _without(new, old):
        rivals = [before for before in gone if before.subject == after.subject]
        alike = [before for before in rivals if before.relation == after.relation]
        if not alike and _LOOSER.fullmatch(after.relation):
            alike = [before for before in rivals if before.relation == "equal"]
        if alike:
            before = max(alike, key=lambda rival: len({*rival.expected} & {*after.expected}))
            gone.remove(before)
            yield before, after


def _without(assertions: Sequence[Assertion], others: Sequence[Assertion]) -> list[Assertion]:
    keys, other_keys = ([(one.relation, one.subject, one.expected) for one in side] for side in (assertions, others))
    return list(surplus(assertions, keys, other_keys))


def _differs(before: Assertion, after: Assertion, change: ChangeView) -> bool:
    """Whether the expected value changed. Moving it into a variable or renaming a constant does not count."""
    old, new = ([word for word in found.expected if word != "snapshot"] for found in (before, after))
    lost, gained = Counter(old) - Counter(new), Counter(new) - Counter(old)
    lost_names, gained_names = (
        {w for w in words if re.match(r"[^\W\d]|\$", w) and not is_literal(w)} for words in (lost, gained)
    )
    lost_values, gained_values = (any(map(is_literal, words)) for words in (lost, gained))
    if _FORMATTING.isdisjoint(old) != _FORMATTING.isdisjoint(new) and lost_values and gained_values:
        return False
    if lost_values and gained_values:
        return True
    if any(map(_WILDCARD.fullmatch, gained_names)) and (lost_values or "snapshot" in before.expected):
        return True
    if lost_values or gained_values:
        return not (gained_names if lost_values else lost_names)
    # Reordered literals count, unless a name changed too: keyword arguments are sorted, so a rename reorders them.
    if not (lost_names and gained_names) and [*filter(is_literal, old)] != [*filter(is_literal, new)]:
        return True
    lost_names, gained_names = ({name for name in names if name[0].isupper()} for names in (lost_names, gained_names))
    return bool(lost_names and gained_names) and not _is_renaming(
        change, frozenset(lost_names), frozenset(gained_names)
    )


@derived
def _is_renaming(change: ChangeView, lost: frozenset[str], gained: frozenset[str]) -> bool:
    return any(lost & dropped and gained & taken for dropped, taken in _vocabulary(change))


@derived
def _vocabulary(change: ChangeView) -> list[tuple[set[str], set[str]]]:
    """For each changed source file outside the tests, the capitalised names that were removed and added."""
    found = []
    for edit in edits_among(change, change.paths):
        if edit.language and not is_test_code(edit.path):
            old, new = (
                {*re.findall(r"[A-Z](?<!\w.)\w+", source.decode())} for source in (edit.old_source, edit.new_source)
            )
            found.append((old - new, new - old))
    return found


def _contrast(old: Words, new: Words) -> str:
    old, new = (tuple(word for word in words if word not in ("snapshot", TEMPLATE)) for words in (old, new))
    for _ in range(2):
        shared = Prefix.similarity(old, new)
        old, new = old[shared:][::-1], new[shared:][::-1]
    before, after = (" ".join(f'{word}"' if word[0] == '"' else word for word in words) for words in (old, new))
    shared = Prefix.similarity(before, after)
    start = shared - _WIDTH // 3 if shared > _WIDTH // 2 else 0
    if before and after:
        return f"expects {_excerpt(after, start)} where it expected {_excerpt(before, start)}"
    return f"now also expects {_excerpt(after, 0)}" if after else f"no longer expects {_excerpt(before, 0)}"


def _excerpt(text: str, start: int) -> str:
    part = text[start : start + _WIDTH].replace("\n", "\\n")
    return f"{'…' if start else ''}{part}{'…' if len(text) > start + _WIDTH else ''}"
