"""The nodes that open a scope: functions, classes, lambdas, comprehensions and type aliases."""

from typing import TYPE_CHECKING

from audit.languages.python.program.hooks import may_allow_extras, only_checks, served_by
from audit.languages.python.program.model import OPAQUE, Binding, Term
from audit.languages.python.program.terms import children, term_of
from audit.languages.python.program.walking import Extent, Place, Walk
from audit.languages.syntax import line_of, text_of, walk as descendants

if TYPE_CHECKING:
    from tree_sitter import Node

_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


def function(walk: Walk, node: "Node", place: Place) -> None:
    field = node.child_by_field_name
    header = _with_type_parameters(walk, field("type_parameters"), place)
    scope = _define(walk, node, "function", place, header)
    if walk.extent is Extent.NEAR_LINES and not walk.is_on_lines(node):
        return
    _enter(walk, node, scope, place)
    if walk.extent is not Extent.OUTLINE and (returns := field("return_type")):
        walk.scopes[scope] = walk.scopes[scope]._replace(returns=walk.annotation(returns, header))
    found = walk.scopes[scope]
    if found.name == "__getattr__" and not node.has_error:
        walk.scopes[scope] = found._replace(serves=tuple(served_by(node, scope)))
    if node.children[0].type == "async":
        found.marks.add("async")
    decorators, receiver = {decorator.text for decorator in found.decorators}, OPAQUE
    listed = children(field("parameters"))
    if walk.scopes[place.scope].kind == "class" and "staticmethod" not in decorators and listed:
        first = text_of(listed[0]).partition(":")[0].strip()
        walk.receivers[scope] = first, place.scope
        of_class = found.name in _IMPLICIT_CLASS_METHODS or "classmethod" in decorators
        # A first parameter not named `self` suggests a plain function that the class body calls.
        if of_class or first == "self":
            receiver = Term("cls" if of_class else "self", scope=place.scope)
    if walk.extent is not Extent.OUTLINE:
        _parameters(walk, listed, header, Place(scope, node.end_byte), receiver)


def _parameters(walk: Walk, listed: list["Node"], outer: Place, inner: Place, value: Term = OPAQUE) -> None:
    for node in listed:
        if annotation := node.child_by_field_name("type"):
            value = Term("annotated", parts=(walk.annotation(annotation, outer),))
        walk.visit(outer, node.child_by_field_name("value"))
        target = children(node)[0] if node.type.endswith("parameter") else node
        walk.bind(target, Binding(value, node.end_byte, inner.until), inner)
        value = OPAQUE


def class_(walk: Walk, node: "Node", place: Place) -> None:
    header = _with_type_parameters(walk, node.child_by_field_name("type_parameters"), place)
    scope = _define(walk, node, "class", place, header)
    _enter(walk, node, scope, place)
    arguments = children(node.child_by_field_name("superclasses"))
    walk.visit(header, *arguments)
    bases = tuple(term_of(argument, header.scope) for argument in arguments)
    walk.scopes[scope] = walk.scopes[scope]._replace(bases=bases)
    if node.has_error:
        walk.scopes[scope].marks.add("dynamic")
    elif only_checks(node):
        walk.scopes[scope].marks.add("checking")
    elif may_allow_extras(node):
        walk.scopes[scope].marks.add("extras")


def _define(walk: Walk, node: "Node", kind: str, place: Place, header: Place) -> int:
    name = text_of(node.child_by_field_name("name"))
    scope = walk.open(kind, name, header.scope, node)
    if (around := node.parent) and around.type == "decorated_definition":
        decorators = tuple(term_of(inner, place.scope) for line in children(around)[:-1] for inner in children(line))
        walk.scopes[scope] = walk.scopes[scope]._replace(decorators=decorators)
    # A function does not replace earlier bindings of its name, because they may be overloads.
    until = place.until if kind == "class" else 0
    walk.name(name, Binding(Term(kind, scope=scope), node.end_byte, until, line_of(node), place.hidden), place.scope)
    walk.nodes[scope] = node
    return scope


def _enter(walk: Walk, node: "Node", scope: int, place: Place) -> None:
    walk.visit(Place(scope, place.until, place.expects_missing, place.skippable), node.child_by_field_name("body"))


def _with_type_parameters(walk: Walk, listed: "Node | None", place: Place) -> Place:
    if listed is None:
        return place
    scope = walk.open("inline", "[]", place.scope, listed)
    for parameter in children(listed):
        for name in list(map(text_of, descendants(parameter, ("identifier",))))[:1]:
            walk.name(name, Binding(Term("variable", name)), scope)
    walk.visit(header := place._replace(scope=scope), listed)
    return header


def type_alias(walk: Walk, node: "Node", place: Place) -> None:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    target = next(iter(children(left)), None)
    if target is None or target.type not in ("identifier", "generic_type"):
        # tree-sitter also parses `type(self).count = 1` as a type alias.
        if target and target.type == "attribute":
            walk.program.stores.setdefault(text_of(target.child_by_field_name("attribute")), []).append(OPAQUE)
        walk.visit(place, right)
        return
    name, *listed = children(target) or [target]
    header = _with_type_parameters(walk, next(iter(listed), None), place)
    alias = Term("alias", "type", (walk.annotation(right, header),))
    walk.name(text_of(name), Binding(alias, line=line_of(node), incidental=place.hidden), place.scope)


def lambda_(walk: Walk, node: "Node", place: Place) -> None:
    scope = walk.open("inline", "lambda", place.scope, node)
    inner = Place(scope, node.end_byte, place.expects_missing, place.skippable)
    _parameters(walk, children(node.child_by_field_name("parameters")), place, inner)
    walk.visit(inner, node.child_by_field_name("body"))


def comprehension(walk: Walk, node: "Node", place: Place) -> None:
    inner, outer = place._replace(scope=walk.open("inline", "", place.scope, node)), place
    walk.program.elements[node.start_byte] = term_of(node.child_by_field_name("body"), inner.scope)
    for part in children(node):
        if part.type == "for_in_clause":
            source = part.child_by_field_name("right")
            each = Term("each", parts=(term_of(source, outer.scope),))
            walk.bind(part.child_by_field_name("left"), Binding(each), inner)
            walk.visit(outer, source)
            outer = inner
        else:
            walk.visit(inner, part)
