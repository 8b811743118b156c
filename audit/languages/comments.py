"""Finds the comments of a source file, by its grammar unless the language has a scanner of its own."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from audit.languages.interface import language_of
from audit.languages.syntax import Dialect, node_at, parse

if TYPE_CHECKING:
    from tree_sitter import Node

Span = tuple[int, int]

# These also match a comment or string that is never closed, so no byte is read twice.
BLOCK_COMMENT = rb"/\*(?s:.*?)(?:\*/|\Z)"
QUOTED = rb""""(?:[^"\\\n]|\\(?s:.))*+"?|'(?:[^'\\\n]|\\(?s:.))*+'?"""


class Comments(NamedTuple):
    around: Callable[[bytes, Dialect, Sequence[int]], list[Span]]
    """Finds at least the comments that contain one of the sorted offsets, in order."""
    with_strings: Callable[[bytes], list[Span]] | None = None
    """All comments and strings, for a language whose grammar leaves some code unparsed."""
    expecting: Callable[[bytes, Dialect, Sequence[int]], set[int]] | None = None
    """Of the offsets of some comments, those in code that is faulty on purpose, as in a test of what is refused."""


def comments_around(source: bytes, dialect: Dialect, offsets: Sequence[int]) -> list[Span]:
    """The comments that contain one of the sorted offsets, in order. Other comments may be included."""
    comments = language_of(dialect).part(Comments)
    return comments.around(source, dialect, offsets) if comments else comments_in(parse(source, dialect), offsets)


def expected_faults(source: bytes, dialect: Dialect, offsets: Sequence[int]) -> set[int]:
    comments = language_of(dialect).part(Comments) if offsets else None
    return comments.expecting(source, dialect, offsets) if comments and comments.expecting else set()


def comments_in(root: "Node", offsets: Sequence[int]) -> list[Span]:
    nodes = (node_at(root, offset) for offset in offsets)
    return sorted({node.byte_range for node in nodes if node.type == "comment"})


def scanned(tokens: bytes, source: bytes, openers: tuple[bytes, ...]) -> list[Span]:
    """The matches of the regular expression `tokens` that start with one of `openers`."""
    return [token.span() for token in re.finditer(tokens, source) if token[0].startswith(openers)]


def is_outside(spans: Sequence[Span], offset: int) -> bool:
    """Whether none of the sorted spans contains the offset."""
    position = bisect_right(spans, offset, key=lambda span: span[0])
    return not position or spans[position - 1][1] <= offset
