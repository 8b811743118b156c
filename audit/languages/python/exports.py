"""Lists the names in a Python module or class, and follows imports and aliases to their declarations."""

from collections.abc import Iterator

from audit.languages.declarations import Import
from audit.languages.python.modules import Module, find_module, modules, modules_by_path, parents
from audit.languages.python.standard import built_in_members
from audit.languages.symbols import MOST_STEPS, Names, Symbol, inherited
from audit.views.derived import derived
from audit.views.package import PackageView

# Base classes from the standard library, each with the public members that a subclass inherits.
_BARE_BASES = {
    **dict.fromkeys(("ABC", "Generic", "Protocol", "TypedDict"), ()),
    **dict.fromkeys(("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"), ("name", "value")),
    "NamedTuple": ("count", "index"),
}


def may_have(module: Module, name: str) -> bool:
    """Whether `from module import name` can work. Only False is certain."""
    if name in _bound(module) or (module.is_package and find_module(module.package, f"{module.name}.{name}")):
        return True
    return any(source is None or source.facts.open_ended or name in _bound(source) for source in _star_sources(module))


def _bound(module: Module) -> set[str]:
    return _bound_in(module.package, module)


@derived
def _bound_in(package: PackageView, module: Module) -> set[str]:
    return {*module.facts.declarations, *(found.name for found in module.facts.imports)}


def _star_sources(module: Module) -> Iterator[Module | None]:
    """The module and every module that it star-imports, transitively. None is a module outside the repository."""
    pending, seen = [module], {module}
    while pending:
        yield (module := pending.pop())
        for found in module.facts.imports:
            if found.name == "*":
                if (source := find_module(module.package, module.absolute(found.module))) is None:
                    yield None
                elif source not in seen:
                    seen.add(source)
                    pending.append(source)


def resolve(module: Module, dotted: str) -> Symbol | None:
    """The declaration that a dotted name refers to in this module, or None if that is uncertain."""
    for _ in range(MOST_STEPS):
        name, _dot, rest = dotted.partition(".")
        holder = next((source for source in _star_sources(module) if source and name in _bound(source)), module)
        found, imports = holder.facts.declarations.get(name), [i for i in holder.facts.imports if i.name == name]
        if len({(i.module, i.original) for i in imports}) + bool(found) > 1:
            return None
        if found and found.kind != "alias":
            return None if rest else Symbol(holder.package, holder.path, found)
        if found:
            module, dotted = holder, ".".join(filter(None, [found.bases[0], rest]))
        elif (step := _imported(holder, imports[0] if imports else Import(name, holder.name, name, 0), rest)) is None:
            return None
        else:
            module, dotted = step
    return None


def _imported(module: Module, found: Import, rest: str) -> tuple[Module, str] | None:
    dotted = ".".join(filter(None, [module.absolute(found.module), found.original, rest]))
    for parent in parents(dotted):
        if source := find_module(module.package, parent):
            return source, dotted.removeprefix(f"{parent}.")
    return None


def exported_names(module: Module) -> list[str]:
    """The names in `__all__`. Without one, the public definitions and the names that an `__init__` re-exports."""
    names: list[str] = []
    pending, seen = [module], {module}
    while pending:
        source = pending.pop()
        if (facts := source.facts).listed is not None:
            names += facts.listed
            continue
        # A name that is both imported and defined is the fallback for an optional import.
        imported = {found.name for found in facts.imports}
        names += [name for name, found in facts.declarations.items() if not found.incidental and name not in imported]
        for found in facts.imports if source.is_package else ():
            origin = modules(source.package).get(source.absolute(found.module))
            if origin and found.name == "*" and origin not in seen:
                seen.add(origin)
                pending.append(origin)
            elif origin and found.original and found.name in facts.reexported:
                names.append(found.name)
    listed = module.facts.listed or ()
    return [name for name in dict.fromkeys(names) if name != "*" and (name in listed or not name.startswith("_"))]


def members(symbol: Symbol) -> Names:
    """The members of a class, inherited ones included."""
    return inherited(symbol, base_of)


def base_of(symbol: Symbol, written: str) -> Symbol | Names:
    return _base_in(symbol.package, symbol.path, written)


@derived
def _base_in(package: PackageView, path: str, written: str) -> Symbol | Names:
    module = modules_by_path(package)[path]
    if found := resolve(module, written):
        return found
    name = written.rpartition(".")[2]
    if name in _BARE_BASES:
        return Names(dict.fromkeys(_BARE_BASES[name]))
    if (inherited_names := built_in_members(written)) and written not in _bound(module):
        return Names(dict.fromkeys(sorted(inherited_names)))
    return Names({}, open_ended=True)
