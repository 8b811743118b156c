"""Finds the comments of scripts and components by the grammar, or by scanning tokens where the grammar fails."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from audit.languages.comments import BLOCK_COMMENT, QUOTED, Comments, Span, comments_in
from audit.languages.syntax import Dialect, node_at, parse, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_SCRIPT = rb"//.*|%b|%b|[`{}/]" % (BLOCK_COMMENT, QUOTED)
_TEMPLATE_TEXT = rb"(?:[^`\\$]|\\(?s:.)|\$(?!\{))*+(`|\$\{)?"
_REGEX_TEXT = rb"(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?"
_BEFORE_REGEX = rb"(?:\A|[(,=:\[!&|?{;>+*%~^]|\b(?:return|case|typeof|yield|await))\s*\Z"
_MARKUP = rb"(?is)<!--.*?(?:-->|\Z)|<script\b([^>]*+)>?(.*?)(?:</script|\Z)|\A---\n(.*?)(?:\n---|\Z)"
_ASSERTIONS = rb"(?:expectTypeOf|expectType|assertType|assertThrows|assertRejects|(?:assert|t)\.(?:throws|rejects))"
_THROWS = rb"(?:toThrow\w*+|rejects)"
_MOST_LEVELS = 20


def _around(source: bytes, dialect: Dialect, offsets: Sequence[int]) -> list[Span]:
    if dialect == "markup":
        return list(_in_markup(source, offsets))
    root = parse(source, dialect)
    return list(_in_script(source)) if root.has_error else comments_in(root, offsets)


def _in_script(source: bytes) -> Iterator[Span]:
    tokens, template, regex = map(re.compile, (_SCRIPT, _TEMPLATE_TEXT, _REGEX_TEXT))
    position = 0
    in_template: list[bool] = []
    while token := tokens.search(source, position):
        start, position = token.span()
        text = token[0]
        if text.startswith((b"//", b"/*")):
            yield start, position
        elif text == b"{":
            in_template.append(False)
        elif text == b"`" or (text == b"}" and in_template and in_template.pop()):
            if rest := template.match(source, position):
                position = rest.end()
                in_template += [True] if rest[1] == b"${" else []
        elif text == b"/" and re.search(_BEFORE_REGEX, source[max(start - 80, 0) : start]):
            position = literal.end() if (literal := regex.match(source, position)) else position


def _in_markup(source: bytes, offsets: Sequence[int]) -> Iterator[Span]:
    for part in re.finditer(_MARKUP, source):
        if part.lastindex is None:
            yield part.span()
            continue
        start, end = part.span(part.lastindex)
        if inside := [offset - start for offset in offsets[bisect_left(offsets, start) : bisect_left(offsets, end)]]:
            dialect = "tsx" if re.search(rb"lang=.?[jt]sx", part[1] or b"") else "typescript"
            spans = _around(source[start:end], dialect, inside)
            yield from ((start + first, start + last) for first, last in spans)


def _expecting(source: bytes, dialect: Dialect, offsets: Sequence[int]) -> set[int]:
    if dialect == "markup":
        return set()
    root = parse(source, dialect)
    comments = {offset: node_at(root, offset) for offset in offsets}
    return {offset for offset, comment in comments.items() if _is_expected(source, comment)}


def _is_expected(source: bytes, comment: "Node") -> bool:
    """Whether the code below a comment never runs, or belongs to an assertion about a type or a thrown error."""
    below = source[comment.end_byte : comment.end_byte + 300].lstrip().partition(b"\n")[0]
    if re.match(rb"(?:await\s++)?(?:%b\b|expect\(.*\)\s*+\.%b\b)" % (_ASSERTIONS, _THROWS), below):
        return True
    inner = comment
    for _ in range(_MOST_LEVELS):
        if (outer := inner.parent) is None:
            break
        if outer.type == "if_statement" and inner == outer.child_by_field_name("consequence"):
            if text_of(outer.child_by_field_name("condition")) == "(false)":
                return True
        elif outer.type == "member_expression":
            if re.fullmatch(_THROWS, text_of(outer.child_by_field_name("property")).encode()):
                return True
        elif outer.type == "call_expression" and re.match(
            _ASSERTIONS, source[outer.start_byte : outer.start_byte + 30]
        ):
            return True
        inner = outer
    return False


PART = Comments(_around, expecting=_expecting)
