"""Checks whether an npm package works with one version of a sibling."""

import re
from collections.abc import Iterator, Sequence

from audit.languages.imports import Imported
from audit.languages.javascript.entries import published_manifest, sources_behind, targets_of
from audit.languages.javascript.exports import Module, base_of, exported_names, members, resolve, split_specifier
from audit.languages.javascript.import_sites import read_import_sites
from audit.languages.sibling_uses import Mismatch, SiblingUses, shipped_code, unimplemented
from audit.languages.symbols import Names, Symbol
from audit.languages.syntax import dialect_of
from audit.views.derived import derived
from audit.views.package import PackageView


@derived
def _sites(package: PackageView, name: str) -> list[tuple[str, Imported]]:
    """What the package's files import from the package of this name."""
    quoted = re.compile(rb"""%b['"/]""" % re.escape(name.encode()))
    files = (path for path in shipped_code(package) if quoted.search(package.tree.read(path)))
    read = ((path, package.tree.facts(read_import_sites, path, dialect_of(path) or "javascript")) for path in files)
    return [(path, site) for path, sites in read for site in sites if split_specifier(site.module)[0] == name]


@derived
def _entries(sibling: PackageView, specifier: str) -> list[Module]:
    return [Module(sibling, path) for path in sources_behind(sibling, split_specifier(specifier)[1])]


def mismatches(package: PackageView, sibling: PackageView, others: Sequence[PackageView]) -> Iterator[Mismatch]:
    sites = _sites(package, sibling.name)
    for path, site in sites:
        if not site.optional and (name := _lacking(sibling, others, site)):
            yield Mismatch(name, path, site.line)
    for path in dict.fromkeys(path for path, _ in sites):
        if re.search(rb"class [^{;]*(?:implements|extends)\s", package.tree.read(path)):
            yield from _unimplemented(Module(package, path), sibling)


def _lacking(sibling: PackageView, others: Sequence[PackageView], site: Imported) -> str | None:
    subpath = split_specifier(site.module)[1]
    if published_manifest(sibling).get("exports") is not None and not targets_of(sibling, subpath):
        return site.module if any(targets_of(other, subpath) for other in others) else None
    if not site.names or site.names[0] == "default" or not (entries := _entries(sibling, site.module)):
        return None
    name = site.names[0]
    if all(_surely_lacks(module, name) for module in entries):
        return f"{site.module}:{name}"
    symbol = resolve(entries[0], name) if site.names[1:] else None
    if symbol and symbol.declaration.kind in ("class", "enum") and members(symbol).lacks(site.names[1]):
        elsewhere = (resolve(module, name) for other in others for module in _entries(other, site.module)[:1])
        if any(found and site.names[1] in members(found).known for found in elsewhere):
            return f"{site.module}:{name}.{site.names[1]}"
    return None


def _surely_lacks(module: Module, name: str) -> bool:
    exports = exported_names(module)
    if (
        not exports.known
        or not exports.lacks(name)
        or (module.path.endswith(".d.ts") and name in module.facts.declarations)
    ):
        return False
    return not module.facts.unread and not any(
        file.facts.unread for file in {file for file, _ in exports.known.values()}
    )


def _unimplemented(module: Module, sibling: PackageView) -> Iterator[Mismatch]:
    def base_in_version(symbol: Symbol, written: str) -> Symbol | Names:
        first, _, rest = written.partition(".")
        origin = Module(symbol.package, symbol.path).facts.imports.get(first)
        if symbol.package is not module.package or not origin or split_specifier(origin.module)[0] != sibling.name:
            return base_of(symbol, written)
        name = ".".join(filter(None, (origin.original, rest)))
        found = (resolve(entry, name) for entry in _entries(sibling, origin.module)[:1])
        return next(found, None) or Names({}, open_ended=True)

    for declared in module.facts.declarations.values():
        if declared.kind == "class" and not declared.abstract:
            yield from unimplemented(Symbol(module.package, module.path, declared), sibling, base_in_version)


def uses_name(package: PackageView, sibling: PackageView, subject: str) -> bool:
    name, *inner = subject.rpartition(":")[2].split(".")
    word = inner[-1] if inner and inner != ["constructor"] else name
    return any(
        site.module == subject or (site.names[:1] == (name,) and word.encode() in package.tree.read(path))
        for path, site in _sites(package, sibling.name)
    )


def _loose_duties(package: PackageView, path: str) -> set[tuple[str, str]]:
    if dialect_of(path) not in ("typescript", "tsx") or not package.tree.is_file(path):
        return set()
    types = (one for one in Module(package, path).facts.declarations.values() if one.kind in ("interface", "type"))
    return {
        (declared.name, duty)
        for declared in types
        for duty in (*declared.bases, *(name for name, member in declared.members.items() if member.abstract))
    }


PART = SiblingUses(mismatches, uses_name, _loose_duties)
