"""Source code as a syntax tree. A grammar is loaded when its first file is parsed.

Grammars lag their languages, so an error node never proves that a file is wrong. Trees can be very deep: use `walk`
or `node_at`, and no recursion.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from audit.model import Unverified
from audit.readers.nesting import check_brackets
from audit.readers.text import decode_text

if TYPE_CHECKING:
    import tree_sitter
    from tree_sitter import Node

Language = Literal["php", "python", "javascript", "typescript", "tsx", "cpp", "markup"]
"""`markup` is a Vue, Svelte or Astro component. It has no grammar, and holds scripts."""

_EXTENSIONS: dict[Language, str] = {
    "php": "php phtml inc phpt module install theme",
    "python": "py pyi pyw",
    "javascript": "js jsx mjs cjs",
    "typescript": "ts mts cts",
    "tsx": "tsx",
    "cpp": "c h cc hh cpp hpp cxx hxx c++ h++ ipp inl tpp tcc ixx cppm cu cuh mm",
    "markup": "vue svelte astro",
}
LANGUAGES = {extension: language for language, listed in _EXTENSIONS.items() for extension in listed.split()}

_INTERPRETERS: dict[Language, bytes] = {
    "php": rb"php",
    "python": rb"python|pypy|uv",
    "typescript": rb"ts-node|tsx|deno|bun",
    "javascript": rb"node|nodejs|zx",
}
_GRAMMARS: dict[Language, tuple[str, str]] = {
    "php": ("tree_sitter_php", "language_php"),
    "python": ("tree_sitter_python", "language"),
    "javascript": ("tree_sitter_javascript", "language"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "cpp": ("tree_sitter_cpp", "language"),
}
_SCRIPTS = rb"(?is)<!--.*?(?:-->|\Z)|<script\b[^>]*+>?(.*?)(?:</script|\Z)|\A---\n(.*?)(?:\n---|\Z)"
_MOST_INDENTS = 300
_LARGE = 1024 * 1024
_MOST_BRACKETS = 10_000
_MOST_RESCANNED = 200_000_000


def language_of(path: str) -> Language | None:
    """By the extension, in any letter case."""
    _, dot, extension = path.rpartition(".")
    return LANGUAGES.get(extension.lower()) if dot else None


def script_language(data: bytes) -> Language | None:
    """By the first line, for a file without an extension."""
    line = data[:200].removeprefix(b"\xef\xbb\xbf").partition(b"\n")[0]
    if not line.startswith(b"#!"):
        return "php" if line.startswith(b"<?php") else None
    found = (name for name, words in _INTERPRETERS.items() if re.search(rb"[/ ](?:%b)[\d.]*(?!\S)" % words, line))
    return next(found, None)


def source_of(data: bytes) -> bytes:
    """The file as UTF-8 with plain newlines. Offsets in a tree refer to this."""
    plain = data.isascii() and b"\r" not in data and b"\0" not in data[:4]
    return data if plain else decode_text(data).encode()


def code_of(data: bytes, language: Language) -> bytes:
    """The source. Of a component only the scripts are left, on their own lines."""
    source = source_of(data)
    if language != "markup":
        return source
    scripts, done = [], 0
    for part in re.finditer(_SCRIPTS, source):
        if part.lastindex:
            scripts += [b"\n" * source.count(b"\n", done, part.start(part.lastindex)), part[part.lastindex]]
            done = part.end(part.lastindex)
    return b"".join(scripts)


def searchable(data: bytes) -> bytes:
    """Bytes in which a word of ASCII is found if `source_of` has it. Few files need decoding for that."""
    return source_of(data) if b"\0" in data[:4] or data.startswith((b"\xff\xfe", b"\xfe\xff")) else data


def parse(source: bytes, language: Language) -> "Node":
    """The root node for what `source_of` gave. Raises Unverified for a file that the grammar would not survive."""
    from tree_sitter import Parser

    # Each open bracket costs the parser hundreds of bytes, and it dies when memory runs out.
    if len(source) > _LARGE:
        check_brackets(source, _MOST_BRACKETS)
    if language == "python":
        _require_tame_python(source)
    return Parser(_grammar(language)).parse(source).root_node


@cache
def _grammar(language: Language) -> "tree_sitter.Language":
    import tree_sitter

    module, function = _GRAMMARS[language]
    return tree_sitter.Language(getattr(import_module(module), function)())


def _require_tame_python(source: bytes) -> None:
    # The grammar's scanner overruns a buffer at some 400 levels, which kills the process. Python allows 100.
    if len(set(re.findall(rb"\n((?:[ \t\f]|\\\n)*+)", source))) > _MOST_INDENTS:
        raise Unverified(f"it has over {_MOST_INDENTS} depths of indentation and was not parsed; flatten it")
    # From each comment line, the scanner reads on to the end of the whole block.
    blocks = re.findall(rb"(?m)^[ \t]*+#.*+(?:\s*+#.*+)*+", source)
    if sum(len(block) * block.count(b"\n") for block in blocks) > _MOST_RESCANNED:
        raise Unverified("it has thousands of comment lines in a row and was not parsed; shorten the comment")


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
    """As `walk`, but only the nodes around one of these sorted offsets."""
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
