"""Checks whether a Python package works with one version of a sibling."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from audit.formats.text import decode_text
from audit.languages.imports import Imported
from audit.languages.python.exports import base_of, may_have, members, resolve
from audit.languages.python.import_sites import read_import_sites, scan_import_sites
from audit.languages.python.modules import Module, find_module, modules, modules_by_path, parents
from audit.languages.sibling_uses import Mismatch, SiblingUses, shipped_code, unimplemented
from audit.languages.symbols import Names, Symbol
from audit.views.derived import derived
from audit.views.package import PackageView


@derived
def _sites(package: PackageView, sibling: PackageView) -> list[tuple[Module, list[Imported]]]:
    """The package's modules that may import the sibling, each with all that its text seems to import."""
    tops = {name.rpartition(".")[2] for name in modules(sibling) if name.rpartition(".")[0] not in modules(sibling)}
    # A pattern that starts with plain text is much faster than one that starts with `\b`.
    wanted = [re.compile(rf"{top}\b(?<!\w{top})".encode()) for top in tops]
    hits = (module for module, text in (_texts(package) if tops else ()) if any(top.search(text) for top in wanted))
    return [(module, list(package.tree.facts(scan_import_sites, module.path))) for module in hits]


@derived
def _texts(package: PackageView) -> list[tuple[Module, bytes]]:
    shipped = set(shipped_code(package))
    return [(module, package.tree.read(module.path)) for module in modules(package).values() if module.path in shipped]


def mismatches(package: PackageView, sibling: PackageView, others: Sequence[PackageView]) -> Iterator[Mismatch]:
    for module, sites in _sites(package, sibling):
        is_suspect = any(_lacking(package, sibling, others, site) for site in sites)
        for site in package.tree.facts(read_import_sites, module.path) if is_suspect else ():
            if not site.optional and (name := _lacking(package, sibling, others, site)):
                yield Mismatch(name, module.path, site.line)
    if any(_may_fall_short(module, sites, sibling) for module, sites in _sites(package, sibling)):
        for module, _ in _sites(package, sibling):
            yield from _unimplemented(module, sibling)


def _may_fall_short(module: Module, sites: list[Imported], sibling: PackageView) -> bool:
    """Whether a file's text has fewer definitions of an abstract method than subclasses of the class that has it."""
    text = module.package.tree.read(module.path).decode(errors="replace")
    bases = Counter(re.findall(r"\w++", " ".join(re.findall(r"(?m)^class \w++([(\[][^:]*+)", text))))
    for site in sites:
        if site.names and (count := bases[site.names[-1]] or f"{site.names[-1]} as " in text):
            symbol = _resolved(sibling, ".".join((site.module, *site.names)))
            for name, member in members(symbol).known.items() if symbol else ():
                if member and member.declaration.abstract and text.count(f"def {name}(") < count:
                    return True
    return False


@derived
def _resolved(sibling: PackageView, dotted: str) -> Symbol | None:
    home = next((name for name in parents(dotted) if name in modules(sibling)), None)
    return resolve(modules(sibling)[home], dotted[len(home) + 1 :]) if home else None


