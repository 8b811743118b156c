"""Terms: one small form for the code of every language, and for the values that the code computes."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from operator import add, mul, sub, truediv

from audit.languages.suites.model import Words

_LARGEST = 3000
_NAMED = {"literal", "name", "import", "attribute", "operator", "class"}
SYNONYMS = {"createStub": "createMock", "MagicMock": "Mock"}
_ARITHMETIC = {"+": add, "-": sub, "*": mul}
_FALSY = {"false", "null", "undefined", "0", '"'}


class Term:
    """Terms are equal if their kinds, texts and parts are. A string literal's text starts with a double quote."""

    def __init__(self, kind: str, text: str = "", *parts: "Term", line: int = 0) -> None:
        self.kind, self.text, self.parts, self.line = kind, text, parts, line
        key, size, holds_closure = hash((kind, text)), 1, kind == "closure"
        for part in parts:
            key, size = hash((key, part.key)), size + part.size
            holds_closure |= part.holds_closure
        self.key: int = key
        self.size: int = size
        self.holds_closure: bool = holds_closure

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self.key == other.key

    def __hash__(self) -> int:
        return self.key

    def walk(self) -> Iterator["Term"]:
        waiting = [self]
        while waiting:
            yield (term := waiting.pop())
            waiting += term.parts

    def holds(self, part: "Term") -> bool:
        """Whether `part` is this term or lies in it. A term that is used in many places is searched once."""
        waiting, seen = [self], set()
        while waiting:
            if (term := waiting.pop()).key == part.key:
                return True
            if term.size > part.size and term.key not in seen:
                seen.add(term.key)
                waiting += term.parts
        return False

    @cached_property
    def words(self) -> Words:
        """The names, operators and literals in order. The name of a keyword argument starts with `=`."""
        parts = self.parts
        if self.kind == "attribute" and _is_module(parts[0]):
            # `shop.total` and an imported `total` are the same function.
            parts = ()
        inner = tuple(chain.from_iterable([part.words for part in parts]))
        if self.kind in _NAMED:
            return (*inner, SYNONYMS.get(self.text, self.text))
        if self.kind == "keyword":
            return (f"={self.text}", *inner)
        return inner or (("[]",) if self.kind in ("list", "map") else ())

    @cached_property
    def topic(self) -> frozenset[str]:
        """The distinct words, without the names of keyword arguments."""
        return frozenset(word for word in self.words if word[:1] != "=")

    @cached_property
    def objects(self) -> frozenset["Term"]:
        """The values in the term whose state a statement could change."""
        own = [self] if self.kind in ("call", "list", "map", "given", "digest") else []
        return frozenset(own).union(
            *[part.objects for part in self.parts if part.parts or part.kind in ("list", "map")]
        )

    @property
    def name(self) -> str:
        """The last name of a callee."""
        return self.text if self.kind in ("name", "import", "attribute") else ""

    @property
    def called(self) -> str:
        return self.parts[0].name if self.kind == "call" else ""

    @property
    def number(self) -> float | None:
        try:
            return float(self.text) if self.kind == "literal" else None
        except ValueError:
            return None

    @property
    def truth(self) -> bool | None:
        return self.text not in _FALSY if self.kind == "literal" else None


def _is_module(term: Term) -> bool:
    return (term.kind == "import" and term.text.islower()) or term.name in ("jest", "vi")


NOTHING, SELF = Term("block"), Term("self")
_DATA = Term("name", "…")
TRUE, FALSE, NULL = (Term("literal", text) for text in ("true", "false", "null"))


def bounded(value: Term) -> Term:
    """The value, or only its distinct words. Variables that are built from each other would grow exponentially."""
    if value.size <= _LARGEST or (value.kind in ("list", "map") and value.size <= _LARGEST * 30):
        return value
    # A table of this size is data, like a file that the test reads.
    parts = (_DATA if part.kind in ("list", "map") and part.size > _LARGEST else part for part in value.parts)
    if (value := Term(value.kind, value.text, *parts)).size <= _LARGEST:
        return value
    return _digest(value)


