"""Resolves Python imports to modules in the repository, in a vendored folder or in a virtual environment."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from audit.ecosystems.declared import declared_names
from audit.formats import paths
from audit.formats.text import decode_text
from audit.git.snapshot import Snapshot
from audit.languages.python.modules import is_package_file, modules_of, parents
from audit.languages.python.names.values import Module, Namespace, Standard, Value
from audit.languages.python.program import read_near, read_program
from audit.languages.python.program.model import Program, Term, Use
from audit.languages.python.standard import is_standard
from audit.languages.syntax import dialect_of
from audit.views.derived import anything, derived
from audit.views.package import PackageView, RepositoryView
from audit.workspace.folders import kind_of

_ENDINGS = ("py", "pyi", "pyx", "so", "pyd", "pyc", "c", "cpp", "rs", "in")
# Inference knows which classes a few functions of these libraries return, even when they are not installed.
_KNOWN_LIBRARIES = ("pydantic", "pytest")
_ENVIRONMENTS = (".venv", "venv")
_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "Cargo.toml", "CMakeLists.txt", "meson.build", ".gitignore")
_GENERATED = r"_*version_*|\w+_pb2\w*|_?build_info|local_settings|settings_local"

Importable = Module | Namespace | Standard


class _Index(NamedTuple):
    """The modules that the packages of a repository ship."""

    paths: dict[str, str]
    names: dict[str, str]
    namespaces: set[str]


def _index_of(packages: Iterable[PackageView]) -> _Index:
    shipped = {name: module.path for name, module in modules_of(packages).items()}
    names = {path: name for name, path in shipped.items()}
    return _Index(shipped, names, {parent for name in shipped for parent in parents(name)})


@derived
def _shared_index(repository: RepositoryView) -> _Index:
    return _index_of(repository.packages)


class Codebase:
    """The Python modules that one package can import."""

    def __init__(self, package: PackageView) -> None:
        anything()
        self.package, self.tree = package, package.tree
        self._programs: dict[str, Program] = {}
        self._listings: dict[str, dict[str, str]] = {}

    def program(self, path: str) -> Program:
        if path not in self._programs:
            self._programs[path] = self.tree.facts(read_program, path, ())
        return self._programs[path]

    def uses(self, path: str, lines: Iterable[int]) -> list[Use]:
        if not (wanted := tuple(sorted(lines))):
            return []
        program = self.tree.facts(read_near if path in self._programs else read_program, path, wanted)
        self._programs.setdefault(path, program)
        return sorted(program.uses, key=lambda use: use.line)

    @cached_property
    def _index(self) -> _Index:
        """The package's own modules come first, which matters only if a sibling has one of the same name."""
        repository, own = self.package.repository, modules_of([self.package])
        shared = _shared_index(repository)
        is_same = all(shared.paths.get(name) == module.path for name, module in own.items())
        return shared if is_same else _index_of([*repository.packages, self.package])

    @cached_property
    def _foreign_roots(self) -> list[str]:
        roots = []
        for folder in paths.upwards(self.package.folder):
            for name in self._entries(folder):
                place = paths.join(folder, name)
                if name in _ENVIRONMENTS:
                    versions = (f"lib/{version}" for version in self._entries(f"{place}/lib"))
                    roots += [f"{place}/{inner}/site-packages" for inner in (*versions, "Lib")]
                elif kind_of(name) == "vendored" and "__init__" not in self.contents(place):
                    roots.append(place)
        return roots

    def _entries(self, folder: str) -> list[str]:
        return sorted({*self.tree.names(folder), *self.tree.ignored(folder)})

    def contents(self, folder: str) -> dict[str, str]:
        """The modules in a folder by name, each with the path of its file or folder."""
        if folder not in self._listings:
            entries = self._entries(folder)
            found = {name: name for name in entries if name.isidentifier()}
            for ending in reversed(_ENDINGS):
                found |= {name.partition(".")[0]: name for name in entries if name.endswith(f".{ending}")}
            self._listings[folder] = {name: paths.join(folder, entry) for name, entry in found.items()}
        return self._listings[folder]

    def _inside(self, folder: str, name: str) -> Module | None:
        if (path := self.contents(folder).get(name)) is None:
            return None
        return Module(self.contents(paths.join(folder, name)).get("__init__", path))

    def top(self, name: str, importer: str) -> Importable | None:
        if is_standard(name):
            return Standard(name)
        return self.in_namespace(name, importer) or (Standard(name) if name in _KNOWN_LIBRARIES else None)

    def in_namespace(self, dotted: str, importer: str) -> Module | Namespace | None:
        if dotted in self._index.paths:
            return Module(self._index.paths[dotted])
        shared = dotted in self._index.namespaces
        *folders, name = dotted.split(".")
        for root in () if shared else self._roots(dotted.partition(".")[0], importer):
            found = self._inside(paths.join(root, "/".join(folders)), name)
            if found and not is_folder(found) and found.path != importer:
                return found
            shared = shared or bool(found)
        return Namespace(dotted, importer) if shared else None

    def _roots(self, top: str, importer: str) -> Iterator[str]:
        """The folders to search for a top-level module. A test or script also imports from its own folder."""
        if importer not in self._index.names and "/site-packages/" not in importer and not self.is_dependency(top):
            yield self._import_root(importer)
            yield from (self.package.folder, "")
        yield from self._foreign_roots

    def _import_root(self, path: str) -> str:
        """The nearest folder above a file that has no `__init__.py`."""
        above = paths.upwards(paths.parent(path))
        return next((folder for folder in above if "__init__" not in self.contents(folder)), "")

    def is_dependency(self, top: str) -> bool:
        name = top.lower().replace("_", "-")
        declared = declared_names(self.package.repository, "python").names
        return not declared.isdisjoint((name, f"py{name}", f"python-{name}", f"{name}-python"))

    def is_own(self, module: object) -> bool:
        return isinstance(module, Module) and not any(
            module.path.startswith(f"{root}/") for root in self._foreign_roots
        )

    def above(self, importer: str, levels: int) -> Module | Namespace | None:
        """The package that the dots of a relative import lead to."""
        folder = importer
        for _ in range(levels):
            folder = paths.parent(folder)
        if start := self.contents(folder).get("__init__"):
            return Module(start)
        if importer not in self._index.names:
            return None if "/site-packages/" in importer else Module(folder)
        parts = self._index.names[importer].split(".") + ["__init__"] * is_package_file(importer)
        return self.in_namespace(".".join(parts[:-levels]), importer) if parts[:-levels] else None

    def submodule(self, parent: Module, name: str) -> Module | Namespace | None:
        if is_folder(parent):
            return self._inside(parent.path, name)
        if not is_package_file(parent.path):
            return None
        dotted = f"{self._index.names.get(parent.path)}.{name}"
        if dotted in self._index.paths or dotted in self._index.namespaces:
            return self.in_namespace(dotted, parent.path)
        return self._inside(paths.parent(parent.path), name)

    def submodules(self, parent: Module) -> list[str]:
        return list(self.contents(paths.parent(parent.path))) if is_package_file(parent.path) else []

    def may_gain(self, parent: Module, name: str) -> bool:
        """Whether a build step or another distribution may add the module `name` to the package `parent`."""
        if not is_package_file(parent.path):
            return False
        if "__path__" in self.program(parent.path).scopes[0].bindings or re.fullmatch(_GENERATED, name):
            return True
        folder = paths.parent(parent.path)
        lead = "" if name.startswith("_") else re.escape(paths.basename(folder)) + r"[-./]"
        pattern = re.compile(rf"(?m)\b{lead}{name.replace('_', '[-_]')}\b(?![.:]\w+:)|^/?{name}(?:\.py|/)?$")
        files = (self.tree.find(place, [file]) for place in paths.upwards(folder) for file in _BUILD_FILES)
        texts = (decode_text(self.tree.read(file)) for file in files if file)
        # An entry point such as `pkg.cli:main` refers to a module but does not generate it.
        return any(pattern.search(re.sub(r"[\w.]+:\w+", "", text)) for text in texts)

    def name_of(self, module: Module) -> str:
        if module.path in self._index.names:
            return self._index.names[module.path]
        stem = module.path.rpartition(".")[0].removesuffix("/__init__")
        return paths.relative(stem, self._import_root(stem)).replace("/", ".")

    def files_around(self, path: str) -> list[str]:
        """The repository's Python files. If `path` is in site-packages, also the files of its top-level package."""
        files = python_files(self.tree)
        root, marker, rest = path.partition("/site-packages/")
        pending = [root + marker + rest.partition("/")[0]] if marker else []
        for place in pending:
            pending += self.contents(place).values() if is_folder(Module(place)) else ()
        return files + [place for place in pending if place.endswith(".py")]


