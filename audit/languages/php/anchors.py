"""The PCRE patterns that a PHP file validates with."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from audit.languages.anchors import Anchors, LooseAnchor, enclosing_function, is_newline_free, raises_on_miss
from audit.languages.literals import argument, call_around, called, field, strings, value_of
from audit.languages.regex_anchors import loose_end
from audit.languages.syntax import ancestors, line_of, parse, parts, source_of, text_of, walk
from audit.languages.unread import require_read

if TYPE_CHECKING:
    from tree_sitter import Node

_START = rb"""['"\n][ \t]*+[^\w\s\\]\s*+(?:\(\?\w++\))?(?:\^|\\\\?A)"""
_END = rb"""\$\s*+[^\w\s\\'"][a-ln-zA-CE-Z]*+['"\n]"""
_NO_VALIDATION = (
    rb"preg_(?:(?:replace\w*+|split|grep|match_all)\('(?:[^'\\\n]|\\.)*+|match\('(?:[^'\\\n^]|\\(?!\\?A).)*+)',"
)
"""A pattern that goes straight to a function that validates nothing, or that has no anchor at its start."""
_CLOSERS = {"(": ")", "{": "}", "[": "]", "<": ">"}
_RULES = ("regex", "regularexpression", "regexvalidator", "matchregularexpression")
_REFERENCES = (
    "class_constant_access_expression",
    "member_access_expression",
    "scoped_property_access_expression",
    "variable_name",
    "argument",
)


def read_php_anchors(data: bytes) -> tuple[LooseAnchor, ...]:
    if b"^" not in data and not (b"\\A" in data and b"preg_" in data):
        return ()
    source = source_of(data)
    rest = re.sub(_NO_VALIDATION, b"", source)
    if not (re.search(rb"\\Z(?!\w)", rest) or re.search(_END, rest)) or not re.search(_START, rest):
        return ()
    require_read(root := parse(source, "php"), source, bodies=True)
    return tuple(_validators(root, source))


def _validators(root: "Node", source: bytes) -> Iterator[LooseAnchor]:
    for node in strings(root, [end.start() for end in re.finditer(rb"\$(?![\w{])|\\Z", source)]):
        text = value_of(node).strip()
        if not text or text[0].isalnum() or text[0] in "_\\":
            continue
        body, _, flags = text[1:].rpartition(_CLOSERS.get(text[0], text[0]))
        if not re.fullmatch(r"[imsxADSUXJunr]*", flags):
            continue
        anchor = loose_end(body, flags, (r"\Z",) if "D" in flags else ("$", r"\Z"))
        if anchor and _validates(root, node, body):
            yield LooseAnchor(line_of(node), text, anchor)


def _validates(root: "Node", node: "Node", body: str) -> bool:
    if (call := call_around(node)) and called(call) == "sprintf":
        node = call
    holder = node.parent
    if holder is None or holder.type not in ("const_element", "property_element", "assignment_expression"):
        return _is_validation(node)
    uses = list(_uses(root, holder))
    if uses or holder.type != "const_element":
        return any(map(_is_validation, uses))
    # Other files may use this constant. A pattern without capture groups is good only for validating.
    private = any(text_of(part).lower() == "private" for part in parts(holder.parent))
    return not private and not re.search(r"(?<!\\)\((?!\?[:=!])", body)


def _uses(root: "Node", holder: "Node") -> Iterator["Node"]:
    name = text_of(parts(holder)[0])
    if holder.type == "assignment_expression":
        scope, spellings = root if "->" in name or "::" in name else enclosing_function(holder), {name}
    else:
        owner = next((above for above in ancestors(holder) if field(above, "body") and field(above, "name")), None)
        in_type = owner is not None and owner.type != "namespace_definition"
        scope = owner if owner and in_type else root
        spellings = {f"{prefix}::{name}" for prefix in ("self", "static", text_of(field(owner, "name")))}
        spellings.add(f"$this->{name[1:]}" if name.startswith("$") else name)
    for node in walk(scope, _REFERENCES):
        use = parts(node)[-1] if node.type == "argument" and parts(node) else node
        if use.parent != holder and text_of(use) in spellings:
            yield use


def _is_validation(pattern: "Node") -> bool:
    if (call := call_around(pattern)) is None:
        return False
    if called(call) != "preg_match":
        return called(call) in _RULES and text_of(argument(call, -1, "match")).lower() != "false"
    if argument(call, 0, "pattern") != pattern or is_newline_free(argument(call, 1, "subject")):
        return False
    return argument(call, 2, "matches") is None or raises_on_miss(call)


PART = Anchors(read_php_anchors, r"End the pattern with \z.")