@lru_cache(maxsize=256)
def _digest(value: Term) -> Term:
    """Every test that calls a long helper builds the same value again, so the result is kept."""
    words = tuple(sorted(set(value.words)))
    digest = Term("digest", "…")
    digest.words, digest.key, digest.size = words, hash(words), len(words)
    return digest


def operation(sign: str, *operands: Term) -> Term:
    """The result of an operator, worked out where the operands are literals."""
    first, last = operands[0], operands[-1]
    if sign == "not" and first.truth is not None:
        return FALSE if first.truth else TRUE
    if sign in ("and", "or") and first.truth is not None:
        return last if first.truth == (sign == "and") else first
    if len(operands) == 2 and first.kind == last.kind == "literal":
        if sign in ("==", "is", "~=", "!=", "is not", "!~="):
            return TRUE if (first == last) == (sign in ("==", "is", "~=")) else FALSE
        if sign in ("+", ".") and first.text[0] == last.text[0] == '"' and len(first.text) < _LARGEST * 30:
            return Term("literal", first.text + last.text[1:])
        if sign in _ARITHMETIC and all(one.text.isdecimal() and len(one.text) < 20 for one in operands):
            return Term("literal", str(_ARITHMETIC[sign](int(first.text), int(last.text))))
    if sign == "-" and len(operands) == 1 and first.number is not None:
        return Term("literal", f"-{first.text}".removeprefix("--"))
    return Term("operator", sign, *operands)


def amount(term: Term) -> float | None:
    """The value of a number, or of arithmetic on numbers such as `1 / 3`."""
    if term.kind != "operator" or len(term.parts) != 2:
        return term.number
    left, right = map(amount, term.parts)
    work = truediv if term.text == "/" and right else _ARITHMETIC.get(term.text)
    return work(left, right) if work and left is not None and right is not None else None


def elements(value: Term) -> list[tuple[Term, Term]] | None:
    """The keys and values of a literal list or map. None if they are not known."""
    if value.kind not in ("list", "map") or any(part.kind == "spread" for part in value.parts):
        return None
    parts = merged([value]).parts if value.parts and value.parts[0].kind == "keyword" else value.parts
    return [
        (part.parts[0], part.parts[1]) if part.kind == "pair" else (Term("literal", str(place)), part)
        for place, part in enumerate(parts)
    ]


def merged(values: Iterable[Term]) -> Term:
    """One map of maps, pairs and keyword arguments. A later key replaces an earlier one, and order does not count."""
    entries = (part for value in values for part in (value.parts if value.kind in ("map", "list") else [value]))
    pairs = [
        Term("pair", "", Term("literal", f'"{one.text}'), *one.parts) if one.kind == "keyword" else one
        for one in entries
    ]
    if all(pair.kind == "pair" for pair in pairs):
        pairs = sorted({pair.parts[0].key: pair for pair in pairs}.values(), key=lambda pair: pair.parts[0].text)
    return Term("map", "", *pairs)


def item(value: Term, key: Term) -> Term:
    if value.kind == "list" and key.text.isdecimal() and all(part.kind != "spread" for part in value.parts):
        return next(iter(value.parts[int(key.text[:9]) :]), Term("index", "", value, key))
    known = dict(elements(value) or ())
    return known.get(key) or Term("index", "", value, key)


def shown(term: Term) -> str:
    """The term as code, for a message."""
    parts = [shown(part) for part in term.parts]
    if term.kind == "call":
        return f"{parts[0]}({', '.join(parts[1:])})"
    if term.kind == "operator":
        return f" {term.text} ".join(parts) if len(parts) == 2 else f"{term.text}({', '.join(parts)})"
    forms = {
        "literal": term.text + '"' if term.text.startswith('"') else term.text,
        "attribute": ".".join([*parts, term.text]),
        "keyword": "=".join([term.text, *parts]),
        "pair": ": ".join(parts),
        "assign": " = ".join(parts),
        "index": "[".join(parts) + "]",
        "list": f"[{', '.join(parts)}]",
        "map": f"{{{', '.join(parts)}}}",
        "self": "self",
        "class": f"the test's own {term.text}",
    }
    return forms.get(term.kind) or ", ".join(parts) or term.text
