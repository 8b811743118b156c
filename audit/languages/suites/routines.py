"""Finds the code that can fail a test, directly or through the functions that the test calls."""

import re
from typing import TYPE_CHECKING

from audit.languages.suites.assertions import assignments
from audit.languages.suites.model import Routine
from audit.languages.suites.words import call_of, nodes_in
from audit.languages.syntax import NODES, Dialect, ancestors, parse, source_of, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_ASSERTING = re.compile(
    r"(?i:assert|expect|verif|should|snapshot)|(?:^|_)(?:REQUIRE|CHECK|FAIL)(?:_|$)|ADD_FAILURE|^_?[cC]heck(?:$|[A-Z_])"
    r"|^(?:fail\w*|raises|warns|deprecated_call|prophesize|mustCall\w*|benchmark|(?:get|find)(?:All)?By[A-Z]\w+)\Z"
)
_RECEIVERS = re.compile(r"(?:[\w\\]*\\)?(?:Assert|Expect)|(?:\w+\.)*assert(?:\.strict)?|(?s:.*\.)?expect(?:\[.*\])?")


def is_asserting(node: "Node") -> bool:
    if node.type == "member_expression":
        return text_of(node.child_by_field_name("property")) == "should"
    if node.type not in NODES.calls:
        return node.type in NODES.asserts
    receiver, name, _ = call_of(node)
    return bool(_ASSERTING.search(name) or _RECEIVERS.fullmatch(receiver))


def failure_points(body: "Node") -> list["Node"]:
    """The assertions and `throw` statements of a body. A `throw` inside a callback is only test input."""
    found = []
    for node in nodes_in(body, {*NODES.calls, *NODES.asserts, *NODES.throws, "member_expression", "ERROR"}):
        if node.type in NODES.throws:
            function = next((holder for holder in ancestors(node) if holder.type in NODES.functions), None)
            if function is None or function.start_byte < body.start_byte:
                found.append(node)
        elif is_asserting(node) or (node.type == "ERROR" and _ASSERTING.search(text_of(node))):
            found.append(node)
    return found


def called_names(body: "Node") -> frozenset[str]:
    """The names of the functions that a body calls or passes as arguments, and of the classes that it instantiates."""
    names = set(re.findall(r"\bnew\s+(\w+)", text_of(body)))
    for node in nodes_in(body, NODES.calls):
        _, name, arguments = call_of(node)
        names.add(name.partition("<")[0])
        names.update(text_of(argument) for argument in arguments if argument.type == "identifier")
    return frozenset(names)


def read_routines(data: bytes, dialect: Dialect) -> tuple[Routine, ...]:
    root = parse(source_of(data), dialect)
    named = [(name, value) for name, value in assignments(root) if value.type in NODES.functions]
    found = []
    for node in nodes_in(root, {*NODES.functions, "preproc_function_def", "preproc_def"}):
        name = text_of(node.child_by_field_name("name") or node.child_by_field_name("declarator"))
        name = re.split(r"[^\w$]", name.partition("(")[0].strip())[-1]
        if node.type.startswith("preproc"):
            words = frozenset(re.findall(r"\w+", text_of(node.child_by_field_name("value"))))
            found.append(Routine(name, any(map(_ASSERTING.search, words)), words))
        elif name and not name.startswith("TEST"):
            named.append((name, node))
    for name, node in named:
        asserts = any(map(is_asserting, nodes_in(node, {*NODES.calls, *NODES.asserts, "member_expression"})))
        found.append(Routine(name, asserts, called_names(node)))
    return tuple(found)
