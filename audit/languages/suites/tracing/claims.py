"""Gives every spelling of an assertion one form, so that `assertCount(2, x)` and `len(x) == 2` are the same claim."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from audit.languages.suites.tracing.terms import FALSE, NOTHING, NULL, SELF, TRUE, Term, amount, elements, operation


class Claim(NamedTuple):
    relation: str
    """`same`, `equal` and `loose` are equality, strictest first. `not ` negates. Unknown matchers keep their name."""
    subject: Term
    expected: tuple[Term, ...] = ()


FAILURE = Claim("truthy", FALSE)
_PLAIN = re.compile(r"_?assert_?(\w*)|(?:DOCTEST_|CATCH_)?(?:EXPECT|ASSERT|REQUIRE|CHECK)(?:_(\w+))?")
_CHECKING = re.compile(r"expect[A-Z_]|(?:verify|check)(?:[A-Z_]|$)|should[A-Z_]|(?:get|find)(?:All)?By[A-Z]")
_FLUENT = {"expect", "assertThat", "assert_that", "expectTypeOf", "soft"}
_FILLERS = {"to", "be", "been", "is", "that", "which", "has", "have", "with", "at", "of", "deep", "does", "and"}
_MOCK_CHECKS = {"expects", "shouldReceive", "shouldHaveReceived", "shouldNotReceive", "shouldBeCalled"}
_TIMES = {"never": "0", "shouldNotReceive": "0", "once": "1", "twice": "2", "atLeastOnce": "1"}
_BOUNDS = {"atLeast": ">=", "atLeastOnce": ">=", "atMost": "<="}
_COUNTING = {*_TIMES, *_BOUNDS, "times", "exactly", "between", "zeroOrMoreTimes", "any"}
_RELATIONS = {
    "same": "be is strictequal",
    "equal": "same equals? eql? streq deep(?:strict)?equal (?:dict|list|tuple|set|sequence|multiline)equal",
    "near": "almostequals? closeto equalswithdelta equalwithdelta near approximately",
    "truthy": "truthy ok true",
    "falsy": "falsy false",
    "contains": "contains? includes? containequal stringcontainsstring arrayhaskey key in",
    "instance": "(?:is)?instance(?:of)?",
    "length": "count length(?:of)?",
    "matches": "match(?:es)? regex matchesregularexpression",
    "raises": "throws?(?:error|exception)? raises(?:regex)? rejects",
    ">": "greater(?:than)? gt above",
    ">=": "greater(?:than)?(?:or)?equal gte? least",
    "<": "less(?:than)? lt below",
    "<=": "less(?:than)?(?:or)?equal lte? most",
}
_MATCHERS = [(relation, re.compile(names.replace(" ", "|"))) for relation, names in _RELATIONS.items()]
_VALUES = {"null": NULL, "none": NULL, "undefined": Term("literal", "undefined"), "true": TRUE, "false": FALSE}
_SIGNS = {"==": "equal", "is": "same", "~=": "loose", "!=": "not equal", "is not": "not same", "!~=": "not loose"}
_SIGNS |= {"instanceof": "instance", "in": "contains", "not in": "not contains"}
_SIGNS |= {sign: sign for sign in ("<", "<=", ">", ">=")}
_OPPOSITES = {"truthy": "falsy", "<": ">=", ">": "<="}
_OPPOSITES |= {value: key for key, value in _OPPOSITES.items()}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "same": "same", "equal": "equal", "loose": "loose"}
_CONSTRAINTS = {"identicalTo": "same", "equalTo": "equals", "isTrue": "true", "isInstanceOf": "instance"}
_PREDICATES = {"isinstance": "instance", "str_contains": "contains", "includes": "contains"}
_PREDICATES |= {"in_array": "within", "array_key_exists": "within"}


def claims_of(call: Term, expected_first: bool) -> list[Claim] | None:
    """What an evaluated call or property asserts. None if it is no assertion."""
    callee, arguments = (call.parts[0], call.parts[1:]) if call.kind == "call" else (call, ())
    owner, name = callee.parts[0] if callee.kind == "attribute" else NOTHING, callee.name
    if chain := _chain(callee):
        return _of_chain(*chain, arguments)
    if call.kind != "call":
        return None
    if owner.kind == "caught" and name == "match":
        return [Claim("matches", owner, arguments)]
    static = owner.name in ("assert", "Assert", "strict") or (owner.name == "t" and name in ("is", "deepEqual", "true"))
    if name in ("fail", "FAIL", "ADD_FAILURE", "unreachable"):
        return [FAILURE]
    if owner.name == "assert" and name in ("equal", "deepEqual") and len(arguments) > 1:
        return list(_claims("loose", True, *arguments[:2]))
    if static and arguments:
        plain = _PLAIN.fullmatch(name)
        return _of_plain(plain[1] or "" if plain else name, arguments, bool(plain) and expected_first, expected_first)
    if name == "assertThat" and len(arguments) > 1 and (constraint := _CONSTRAINTS.get(arguments[1].called)):
        return _of_plain(constraint, [*arguments[1].parts[1:], arguments[0]], True, True)
    if not (plain := _PLAIN.fullmatch("assert" if name == "strict" else name)):
        is_check = name.startswith(("expectOutput", "expectsOutput")) or (name, owner.name) == ("assertions", "expect")
        return [Claim(name, NOTHING, arguments)] if is_check else None
    if owner.kind not in ("block", "self", "import") or not arguments:
        return [Claim(name, _unchained(owner), arguments)]
    return _of_plain(plain[1] or plain[2] or "", arguments, expected_first, expected_first)


def mock_claims(statement: Term) -> list[Claim]:
    """The parts of a mock's expectation, such as `once` and `with`, each as a claim about the mocked method."""
    links = []
    while statement.kind == "call" and statement.parts[0].kind == "attribute":
        links.append(statement)
        statement = statement.parts[0].parts[0]
        if links[-1].called in _MOCK_CHECKS:
            named = (part for link in links for part in link.parts[1:2] if link.called in (*_MOCK_CHECKS, "method"))
            method = Term("list", "", *(part for part in named if part.kind == "literal"))
            return list(_of_mock(method, links[::-1]))
    return []


