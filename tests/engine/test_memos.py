"""No memo hides a read of a code file from the results that use it."""

import ast
import re
from importlib import import_module

from tests.support.project import PROJECT

OWN_CACHE = re.compile(r"@cached_property|self\.\w+ = .*\bcache\(")
CHANGES_ITSELF = re.compile(r"self\.\w+(\[.*\])?(\.(add|append|extend|setdefault|update)\(|(, .*)? [|+]?= )")
EMPTY = re.compile(r"return (\{\}|\[\]|set\(\)|Counter\(\))")
EXCUSED = {
    "they are where reads are noted": "Snapshot Repository",
    "they read only commits, or the disk through Inventory": "Inventory Evidence Series Releases References TagIndex "
    "UnclaimedTags",
    "they cannot read a file": "Changelog Entries",
    "it is keyed by blob id, and asking for one is a read": "_texts_by_blob",
    "it holds no result": "_types_underway",
    "it holds only timeouts, and a run with one is not kept": "_runaways",
}


def definitions():
    """Every class and function, with its module."""
    for file in (*(PROJECT / "audit").rglob("*.py"), *(PROJECT / "invariants").rglob("*.py")):
        name = ".".join(file.relative_to(PROJECT).with_suffix("").parts).removesuffix(".__init__")
        nodes = ast.walk(ast.parse(file.read_text("utf-8")))
        yield from ((name, node) for node in nodes if isinstance(node, ast.ClassDef | ast.FunctionDef))


def classes_named(module, nodes):
    """The classes that these pieces of a module name, also inside an alias of a type."""
    scope = vars(import_module(module))
    words = {word for node in nodes for word in re.findall(r"\w+", ast.unparse(node))}
    texts = (repr(scope[word]) for word in words & scope.keys())
    return {found for text in texts for found in re.findall(r"((?:audit|invariants)[\w.]*)\.(\w+)", text)}


def held_by(kind):
    """The bases, the types of the fields and the constructor of a class."""
    constructor = [node for node in kind.body if getattr(node, "name", None) == "__init__"]
    return [*kind.bases, *constructor, *(node.annotation for node in kind.body if isinstance(node, ast.AnnAssign))]


def starts_empty(memo):
    steps = memo.body[1:] if ast.get_docstring(memo) else memo.body
    return EMPTY.fullmatch(ast.unparse(steps[0]))


def keeps_a_cache(kind):
    later = [node for node in kind.body if isinstance(node, ast.FunctionDef) and node.name != "__init__"]
    return OWN_CACHE.search(ast.unparse(kind)) or any(CHANGES_ITSELF.search(ast.unparse(node)) for node in later)


def test_what_a_memo_holds_either_never_changes_or_rests_on_anything():
    found, excused = list(definitions()), " ".join(EXCUSED.values()).split()
    found = [(at, node) for at, node in found if node.name not in excused and "anything()" not in ast.unparse(node)]
    kinds = {(at, node.name): node for at, node in found if isinstance(node, ast.ClassDef)}
    memos = [
        (at, node) for at, node in found if {"derived", "derived_property"} & {*map(ast.unparse, node.decorator_list)}
    ]
    hiding = [node.name for _, node in memos if starts_empty(node)]
    pending, held = [kind for at, node in memos for kind in classes_named(at, [node.returns])], []
    for key in pending:
        if kind := kinds.pop(key, None):
            held.append(kind)
            pending += classes_named(key[0], held_by(kind))
    assert len(held) > 50
    assert " ".join([*hiding, *(kind.name for kind in held if keeps_a_cache(kind))]) == ""
