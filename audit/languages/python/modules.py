"""Maps the dotted names of a package's Python modules to their files."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from audit.formats import paths
from audit.formats.values import items, string, strings, table
from audit.languages.python.source import PythonModule, read_python
from audit.languages.python.standard import is_standard_package
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from audit.workspace.folders import kind_of

# If a module has files with several of these extensions, the one listed last is used.
_ENDINGS = ("so", "pyd", "pyx", "pyi", "py")
_NON_API_FOLDERS = ("test", "fixture", "vendored", "template", "example", "benchmark")


class Module(NamedTuple):
    package: PackageView
    name: str
    path: str

    @property
    def is_package(self) -> bool:
        return is_package_file(self.path)

    @property
    def facts(self) -> PythonModule:
        """The module's declarations and imports. Raises Unverified if its file cannot be read."""
        if not self.path.endswith((".py", ".pyi")):
            return PythonModule({}, (), frozenset(), None, False, True)
        return self.package.tree.facts(read_python, self.path)

    def absolute(self, written: str) -> str:
        """The absolute name for a possibly relative import in this module, such as `a.b` for `.b`."""
        rest = written.lstrip(".")
        if rest == written:
            return written
        parts = self.name.split(".")
        kept = max(0, len(parts) + self.is_package - (len(written) - len(rest)))
        return ".".join(filter(None, [*parts[:kept], rest]))


@derived
def modules(package: PackageView) -> Mapping[str, Module]:
    """The modules that a package ships, by their dotted names."""
    found: dict[str, Module] = {}
    tops = dict(_import_roots(package))
    for ending in _ENDINGS:
        for path in (path for path in package.files if path.endswith(f".{ending}")):
            stem = paths.join(paths.parent(path), paths.basename(path).partition(".")[0])
            if (top := next((place for place in paths.upwards(stem) if place in tops), None)) is not None:
                parts = [*tops[top].split("."), *paths.relative(f"{stem}/", top).split("/")]
                parts = [part for part in parts if part not in ("", "__init__")]
                if parts and all(map(str.isidentifier, parts)):
                    found[".".join(parts)] = Module(package, ".".join(parts), path)
    return dict(sorted(found.items()))


@derived
def modules_by_path(package: PackageView) -> Mapping[str, Module]:
    return {module.path: module for module in modules(package).values()}


def public_modules(package: PackageView) -> list[Module]:
    """The package's modules, except private ones and the tests and examples that ship with the code."""
    return [module for module in modules(package).values() if _is_public(module)]


def commands(package: PackageView) -> list[str]:
    """The `module:function` that each console script starts."""
    project = _settings(package)
    targets = [*table(project, "project", "scripts").values(), *table(project, "tool", "poetry", "scripts").values()]
    return [target for target in targets if isinstance(target, str)]


def command_line_modules(package: PackageView) -> set[str]:
    """The names of the modules in each `cli` submodule that a console script starts. Users run them and import none."""
    homes = tuple(f"{home[0]}." for target in commands(package) if (home := re.match(r"[\w.]+?\.cli\b", target)))
    return {name for name in modules(package) if f"{name}.".startswith(homes)}


def plugin_entry_points(package: PackageView) -> set[str]:
    """The targets that the manifest offers to another program that loads them. Commands do not count."""
    project = _settings(package)
    groups = table(project, "project", "entry-points") | table(project, "tool", "poetry", "plugins")
    offered = (table(groups, name) for name in groups if name not in ("console_scripts", "gui_scripts"))
    return {target for group in offered for target in group.values() if isinstance(target, str)}


def _settings(package: PackageView) -> object:
    path = package.path("pyproject.toml")
    return package.document(path, "toml").value if package.tree.is_file(path) else {}


def _is_public(module: Module) -> bool:
    parts = module.name.split(".")
    folders = parts[1:] if module.is_package else parts[1:-1]
    aside = any(kind_of(name) in _NON_API_FOLDERS for name in folders) or re.fullmatch(
        r"conftest|test_.*|tests", parts[-1]
    )
    return not aside and not any(part.startswith("_") for part in parts)


def find_module(package: PackageView, name: str) -> Module | None:
    """Finds a module by its dotted name in this package, or else in another package of the repository."""
    if name in modules(package) or is_standard_package(name):
        return modules(package).get(name)
    return _all_modules(package.repository).get(name)


@derived
def _all_modules(repository: RepositoryView) -> Mapping[str, Module]:
    return modules_of(repository.packages)


def modules_of(packages: Iterable[PackageView]) -> dict[str, Module]:
    """The modules that these packages ship. Packages without a readable Python manifest are ignored."""
    python = (one for one in packages if one.manifest and one.manifest.ecosystem == "python" and not one.manifest.fault)
    return {name: module for package in python for name, module in modules(package).items()}


def parents(name: str) -> list[str]:
    """The packages around a module, innermost first: `a.b` and `a` for `a.b.c`."""
    return [name[: dot.start()] for dot in re.finditer(r"\.", name)][::-1]


def is_package_file(path: str) -> bool:
    return paths.basename(path).startswith("__init__.")


def _import_roots(package: PackageView) -> Iterator[tuple[str, str]]:
    """The top-level folders and files (without extension) that get installed, each with its import name."""
    tree, tool = package.tree, table(_settings(package), "tool")
    hatch = table(tool, "hatch", "build")
    named = [*strings(hatch, "packages"), *strings(hatch, "targets", "wheel", "packages")]
    for entry in items(tool, "poetry", "packages"):
        named.append(paths.join(string(entry, "from") or "", string(entry, "include") or ""))
    stated = {package.path(place.lstrip("/")): paths.basename(place.rstrip("/")) for place in named}
    folders = table(tool, "setuptools", "package-dir")
    stated |= {package.path(place): name for name, place in folders.items() if name and isinstance(place, str)}
    if stated := {place: name for place, name in stated.items() if tree.is_folder(place)}:
        yield from stated.items()
        return
    roots = [*strings(folders, ""), *strings(tool, "setuptools", "packages", "find", "where")]
    roots += [*strings(tool, "maturin", "python-source"), *strings(tool, "uv", "build-backend", "module-root")]
    own = {re.sub(r"[-.]", "_", package.name.lower()), re.split(r"[-._]", package.name.lower())[0]}
    own |= {*strings(tool, "setuptools", "py-modules"), *strings(tool, "flit", "module", "name")}
    for root in map(package.path, roots or ["", "src", "lib"]):
        if root != package.folder and tree.is_file(f"{root}/__init__.py") and not roots:
            continue
        for name in tree.names(root):
            stem, place = name.partition(".")[0], paths.join(root, name)
            plain = not kind_of(stem) or (stem.startswith("_") and root != package.folder)
            if stem in own or (plain and (root != package.folder or tree.is_file(f"{place}/__init__.py"))):
                yield paths.join(root, stem), stem
