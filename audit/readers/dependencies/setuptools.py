"""The dependencies in `setup.cfg`, and those that `setup.py` spells out."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from audit.model import Malformed
from audit.readers.dependencies.model import Declared, Dependency
from audit.readers.dependencies.requirements import logical_lines, parse_requirement
from audit.readers.documents import read_document
from audit.readers.lines import read_lines
from audit.readers.text import decode_text
from audit.readers.values import table

if TYPE_CHECKING:
    import ast

_GROUPS = {"install_requires": "dependencies", "setup_requires": "build", "tests_require": "group:test"}


def _lists(data: bytes) -> Iterator[tuple[tuple[str, str], str, str]]:
    if "[options" not in decode_text(data):
        return
    config = read_document(data, "ini").value
    for key, value in table(config, "options").items():
        if group := _GROUPS.get(key.replace("-", "_")):
            yield ("options", key), group, value
    for key, value in table(config, "options.extras_require").items():
        yield ("options.extras_require", key), f"extra:{key}", value


def read_setup_cfg(data: bytes) -> Declared:
    dependencies: list[Dependency] = []
    lists, text = list(_lists(data)), decode_text(data).split("\n")
    lines = read_lines(data, "ini") if lists else {}
    for keys, group, value in lists:
        line = lines.get(keys, 1) + value.startswith("\n")
        for _, entry in logical_lines(value if "\n" in value else value.replace(";", "\n")):
            # The parser drops comment lines, so an entry's place in the value is not its place in the file.
            while line < len(text) and (entry not in text[line - 1] or text[line - 1].lstrip()[0] in "#;"):
                line += 1
            if not value.startswith("file:") and (found := parse_requirement(entry)):
                dependencies.append(found._replace(group=group, line=line))
            line += "\n" in value and line < len(text)
    return Declared(tuple(dependencies))


def read_included(data: bytes) -> tuple[str, ...]:
    named = (value.removeprefix("file:") for _, _, value in _lists(data) if value.startswith("file:"))
    return tuple(file.strip() for files in named for file in files.split(","))


def read_setup_py(data: bytes) -> Declared:
    import ast

    text = decode_text(data)
    if not any(word in text for word in (*_GROUPS, "extras_require")):
        return Declared()
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Malformed("invalid Python", getattr(error, "lineno", None)) from None
    values = _assignments(module)
    dependencies = [
        found._replace(group=_GROUPS.get(argument.arg or "", "extra"), line=literal.lineno)
        for argument in ast.walk(module)
        if isinstance(argument, ast.keyword) and argument.arg in (*_GROUPS, "extras_require")
        for literal in _literals(argument.value, values)
        for _, entry in logical_lines(str(literal.value))
        if (found := parse_requirement(entry))
    ]
    return Declared(tuple(sorted(dependencies, key=lambda found: (found.line, found.name))))


def _assignments(module: "ast.Module") -> dict[str, list["ast.expr"]]:
    """Everything that is assigned or added to each variable."""
    import ast

    values: dict[str, list[ast.expr]] = defaultdict(list)
    for node in ast.walk(module):
        match node:
            case (
                ast.Assign(targets=[ast.Name(id=name) | ast.Subscript(value=ast.Name(id=name))], value=value)
                | ast.AugAssign(target=ast.Name(id=name), value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                | ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append" | "extend"), args=[value])
            ):
                values[name].append(value)
    return values


def _literals(start: "ast.expr", values: dict[str, list["ast.expr"]]) -> Iterator["ast.Constant"]:
    """The strings that reach an argument whole, through variables, containers and sums of lists."""
    import ast

    pending, seen = [start], set()
    while pending:
        match node := pending.pop():
            case ast.Constant(value=str()):
                yield node
            case ast.Name(id=name) if name not in seen:
                seen.add(name)
                pending += values.get(name, [])
            case ast.List(elts=inner) | ast.Tuple(elts=inner) | ast.Set(elts=inner) | ast.Dict(values=inner):
                pending += inner
            case ast.Call(func=ast.Name(id="dict"), keywords=keywords):
                pending += [keyword.value for keyword in keywords]
            case ast.Starred(value=value):
                pending.append(value)
            case ast.IfExp(body=left, orelse=right):
                pending += [left, right]
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                pending += [] if ast.Constant in (type(left), type(right)) else [left, right]
