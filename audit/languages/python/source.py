"""Summarises a Python module: its declarations, its imports and its `__all__`."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from audit.languages.declarations import Declaration, Import
from audit.languages.python.program import walk_file
from audit.languages.python.program.model import Binding, Scope
from audit.languages.python.program.walking import Extent, Walk
from audit.languages.python.signatures import generated_signatures, parameters_of
from audit.languages.python.standard import PLAIN_CLASS_DECORATORS, PLAIN_FUNCTION_DECORATORS
from audit.languages.syntax import line_of, parse, source_of, text_of, walk
from audit.languages.unread import Unread, unread_outline

if TYPE_CHECKING:
    from tree_sitter import Node

_BLOCKS = ("block", "if_statement", "try_statement", "with_statement", "for_statement", "while_statement")
_IMPORTS = ("import_statement", "import_from_statement")
_INTERNAL_FACTORIES = ("TypeVar", "TypeVarTuple", "ParamSpec", "getLogger", "get_logger")
_MOST_NESTED = 20
_WORD = re.compile(r"\b\w+")
_DYNAMIC = rb"\b(?:globals\(\)|sys\.modules\[|_convert_\()|(?m:^(?:exec|locals|vars)\()"
_DYNAMIC_WORDS = (b"globals()", b"sys.modules[", b"_convert_(", b"exec(", b"locals(", b"vars(")
"""Every match of `_DYNAMIC` holds one of these, which are much faster to search for."""
_EXPERIMENTAL_TAG = r"""(?m)^r?[ \t"']*@(?:alpha|experimental)\b"""
_EXPERIMENTAL_DECORATOR = r"(?i)_?(?:alpha|experimental)(?:_\w+)?"


class PythonModule(NamedTuple):
    declarations: Mapping[str, Declaration]
    imports: tuple[Import, ...]
    """The module-level imports, conditional ones included."""
    reexported: frozenset[str]
    """The imported names that the module never uses itself, or marks as exports with `import x as x`."""
    listed: tuple[str, ...] | None
    """The literal names in `__all__`, or None if the module has no `__all__`."""
    lists_more: bool
    """True if part of `__all__` is computed at run time."""
    open_ended: bool
    """True if the module may have names that its source does not show, as with `__getattr__`."""
    unread: Unread | None = None
    experimental: bool = False
    """The module's docstring marks all of it as experimental."""


def read_python(data: bytes) -> PythonModule:
    source = source_of(data)
    root = parse(source, "python")
    walked, statements = walk_file(root, source, extent=Extent.OUTLINE), list(_statements(root))
    bindings = walked.scopes[0].bindings
    imported = [(name, binding) for name, binding in _in_order(bindings) if _is_import(binding)]
    imports = [found for name, binding in imported if (found := _import(name, binding)).module != "__future__"]
    imports += [Import("*", star.text, "*", 0) for star in walked.program.stars]
    code = (node for node in statements if node.type not in _IMPORTS and not _is_comment_or_docstring(node))
    text = " ".join(map(text_of, code))
    import_text = "\n".join(text_of(node) for node in statements if node.type in _IMPORTS)
    repeated = set(re.findall(r"\b(\w+) as \1\b", import_text))
    meant = {name for name, binding in imported if not binding.incidental}
    reexported = frozenset(name for name in meant if name in repeated or not _has_word(text, name))
    deletions = (node for node in root.named_children if node.type == "delete_statement" and "[" not in text_of(node))
    deleted = {text_of(name): node.end_byte for node in deletions for name in walk(node, ("identifier",))}
    kept = {name: [b for b in found if name not in deleted or b.at > deleted[name]] for name, found in bindings.items()}
    declarations = _declarations(walked, kept, 0)
    dynamic = any(word in source for word in _DYNAMIC_WORDS) and re.search(_DYNAMIC, source)
    open_ended = root.has_error or bool(dynamic) or "__getattr__" in bindings
    listed, lists_more = _listed(statements, any(found.name == "__all__" for found in imports))
    unread = next(iter(unread_outline(root, source)), None)
    experimental = _is_documented_as_experimental(root)
    return PythonModule(declarations, tuple(imports), reexported, listed, lists_more, open_ended, unread, experimental)


def _has_word(text: str, word: str) -> bool:
    start = text.find(word)
    while start >= 0:
        found = _WORD.match(text, start)
        if found and found[0] == word:
            return True
        start = text.find(word, start + 1)
    return False


def _is_documented_as_experimental(body: "Node | None") -> bool:
    """Whether a line in the docstring of a module, class or function starts with `@alpha` or `@experimental`."""
    first = next((node for node in body.named_children if node.type != "comment"), None) if body else None
    return bool(first and _is_comment_or_docstring(first) and re.search(_EXPERIMENTAL_TAG, text_of(first)))


def _is_comment_or_docstring(node: "Node") -> bool:
    return node.type == "comment" or [child.type for child in node.children] == ["string"]


def _statements(body: "Node") -> Iterator["Node"]:
    """The statements of one scope, including those nested in `if`, `try`, `with` and loops."""
    pending = body.named_children[::-1]
    while pending:
        if (node := pending.pop()).type in _BLOCKS or node.type.endswith("_clause"):
            pending += reversed(node.named_children)
        else:
            yield node


def _listed(statements: list["Node"], is_imported: bool) -> tuple[tuple[str, ...] | None, bool]:
    """The literal names in `__all__`, and whether it has computed parts."""
    nodes = [n for n in statements if n.type == "expression_statement" and re.match(r"__all__\b", text_of(n))]
    if not nodes:
        return (() if is_imported else None), is_imported
    values = [node.children[0].child_by_field_name("right") or node for node in nodes]
    computed = any(any(walk(value, ("identifier",))) for value in values)
    names = (text_of(part) for value in values for part in walk(value, ("string_content",)))
    return tuple(dict.fromkeys(name for name in names if name.isidentifier())), computed


def _in_order(bindings: Mapping[str, list[Binding]]) -> list[tuple[str, Binding]]:
    """The bindings that ordinary statements make, each with its name, sorted by line."""
    pairs = ((name, binding) for name, found in bindings.items() for binding in found if binding.line)
    return sorted(pairs, key=lambda pair: pair[1].line)


def _is_import(binding: Binding) -> bool:
    return binding.value.form in ("module", "imported")


def _import(name: str, binding: Binding) -> Import:
    if (value := binding.value).form == "module":
        return Import(name, value.text, None, binding.line)
    return Import(name, value.parts[0].text, value.text, binding.line)


def _declarations(walked: Walk, bindings: Mapping[str, list[Binding]], depth: int) -> dict[str, Declaration]:
    """One declaration for each name that a scope defines, in source order. `depth` counts the enclosing classes."""
    found: dict[str, Declaration] = {}
    own = ((name, binding) for name, binding in _in_order(bindings) if not _is_import(binding))
    for name, binding in sorted(own, key=lambda pair: _is_global(pair[1])):
        if name not in found:
            found[name] = _declaration(walked, name, binding, depth)
        elif not _is_global(binding):
            old, new = found[name], _declaration(walked, name, binding, depth)
            # Two definitions of a name are overloads, or else alternatives of which run time picks one.
            if old.kind == new.kind == "function" and old.signatures and new.signatures:
                found[name] = old._replace(signatures=old.signatures + new.signatures)
            else:
                found[name] = Declaration(name, "variable", old.line, open_ended=True, incidental=old.incidental)
            found[name] = found[name]._replace(experimental=old.experimental or new.experimental, abstract=new.abstract)
    return found


def _is_global(binding: Binding) -> bool:
    """Whether a function makes the binding through a `global` statement."""
    return binding.incidental and not binding.at


def _declaration(walked: Walk, name: str, binding: Binding, depth: int) -> Declaration:
    value, found = binding.value, Declaration(name, "variable", binding.line, incidental=binding.incidental)
    if value.form in ("function", "class"):
        scope, node = walked.scopes[value.scope], walked.nodes[value.scope]
        decorators = {decorator.without_call.text for decorator in scope.decorators}
        plain = decorators <= PLAIN_FUNCTION_DECORATORS.union(PLAIN_CLASS_DECORATORS)
        marked = any(re.fullmatch(_EXPERIMENTAL_DECORATOR, decorator) for decorator in decorators)
        experimental = marked or _is_documented_as_experimental(node.child_by_field_name("body"))
        if value.form == "class":
            found = _class(walked, scope, node, depth, plain)
            return found._replace(incidental=binding.incidental, experimental=experimental)
        parameters = parameters_of(node, is_method=depth > 0 and "staticmethod" not in decorators)
        signatures, abstract = (parameters,) if plain else (), "abstractmethod" in decorators
        return found._replace(kind="function", signatures=signatures, experimental=experimental, abstract=abstract)
    if value[:2] == ("alias", "type"):
        return found._replace(kind="type")
    value = value.parts[-1] if value.form in ("annotated", "alias") else value
    if value.form in ("name", "attribute") and not _is_global(binding):
        return found._replace(kind="alias", bases=(value.spelling,))
    is_internal = value.form == "call" and value.parts[0].text in _INTERNAL_FACTORIES
    return found._replace(incidental=binding.incidental or is_internal)


def _class(walked: Walk, scope: Scope, node: "Node", depth: int, plain: bool) -> Declaration:
    if depth > _MOST_NESTED:
        return Declaration(scope.name, "class", line_of(node), open_ended=True)
    bases = tuple(base.spelling.partition("[")[0] for base in scope.bases if base.form != "keyword")
    meta = any(
        base[:2] == ("keyword", "metaclass") and not base.parts[0].text.endswith("ABCMeta") for base in scope.bases
    )
    members = _declarations(walked, scope.bindings, depth + 1)
    for name, binding in _in_order(scope.fields):
        if name not in members or (members[name].incidental and not binding.incidental):
            members[name] = Declaration(name, "variable", binding.line, incidental=binding.incidental)
    body = text_of(node.child_by_field_name("body"))
    dynamic = re.search(r"setattr(?<!\wsetattr)\((?:self|cls)\b", body) or any(
        word in body for word in ("__setattr__(self", "self.__dict__", "vars(self)")
    )
    hooked = "__getattr__" in members or "__getattribute__" in members
    open_ended = not plain or meta or node.has_error or bool(dynamic) or hooked
    signatures = generated_signatures(node, bases) if plain and not meta else ()
    return Declaration(scope.name, "class", line_of(node), signatures, members, bases, open_ended)
