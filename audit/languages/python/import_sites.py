"""Reads what a Python file takes from other packages: its absolute imports, and their attributes."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from audit.formats.text import decode_text
from audit.languages.imports import Imported
from audit.languages.syntax import line_of, parse, source_of, text_of, walk_to

if TYPE_CHECKING:
    from tree_sitter import Node

_HANDLED = r"\b(?:ImportError|ModuleNotFoundError|AttributeError|Exception|BaseException)\b|^except\s*+:"
_IMPORT = r"(?m)(?:^|[:;])[ \t]*+(?:from ++([\w.]++) ++)?import\b *+(\([^)]*+\)|[^\n;]*+)"
_CONDITIONAL = ("if_statement", "conditional_expression", "except_clause")
_BINDING = ("parameters", "lambda_parameters", "as_pattern_target", "pattern_list")
_ATTRIBUTES = rb"(?<![\w.])([\w\x80-\xff]++)((?:\.\w++)++)(?!\s*+=(?!=))"
_WORD_OR_DOT = re.compile(rb"[\w.\x80-\xff]")
_ASSIGNED = re.compile(rb"\s*+[:=](?!=)")
_PROBE = r"""(?:hasattr|getattr|find_spec|importorskip)\([^()'"]*+['"]([\w.]++)['"]"""


def scan_import_sites(data: bytes) -> tuple[Imported, ...]:
    """A quick text search for imports, to rule files out. It knows no lines or guards, and matches in strings too."""
    text, found = decode_text(data), list[Imported]()
    bound: dict[str, Imported] = {}
    for origin, listed in re.findall(_IMPORT, re.sub(r"#.*|\\\n", " ", text)):
        if "*" in listed:
            found.append(Imported(origin, (), 0, False))
        for name, alias in re.findall(r"([\w.]++)(?:\s++as\s++(\w++))?", listed):
            found.append(site := Imported(origin or name, (name,) if origin else (), 0, False))
            top = name.partition(".")[0]
            bound[alias or top] = site if origin or alias else site._replace(module=top)
    for name, chain in dict.fromkeys(re.findall(r"(?<![\w.])(\w++)\.([\w.]*\w)", text)):
        if name in bound:
            found.append(bound[name]._replace(names=(*bound[name].names, *chain.split("."))))
    return tuple(site for site in dict.fromkeys(found) if site.module and not site.module.startswith("."))


def read_import_sites(data: bytes) -> tuple[Imported, ...]:
    source = source_of(data)
    root, found, bound = parse(source, "python"), list[Imported](), dict[str, Imported]()
    text = source.decode(errors="replace")
    keywords = [found.start() for found in re.finditer(b"import", source)]
    for node in walk_to(root, ("import_statement", "import_from_statement"), keywords):
        for name, site, meaning in _sites(node):
            found.append(site)
            bound[name] = meaning._replace(optional=site.optional or (name in bound and bound[name] != meaning))
    matches = [match for match in re.finditer(_ATTRIBUTES, source) if match[1].decode(errors="replace") in bound]
    shadowed = {name for name in {match[1] for match in matches} if _is_rebound(name, root, source)}
    for match in matches:
        start = root.descendant_for_byte_range(*match.span(1))
        if start and start.parent and start.parent.type == "attribute" and match[1] not in shadowed:
            module, inner, _, optional = bound[match[1].decode()]
            inner += tuple(match[2].decode().split(".")[1:])
            found.append(Imported(module, inner, line_of(start), optional or _is_guarded(start, by_version=True)))
    probed = set(re.findall(_PROBE, text))
    return tuple(
        site._replace(optional=site.optional or not probed.isdisjoint((site.module.partition(".")[0], *site.names)))
        for site in found
    )


def _is_rebound(name: bytes, root: "Node", source: bytes) -> bool:
    """Whether an imported name is also a parameter or a variable, and so may stand for something else."""
    start = source.find(name)
    while start >= 0:
        end = start + len(name)
        if not _WORD_OR_DOT.match(source, end) and not (start and _WORD_OR_DOT.match(source, start - 1)):
            if _ASSIGNED.match(source, end) or source.endswith((b"for ", b"def ", b"class "), 0, start):
                return True
            node = root.descendant_for_byte_range(start, end)
            if node and node.type == "identifier" and node.parent and node.parent.type in _BINDING:
                return True
        start = source.find(name, end)
    return False


def _sites(statement: "Node") -> Iterator[tuple[str, Imported, Imported]]:
    """For each imported name: the name that it binds, what is imported, and what the bound name stands for."""
    origin, optional = text_of(statement.child_by_field_name("module_name")), _is_guarded(statement)
    if origin.startswith("."):
        return
    if origin and not statement.children_by_field_name("name"):
        yield "__all__", (site := Imported(origin, (), line_of(statement), optional)), site
    for node in statement.children_by_field_name("name"):
        name, alias = text_of(node.child_by_field_name("name") or node), text_of(node.child_by_field_name("alias"))
        site = Imported(origin or name, (name,) if origin else (), line_of(node), optional)
        top = name.partition(".")[0]
        yield alias or top, site, site if origin or alias else site._replace(module=top)


def _is_guarded(node: "Node", by_version: bool = False) -> bool:
    """Whether a failure is handled, or the code is conditional. With `by_version`, only a version check counts."""
    while outer := node.parent:
        if outer.type == "try_statement":
            handlers = (text_of(child) for child in outer.children if child.type == "except_clause")
            if any(re.search(_HANDLED, handler.partition("\n")[0]) or "ImportError" in handler for handler in handlers):
                return True
        elif outer.type == "with_statement" and re.match(r"with .*(?:suppress|import)", text_of(outer)):
            return True
        elif outer.type in _CONDITIONAL:
            test = text_of(outer.child_by_field_name("condition") or outer)
            if not by_version or re.search(r"(?i)version|hasattr|TYPE_CHECKING", test):
                return True
        node = outer
    return False
