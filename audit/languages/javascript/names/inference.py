"""Infers the types of JavaScript and TypeScript expressions from explicit declarations. Anything else is unknown."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from audit.languages.declarations import Import
from audit.languages.javascript.declarations import field, unquoted
from audit.languages.javascript.names.modules import exports_of, imported
from audit.languages.javascript.names.narrowing import Callee, guards
from audit.languages.javascript.names.scripts import Script, types_or_values
from audit.languages.javascript.names.shapes import Kind, Shape, Value, awaited, contents, joined, outline
from audit.languages.javascript.scopes import CLASSES, FUNCTIONS, NAMESPACES, PARAMETERS, has_child
from audit.languages.syntax import ancestors, parts, text_of, walk
from audit.views.derived import anything, derived
from audit.views.package import RepositoryView

if TYPE_CHECKING:
    from tree_sitter import Node

_MOST_DEPTH = 60
_ERROR_MEMBERS = ("name", "message", "stack", "cause", "captureStackTrace", "stackTraceLimit", "prepareStackTrace")
# Generic types that have no member which their first argument lacks.
_LIKE_ARGUMENT = (
    *("Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit", "NoInfer"),
    *("SinonStubbedInstance", "Mocked", "MockedObject"),
)
_HOLDERS: dict[str, Kind] = {"Array": "array", "ReadonlyArray": "array", "Promise": "promise", "PromiseLike": "promise"}
_ITERATING = ("map", "flatMap", "forEach", "filter", "find", "findIndex", "some", "every")
_FIELDS = ("public_field_definition", "field_definition")


class Members(NamedTuple):
    names: frozenset[str]
    open_ended: bool


class Inference:
    def __init__(self) -> None:
        anything()
        self._known: dict[object, Value] = {}
        self._depth = 0

    def _once(self, key: object, work: Callable[[], Value]) -> Value:
        """Caches an inference step. A cycle, or a chain too deep for the stack, gives None (unknown)."""
        if key not in self._known and self._depth < _MOST_DEPTH:
            self._known[key] = None
            self._depth += 1
            try:
                self._known[key] = work()
            finally:
                self._depth -= 1
        return self._known.get(key)

    def value(self, script: Script, node: "Node | None") -> Value:
        """The inferred type of an expression, or the type that a type annotation denotes."""
        if node is None or node.type not in _RULES:
            return None
        return self._once((script, node.id), lambda: _RULES[node.type](self, script, node))

    def receiver(self, script: Script, node: "Node | None") -> Value:
        """The inferred type of an expression, or None if an earlier type guard may have narrowed it."""
        found = self.value(script, node)
        if node and found and any(shape.kind in ("instance", "object", "array") for shape in found):
            return None if any(self._narrows(script, callee) for callee in guards(script, node)) else found
        return found

    def _narrows(self, script: Script, callee: Callee) -> bool:
        functions = self.value(script, callee.node)
        if not functions or any(shape.kind != "function" for shape in functions):
            return callee.likely
        stated = [shape.node.child_by_field_name("return_type") for shape in functions if shape.node]
        return any(node.type != "type_annotation" if node else callee.likely for node in stated)

    def members(self, value: tuple[Shape, ...]) -> Members:
        names, open_ended = set[str](), False
        for shape in self.family(value):
            if shape is None or shape.kind in ("function", "array", "promise"):
                open_ended = True
            elif shape.kind == "module":
                exports = exports_of(shape.script)
                names.update(exports.known)
                open_ended = open_ended or exports.open_ended
            else:
                names.update(_ERROR_MEMBERS if shape.kind == "error" else _own(shape))
                open_ended = open_ended or _is_open(shape)
        return Members(frozenset(names), open_ended)

    def family(self, value: tuple[Shape, ...]) -> Iterator[Shape | None]:
        queue: list[Shape | None] = list(value)
        for shape in queue:
            yield shape
            for base in self._bases(shape) if shape else ():
                queue += [part for part in base or [None] if part not in queue]

    def _bases(self, shape: Shape) -> Iterator[Value]:
        if shape.node and shape.kind in ("class", "instance", "object"):
            for base in outline(shape.script, shape.node, shape.kind == "class").bases:
                found = self.value(shape.script, base)
                yield _instances(found) if shape.kind == "instance" and shape.node.type in CLASSES else found

    def member(self, value: Value, name: str, as_type: bool = False) -> Value:
        if not value:
            return None
        having = [shape for shape in value if name in (found := self.members((shape,))).names or found.open_ended]
        return joined(self._member(shape, name, as_type) for shape in having) if having else None

    def _member(self, shape: Shape, name: str, as_type: bool) -> Value:
        def work() -> Value:
            if shape.kind == "module":
                return self._export(shape.script, name, as_type)
            own = _own(shape).get(name, [])
            if shape.kind == "namespace":
                return self._declared(shape.script, types_or_values(own, as_type), as_type)
            values = [self._property(shape.script, node) for node in own]
            if not own or shape.kind == "object":
                inherited = joined(self._bases(shape))
                if inherited is None or name in self.members(inherited).names or not own:
                    values.append(self.member(inherited, name))
            return joined(values)

        return self._once((shape, name, as_type), work)

    def _property(self, script: Script, node: "Node") -> Value:
        if node.type in FUNCTIONS:
            function = (Shape("function", script, node),)
            return () if has_child(node, "set") else self._result(function) if has_child(node, "get") else function
        if node.type == "shorthand_property_identifier":
            return self.value(script, node)
        if stated := node.child_by_field_name("type"):
            return self.value(script, stated)
        return self.value(script, node.child_by_field_name("value")) if script.typed or node.type == "pair" else None

    def _export(self, module: Script, name: str, as_type: bool) -> Value:
        script, export = exports_of(module).known.get(name, (module, None))
        if export is None:
            return None
        if export.origin:
            return self._import(script, export.origin, as_type)
        # Other packages may augment a type from `node_modules`.
        if script.installed:
            return None
        if export.local == "export default":
            offered = (node.child_by_field_name("value") for node in parts(script.root) if has_child(node, "default"))
            return self.value(script, next(offered, None))
        return self._declared(
            script, types_or_values(script.scope(script.root).get(export.local, []), as_type), as_type
        )

    def _import(self, script: Script, found: Import, as_type: bool) -> Value:
        module = module_value(script, found.module)
        return self.member(module, found.original, as_type) if found.original else module

    def _declared(self, script: Script, names: list["Node"], as_type: bool) -> Value:
        def one(name: "Node") -> Value:
            return self._once((script, name.id, as_type), lambda: self._binding(script, name, as_type))

        return joined(map(one, names)) if names else None

    def _binding(self, script: Script, name: "Node", as_type: bool) -> Value:
        node = name.parent or name
        if node.type in ("import_specifier", "import_clause", "namespace_import"):
            found = script.facts.imports.get(text_of(name))
            return self._import(script, found, as_type) if found else None
        if node.type == "type_alias_declaration":
            return self.value(script, node.child_by_field_name("value"))
        if node.type in _DECLARED and node.child_by_field_name("name") == name:
            kind = _DECLARED[node.type]
            return (Shape("instance" if as_type and kind == "class" else kind, script, node),)
        return self.bound(script, name)

    def bound(self, script: Script, target: "Node") -> Value:
        """The inferred type of a variable, a parameter or a destructuring pattern."""
        node = target.parent or target
        if node.type in ("object_pattern", "pair_pattern"):
            pattern = node if node.type == "object_pattern" else node.parent or node
            whole = self._once((script, pattern.id), lambda: self.bound(script, pattern))
            return self.member(whole, field(node, "key") or text_of(target))
        if node.type in ("variable_declarator", *PARAMETERS) and (stated := node.child_by_field_name("type")):
            return self.value(script, stated)
        if node.type == "variable_declarator":
            fixed = script.typed or field(node.parent or node, "kind") == "const"
            return self.receiver(script, node.child_by_field_name("value")) if fixed else None
        if node.type == "for_in_statement" and has_child(node, "of"):
            return awaited(contents(self.receiver(script, node.child_by_field_name("right")), "array"))
        if method := _iterating_call(target):
            return contents(self.receiver(script, method.child_by_field_name("object")), "array")
        return None

    def _result(self, functions: Value) -> Value:
        return joined(self._returned(shape) for shape in functions) if functions else None

    def _returned(self, shape: Shape) -> Value:
        script, node = shape.script, shape.node
        if shape.kind != "function" or node is None:
            return None
        if stated := node.child_by_field_name("return_type"):
            return self.value(script, stated)
        if not script.typed or has_child(node, "*") or not (body := node.child_by_field_name("body")):
            return None
        results = [body] if body.type != "statement_block" else _returns(node, body)
        found = joined(self.receiver(script, result) for result in results) or None
        return (Shape("promise", script, None, awaited(found)),) if has_child(node, "async") else found

    def _name(self, script: Script, node: "Node") -> Value:
        as_type = node.type == "type_identifier"
        if names := script.declarations(node, as_type):
            return self._declared(script, names, as_type)
        return (Shape("error", script),) if text_of(node) in ("Error", "TypeError", "RangeError") else None

    def _access(self, script: Script, node: "Node") -> Value:
        holder, *_, name = parts(node)
        return self.member(self.receiver(script, holder), text_of(name), name.type == "type_identifier")

    def _this(self, script: Script, node: "Node") -> Value:
        for outer in ancestors(node):
            if outer.type == "arrow_function" or outer.type not in (*FUNCTIONS, *_FIELDS, "class_static_block"):
                continue
            first = next(iter(parts(outer.child_by_field_name("parameters"))), None)
            if first and field(first, "pattern") == "this":
                return self.value(script, first.child_by_field_name("type"))
            owner = (outer.parent or outer).parent
            if owner is None or owner.type not in CLASSES:
                return None
            static = outer.type == "class_static_block" or has_child(outer, "static", "static get")
            if name := owner.child_by_field_name("name"):
                return self._declared(script, script.declarations(name, not static), not static)
            return (Shape("class" if static else "instance", script, owner),)
        return None

    def _super(self, script: Script, node: "Node") -> Value:
        own = self._this(script, node)
        return joined(base for shape in own for base in self._bases(shape)) if own else None

    def _call(self, script: Script, node: "Node") -> Value:
        callee = node.child_by_field_name("function")
        first = next(iter(parts(node.child_by_field_name("arguments"))), None)
        written = text_of(callee) if callee and callee.end_byte - callee.start_byte < 40 else ""
        if written in ("import", "require") and first and first.type == "string":
            module = module_value(script, unquoted(first))
            if written == "import":
                return (Shape("promise", script, None, module),)
            # A bundler may replace the whole module with its default export.
            return None if not module or "default" in self.members(module).names else module
        if written == "Object.freeze":
            return self.value(script, first)
        if written.endswith("createStubInstance"):
            return _instances(self.value(script, first))
        return self._result(self.value(script, callee))

    def _generic(self, script: Script, node: "Node") -> Value:
        name = parts(node)[0]
        last = text_of(name).rpartition(".")[2]
        if (found := self.value(script, name)) is not None:
            return found
        argument = self.value(script, next(iter(parts(node.child_by_field_name("type_arguments"))), None))
        if last in _HOLDERS:
            return (Shape(_HOLDERS[last], script, None, argument),)
        if last in _LIKE_ARGUMENT and (last.startswith(("Sinon", "Mocked")) or not script.declarations(name)):
            return argument
        return self._result(argument) if last == "ReturnType" else awaited(argument) if last == "Awaited" else None

    def _first(self, script: Script, node: "Node") -> Value:
        return self.receiver(script, next(iter(parts(node)), None))

    def _cast(self, script: Script, node: "Node") -> Value:
        return self.value(script, parts(node)[-1])

    def _either(self, script: Script, node: "Node") -> Value:
        if node.type == "binary_expression" and field(node, "operator") not in ("??", "||"):
            return None
        return joined(self.receiver(script, part) for part in parts(node)[-2:])

    def _element(self, script: Script, node: "Node") -> Value:
        holder, *_, index = parts(node)
        whole = self.receiver(script, holder)
        return self.member(whole, unquoted(index)) if text_of(index)[:1] in "'\"" else contents(whole, "array")


def _itself(kind: Kind) -> Callable[[Inference, Script, "Node"], Value]:
    return lambda _, script, node: (Shape(kind, script, node),)


_DECLARED: dict[str, Kind] = {
    **dict.fromkeys(CLASSES, "class"),
    **dict.fromkeys(FUNCTIONS, "function"),
    **dict.fromkeys(NAMESPACES, "namespace"),
    "interface_declaration": "instance",
    "enum_declaration": "enum",
}
_RULES: dict[str, Callable[[Inference, Script, "Node"], Value]] = {
    **dict.fromkeys(("identifier", "type_identifier", "shorthand_property_identifier"), Inference._name),
    **dict.fromkeys(("member_expression", "nested_identifier", "nested_type_identifier"), Inference._access),
    **dict.fromkeys(("parenthesized_expression", "non_null_expression", "satisfies_expression"), Inference._first),
    **dict.fromkeys(("type_annotation", "parenthesized_type", "readonly_type", "type_query"), Inference._first),
    **dict.fromkeys(("union_type", "intersection_type", "ternary_expression", "binary_expression"), Inference._either),
    **dict.fromkeys(("subscript_expression", "lookup_type"), Inference._element),
    **dict.fromkeys(FUNCTIONS, _itself("function")),
    "class": _itself("class"),
    "object": _itself("object"),
    "object_type": _itself("instance"),
    "this": Inference._this,
    "super": Inference._super,
    "as_expression": Inference._cast,
    "call_expression": Inference._call,
    "generic_type": Inference._generic,
    "new_expression": lambda self, script, node: _instances(self._first(script, node)),
    "await_expression": lambda self, script, node: awaited(self._first(script, node)),
    "array_type": lambda self, script, node: (Shape("array", script, None, self._first(script, node)),),
    "literal_type": lambda self, script, node: () if text_of(node) in ("null", "undefined") else None,
}


@derived
def inference_of(repository: RepositoryView) -> Inference:
    return Inference()


def module_value(script: Script, specifier: str) -> Value:
    return tuple(Shape("module", one) for one in imported(script, specifier)) or None


def _own(shape: Shape) -> dict[str, list["Node"]]:
    if shape.node is None or shape.kind == "function":
        return {}
    if shape.kind == "namespace":
        return shape.script.scope(shape.node.child_by_field_name("body") or shape.node)
    return outline(shape.script, shape.node, shape.kind == "class").members


def _is_open(shape: Shape) -> bool:
    if shape.node and shape.kind == "namespace":
        return shape.node.has_error or next(walk(shape.node, ("export_clause",)), None) is not None
    return bool(shape.node and outline(shape.script, shape.node, shape.kind == "class").open_ended)


def _instances(classes: Value) -> Value:
    def one(shape: Shape) -> Value:
        if shape.kind != "class" or shape.node is None:
            return {"error": (shape,), "namespace": ()}.get(shape.kind)
        name = shape.node.child_by_field_name("name")
        merged = [other.parent for other in shape.script.declarations(name, as_type=True)] if name else []
        interfaces = [node for node in merged if node and node.type == "interface_declaration"]
        return tuple(Shape("instance", shape.script, node) for node in (shape.node, *interfaces))

    return (joined(map(one, classes)) or None) if classes else None


def _returns(function: "Node", body: "Node") -> list["Node"]:
    statements = walk(body, ("return_statement",))
    own = (node for node in statements if next(up for up in ancestors(node) if up.type in FUNCTIONS) == function)
    return [result for node in own for result in parts(node)]


def _iterating_call(target: "Node") -> "Node | None":
    """If `target` is the first parameter of a callback to `list.map` or the like, that `list.map` expression."""
    node = target
    for wrapper in ("required_parameter", "formal_parameters", "arrow_function", "arguments"):
        if node.parent and node.parent.type == wrapper and parts(node.parent)[0] == node:
            node = node.parent
    callee = node.parent.child_by_field_name("function") if node.type == "arguments" and node.parent else None
    return callee if callee and field(callee, "property") in _ITERATING else None