def _of_mock(method: Term, links: list[Term]) -> Iterator[Claim]:
    """How often the method is called is a claim about a number, so that all spellings of it compare."""
    calls, bound = Term("attribute", "calls", method), "equal"
    first, *rest = links
    if first.called == "expects" and first.parts[-1].called in _COUNTING:
        # PHPUnit takes the count as the argument.
        links = [first.parts[-1], *rest]
    elif first.called == "expects" and first.parts[-1].kind == "literal":
        # Mockery and Sinon take the method's name, and expect one call unless a later link gives another count.
        links = rest
        if _COUNTING.isdisjoint(link.called for link in rest):
            yield Claim("equal", calls, (Term("literal", "1"),))
    for link in links:
        name, given = link.called, link.parts[1:]
        bound = _BOUNDS.get(name, bound)
        if name in _TIMES or (name in _COUNTING and len(given) == 1):
            yield Claim(bound, calls, (Term("literal", _TIMES[name]),) if name in _TIMES else given)
            bound = "equal"
        elif name not in _BOUNDS and not name.startswith(("will", "and", "method", "shouldReceive")):
            yield Claim(f"mock {name}", method, given)


def delegated_claims(call: Term) -> list[Claim]:
    """A call of a function that cannot be followed, and whose name says that it checks something."""
    callee = call.parts[0] if call.kind == "call" else NOTHING
    if not _CHECKING.match(callee.name) and "expect" not in callee.words[1:][-3:-1]:
        return []
    operands = (*callee.parts, *call.parts[1:]) if callee.parts and callee.parts[0].objects else call.parts[1:]
    return [Claim(callee.name, operands[0], operands[1:])] if operands else [Claim(callee.name, NOTHING)]


def of_condition(condition: Term, holds: bool = True) -> Iterator[Claim]:
    sign, sides = condition.text if condition.kind == "operator" else "", condition.parts
    if sign == "not":
        yield from of_condition(sides[0], not holds)
    elif sign == ("and" if holds else "or"):
        for side in sides:
            yield from of_condition(side, holds)
    elif sign in _SIGNS and len(sides) == 2:
        subject, expected = sides[::-1] if sign in ("in", "not in") else sides
        yield from _claims(_SIGNS[sign], holds, subject, expected)
    elif relation := _PREDICATES.get(condition.called):
        operands = [*sides[0].parts, *sides[1:]][:2]
        operands = operands[::-1] if relation == "within" else operands
        yield from _claims(relation.replace("within", "contains"), holds, *operands or [condition])
    elif _is_pattern_test(condition):
        yield from _claims("matches", holds, sides[1], sides[0].parts[0])
    elif condition.called == "isclose" and holds and len(sides) > 3 and sides[3].text in ("abs_tol", "rel_tol"):
        yield Claim("near", sides[1], (sides[2], _tolerance(*sides[2:])))
    elif condition.called == "all" and holds and sides[-1].kind == "list":
        yield from (claim for part in sides[-1].parts for claim in of_condition(part))
    elif condition.called == "all" and holds and sides[-1].kind == "comprehension" and len(sides[-1].parts) == 1:
        yield from of_condition(sides[-1].parts[0])
    else:
        yield Claim("truthy" if holds else "falsy", condition)


