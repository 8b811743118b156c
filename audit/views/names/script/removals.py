"""The names that a change may have taken from other files."""

from collections import Counter
from collections.abc import Iterator

from audit.readers.source.typescript_scopes import ancestors, read_ambient
from audit.readers.syntax import walk
from audit.views.names.script.modules import exports_of
from audit.views.names.script.scripts import Script
from audit.views.names.script.shapes import outline

_HOLDERS = (
    *("class", "class_declaration", "abstract_class_declaration", "interface_declaration", "enum_declaration"),
    *("object_type", "object", "internal_module"),
)


def withdrawn(old: Script, new: Script | None) -> set[str]:
    """Exports, globals and members that the old file had more often than the new one."""
    kept = Counter(_offered(new) if new else ())
    return set(Counter(_offered(old)) - kept) - {"default", "constructor", ""}


def _offered(script: Script) -> Iterator[str]:
    yield from exports_of(script).known
    yield from script.tree.facts(read_ambient, script.path, script.language)
    for node in walk(script.root, _HOLDERS):
        if node.type == "internal_module":
            yield from script.scope(node.child_by_field_name("body") or node)
        elif node.type != "object" or not any(
            up.type in ("statement_block", "arrow_function") for up in ancestors(node)
        ):
            yield from outline(script, node, False).members
            yield from outline(script, node, True).members
