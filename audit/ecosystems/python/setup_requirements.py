"""The requirements that `setup.py` passes to `setup()`, found without running it."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from audit.ecosystems.dependencies import Declared, Dependency
from audit.ecosystems.python.requirements import logical_lines, parse_requirement
from audit.languages.python.build_scripts import parse_module

_COLLECTING = ("dict", "list", "set", "sorted", "sum", "tuple")
_PASSING_ON = ("copy", "splitlines", "strip", "values")
# The name is whole once a constraint, an extra, a marker or a URL has begun.
_WHOLE_NAME = r"\s*([A-Za-z0-9][\w.-]*)\s*[<>=!~\[;@(]"
_REQUIREMENTS_FILE = r"(?i)requirements[^\s\"']*\.(?:txt|in)\b|[\"'/]requirements[\"'/]"


def read_script(text: str, groups: Mapping[str, str]) -> Declared:
    """Reads the requirements in a `setup.py`. `groups` maps each argument that holds some to its dependency group."""
    module = parse_module(text.encode())
    values = _values(module)
    # Requirements files are audited in their own right.
    reads_file = re.search(_REQUIREMENTS_FILE, text) is not None
    dependencies: list[Dependency] = []
    computed = set()
    for key, argument in _arguments(module):
        for node in _ends(argument, values) if key in groups else ():
            if (written := _written(node)) is not None:
                parsed = (parse_requirement(entry) for _, entry in logical_lines(written))
                is_computed = _template(node) is not None
                dependencies += [
                    found._replace(group=groups[key], line=node.lineno, computed=is_computed)
                    for found in parsed
                    if found
                ]
            elif _template(node) is not None or not reads_file:
                computed.add((ast.unparse(node), node.lineno))
    dependencies.sort(key=lambda found: (found.line, found.name))
    return Declared(tuple(dependencies), computed=tuple(sorted(computed)))


def _arguments(module: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    """All keyword arguments in the file, and all dictionary entries, since `**` can turn those into arguments."""
    for node in ast.walk(module):
        match node:
            case (
                ast.keyword(arg=str(key), value=value)
                | ast.Assign(targets=[ast.Subscript(slice=ast.Constant(value=str(key)))], value=value)
            ):
                yield key, value
            case ast.Dict(keys=keys, values=inner):
                pairs = zip(keys, inner, strict=True)
                yield from ((str(name.value), item) for name, item in pairs if isinstance(name, ast.Constant))


def _values(module: ast.Module) -> dict[str, list[ast.expr]]:
    """For each variable, the expressions that it is assigned or loops over. For each function, what it returns."""
    values: dict[str, list[ast.expr]] = defaultdict(list)
    for node in ast.walk(module):
        match node:
            case (
                ast.Assign(targets=[ast.Name(id=name) | ast.Subscript(value=ast.Name(id=name))], value=value)
                | ast.AugAssign(target=ast.Name(id=name) | ast.Subscript(value=ast.Name(id=name)), value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                | ast.comprehension(target=ast.Name(id=name), iter=value)
                | ast.For(target=ast.Name(id=name), iter=value)
                | ast.Call(
                    func=ast.Attribute(value=ast.Name(id=name), attr="append" | "extend" | "update"), args=[value]
                )
            ):
                values[name].append(value)
            case ast.FunctionDef(name=name):
                values[name] += [end.value for end in ast.walk(node) if isinstance(end, ast.Return) and end.value]
    return values


def _ends(start: ast.expr, values: dict[str, list[ast.expr]]) -> Iterator[ast.expr]:
    """Traces an argument back through variables, functions, containers and `+`, and yields where it ends."""
    pending, seen = [start], set()
    while pending:
        match node := pending.pop():
            case _ if _template(node) is not None:
                yield node
            case ast.Name(id=name) | ast.Call(func=ast.Name(id=name)) if name in values:
                pending += [] if name in seen else values[name]
                seen.add(name)
            case (
                ast.List(elts=inner)
                | ast.Tuple(elts=inner)
                | ast.Set(elts=inner)
                | ast.Dict(values=inner)
                | ast.BoolOp(values=inner)
            ):
                pending += inner
            case ast.Call(func=ast.Name(id=name), args=inner, keywords=keywords) if name in _COLLECTING:
                pending += [*inner, *(keyword.value for keyword in keywords if name == "dict")]
            case ast.Call(func=ast.Attribute(value=value, attr=name)) if name in _PASSING_ON:
                pending.append(value)
            case (
                ast.Starred(value=value)
                | ast.Subscript(value=value)
                | ast.ListComp(elt=value)
                | ast.SetComp(elt=value)
                | ast.GeneratorExp(elt=value)
                | ast.Call(func=ast.Attribute(value=value, attr="split"), args=[ast.Constant(value="\n")])
            ):
                pending.append(value)
            case ast.IfExp(body=left, orelse=right) | ast.BinOp(left=left, op=ast.Add() | ast.BitOr(), right=right):
                pending += [left, right]
            case _:
                yield node


def _template(node: ast.expr) -> str | None:
    """For a string built by formatting or `+`, its literal text up to the first computed part. Otherwise None."""
    first, joined = node, False
    while isinstance(first, ast.BinOp) and isinstance(first.op, ast.Add):
        joined = joined or _is_text(first.right)
        first = first.left
    match first:
        case ast.Constant(value=str(text)) if first is not node:
            return text
        case ast.JoinedStr(values=[ast.Constant(value=str(text)), *_]):
            return text
        case (
            ast.BinOp(left=ast.Constant(value=str(text)), op=ast.Mod())
            | ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="format"))
        ):
            return re.split(r"[%{]", text)[0]
    return "" if joined or isinstance(first, ast.JoinedStr) else None


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant | ast.JoinedStr)


def _written(node: ast.expr) -> str | None:
    """The requirements in a string literal, or the name if the version is computed. None for a computed name."""
    match node:
        case ast.Constant(value=value):
            return value if isinstance(value, str) else ""
        case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="split"), args=[]):
            return "\n".join(text.split())
    name = re.match(_WHOLE_NAME, _template(node) or "")
    return name[1] if name else None
