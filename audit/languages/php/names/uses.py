"""Lists the classes, functions and members that a PHP file uses, each member with the object it is accessed on."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from audit.languages.php.declarations import NAME_NODES, DeclarationReader, children
from audit.languages.php.facts import KEYWORD_TYPES, short_name
from audit.languages.php.names.guards import after, guarded_by
from audit.languages.php.names.text_search import documented_classes
from audit.languages.php.names.variables import Frame, Value, either
from audit.languages.php.source import read_php
from audit.languages.syntax import line_of, parse, source_of, text_of, walk

if TYPE_CHECKING:
    from tree_sitter import Node

_TYPES = ("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration", "anonymous_class")
_CLOSURES = ("anonymous_function", "arrow_function")
_FUNCTIONS = ("method_declaration", "function_definition", *_CLOSURES)
_CLASS_LISTS = ("named_type", "base_clause", "class_interface_clause", "use_declaration", "attribute")
_FORGETTING = ("global_declaration", "static_variable_declaration", "list_literal", "by_ref")
_WORDS = {"name", "variable_name", "string"}
"""The commonest nodes that hold no use."""
_MEMBERS = {
    "member_call_expression": "method",
    "nullsafe_member_call_expression": "method",
    "scoped_call_expression": "method",
    "member_access_expression": "property",
    "nullsafe_member_access_expression": "property",
    "scoped_property_access_expression": "property",
    "class_constant_access_expression": "constant",
}
_MOCK_FACTORIES = ("createmock", "createstub", "createconfiguredmock", "createpartialmock")
_LONGEST_TARGET = 200
_EXISTENCE_CHECKS = (
    r"\b(?:(?:class|interface|trait|enum|function)_exists|defined)\s*+\([^()]*?(\w++)(?:::class)?['\"]?\s*+[,)]"
    r"|\b(?:(?:method|property)_exists|is_callable)\s*+\([^;{]*?['\"](\w++)['\"]"
    r"|->(\w++)\s*+=(?![=>])|(?<!\$this)->(\w++)\s*+(?:\[[^\]\n]*+\])*+\s*+(?:\?\?|=(?![=>]))"
    r"|\b(?:isset|empty|unset)\s*+\([^()]*?(?<!\$this)->(\w++)[\[),]"
)


class Use(NamedTuple):
    kind: str
    """A use of a name is a `class`, `import`, `function`, `method`, `property` or `constant`.

    The other kinds only serve type inference: `item` indexes the holder, `invocation` calls it, `computed` calls a
    method with a variable name (`name` is the argument count), `narrowing` tests it for the class `name`, `attributes`
    reflects on its attributes of that class, and `storing` assigns it to `Class::$property` or returns it from
    `Class::method`.
    """
    name: str
    """The fully qualified name. For a member, the name without its class."""
    line: int
    holder: Value = None
    exact: bool = False
    """For a member: the holder cannot be a subtype. For a function: PHP does not fall back to the global name."""
    probed: bool = False
    """The file checks whether the name exists, or creates the property by assigning to it."""


def read_uses(data: bytes, lines: tuple[int, ...] | None = None) -> tuple[Use, ...]:
    """The uses in a file, without the methods that have none of the sorted `lines` if those are given.

    An index in a use's `holder` always points to an earlier use.
    """
    reading = _Reading(source_of(data))
    pending = [(parse(reading.source, "php"), False)]
    while pending:
        node, leaving = pending.pop()
        if leaving:
            reading.leave(node)
        elif (kind := node.type) != "ERROR" and (kind != "method_declaration" or _has_any(node, lines)):
            if kind in _ENTERED:
                reading.enter(node)
            if kind in _LEFT or node.id in reading.loops:
                pending.append((node, True))
            if kind not in _WORDS:
                for child in reversed(node.named_children):
                    pending.append((child, False))
    probed = {
        word.lower()
        for words in re.findall(_EXISTENCE_CHECKS, reading.source.decode(errors="replace"))
        for word in words
    }
    return tuple(use._replace(probed=True) if short_name(use.name).lower() in probed else use for use in reading.uses)


def _has_any(node: "Node", lines: tuple[int, ...] | None) -> bool:
    return lines is None or bisect_left(lines, line_of(node)) < bisect_left(lines, node.end_point[0] + 2)


class _Reading:
    def __init__(self, source: bytes) -> None:
        self.source, self.file = source, read_php(source, members=False)
        imports = (found for scope in self.file.scopes for found in scope.imports if found.kind != "const")
        self.uses = [Use(kind.replace("class", "import"), name, line, exact=True) for kind, _, name, line in imports]
        self._values: dict[int, Value] = {}
        self.loops: dict[int, list[Node]] = {}
        """The variables of each `foreach`, by the id of what it iterates over."""
        self._frames = [Frame()]
        self._rebinds = bool(re.search(rb"(?i)(?:bindTo|::bind|->call)\s*+\(", source))

    def enter(self, node: "Node") -> None:
        frame, kind = self._frames[-1], node.type
        if kind in _TYPES:
            name = text_of(node.child_by_field_name("name"))
            self._frames.append(Frame(self.file.scope_at(line_of(node)).qualify(name) if name else None))
        elif kind in _FUNCTIONS:
            closure = kind in _CLOSURES
            home = None if kind == "function_definition" or (closure and self._rebinds) else frame.home
            self._frames.append(Frame(home, frame if closure else None, node.start_byte))
            self._frames[-1].method = text_of(node.child_by_field_name("name"))
        elif kind == "comment" and "@var" in (text := text_of(node)):
            for written, variable in re.findall(r"@var\s++([^$\n]*+)(\$\w++)", text):
                assigned = re.match(rf"{re.escape(variable)}\s*+=(?!=)", text_of(node.next_named_sibling))
                frame.annotate(variable, documented_classes(written, self.file.scope_at(line_of(node))), not assigned)
        elif kind == "foreach_statement" and node.named_children:
            self.loops[node.named_children[0].id] = node.named_children[1:2]
        elif kind in _FORGETTING:
            self._forget(node)

    def leave(self, node: "Node") -> None:
        kind = node.type
        if kind in _TYPES or kind in _FUNCTIONS:
            self._frames.pop()
        elif kind in _CLASS_LISTS:
            self._values[node.id] = either(*map(self._class, children(node, *NAME_NODES)))
        elif handler := _HANDLERS.get(kind):
            self._values[node.id] = handler(self, node)
        if node.id in self.loops:
            self._iterate(node, self.loops[node.id])

    def _value(self, node: "Node | None") -> Value:
        if node is None:
            return None
        found = () if node.type in ("null", "boolean", "throw_expression") else self._values.get(node.id)
        if node.end_byte - node.start_byte > _LONGEST_TARGET:
            return found
        return self._frames[-1].value(text_of(node), node.start_byte, found)

    def _add(self, kind: str, name: str, node: "Node", holder: Value = None, exact: bool = False) -> Value:
        self.uses.append(Use(kind, name, line_of(node), holder, exact))
        return (len(self.uses) - 1,)

    def _class(self, node: "Node") -> Value:
        if node.type not in (*NAME_NODES, "relative_scope"):
            return None
        name, home = self.file.scope_at(line_of(node)).resolve(text_of(node)), self._frames[-1].home
        if name == "parent":
            return next((found.extends for found in self.file.declarations if found.name == home), None) or None
        if name in KEYWORD_TYPES:
            return (home,) if home and name in ("self", "static") else None
        self._add("class", name, node)
        return (name,)

    def _forget(self, node: "Node") -> None:
        for variable in walk(node, ("variable_name",)):
            self._frames[-1].assign(text_of(variable), None)

    def _iterate(self, collection: "Node", targets: list["Node"]) -> None:
        for target in targets:
            self._forget(target)
            item = target.named_children[-1] if target.type == "pair" else target
            if item.type == "variable_name" and (holder := self._value(collection)):
                self._frames[-1].declare(text_of(item), self._add("item", "", item, holder))

    def _narrow(self, subject: "Node", tested: Value, spans: Iterable[range]) -> None:
        """Records an `instanceof` check or assertion: within `spans`, the subject has the tested class."""
        while subject.type in ("parenthesized_expression", "assignment_expression") and subject.named_children:
            subject = subject.named_children[0]
        frame, target, earlier = self._frames[-1], text_of(subject), self._value(subject)
        narrowed = self._add("narrowing", str(tested[0]), subject, earlier) if earlier and tested else tested
        frame.widen(target, tested)
        for span in spans:
            frame.settle(target, narrowed, span)

    def member(self, node: "Node") -> Value:
        left, right = node.children[0], node.child_by_field_name("name") or node.children[-1]
        static = left.type in (*NAME_NODES, "relative_scope")
        holder, name = self._class(left) if static else self._value(left), text_of(right)
        computed = right.type != ("variable_name" if node.type.startswith("scoped_property") else "name")
        arguments = node.child_by_field_name("arguments")
        if computed and holder and arguments and "..." not in text_of(arguments):
            return self._add("computed", str(len(children(arguments, "argument"))), right, holder)
        if computed or (name.lower() == "class" and node.type.startswith("class_constant")):
            return None
        exact = text_of(left).lower() != "static" if static else left.type == "object_creation_expression"
        found = self._add(_MEMBERS[node.type], name.lstrip("$"), right, holder, exact)
        if name.lower() not in (*_MOCK_FACTORIES, "assertinstanceof", "getattributes"):
            return found
        given = DeclarationReader(self.source, self.file.scope_at(line_of(node))).arguments(arguments)
        named = (given[0].value,) if given and given[0].value else None
        if name.lower() == "getattributes":
            reflected = named and given[0].text.endswith("::class")
            return self._add("attributes", given[0].value or "", right, holder) if reflected else found
        for argument in children(arguments, "argument")[1:2] if name.lower() not in _MOCK_FACTORIES else ():
            self._narrow(argument.named_children[-1], named, [after(node)])
        return named

    def call(self, node: "Node") -> Value:
        called = node.children[0]
        if called.type not in NAME_NODES:
            holder = self._value(called)
            return holder and self._add("invocation", "__invoke", called, holder)
        scope, written = self.file.scope_at(line_of(node)), text_of(called)
        name = scope.resolve(written, "function")
        return self._add("function", name, called, exact="\\" in written or name != scope.qualify(written))

    def creation(self, node: "Node") -> Value:
        return self._class(node.named_children[0]) if node.named_children else None

    def assignment(self, node: "Node") -> Value:
        left, frame, value = node.children[0], self._frames[-1], self._value(node.child_by_field_name("right"))
        target, plain = text_of(left), node.type == "assignment_expression"
        if own := re.fullmatch(r"(?s)\$this->(\w++)(\[.*)?", target):
            self._store(f"${own[1]}", left, None if own[2] else value)
        result = value if plain else either(self._value(left), value)
        if left.type != "subscript_expression":
            frame.assign(target, value, after(node) if plain else range(0))
        return result

    def parameter(self, node: "Node") -> Value:
        written = node.child_by_field_name("type") if node.type != "variadic_parameter" else None
        parts = list(walk(written, ("named_type", "primitive_type"))) if written else []
        loose = any(text_of(part).lower() in ("mixed", "object", "callable", "iterable") for part in parts)
        value = either(*(self._values.get(part.id, ()) for part in parts))
        name = text_of(node.child_by_field_name("name")).lstrip("& ")
        value = value if value and not loose else self._documented(node, name)
        self._frames[-1].declare(name, value)
        if node.type == "property_promotion_parameter":
            self._store(name, node, value)
        return None

    def returned(self, node: "Node") -> Value:
        if method := self._frames[-1].method:
            value = self._value(node.named_children[-1]) if node.named_children else ()
            self._store(method, node, value if node.type == "return_statement" else None)
        return None

    def _store(self, member: str, node: "Node", value: Value) -> None:
        if home := self._frames[-1].home:
            self._add("storing", f"{home}::{member}", node, value)

    def _documented(self, parameter: "Node", name: str) -> Value:
        function = parameter.parent and parameter.parent.parent
        comment = function and function.prev_named_sibling
        if comment and comment.type == "comment":
            for written, variable in re.findall(r"@param\s++([^$\n.]*+)(\$\w++)", text_of(comment)):
                if variable == name:
                    return documented_classes(written, self.file.scope_at(line_of(parameter))) or None
        return None

    def caught(self, node: "Node") -> Value:
        value = either(*(self._values.get(part.id) for part in node.named_children))
        self._frames[-1].declare(text_of(node.next_named_sibling), value)
        return None

    def binary(self, node: "Node") -> Value:
        left, operator, right = map(node.child_by_field_name, ("left", "operator", "right"))
        if left and operator and right and operator.type == "instanceof":
            self._narrow(left, self._class(right), guarded_by(node))
        return either(self._value(left), self._value(right)) if operator and operator.type == "??" else None

    def choice(self, node: "Node") -> Value:
        first = node.child_by_field_name("body") or node.child_by_field_name("condition")
        return either(self._value(first), self._value(node.child_by_field_name("alternative")))

    def arms(self, node: "Node") -> Value:
        arms = (arm for arm in node.named_children[-1].named_children if arm.type != "comment")
        return either(*(self._value(arm.child_by_field_name("return_expression")) for arm in arms))

    def inner(self, node: "Node") -> Value:
        return self._value(node.named_children[-1]) if node.named_children else None

    def item(self, node: "Node") -> Value:
        holder = self._value(node.children[0])
        return holder and self._add("item", "", node, holder)


_HANDLERS: dict[str, Callable[[_Reading, "Node"], Value]] = {
    **dict.fromkeys(_MEMBERS, _Reading.member),
    **{f"{kind}assignment_expression": _Reading.assignment for kind in ("", "augmented_", "reference_")},
    **{f"{kind}_parameter": _Reading.parameter for kind in ("simple", "variadic", "property_promotion")},
    "function_call_expression": _Reading.call,
    "object_creation_expression": _Reading.creation,
    "return_statement": _Reading.returned,
    "yield_expression": _Reading.returned,
    "type_list": _Reading.caught,
    "binary_expression": _Reading.binary,
    "conditional_expression": _Reading.choice,
    "match_expression": _Reading.arms,
    "parenthesized_expression": _Reading.inner,
    "clone_expression": _Reading.inner,
    "subscript_expression": _Reading.item,
}
_ENTERED = {*_TYPES, *_FUNCTIONS, *_FORGETTING, "comment", "foreach_statement"}
_LEFT = {*_TYPES, *_FUNCTIONS, *_CLASS_LISTS, *_HANDLERS}
