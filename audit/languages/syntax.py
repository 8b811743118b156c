"""Source code as a syntax tree. A grammar is loaded when its first file is parsed.

Grammars lack some newer syntax. `parse` works around the known gaps, so an error node does not prove that the code is
invalid. Trees can be very deep: use `walk` or `node_at`, and no recursion.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from audit.formats.nesting import check_brackets
from audit.formats.text import decode_text
from audit.languages.grammar_gaps import GrammarGaps, Respelling
from audit.languages.interface import grammars, language_of, languages
from audit.languages.node_types import NodeTypes

if TYPE_CHECKING:
    import tree_sitter
    from tree_sitter import Node

Dialect = str
"""The name of a `Grammar`, such as `tsx`."""

LANGUAGES = {extension: dialect for dialect, grammar in grammars().items() for extension in grammar.extensions.split()}
NODES = NodeTypes(
    *(frozenset[str]().union(*kind) for kind in zip(*(one.nodes for one in languages().values()), strict=True))
)
"""The node types of all languages together, so that one algorithm reads any tree."""
_recent: dict[tuple[bytes, Dialect], "Node"] = {}
"""The latest trees, oldest first. Several invariants read a package's edited files, one after the other."""
_MOST_KEPT = 300
_MOST_KEPT_BYTES = 3 << 20
"""A tree takes about 20 times the size of its source."""
_LARGE = 1024 * 1024
_MOST_BRACKETS = 10_000


def dialect_of(path: str) -> Dialect | None:
    """The dialect of a file by its extension, in any letter case."""
    _, dot, extension = path.rpartition(".")
    return LANGUAGES.get(extension.lower()) if dot else None


def script_language(data: bytes) -> Dialect | None:
    """The dialect of a file without an extension, by its first line."""
    line = data[:200].removeprefix(b"\xef\xbb\xbf").partition(b"\n")[0]
    # Backwards, so that `node --import tsx` is TypeScript: a language lists its plain dialect first.
    for grammar in reversed(grammars().values()):
        programs = b"|".join(grammar.interpreters.encode().split())
        is_run = programs and re.match(rb"#!.*[/ ](?:%b)[\d.]*(?!\S)" % programs, line)
        if is_run or (grammar.opening and line.startswith(grammar.opening)):
            return grammar.dialect
    return None


def source_of(data: bytes) -> bytes:
    """The file as UTF-8 with plain newlines. Offsets in a tree refer to this."""
    plain = data.isascii() and b"\r" not in data and b"\0" not in data[:4]
    return data if plain else decode_text(data).encode()


def code_of(data: bytes, dialect: Dialect) -> bytes:
    """The text to parse. Of a file that embeds code in markup, only the code is kept, at the same line numbers."""
    source = source_of(data)
    if not (pattern := grammars()[dialect].scripts):
        return source
    scripts, done = [], 0
    for part in re.finditer(pattern, source):
        if part.lastindex:
            scripts += [b"\n" * source.count(b"\n", done, part.start(part.lastindex)), part[part.lastindex]]
            done = part.end(part.lastindex)
    return b"".join(scripts)


def searchable(data: bytes) -> bytes:
    """The file as bytes that can be searched for ASCII words. Only wide encodings, such as UTF-16, need decoding."""
    return source_of(data) if b"\0" in data[:4] or data.startswith((b"\xff\xfe", b"\xfe\xff")) else data


def parse(source: bytes, dialect: Dialect) -> "Node":
    """Parses the result of `source_of` or `code_of`. Raises Unverified for a file that would crash the parser."""
    root = _recent.pop((source, dialect), None) or _parse(source, dialect)
    _recent[source, dialect] = root
    # Audits in other threads may add and drop trees meanwhile, so this works on a copy of the keys.
    kept = list(_recent)
    while len(kept) > _MOST_KEPT or sum(len(text) for text, _ in kept) > _MOST_KEPT_BYTES:
        _recent.pop(kept.pop(0), None)
    # A node holds on to the children that it was asked for, so the kept one is never handed out.
    return root.walk().node or root


