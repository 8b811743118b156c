"""A script of the repository or of an installed package, with its scopes."""

import re
from typing import TYPE_CHECKING

from audit.languages.javascript.scopes import bindings, hoisted
from audit.languages.javascript.source import ScriptModule, read_typescript
from audit.languages.syntax import ancestors, dialect_of, parse, source_of, text_of
from audit.views.derived import derived, derived_property
from audit.views.package import PackageView, RepositoryView
from audit.views.sources import sources

if TYPE_CHECKING:
    from tree_sitter import Node

_USING = rb"(?:await +)?using(?= +[\w$]+ *(?:[=:]|of\b))"
_TYPES = ("interface_declaration", "type_alias_declaration", "type_parameter", "infer_type", "mapped_type_clause")
_VALUES = ("variable_declarator", "function_declaration", "required_parameter", "optional_parameter", "arrow_function")


class Script:
    """A JavaScript or TypeScript file, parsed on demand. Reading a file that is too large raises Unverified."""

    def __init__(self, repository: RepositoryView, path: str) -> None:
        self.repository, self.path, self.tree = repository, path, repository.tree
        self.language = dialect_of(path) or "javascript"
        self.typed = self.language != "javascript"
        self.installed = "node_modules" in path.split("/")
        self.declares_only = bool(re.search(r"\.d\.[cm]?ts$", path))

    @property
    def package(self) -> PackageView:
        return self.repository.owner(self.path) or self.repository.root

    @derived_property
    def facts(self) -> ScriptModule:
        return self.tree.facts(read_typescript, self.path, self.language)

    @derived_property
    def source(self) -> bytes:
        return source_of(self.tree.read(self.path))

    @derived_property
    def root(self) -> "Node":
        # The grammar lacks `using`, so it is replaced by `const`, which has the same length and scoping.
        return parse(re.sub(_USING, lambda found: b"const".rjust(len(found[0])), self.source), self.language)

    @derived_property
    def hoisted(self) -> set[str]:
        return hoisted(self.root)

    @derived
    def scope(self, node: "Node") -> dict[str, list["Node"]]:
        return bindings(node)

    def declarations(self, use: "Node", as_type: bool | None = None) -> list["Node"]:
        """The identifiers that declare a name in the nearest scope. `as_type` limits them to types or to values."""
        name = text_of(use)
        scopes = (types_or_values(self.scope(outer).get(name, []), as_type) for outer in ancestors(use))
        return next(filter(None, scopes), [])

    def visible(self, use: "Node") -> set[str]:
        return {name for outer in ancestors(use) for name in self.scope(outer)}


def types_or_values(names: list["Node"], as_type: bool | None) -> list["Node"]:
    other = () if as_type is None else _VALUES if as_type else _TYPES
    return [name for name in names if name.parent and name.parent.type not in other]


@derived
def script_of(repository: RepositoryView, path: str) -> Script:
    return Script(repository, path)


@derived
def scripts_in(package: PackageView) -> list[str]:
    groups = sources(package)
    return [*groups.get("typescript", ()), *groups.get("tsx", ()), *groups.get("javascript", ())]


@derived
def every_script(repository: RepositoryView) -> list[str]:
    return [path for package in dict.fromkeys([repository.root, *repository.packages]) for path in scripts_in(package)]


def word(name: str) -> bytes:
    """A pattern for a whole name. It starts with the name itself, which makes a search many times quicker."""
    escaped = re.escape(name).encode()
    return rb"%b(?<![\w$]%b)(?![\w$])" % (escaped, escaped)