def _lacking(package: PackageView, sibling: PackageView, others: Sequence[PackageView], site: Imported) -> str | None:
    dotted = ".".join((site.module, *site.names))
    steps = [dotted, *parents(dotted)]
    home = next((name for name in steps if name in modules(sibling)), "")
    # The module may be in another version only, or in another distribution that shares the namespace.
    for name in steps[: steps.index(home) if home else None][::-1]:
        if any(name in modules(other) for other in others):
            # A namespace can be imported without the `__init__` that another version has.
            if any(inner.startswith(f"{name}.") for inner in modules(sibling)):
                continue
            is_served = home and len(name) > len(site.module) and may_have(modules(sibling)[home], _next(dotted, home))
            is_open = home and b"sys.modules" in sibling.tree.read(modules(sibling)[home].path)
            is_elsewhere = (found := find_module(sibling, name)) and found.package.name != sibling.name
            return None if is_served or is_open or is_elsewhere or name in modules(package) else name
        if find_module(package, name):
            return None
    if not home or home == dotted or len(home) < len(site.module) or home in modules(package):
        return None
    module, name = modules(sibling)[home], _next(dotted, home)
    is_plain = dotted == f"{home}.{name}" and name in sibling.tree.facts(_read_bound_words, module.path)
    if is_plain or name.startswith("__") or module.facts.unread:
        return None
    if not may_have(module, name):
        was_there = any(home in modules(other) and may_have(modules(other)[home], name) for other in others)
        # A build may add a module to a package.
        may_be_built = module.is_package and not was_there and re.fullmatch(r"_\w+|version|\w+_pb2\w*", name)
        return None if may_be_built else f"{home}.{name}"
    member, symbol = _next(dotted, f"{home}.{name}"), resolve(module, name) if dotted != f"{home}.{name}" else None
    if symbol and symbol.declaration.kind == "class" and members(symbol).lacks(member):
        elsewhere = (resolve(modules(other)[home], name) for other in others if home in modules(other))
        if any(found and member in members(found).known for found in elsewhere):
            return f"{home}.{name}.{member}"
    return None


def _read_bound_words(data: bytes) -> frozenset[str]:
    """Names that a module surely binds, found without parsing it."""
    text = decode_text(data)
    imported = " ".join(re.findall(r"(?m)^from [\w.]++ import (\([^)#]*+|[^\n#]*+)", text))
    defined = re.findall(r"(?m)^(?:(?:async )?def |class |(?=\w++(?: =|: )))(\w++)", text)
    return frozenset((*defined, *re.findall(r"\b(\w++)(?! as )", imported)))


def _next(dotted: str, prefix: str) -> str:
    return dotted[len(prefix) + 1 :].partition(".")[0]


def _unimplemented(module: Module, sibling: PackageView) -> Iterator[Mismatch]:
    package = module.package

    def base_in_version(symbol: Symbol, written: str) -> Symbol | Names:
        first, dot, rest = written.partition(".")
        for found in modules_by_path(package)[symbol.path].facts.imports if symbol.package is package else ():
            if found.name == first:
                dotted = ".".join(filter(None, (found.module, found.original))) + dot + rest
                if any(name in modules(sibling) for name in parents(dotted)):
                    return _resolved(sibling, dotted) or Names({}, open_ended=True)
        return base_of(symbol, written)

    if not re.search(rb"(?m)^class \w++[(\[]", package.tree.read(module.path)):
        return
    for declared in module.facts.declarations.values():
        if declared.kind != "class" or re.search(r"^_?(?:Base|Abstract)|(?:Base|Mixin)$", declared.name):
            continue
        # Python has no word for an abstract class, so one that may be meant for subclassing is left alone.
        if any(member.abstract for member in declared.members.values()) or {"ABC", "abc.ABC"} & {*declared.bases}:
            continue
        if missing := list(unimplemented(Symbol(package, module.path, declared), sibling, base_in_version)):
            heir = re.compile(rf"class \w++\([^)]*\b{declared.name}\b".encode())
            yield from () if any(heir.search(package.tree.read(path)) for path in shipped_code(package)) else missing


def uses_name(package: PackageView, sibling: PackageView, subject: str) -> bool:
    home = next((name for name in [subject, *parents(subject)] if name in modules(sibling)), subject)
    name, last = _next(subject, home), subject.rpartition(".")[2]
    for module, sites in _sites(package, sibling):
        for site in sites:
            steps = [*site.module.split("."), *site.names]
            if not name and f"{'.'.join(steps)}.".startswith(f"{home}."):
                return True
            is_imported = name in site.names and steps[0] == home.partition(".")[0]
            if is_imported and (last == "__init__" or last.encode() in package.tree.read(module.path)):
                return True
    return False


PART = SiblingUses(mismatches, uses_name)
