"""Records the names that Python statements bind: imports, assignments, loops, `with`, `except` and `match`."""

import re
from typing import TYPE_CHECKING

from audit.languages.python.program.model import OPAQUE, SLOT, Binding, Narrowing, Term
from audit.languages.python.program.terms import children, content_of, term_of
from audit.languages.python.program.walking import Place, Walk
from audit.languages.syntax import line_of, text_of, walk as descendants

if TYPE_CHECKING:
    from tree_sitter import Node

_ABSENCE = re.compile(r"\b(?:Import|ModuleNotFound|Attribute|Name)Error\b")
_VERSION = re.compile(r"version_info|hexversion|\b_?(?:IS_)?PY(?:THON)?_?[23]|\b[A-Z_]*VERSION\b|__version__")


def block(walk: Walk, node: "Node", place: Place) -> None:
    walk.visit(Place(place.scope, node.end_byte, *place[2:]), *node.named_children)


def conditional(walk: Walk, node: "Node", place: Place) -> None:
    if _expects_absence(node):
        place = place._replace(skippable=True) if _only_skips(node) else place._replace(expects_missing=True)
    if re.search(r"TYPE_CHECKING|__main__", text_of(node.child_by_field_name("condition"))):
        place = place._replace(hidden=True)
    walk.visit(place, *node.named_children)


def _expects_absence(node: "Node") -> bool:
    """Whether a `try`, `with` or `if` is written for the case that a name in it does not exist."""
    inner = children(node)
    if node.type == "try_statement":
        handlers = (children(clause) for clause in inner if clause.type == "except_clause")
        return any(_catches_absence(parts) for parts in handlers if parts)
    if node.type == "with_statement":
        return bool(_ABSENCE.search(text_of(inner[0])))
    return bool(_VERSION.search(text_of(node.child_by_field_name("condition"))))


def _only_skips(node: "Node") -> bool:
    """Whether every handler of a `try` ends by skipping the tests."""
    handlers = [children(clause) for clause in children(node) if clause.type == "except_clause"]
    endings = [text_of(next(reversed(children(parts[-1])), None)) if parts else "" for parts in handlers]
    return bool(endings) and all(re.match(r"(?:\w+\.)?skip(?:Test)?\(", ending) for ending in endings)


def _catches_absence(parts: list["Node"]) -> bool:
    raises = any(statement.type == "raise_statement" for statement in children(parts[-1]))
    return not raises and (len(parts) == 1 or bool(_ABSENCE.search(text_of(parts[0]))))


def imports(walk: Walk, node: "Node", place: Place) -> None:
    source = node.child_by_field_name("module_name")
    origin = Term("module", "__future__" if node.type.startswith("future") else "".join(text_of(source).split()))
    walk.use(origin if source else OPAQUE, source or node, place)
    if any(child.type == "wildcard_import" for child in node.children):
        walk.program.stars.append(origin)
    for entry in node.children_by_field_name("name"):
        name, alias = text_of(entry.child_by_field_name("name") or entry), text_of(entry.child_by_field_name("alias"))
        used = Term("imported", name, (origin,)) if origin.text else Term("module", name)
        walk.use(used, entry, place)
        top = name.partition(".")[0]
        value = used if alias or origin.text else Term("module", top)
        walk.name(alias or top, Binding(value, node.end_byte, place.until, line_of(entry), place.hidden), place.scope)


def assignment(walk: Walk, node: "Node", place: Place) -> None:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    value = term_of(right, place.scope)
    if annotation := node.child_by_field_name("type"):
        alias = text_of(annotation).endswith("TypeAlias")
        stated = walk.annotation(annotation, place)
        value = Term("alias", parts=(value,)) if alias else Term("annotated", parts=(stated, value))
    walk.bind(left, Binding(value, node.end_byte, place.until, incidental=place.hidden), place)
    walk.visit(place, right)
    if right and text_of(left) == "__slots__":
        for slot in descendants(right, ("string",)):
            declared = Binding(SLOT, line=line_of(slot), incidental=True)
            walk.scopes[place.scope].fields.setdefault(content_of(slot), []).append(declared)
    elif right and text_of(left) == "__all__" and not place.scope and right.type in ("list", "tuple"):
        for entry in filter(content_of, children(right)):
            walk.use(Term("listed", content_of(entry)), entry, place)


def walrus(walk: Walk, node: "Node", place: Place) -> None:
    scope, value = place.scope, node.child_by_field_name("value")
    while walk.scopes[scope].kind == "inline" and not walk.scopes[scope].name:
        scope = walk.scopes[scope].parent
    # In a comprehension or conditional expression, `:=` runs before the code to its left.
    walk.name(text_of(node.child_by_field_name("name")), Binding(term_of(value, place.scope), -1), scope)
    walk.visit(place, value)


def loop(walk: Walk, node: "Node", place: Place) -> None:
    walk.scopes[place.scope].loops.append((node.start_byte, node.end_byte))
    left, right, body = map(node.child_by_field_name, ("left", "right", "body"))
    if right and body:
        each = Term("each", parts=(term_of(right, place.scope),))
        walk.bind(left, Binding(each, right.end_byte, body.end_byte, incidental=True), place)
    walk.visit(place, *(child for child in node.named_children if child != left))


def as_pattern(walk: Walk, node: "Node", place: Place) -> None:
    """Binds the name after `as` in a `with` or `except` clause."""
    source, around = children(node)[0], node.parent or node
    caught = around.type == "except_clause" and not text_of(around).startswith("except*")
    form = "instance" if caught else "entered" if around.type == "with_item" else "opaque"
    value = Term(form, parts=(term_of(source, place.scope),))
    until = around.end_byte if around.type == "except_clause" else place.until
    walk.bind(node.child_by_field_name("alias"), Binding(value, node.end_byte, until, incidental=True), place)
    walk.visit(place, source)


def case_pattern(walk: Walk, node: "Node", place: Place) -> None:
    clause = node.parent or node
    statement = clause.parent.parent if clause.parent else None
    subject = term_of(statement.child_by_field_name("subject") if statement else None, place.scope).spelling
    for part in descendants(node, ("dotted_name", "splat_pattern", "as_pattern")):
        names, around = children(part), part.parent or part
        if part.type != "dotted_name" or (len(names) == 1 and around.type != "class_pattern"):
            for name in names[-1:]:
                walk.name(text_of(name), Binding(OPAQUE, part.end_byte, clause.end_byte), place.scope)
            continue
        term = term_of(names[0], place.scope)
        walk.use(term, part, place)
        for name in names[1:10]:
            walk.use(term := Term("attribute", text_of(name), (term,), place.scope, part.start_byte), name, place)
        if around.type == "class_pattern":
            end = clause.end_byte if around.parent == node else 0
            walk.scopes[place.scope].narrowings.setdefault(subject, []).append(Narrowing(term, node.end_byte, end))


def redirection(walk: Walk, node: "Node", place: Place) -> None:
    """Records the scope that a `global` or `nonlocal` statement refers to."""
    for name in map(text_of, children(node)):
        scope = walk.scopes[place.scope].parent if node.type == "nonlocal_statement" else 0
        while scope and (name not in walk.scopes[scope].bindings or walk.scopes[scope].kind == "class"):
            scope = walk.scopes[scope].parent
        if scope or node.type == "global_statement":
            walk.redirected[place.scope, name] = scope
