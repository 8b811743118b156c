"""Finds PHP declarations through a package's Composer autoload rules, parsing only files that may hold the name."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from audit.formats import paths
from audit.formats.values import leaves, table
from audit.languages.php.facts import TYPE_KINDS, Alias, Declaration, PhpFile
from audit.languages.php.source import read_php
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.workspace.folders import kinds_along

Key = tuple[str, str]


class Symbol(NamedTuple):
    package: PackageView
    path: str
    declared: Declaration | Alias


def key_of(declared: Declaration | Alias) -> Key:
    """The kind and name by which PHP looks up a declaration or member, in lower case where PHP ignores case."""
    kind = "type" if isinstance(declared, Alias) or declared.kind in TYPE_KINDS else declared.kind
    if kind in ("const", "case", "property"):
        return kind.replace("case", "const"), declared.name
    return kind, declared.name.lower()


def facts_of(package: PackageView, path: str) -> PhpFile:
    return package.tree.facts(read_php, path)


def symbols_in(package: PackageView, path: str) -> list[Symbol]:
    """A file's aliases and declarations. Aliases come first, so they win over a conditional declaration of the name."""
    facts = facts_of(package, path)
    found: tuple[Declaration | Alias, ...] = (*facts.aliases, *facts.declarations)
    return [Symbol(package, path, declared) for declared in found]


class Root(NamedTuple):
    """A PSR-4 or PSR-0 rule: a namespace prefix and the folder that holds its classes."""

    standard: str
    prefix: str
    folder: str

    def path(self, name: str) -> str:
        """The file in which this rule looks for a class."""
        namespace, separator, short = name.rpartition("\\")
        psr_0 = namespace + separator + short.replace("_", "/")
        rest = name[len(self.prefix) :] if self.standard == "psr-4" else psr_0
        return paths.join(self.folder, rest.replace("\\", "/").lstrip("/") + ".php")


def composer_json(package: PackageView) -> Mapping[str, object]:
    """The package's parsed composer.json. Empty if it has none or the file does not parse."""
    manifest = package.manifest
    usable = manifest and manifest.ecosystem == "composer" and not manifest.fault
    return table(package.document(manifest.path, "json").value) if manifest and usable else {}


def autoload_rules(package: PackageView) -> Mapping[str, object]:
    return table(composer_json(package), "autoload")


def psr_roots(manifest: Mapping[str, object], folder: str, *sections: str) -> list[Root]:
    """The rules in some sections, such as `autoload-dev`, of the composer.json in `folder`."""
    return [
        Root(standard, prefix.lstrip("\\"), paths.join(folder, place))
        for section in sections
        for standard in ("psr-4", "psr-0")
        for prefix, places in table(manifest, section, standard).items()
        for place in leaves([places])
    ]


def required_names(manifest: Mapping[str, object], *sections: str) -> list[str]:
    """The packages in some sections of a composer.json, in lower case, without PHP itself and its extensions."""
    return [name.lower() for section in sections for name in table(manifest, section) if "/" in name]


@derived
def _roots(package: PackageView) -> list[Root]:
    return psr_roots(composer_json(package), package.folder, "autoload")


def namespaces_of(package: PackageView) -> tuple[str, ...]:
    """The prefixes of the names for which `expected_paths` has a file."""
    return tuple(root.prefix for root in _roots(package))


def expected_paths(package: PackageView, name: str) -> Iterator[str]:
    """The files in which the package's PSR-4 and PSR-0 rules look for a type."""
    return (root.path(name) for root in _roots(package) if name.startswith(root.prefix))


@derived
def listed_files(package: PackageView) -> Mapping[str, bool]:
    """The files under `classmap` and `files`. True marks files that are always loaded, and so supply functions."""
    tree, section, listed = package.tree, autoload_rules(package), dict[str, bool]()
    if globs := [package.path(entry) for entry in leaves([section.get("classmap")])]:
        withheld = package.manifest.withheld if package.manifest else ()
        code = (path for path in package.files if path.endswith((".php", ".inc")))
        listed = {path: False for path in code if paths.covered(path, globs) and not paths.covered(path, withheld)}
    pending = [package.path(entry) for entry in leaves([section.get("files")])]
    while pending:
        if not listed.get(path := pending.pop()) and tree.is_file(path):
            listed[path] = True
            pending += (paths.join(paths.parent(path), name) for name in facts_of(package, path).includes)
    return listed


@derived
def autoloaded_files(package: PackageView) -> Sequence[str]:
    """All files that the package autoloads, sorted, without tests that merely lie inside an autoloaded folder."""
    withheld = package.manifest.withheld if package.manifest else ()
    found = set(listed_files(package))
    test_folders = tuple(f"{package.path(name)}/" for name in ("Tests", "tests"))
    for _, _, folder in _roots(package):
        for path in package.files:
            if path.endswith(".php") and paths.within(path, folder):
                kinds = kinds_along(paths.parent(paths.relative(path, package.folder)))
                is_test = "test" in kinds and paths.covered(path, withheld)
                if not is_test and not (folder == package.folder and path.startswith(test_folders)):
                    found.add(path)
    return sorted(found)


def is_autoloaded(symbol: Symbol) -> bool:
    """Whether Composer's autoloader loads the declaration, so that users need no `require`."""
    package, path, declared = symbol
    listed = listed_files(package)
    if listed.get(path):
        return True
    return key_of(declared)[0] == "type" and (path in listed or path in expected_paths(package, declared.name))


@derived
def _listed_symbols(package: PackageView) -> dict[Key, list[Symbol]]:
    found: dict[Key, list[Symbol]] = {}
    for path in sorted(listed_files(package)):
        for symbol in filter(is_autoloaded, symbols_in(package, path)):
            found.setdefault(key_of(symbol.declared), []).append(symbol)
    return found


@derived
def supplied(package: PackageView, kind: str, name: str) -> list[Symbol]:
    """The package's own declarations of a type, function or const. Conditional code may declare several."""
    key = kind, name if kind == "const" else name.lower()
    for path in expected_paths(package, name) if kind == "type" else ():
        symbols = symbols_in(package, path) if package.tree.is_file(path) else []
        if found := [symbol for symbol in symbols if key_of(symbol.declared) == key]:
            return found
    return _listed_symbols(package).get(key, [])


@derived
def _required_siblings(package: PackageView) -> list[PackageView]:
    """The workspace packages that this one requires, directly or not.

    Those in its repository are read at its commit.
    """
    found = [package]
    for known in found:
        for name in known.manifest.needs if known.manifest else ():
            for sibling in package.workspace.named("composer", name):
                same = sibling.repository.present is package.repository.present
                if (then := sibling.within(package.repository) if same else sibling) and then not in found:
                    found.append(then)
    return found[1:]


@derived
def reachable(package: PackageView, kind: str, name: str) -> list[Symbol]:
    """The declarations of a name in the package, or else in a workspace package that it requires."""
    if own := supplied(package, kind, name):
        return own
    return next(filter(None, (supplied(sibling, kind, name) for sibling in _required_siblings(package))), [])