def _parse(source: bytes, dialect: Dialect) -> "Node":
    # Each open bracket costs the parser hundreds of bytes, and it dies when memory runs out.
    if len(source) > _LARGE:
        check_brackets(source, _MOST_BRACKETS)
    gaps = gaps_of(dialect)
    gaps.require_parsable(source)
    root = _parse_respelled(source, dialect, ())
    if root.has_error:
        root = _bridged(root, source, dialect, gaps.respellings(source, dialect))
    if root.has_error and (fallback := gaps.fallback(source, dialect)):
        root = min(root, _bridged(_parse_respelled(source, fallback[0], ()), source, *fallback), key=_error_bytes)
    return root


def gaps_of(dialect: Dialect) -> GrammarGaps:
    return language_of(dialect).part(GrammarGaps) or GrammarGaps()


def errors_in(root: "Node", exempt: Callable[["Node"], "Node | None"] = lambda _: None) -> Iterator["Node"]:
    """The outermost nodes that the grammar marks as errors or as missing, in the order of the source.

    `exempt` gives the child of a node that is not to be searched.
    """
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in reversed(node.children) if child.has_error]
        if not inner:
            yield node
        skipped = exempt(node)
        pending += (child for child in inner if child != skipped)


def _bridged(root: "Node", source: bytes, dialect: Dialect, respellings: Iterable[Respelling]) -> "Node":
    """The best tree that respelling gives: first on the lines of the errors alone, then in the whole file."""
    everywhere = list(respellings)
    if not everywhere:
        return root
    starts = [0, *(found.end() for found in re.finditer(rb"\n", source))]
    lines = {line for node in errors_in(root) for line in range(line_of(node), node.end_point[0] + 2)}
    near = [edit for edit in everywhere if bisect_right(starts, edit[0]) in lines]
    for edits in (near, everywhere) if near != everywhere else (near,):
        if edits and root.has_error:
            root = min(root, _parse_respelled(source, dialect, edits), key=_error_bytes)
    return root


def _error_bytes(root: "Node") -> int:
    return sum(node.end_byte - node.start_byte + 1 for node in errors_in(root))


def _parse_respelled(source: bytes, dialect: Dialect, edits: Sequence[Respelling]) -> "Node":
    from tree_sitter import Parser

    parser = Parser(_grammar(dialect))
    if not edits:
        return parser.parse(source).root_node
    buffer = bytearray(source)
    for offset, text in edits:
        buffer[offset : offset + len(text)] = text
    root = parser.parse(buffer).root_node
    # Nodes read their text from the buffer on demand, so restoring it hides the respellings.
    buffer[:] = source
    return root


@cache
def _grammar(dialect: Dialect) -> "tree_sitter.Language":
    import tree_sitter

    module, function = grammars()[dialect].loader.split(":")
    return tree_sitter.Language(getattr(import_module(module), function)())


def walk(root: "Node", types: Collection[str]) -> Iterator["Node"]:
    """The nodes of these types in the order of the source, also those inside error nodes and each other."""
    cursor = root.walk()
    while True:
        if (node := cursor.node) is not None and node.type in types:
            yield node
        if not cursor.goto_first_child():
            while not cursor.goto_next_sibling():
                if not cursor.goto_parent():
                    return


def walk_to(root: "Node", types: Collection[str], offsets: Sequence[int]) -> Iterator["Node"]:
    """Like `walk`, but yields only the nodes that contain one of these sorted offsets."""
    pending = [root]
    while pending:
        node = pending.pop()
        if bisect_left(offsets, node.start_byte) < bisect_left(offsets, node.end_byte):
            if node.type in types:
                yield node
            pending += reversed(node.children)


def parts(node: "Node | None") -> list["Node"]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def ancestors(node: "Node") -> Iterator["Node"]:
    above = node.parent
    while above:
        yield above
        above = above.parent


def node_at(root: "Node", offset: int) -> "Node":
    """The smallest node around a byte."""
    return root.descendant_for_byte_range(offset, offset + 1) or root


def text_of(node: "Node | None") -> str:
    return (node.text or b"").decode("utf-8", "replace") if node else ""


def line_of(node: "Node") -> int:
    # Some releases of the binding free the number behind `.row` too early, and indexing is safe in all.
    return node.start_point[0] + 1
