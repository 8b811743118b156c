"""The state of a walk over a Python syntax tree, with methods that record bindings and uses."""

from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from audit.languages.python.program.model import OPAQUE, SLOT, Binding, Program, Scope, Term, Use
from audit.languages.python.program.terms import children, quoted_type, term_of
from audit.languages.syntax import line_of, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_SEQUENCES = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")
_SPLATS = ("list_splat_pattern", "dictionary_splat_pattern", "list_splat")
_MOST_UNPACKED = 20


class Extent(Enum):
    """How much of a file a walk records."""

    ALL = auto()
    NEAR_LINES = auto()
    """Of a function that has none of the lines, only the name."""
    OUTLINE = auto()
    """The names that importers see, without types."""


class Place(NamedTuple):
    scope: int
    until: int
    """The byte offset at which the enclosing block ends."""
    expects_missing: bool = False
    skippable: bool = False
    hidden: bool = False
    """Importing the module does not run this code, as under `if TYPE_CHECKING`."""


class Walk:
    def __init__(self, lines: tuple[int, ...], extent: Extent) -> None:
        self.lines = frozenset(lines)
        self.extent = extent
        self.program = Program({}, [], [], {}, set(), {})
        self.scopes = self.program.scopes
        self.pending: list[tuple[Node, Place]] = []
        self.nodes: dict[int, Node] = {}
        """The definition of each class and function, by the index of its scope."""
        self.redirected: dict[tuple[int, str], int] = {}
        """For each (scope, name) declared `global` or `nonlocal`, the scope that receives its assignments."""
        self.receivers: dict[int, tuple[str, int]] = {}
        """For each method's scope, the name of its first parameter and the scope of its class."""

    def open(self, kind: str, name: str, parent: int, node: "Node | None") -> int:
        key = node.start_byte << 32 | node.end_byte if node else 0
        self.scopes[key] = Scope(kind, name, parent, {}, {}, {}, [], set())
        return key

    def is_on_lines(self, node: "Node") -> bool:
        return bool(self.lines) and not self.lines.isdisjoint(range(line_of(node), node.end_point[0] + 2))

    def visit(self, place: Place, *nodes: "Node | None") -> None:
        for node in reversed(nodes):
            if node is not None:
                self.pending.append((node, place))

    def use(self, term: Term, node: "Node", place: Place, called: bool = False) -> None:
        if self.wants(node, place) and term is not OPAQUE:
            self.program.uses.append(Use(term, line_of(node), called, place.skippable))

    def wants(self, node: "Node", place: Place) -> bool:
        return bool(self.lines) and not place.expects_missing and line_of(node) in self.lines

    def name(self, name: str, binding: Binding, scope: int) -> None:
        if (scope, name) in self.redirected:
            scope, binding = self.redirected[scope, name], binding._replace(at=0, until=0, incidental=True)
        self.scopes[scope].bindings.setdefault(name, []).append(binding)

    def bind(self, target: "Node | None", binding: Binding, place: Place) -> None:
        pending = [(target, binding.value, 0)] if target else []
        while pending:
            node, value, depth = pending.pop()
            if node.type == "identifier":
                made = Binding(value, binding.at, binding.until, line_of(target or node), binding.incidental)
                self.name(text_of(node), made, place.scope)
            elif node.type == "attribute":
                holder = node.child_by_field_name("object")
                self.store(holder, text_of(node.child_by_field_name("attribute")), value, place.scope, line_of(node))
                self.visit(place, holder)
            elif node.type in _SEQUENCES:
                inner = children(node)
                plain = depth < _MOST_UNPACKED and not any(part.type in _SPLATS for part in inner)
                for position, part in reversed(list(enumerate(inner))):
                    pending.append((part, Term("part", str(position), (value,)) if plain else OPAQUE, depth + 1))
            elif node.type in (*_SPLATS, "as_pattern_target", "parenthesized_expression"):
                pending += [(part, OPAQUE if node.type in _SPLATS else value, depth) for part in children(node)]
            else:
                self.visit(place, node)

    def store(self, holder: "Node | None", attribute: str, value: Term, scope: int, line: int = 0) -> None:
        """Records an assignment to `holder.attribute`. The attribute is "" if its name is computed."""
        written, method = text_of(holder), scope
        while method and method not in self.receivers:
            method = self.scopes[method].parent
        receiver, owner = self.receivers.get(method, ("", 0))
        if not owner or written not in (receiver, f"type({receiver})", f"{receiver}.__class__"):
            self.program.stores.setdefault(attribute, []).append(term_of(holder, scope))
            # In `__new__`, `self` is a local variable and not the first parameter.
            if owner and line and written in ("self", "cls"):
                self.scopes[owner].fields.setdefault(attribute, []).append(Binding(SLOT, line=line, incidental=True))
        elif attribute:
            incidental = self.scopes[method].name != "__init__"
            self.scopes[owner].fields.setdefault(attribute, []).append(Binding(value, line=line, incidental=incidental))
        else:
            self.scopes[owner].marks.add("dynamic")

    def annotation(self, node: "Node | None", place: Place) -> Term:
        """Records the names that an annotation uses, also inside quoted types, and returns it as a term."""
        if node is None:
            return OPAQUE
        self.visit(place, node)
        term = term_of(node, place.scope)
        pending = [(term, False)] if self.wants(node, place) else []
        while pending:
            part, quoted = pending.pop()
            if part.form == "string" and (part.text[:1].isupper() or "." in part.text or "[" in part.text):
                pending.append((quoted_type(part.text, place.scope), True))
            elif part.form in ("name", "attribute") and quoted:
                self.use(part, node, place)
            if part.form in ("item", "union", "attribute"):
                head = part.parts[0].text if part.form == "item" else ""
                count = 1 if "Literal" in head else 2 if head == "Annotated" else None
                pending += [(inner, quoted) for inner in part.parts[:count]]
        return term
