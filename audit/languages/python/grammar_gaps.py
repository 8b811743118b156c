"""Valid Python that the grammar rejects."""

import re
from collections.abc import Iterator

from audit.languages.grammar_gaps import NAME, Gap, GrammarGaps, Respelling, respellings
from audit.model import Unverified

_MOST_INDENTS = 300
_MOST_RESCANNED = 200_000_000
_GAPS = (
    # f"{a:=^10}"
    Gap(rb"\{[\w.]++:(=)[<>^+#]", b"0"),
    # return *a, *[b]
    Gap(rb"""(?:[,=\[]|\b(?:return|yield|in))\s*+(\*)(?=[\[({"'])""", b"+"),
    # b'\N'
    Gap(rb"""\b[bB]['"](?:[^'"\\\n]|\\[^NuU])*+(\\[NuU])""", NAME),
    # A line inside brackets that ends in an operator, where the next is indented less than the block.
    Gap(rb"(?m)^    [^#\n]*(?:[-+*/%.|&]|\b(?:and|or|not|in|if|else))(\n )(?! {3})", b"\\\n"),
)


def _type_parameter_defaults(source: bytes) -> Iterator[Respelling]:
    """The default in `class Box[T = int]` is read as a bound."""
    depth = 0
    opening = rb"(?m)^[ \t]*+((?:async +)?def|class|type) ++[^\s\[(:=]++ *+\["
    for token in re.finditer(opening + rb"""|#.*+|"[^"\n]*+"|'[^'\n]*+'|[][(){}]|= *+\*?""", source):
        if token[1]:
            depth = 1
        elif depth == 1 and token[0].startswith(b"="):
            yield token.start(), b":".ljust(len(token[0]))
        elif depth:
            depth += (token[0] in b"[({") - (token[0] in b"])}")


def _require_parsable(source: bytes) -> None:
    # The grammar's scanner overruns a buffer at some 400 levels, which kills the process. Python allows 100.
    if len(set(re.findall(rb"\n([ \t\f]*+(?:\\\n[ \t\f]*+)*+)", source))) > _MOST_INDENTS:
        raise Unverified(f"it has over {_MOST_INDENTS} depths of indentation and was not parsed; flatten it")
    # From each comment line, the scanner reads on to the end of the whole block.
    may_be_long = len(source) * source.count(b"\n") > _MOST_RESCANNED
    blocks = re.findall(rb"(?m)^[ \t]*+#.*+(?:\s*+#.*+)*+", source) if may_be_long else ()
    if sum(len(block) * block.count(b"\n") for block in blocks) > _MOST_RESCANNED:
        raise Unverified("it has thousands of comment lines in a row and was not parsed; shorten the comment")


PART = GrammarGaps(
    lambda source, dialect: (*respellings(source, _GAPS), *_type_parameter_defaults(source)), _require_parsable
)
