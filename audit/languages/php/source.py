"""The namespaces, imports and declarations of a PHP file."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from audit.languages.php.declarations import DECLARATIONS, DeclarationReader, children
from audit.languages.php.facts import TYPE_KINDS, Alias, Declaration, Import, PhpFile, Scope, short_name
from audit.languages.syntax import line_of, parse, source_of, text_of, walk
from audit.languages.unread import unread_outline

if TYPE_CHECKING:
    from tree_sitter import Node

_INCLUDES = ("include_expression", "include_once_expression", "require_expression", "require_once_expression")
_OPAQUE = ("anonymous_function", "arrow_function", "anonymous_class", "array_creation_expression")
_DATA = rb"(?s)<\?php\s++return\b(?:[\s\d\[\],;=>.-]++|'[^'\\]*+(?:\\.[^'\\]*+)*+'|true\b|false\b|null\b)*+"


def is_plain_data(source: bytes) -> bool:
    """Whether a file only returns a literal, and so declares and uses nothing. Such files can have megabytes."""
    return bool(re.fullmatch(_DATA, source))


def read_php(data: bytes, members: bool = True) -> PhpFile:
    if is_plain_data(source := source_of(data)):
        return PhpFile((Scope(),), (), (), (), None)
    root = parse(source, "php")
    scopes, declarations, aliases, includes = [Scope()], list[Declaration](), list[Alias](), list[str]()
    stubs, loaded = list[Declaration](), set[str]()
    for node in _outside_declarations(root):
        reader = DeclarationReader(source, scopes[-1], members)
        if node.type == "namespace_definition":
            scopes.append(Scope(text_of(node.child_by_field_name("name")), (), line_of(node)))
        elif node.type == "namespace_use_declaration":
            scopes[-1] = scopes[-1]._replace(imports=(*scopes[-1].imports, *_imports(node)))
        elif _is_dead(node):
            bodies = children(node.child_by_field_name("body"), *DECLARATIONS)
            stubs += (found for body in bodies for found in reader.declarations(body) if found.kind in TYPE_KINDS)
        elif node.type in DECLARATIONS:
            declarations += reader.declarations(node)
        elif node.type in _INCLUDES:
            includes += [text_of(part).lstrip("/") for part in walk(node, ("string_content",))][-1:]
        elif node.type == "function_call_expression":
            function = text_of(node.child_by_field_name("function")).lstrip("\\").lower()
            values = [argument.value for argument in reader.arguments(node.child_by_field_name("arguments"))]
            if function == "class_alias" and len(values) > 1 and values[1]:
                aliases.append(Alias(values[1].lstrip("\\"), values[0] and values[0].lstrip("\\"), line_of(node)))
            elif function in ("class_exists", "interface_exists") and len(values) == 1 and values[0]:
                loaded.add(values[0])
            elif function == "define" and values and values[0]:
                declarations.append(Declaration("const", values[0].lstrip("\\"), line_of(node)))
    # A class under `if (false)` is an IDE stub for an alias of the one class that this file loads.
    originals = loaded - {stub.name for stub in stubs}
    aliases += (Alias(stub.name, min(originals) if len(originals) == 1 else None, stub.line) for stub in stubs)
    unread_line = next((unread.line for unread in unread_outline(root, source)), None)
    return PhpFile(tuple(scopes), tuple(declarations), tuple(aliases), tuple(includes), unread_line)


def _outside_declarations(root: "Node") -> Iterator["Node"]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        if node.type not in DECLARATIONS and node.type not in _OPAQUE:
            pending += reversed(node.children_by_field_name("alternative") if _is_dead(node) else node.named_children)


def _is_dead(node: "Node") -> bool:
    condition = node.child_by_field_name("condition") if node.type == "if_statement" else None
    return text_of(condition).strip("(\\ )").lower() == "false"


def _imports(node: "Node") -> Iterator[Import]:
    prefix = "".join(f"{text_of(name)}\\" for name in children(node, "namespace_name"))
    clauses = list(walk(node, ("namespace_use_clause",)))
    # In `use function a, b;` the grammar attaches the `function` keyword to the first clause only.
    shared = children(node if prefix or not clauses else clauses[0], "function", "const")
    for clause in clauses:
        kinds = children(clause, "function", "const") or shared
        for written in children(clause, "name", "qualified_name")[:1]:
            name = (prefix + text_of(written)).lstrip("\\")
            alias = text_of(clause.child_by_field_name("alias")) or short_name(name)
            yield Import(kinds[0].type if kinds else "class", alias, name, line_of(clause))