def raising(subject: Term, given: Sequence[Term]) -> list[Claim]:
    """That the subject raises an error, and one claim each for the error's class and its message."""
    claims = [Claim("raises", subject)]
    for term in given:
        value = term.parts[0] if term.kind == "keyword" else term
        is_text = term.kind == "keyword" or value.kind in ("literal", "template")
        if is_text or value.name not in ("Exception", "BaseException", "Throwable", "Error"):
            claims.append(Claim("raises with" if is_text else "raises a", subject, (value,)))
    return [*claims, *_messages(subject, given)]


def _messages(subject: Term, given: Sequence[Term]) -> list[Claim]:
    """That the subject raises the message of an error which the test constructs, as in `new Error("gone")`."""
    errors = (term for term in given if term.called.endswith("Error"))
    return [Claim("raises with", subject, error.parts[1:2]) for error in errors if error.parts[1:]]


def about_error(claim: Claim) -> list[Claim]:
    """A claim about the class or message of a caught error, as one about the call that raised the error."""
    error = claim.subject
    while error.called in ("str", "String", "getMessage") or error.name in ("value", "exception", "message"):
        if not error.parts:
            break
        error = error.parts[0].parts[0] if error.called == "getMessage" and error.parts[0].parts else error.parts[-1]
    if error.kind != "caught" or claim.relation not in ("instance", "contains", "matches", "equal"):
        return [claim]
    restated = Claim("raises a" if claim.relation == "instance" else "raises with", error.parts[0], claim.expected)
    return [restated, claim] if claim.relation == "equal" else [restated]


def _unchained(owner: Term) -> Term:
    while owner.called.startswith("assert") and owner.parts[0].kind == "attribute":
        owner = owner.parts[0].parts[0]
    return owner


def _chain(link: Term) -> tuple[Term, list[str]] | None:
    """The subject of a chain such as `expect(x).not.toBe`, and the names since the last matcher."""
    names: list[str] = []
    is_last = True
    while link.kind == "attribute":
        if link.text == "should":
            return link.parts[0], names
        names[:0] = [link.text] if is_last else []
        link = link.parts[0]
        if link.kind == "call":
            if link.called in (*_FLUENT, "and") and len(link.parts) > 1:
                return link.parts[1], names
            names[:0] = ["not"] if link.called == "not" and is_last else []
            link, is_last = link.parts[0], False
    return None


def _of_chain(subject: Term, names: list[str], arguments: Sequence[Term]) -> list[Claim]:
    if names[-1:] in (["and"], ["not"]):
        return []
    kept = [name for name in names if name not in (*_FILLERS, "not", "resolves", "rejects")]
    matcher = "".join(re.sub(r"^to(?:Have(?:Been)?|Be(?=[A-Z]))?", "", name) for name in kept).lower().replace("_", "")
    holds = "not" not in names
    if "rejects" in names and _relation(matcher) != "raises":
        whole = arguments if holds and _relation(matcher) in ("same", "equal") else ()
        own = Claim(f"rejects {matcher}", subject, tuple(arguments))
        return [*raising(subject, ()), own, *_messages(subject, whole)]
    if matcher == "defined":
        matcher, holds = "undefined", not holds
    if matcher in _VALUES:
        return list(_claims("equal", holds, subject, _VALUES[matcher]))
    return _of_matcher(matcher, holds, subject, arguments)


def _of_plain(name: str, arguments: Sequence[Term], expected_first: bool, is_strict: bool) -> list[Claim]:
    """`is_strict` says that `true` accepts only true, and that `equals` converts its operands, as in PHP."""
    written = {"ne": "notequal", "": "ok"}.get(name.lower(), name.lower()).replace("_", "")
    matcher = re.sub(r"(?:does)?not(?!hing)", "", written, count=1)
    holds, matcher = matcher == written, re.sub(r"^is(?=none|null|true|false|undefined|ok)", "", matcher)
    arguments = [term for term in arguments if term.kind != "keyword" or term.text not in ("msg", "message")] or [SELF]
    if matcher in _VALUES and (is_strict or matcher not in ("true", "false")):
        return list(_claims("equal", holds, arguments[0], _VALUES[matcher]))
    relation = _relation(matcher)
    is_unary = relation in ("truthy", "falsy", "empty") or (not expected_first and relation == "raises")
    if len(arguments) > 1 and not is_unary and (expected_first or matcher == "in"):
        arguments = [arguments[1], arguments[0], *arguments[2:]]
    if is_strict and matcher == "equals":
        return list(_claims("loose", holds, *arguments[:2]))
    return _of_matcher(matcher, holds, arguments[0], arguments[1:])


