"""The parameters of a Python function, or of the constructor generated for a dataclass or a named tuple."""

import re
from typing import TYPE_CHECKING

from audit.languages.declarations import Parameter
from audit.languages.syntax import text_of

if TYPE_CHECKING:
    from tree_sitter import Node


def generated_signatures(node: "Node", bases: tuple[str, ...]) -> tuple[tuple[Parameter, ...], ...]:
    """The generated constructor of a class. Empty if a base may add fields or the class has its own `__init__`."""
    around = node.parent.children if node.parent and node.parent.type == "decorated_definition" else []
    marks = "".join("".join(text_of(child).split()) for child in around if child.type == "decorator")
    parents = {base.rpartition(".")[2] for base in bases} - {"Generic"}
    is_dataclass = re.search(r"@(?:dataclasses\.)?dataclass\b", marks) and not parents and "init=False" not in marks
    body = node.child_by_field_name("body")
    if body is None or not (is_dataclass or parents == {"NamedTuple"}) or re.search(r"def __init__\b", text_of(body)):
        return ()
    fields, by_keyword = [], "kw_only=True" in marks
    for statement in body.named_children:
        first = statement.children[0] if statement.type == "expression_statement" else statement
        name, hint, value = (text_of(first.child_by_field_name(part)) for part in ("left", "type", "right"))
        options = "".join(value.split()) if re.match(r"(?:\w+\.)?[fF]ield\(", value) else ""
        if first.type != "assignment" or not hint or re.search(r"\bClassVar\b", hint) or "init=False" in options:
            continue
        if hint.endswith("KW_ONLY"):
            by_keyword = True
            continue
        keyword = "kw_only=True" in options or (by_keyword and "kw_only=False" not in options)
        required = not re.search(r"\bdefault(?:_factory)?=|\((?:\*\*|[^=,()]+[,)])", options) if options else not value
        fields.append(Parameter(name, "keyword" if keyword else "either", required))
    return (tuple(fields),)


def parameters_of(function: "Node", is_method: bool) -> tuple[Parameter, ...]:
    """The parameters that a caller passes, which for a method leaves out `self` or `cls`."""
    listed = function.child_by_field_name("parameters")
    found: list[Parameter] = []
    starred = False
    for node in listed.named_children if listed else ():
        name = re.split(r"[:=]", text_of(node), maxsplit=1)[0].strip()
        if name == "/":
            found = [parameter._replace(passed="position") for parameter in found]
        elif name.startswith("*"):
            starred = True
            if name != "*":
                found.append(Parameter(name.lstrip("* "), "keywords" if name.startswith("**") else "rest", False))
        elif node.type not in ("comment", "line_continuation"):
            required = node.child_by_field_name("value") is None
            parameter = Parameter(
                name, "keyword" if starred else "position" if name[:2] == "__" else "either", required
            )
            only = re.fullmatch(r"\w+[:=]([\w.]+\[[^=]*\])", "".join(text_of(node).split()))
            found.append(parameter._replace(type_text=only[1]) if only else parameter)
    return tuple(found[1:] if is_method and found and found[0].passed in ("position", "either") else found)
