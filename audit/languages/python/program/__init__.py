"""Reads a Python file into a `Program`: its scopes, the names that they bind, and the uses of names."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import TYPE_CHECKING

from audit.languages.python.program import definitions, expressions, statements
from audit.languages.python.program.model import OPAQUE, Binding, Program
from audit.languages.python.program.walking import Extent, Place, Walk
from audit.languages.syntax import parse, source_of, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_READERS: dict[Callable[[Walk, "Node", Place], None], str] = {
    definitions.function: "function_definition",
    definitions.class_: "class_definition",
    definitions.type_alias: "type_alias_statement",
    definitions.lambda_: "lambda",
    definitions.comprehension: "list_comprehension set_comprehension dictionary_comprehension generator_expression",
    expressions.reference: "identifier attribute member_type",
    expressions.call: "call",
    expressions.keyword: "keyword_argument",
    expressions.yield_: "yield",
    statements.block: "block",
    statements.conditional: "try_statement with_statement if_statement",
    statements.imports: "import_statement import_from_statement future_import_statement",
    statements.assignment: "assignment",
    statements.walrus: "named_expression",
    statements.loop: "for_statement while_statement",
    statements.as_pattern: "as_pattern",
    statements.case_pattern: "case_pattern",
    statements.redirection: "global_statement nonlocal_statement",
}
_BY_TYPE = {kind: reader for reader, kinds in _READERS.items() for kind in kinds.split()}
_BINDING_NOTHING = {
    *("assert_statement", "return_statement", "raise_statement", "call", "argument_list", "await", "attribute"),
    *("subscript", "type", "string", "dictionary", "list", "tuple", "comparison_operator", "binary_operator"),
}
"""These nodes are skipped for speed, unless their text contains one of `_BINDING_WORDS`."""
_BINDING_WORDS = b"for lambda yield := nstance( issubclass( attr( attr__( object( __dict__ globals( locals( vars( exec("
_BINDING_SEARCHES = [re.compile(re.escape(word)) for word in _BINDING_WORDS.split()]
_ATTRIBUTE_TARGET = rb"(?:self|cls)\.\w+[\s)\]]*[,:=]"
_DYNAMIC_MODULE_PATTERNS = (
    rb"modules\[[^\n\]]*(?:__name__|['\"][^\n\]]*\] *=[^=])",
    rb"_convert_\(",
    rb"global_enum\b",
    rb"declare_namespace\b",
)


def read_program(data: bytes, lines: tuple[int, ...]) -> Program:
    """The scopes of a file, and the uses of names on the given lines."""
    source = source_of(data)
    return walk_file(parse(source, "python"), source, lines).program


def read_near(data: bytes, lines: tuple[int, ...]) -> Program:
    """Like `read_program`, and much faster: it skips the functions that have none of the lines."""
    source = source_of(data)
    return walk_file(parse(source, "python"), source, lines, Extent.NEAR_LINES).program


def walk_file(root: "Node", source: bytes, lines: tuple[int, ...] = (), extent: Extent = Extent.ALL) -> Walk:
    """For an outline, the code inside functions is skipped unless it may assign an attribute or a global."""
    walk = Walk(lines, extent)
    word_offsets = sorted(found.start() for word in _BINDING_SEARCHES for found in word.finditer(source))
    outline = extent is Extent.OUTLINE and b"global " not in source
    stores = [found.start() for found in re.finditer(_ATTRIBUTE_TARGET, source)] if outline else []
    module = walk.scopes[walk.open("module", "", 0, None)]
    for statement in root.named_children:
        walk.visit(Place(0, len(source), statement.has_error or root.is_error), statement)
        while walk.pending:
            node, place = walk.pending.pop()
            kind = node.type
            if kind in _BINDING_NOTHING and not _spans_any(node, word_offsets) and not walk.is_on_lines(node):
                continue
            if outline and walk.scopes[place.scope].kind == "function" and not _spans_any(node, stores):
                continue
            if reader := _BY_TYPE.get(kind):
                reader(walk, node, place)
            elif node.named_child_count:
                walk.visit(place, *node.named_children)
    # Code that does not parse may bind any word in it.
    for broken in [root] if root.is_error else [child for child in root.children if child.has_error]:
        for word in re.findall(r"\w+", text_of(broken)):
            module.bindings.setdefault(word, [Binding(OPAQUE)])
    if any(re.search(pattern, source) for pattern in _DYNAMIC_MODULE_PATTERNS):
        module.marks.add("dynamic")
    return walk


def _spans_any(node: "Node", offsets: list[int]) -> bool:
    """Whether one of the sorted byte offsets lies inside the node."""
    first = bisect_left(offsets, node.start_byte)
    return first < len(offsets) and offsets[first] < node.end_byte