def _relation(matcher: str) -> str:
    return next((relation for relation, names in _MATCHERS if names.fullmatch(matcher)), matcher)


def _of_matcher(matcher: str, holds: bool, subject: Term, given: Sequence[Term]) -> list[Claim]:
    relation = _relation(matcher)
    if relation in ("truthy", "falsy"):
        return list(of_condition(subject, holds == (relation == "truthy")))
    if relation == "raises" and holds:
        return raising(subject.parts[-1] if subject.kind == "callback" and subject.parts else subject, given)
    if relation == "near" and given:
        bound = given[1] if len(given) > 1 else Term("literal", "2" if matcher == "closeto" else "1e-06")
        size = (bound.parts[0] if bound.kind == "keyword" else bound).number
        if size is not None and size == int(size) and "delta" not in matcher + bound.text and matcher != "near":
            bound = Term("literal", str(10 ** -max(min(size, 99), -99) / 2))
        return list(_claims("near", holds, subject, given[0], bound.parts[0] if bound.kind == "keyword" else bound))
    if relation in ("calledtimes", "calledonce"):
        calls = operation("len", Term("attribute", "calls", Term("attribute", "mock", subject)))
        return list(_claims("equal", holds, calls, given[0] if given else Term("literal", "1")))
    if relation in ("length", "empty"):
        size_of = given[0] if given and relation == "length" else Term("literal", "0")
        return list(_claims("equal", holds, operation("len", subject), size_of))
    # After the expected value of a known relation comes only a message.
    return list(_claims(relation, holds, subject, *(given[:1] if relation in _RELATIONS else given)))


def _claims(relation: str, holds: bool, subject: Term, *expected: Term) -> Iterator[Claim]:
    if relation.startswith("not "):
        relation, holds = relation[4:], not holds
    if relation in _MIRRORED and expected:
        value = expected[0]
        if _is_given(subject) and not _is_given(value):
            relation, subject, value = _MIRRORED[relation], value, subject
        if value in (TRUE, FALSE) and _is_condition(subject):
            yield from of_condition(subject, holds == (value == TRUE))
            return
        if holds and relation == "equal" and (pairs := _side_by_side(subject, value)):
            for pair in pairs:
                yield from _claims(relation, holds, *pair)
            return
        expected = value.parts[1:2] if value.called == "snapshot" and len(value.parts) > 1 else (value,)
        if value.called == "approx" and len(value.parts) > 1:
            relation, expected = "near", (value.parts[1], _tolerance(*value.parts[1:]))
        elif relation in ("<", "<=") and subject.called == "abs" and _is_difference(gap := subject.parts[-1]):
            subject, centre = sorted(gap.parts, key=lambda side: amount(side) is not None)
            relation, expected = "near", (centre, value)
        elif relation == "same" and value.kind == "literal":
            relation = "equal"
    yield Claim(relation if holds else _OPPOSITES.get(relation, f"not {relation}"), subject, expected)


def _tolerance(centre: Term, *given: Term) -> Term:
    """The widest distance that `approx` or `isclose` allows. A relative bound is scaled by the expected value."""
    bounds, scale = [], amount(centre)
    for term in given or [Term("literal", "1e-06")]:
        bound = term.parts[0] if term.kind == "keyword" else term
        if not term.text.startswith("abs") and scale is not None and bound.number is not None:
            bound = Term("literal", f"{bound.number * abs(scale):g}")
        bounds.append(bound)
    return max(bounds, key=lambda bound: bound.number or 0)


def _is_difference(term: Term) -> bool:
    return (term.kind, term.text, len(term.parts)) == ("operator", "-", 2)


def _side_by_side(subject: Term, value: Term) -> list[tuple[Term, Term]]:
    """Each computed element of a list or map that the test writes out, with the value expected for it."""
    found, wanted = dict(elements(subject) or ()), dict(elements(value) or ())
    if subject.kind != value.kind or found.keys() != wanted.keys():
        return []
    is_computed = all(part.kind != "literal" for part in found.values())
    return [(part, wanted[key]) for key, part in found.items()] if is_computed else []


def _is_condition(term: Term) -> bool:
    is_operation = term.kind == "operator" and term.text in (*_SIGNS, "not", "and", "or")
    return is_operation or term.called in _PREDICATES or _is_pattern_test(term)


def _is_pattern_test(term: Term) -> bool:
    """Whether the term is `/pattern/.test(text)`. No other literal has such a method."""
    return term.called == "test" and len(term.parts) == 2 and [one.kind for one in term.parts[0].parts] == ["literal"]


def _is_given(term: Term) -> bool:
    """Whether the term is written out, and so is the expected side of a comparison."""
    return term.kind == "literal" or (term.kind in ("list", "map") and bool(term.parts)) or term.called == "approx"