@derived
def python_files(tree: Snapshot) -> list[str]:
    return [path for path in tree.under("") if dialect_of(path) == "python"]


def is_folder(module: Module) -> bool:
    return "." not in paths.basename(module.path)


def is_readable(module: Module) -> bool:
    """Whether a module has Python source. A stub or compiled module may have names that we cannot see."""
    return module.path.endswith(".py")


def steps(codebase: Codebase, importer: str, written: str) -> Iterator[tuple[str, Importable | None]]:
    """Resolves a dotted import part by part, and stops after the first part that is not found."""
    rest = written.lstrip(".")
    parts = rest.split(".") if rest else []
    first = "" if rest != written else parts.pop(0) if parts else "?"
    found = codebase.top(first, importer) if first else codebase.above(importer, len(written) - len(rest))
    yield first, found
    for part in parts:
        if found is None:
            return
        yield part, (found := inner_module(codebase, found, part))


def inner_module(codebase: Codebase, parent: Value | None, name: str) -> Importable | None:
    if isinstance(parent, Standard):
        return Standard(f"{parent.name}.{name}")
    if isinstance(parent, Namespace):
        return codebase.in_namespace(f"{parent.name}.{name}", parent.importer)
    return codebase.submodule(parent, name) if isinstance(parent, Module) else None


def imported(codebase: Codebase, importer: str, written: str) -> Importable | None:
    return list(steps(codebase, importer, written))[-1][1]


def star_sources(codebase: Codebase, path: str) -> list[Importable | None]:
    """A module and every module that it star-imports, transitively. None is a module that was not found."""
    found: list[Importable | None] = [Module(path)]
    for module in found:
        if isinstance(module, Module) and (module.path == path or is_readable(module)):
            sources = (imported(codebase, module.path, star.text) for star in codebase.program(module.path).stars)
            found += [source for source in dict.fromkeys(sources) if source not in found]
    return found


def declarations(codebase: Codebase, path: str, name: str) -> list[tuple[str, Term]]:
    """The expressions that a module binds to a name, each with the path of its file."""
    if own := codebase.program(path).scopes[0].bindings.get(name):
        return [(path, binding.value) for binding in own]
    sources = [each.path for each in star_sources(codebase, path) if isinstance(each, Module) and is_readable(each)]
    return [(at, found.value) for at in sources for found in codebase.program(at).scopes[0].bindings.get(name, ())]
