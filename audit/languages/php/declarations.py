"""Turns the syntax node of a PHP class, function or constant into a `Declaration`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from audit.languages.php.facts import Argument, Attribute, Declaration, Parameter, Scope, Tag, TraitRule, Type
from audit.languages.syntax import line_of, text_of, walk

if TYPE_CHECKING:
    from tree_sitter import Node

DECLARATIONS = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "trait_declaration": "trait",
    "enum_declaration": "enum",
    "function_definition": "function",
    "const_declaration": "const",
}
_MEMBERS = {
    "method_declaration": "method",
    "property_declaration": "property",
    "const_declaration": "const",
    "enum_case": "case",
}
NAME_NODES = ("name", "qualified_name", "relative_name")
_VISIBILITIES = ("public", "protected", "private")
_PLAIN_VALUE = r"(?:\$this->\w++|\$?\w++|[\w\\]++::\w++|'[^']*+'|\"[^\"$]*+\"|\[\])"
_PLAIN_STATEMENT = rf"return(?: {_PLAIN_VALUE})? ?;|\$this->\w++ ?= ?\$\w++ ?;|parent::__construct\([^()?]*+\) ?;"


def children(node: "Node | None", *types: str) -> list["Node"]:
    return [child for child in node.children if child.type in types] if node else []


class DeclarationReader(NamedTuple):
    source: bytes
    scope: Scope
    reads_members: bool = True

    def declarations(self, node: "Node") -> Iterator[Declaration]:
        for found in self._named(node, DECLARATIONS[node.type]):
            found = found._replace(name=self.scope.qualify(found.name))
            yield found if found.kind in ("function", "const") else self._with_members(found, node)

    def _named(self, node: "Node", kind: str) -> Iterator[Declaration]:
        """A declaration for each name in the node, since `const A = 1, B = 2` declares several."""
        words = [text_of(child) for child in node.children if child.type.endswith("_modifier")]
        if node.type.endswith("_parameter"):
            words = self._promotion_modifiers(node)
        words = ["".join(word.lower().split()) for word in words if word != "&"]
        visibility = next((word for word in words if word in _VISIBILITIES), "public")
        modifiers = tuple(word for word in words if word not in _VISIBILITIES)
        written = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        parameters = tuple(map(self._parameter, _parameter_nodes(node)))
        logic = kind in ("method", "function") and self._has_logic(node.child_by_field_name("body"))
        tags, attributes = self._tags(node), self._attributes(node)
        facts = (tags, attributes, visibility, modifiers, self._type(written), parameters, logic)
        for element in children(node, "const_element", "property_element") or [node]:
            for name in filter(None, [element.child_by_field_name("name") or next(iter(element.named_children), None)]):
                yield Declaration(kind, text_of(name).lstrip("&$ "), line_of(name), *facts)

    def _promotion_modifiers(self, parameter: "Node") -> list[str]:
        """The modifiers that promote a parameter to a property, read as text since the grammar lacks some."""
        before = parameter.prev_sibling
        rest = parameter.child_by_field_name("type") or parameter.child_by_field_name("name") or parameter
        start = before.end_byte if before else parameter.start_byte
        start = max([start, *(part.end_byte for part in children(parameter, "attribute_list"))])
        head = re.sub(r"(?s:/\*.*?\*/)|(?://|#).*", "", self.source[start : rest.start_byte].decode("utf-8", "replace"))
        return re.findall(r"\w+(?:\(\w+\))?", head)

    def _with_members(self, declared: Declaration, node: "Node") -> Declaration:
        body, members = node.child_by_field_name("body"), list[Declaration]()
        for child in children(body, *_MEMBERS) if self.reads_members else ():
            members += self._named(child, _MEMBERS[child.type])
            for parameter in _parameter_nodes(child):
                if self._promotion_modifiers(parameter):
                    members += (_modified(found, "promoted") for found in self._named(parameter, "property"))
        if declared.kind == "interface":
            members = [found if found.kind == "const" else _modified(found, "abstract") for found in members]
        if "readonly" in declared.modifiers:
            members = [_modified(found, "readonly") if found.kind == "property" else found for found in members]
        uses = children(body, "use_declaration")
        return declared._replace(
            has_logic=any(member.has_logic for member in members),
            extends=self._names(children(node, "base_clause")),
            implements=self._names(children(node, "class_interface_clause")),
            traits=self._names(uses),
            trait_rules=tuple(rule for use in uses for rule in self._trait_rules(use)),
            members=tuple(members),
        )

    def _names(self, clauses: list["Node"]) -> tuple[str, ...]:
        return tuple(self.scope.resolve(text_of(name)) for clause in clauses for name in children(clause, *NAME_NODES))

    def _trait_rules(self, use: "Node") -> Iterator[TraitRule]:
        for clause in walk(use, ("use_as_clause", "use_instead_of_clause")):
            trait, _, method = text_of(clause.children[0]).rpartition("::")
            names = [text_of(child) for child in clause.children[1:] if child.type in NAME_NODES]
            if clause.type == "use_instead_of_clause":
                yield from (TraitRule(self.scope.resolve(name), method, excluded=True) for name in names)
            else:
                visibility = "".join(map(text_of, children(clause, "visibility_modifier"))).lower()
                yield TraitRule(self.scope.resolve(trait) or None, method, next(iter(names), None), visibility or None)

    def _parameter(self, node: "Node") -> Parameter:
        name = text_of(node.child_by_field_name("name"))
        default = text_of(node.child_by_field_name("default_value")) or None
        accepted = self._type(node.child_by_field_name("type"))
        if accepted and accepted != (("mixed",),) and (default or "").lstrip("\\").lower() == "null":
            accepted = tuple(sorted({*accepted, ("null",)}))
        by_reference = name.startswith("&") or bool(children(node, "reference_modifier"))
        return Parameter(name.lstrip("&$ "), accepted, default, node.type == "variadic_parameter", by_reference)

    def _type(self, node: "Node | None") -> Type:
        if node is None:
            return ()
        written = text_of(node)
        for comment in walk(node, ("comment",)):
            written = written.replace(text_of(comment), "")
        members = (re.findall(r"[^\s&()]+", part) for part in written.replace("?", "null|").split("|"))
        return tuple(sorted({tuple(sorted(map(self.scope.resolve, names))) for names in members if names}))

    def _tags(self, node: "Node") -> tuple[Tag, ...]:
        """The tags of the last doc comment before the declared name, whether it precedes or follows the attributes."""
        name = node.child_by_field_name("name") or node.children[-1]
        heads = (child for child in node.children if child.end_byte <= name.start_byte)
        heads = (head for head in heads if head.type in ("comment", "attribute_list"))
        comments = [comment for head in heads for comment in walk(head, ("comment",))][::-1]
        before = node.prev_sibling
        while before is not None and before.type == "comment":
            comments.append(before)
            before = before.prev_sibling
        doc = next((text for text in map(text_of, comments) if text.startswith("/**")), "")
        lines = (line.strip().lstrip("* \t") for line in doc[3:-2].split("\n"))
        # `/** @final @internal */` holds two tags, but a tag in the middle of a sentence does not count.
        runs = filter(None, (re.match(r"((?:@[\w\\-]++\s*+)++)(.*)", line) for line in lines))
        return tuple(Tag(name.strip(), run[2]) for run in runs for name in run[1].split("@")[1:])

    def _attributes(self, node: "Node") -> tuple[Attribute, ...]:
        groups = children(node.child_by_field_name("attributes"), "attribute_group")
        return tuple(
            Attribute(name, self.arguments(attribute.child_by_field_name("parameters")), line_of(attribute))
            for group in groups
            for attribute in children(group, "attribute")
            for name in self._names([attribute])
        )

    def arguments(self, node: "Node | None") -> tuple[Argument, ...]:
        return tuple(
            Argument(text_of(argument.child_by_field_name("name")) or None, text_of(value), self.value(value))
            for argument in children(node, "argument")
            for value in argument.named_children[-1:]
        )

    def value(self, node: "Node") -> str | None:
        """The full name for `Name::class`, or the content of a plain string."""
        text = text_of(node)
        if node.type == "class_constant_access_expression" and text_of(node.children[-1]).lower() == "class":
            return self.scope.resolve(text_of(node.children[0])) if node.children[0].type in NAME_NODES else None
        if node.type == "string" or (node.type == "encapsed_string" and "$" not in text):
            return re.sub(r"\\([\\'\"])", r"\1", text.lstrip("bB")[1:-1])
        if node.type == "binary_expression" and (own := re.fullmatch(r"__NAMESPACE__\s*\.\s*'([\w\\]+)'", text)):
            return self.scope.namespace + own[1].replace("\\\\", "\\")
        return None

    def _has_logic(self, body: "Node | None") -> bool:
        statements = (child for child in (body.named_children if body else ()) if child.type != "comment")
        return any(not re.fullmatch(_PLAIN_STATEMENT, " ".join(text_of(child).split())) for child in statements)


def _parameter_nodes(node: "Node") -> list["Node"]:
    kinds = ("simple_parameter", "variadic_parameter", "property_promotion_parameter")
    return children(node.child_by_field_name("parameters"), *kinds)


def _modified(member: Declaration, modifier: str) -> Declaration:
    return member if modifier in member.modifiers else member._replace(modifiers=(*member.modifiers, modifier))
