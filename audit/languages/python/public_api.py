"""Finds breaking changes in the public modules of a Python package between two releases."""

import re
from collections.abc import Collection, Iterator, Sequence

from audit.languages.api_members import Caused, Rules, affects_comparison, changes, once, unreadable_file
from audit.languages.declarations import Declaration, Parameter
from audit.languages.public_api import Break, PublicApi, PublicModules, PublicName
from audit.languages.python.exports import exported_names, may_have, members, resolve
from audit.languages.python.modules import (
    Module,
    command_line_modules,
    find_module,
    modules,
    modules_by_path,
    public_modules,
)
from audit.languages.symbols import Symbol
from audit.languages.syntax import source_of
from audit.model import Skipped, Unverified
from audit.views.package import PackageView
from audit.workspace.folders import kinds_along

# Removing one of these special methods breaks syntax such as `with` or `for`. The others have defaults.
_PROTOCOLS = "init call enter exit aenter aexit iter aiter next anext len getitem setitem delitem await"
_SPECIAL = frozenset(f"__{name}__" for name in _PROTOCOLS.split())
_NO_CODE = {"test", "fixture", "template", "example", "benchmark"}
# The number of positional arguments above which Pylint and Ruff object.
_MOST_POSITIONAL = 5
_CORRECTED = ", whose default was its type"
_STAR_IMPORT = rb"\bimport\s*+\*\s*+(?:\n|#|\Z)"


def breaks(old: PackageView, new: PackageView, public: PublicModules) -> Iterator[Break | Unverified]:
    before = public_modules(old)
    if not before:
        raise Skipped("no public Python module was found in the last release")
    public.require_match(map(_file_name, before), ".")
    if not modules(new) and (stray := _misplaced(before, new)):
        raise Unverified(f"{stray} is not where the manifest says that the modules are; move it, or name its folder")
    if _blobs(old) == _blobs(new):
        return
    yield from _unread_modules(old, new)
    yield from _unread_modules(new, old)
    if _declares_alike(old, new):
        return
    commands = set() if public.patterns else command_line_modules(old)
    promised = [one for one in before if public.holds(_file_name(one), ".")]
    promised = [one for one in promised if one.name not in commands or one.facts.listed is not None]
    doubted: list[Caused] = []

    def certain(module: Module) -> Iterator[Caused]:
        for cause, found in _module_changes(module, new, promised):
            if not public.patterns and (doubt := _doubt(new, module, found.subject)):
                doubted.append((cause, found._replace(doubt=f"it is probably internal, as {doubt}")))
            elif found.message.endswith(_CORRECTED) and " and " not in found.message:
                yield cause, found._replace(doubt="that was probably a mistyped annotation")
            else:
                yield cause, found

    # A declaration that has several names is judged by the one that promises most.
    yield from once([*map(certain, promised), iter(doubted)])


def _doubt(new: PackageView, module: Module, subject: str) -> str:
    from audit.languages.python.promises import why_internal

    if subject.startswith(f"{module.name}."):
        return why_internal(new, module, *subject.removeprefix(f"{module.name}.").split(".")[:2])
    # The whole module is gone.
    doubts = [why_internal(new, module, name) for name in exported_names(module) or ["__name__"]]
    return doubts[0] if all(doubts) else ""


def _file_name(module: Module) -> str:
    """The dotted name with `__init__` spelled out, so that a pattern can name a package without its submodules."""
    return f"{module.name}.__init__" if module.is_package else module.name


def _misplaced(before: Sequence[Module], package: PackageView) -> str | None:
    """A file that looks like one of the old modules, and that build settings we cannot read may still ship."""
    stems = [module.name.replace(".", "/") for module in before]
    endings = tuple(f"/{stem}{ending}" for stem in stems for ending in (".py", "/__init__.py"))
    return next((path for path in package.files if f"/{path}".endswith(endings)), None)


def _blobs(package: PackageView) -> dict[str, str | None]:
    return {name: package.tree.blob(module.path) for name, module in modules(package).items()}


def _declares_alike(old: PackageView, new: PackageView) -> bool:
    """Whether only values and bodies differ, as when a release only raises `__version__`."""
    before, after = _blobs(old), _blobs(new)
    edited = (name for name, blob in before.items() if blob != after[name])
    try:
        if before.keys() != after.keys() or any(modules(old)[one].facts != modules(new)[one].facts for one in edited):
            return False
        # A name may have gone from a sibling's module whose names this package passes on.
        return not any(re.search(_STAR_IMPORT, new.tree.read(module.path)) for module in modules(new).values())
    except Unverified:
        return False


def _module_changes(old: Module, package: PackageView, promised: Sequence[Module]) -> Iterator[Caused]:
    if old.facts.experimental:
        return
    if (new := find_module(package, old.name)) is None:
        if gone := _outermost_gone(old, package):
            yield gone, Break(gone, f"the module {gone} was removed")
        return
    if old.facts.unread or new.facts.unread:
        return
    for name in exported_names(old):
        subject, before = f"{old.name}.{name}", resolve(old, name)
        if before and before.declaration.experimental:
            continue
        if may_have(new, name):
            if before and before.package is old.package and (after := resolve(new, name)):
                yield from changes(_RULES, subject, _without_internal_constructor(old, name, before), after)
        elif may_have(old, name) and not _was_in_removed_module(subject, before, promised, package):
            yield before.place if before else subject, Break(subject, f"{subject} was removed", new.path)


def _without_internal_constructor(module: Module, name: str, symbol: Symbol) -> Symbol:
    """Drops a dataclass's generated constructor from the API, unless `__init__.py` or `__all__` exports the class."""
    if symbol.declaration.kind != "class" or module.is_package or name in (module.facts.listed or ()):
        return symbol
    return symbol._replace(declaration=symbol.declaration._replace(signatures=()))


def _outermost_gone(old: Module, package: PackageView) -> str | None:
    """The outermost removed package around a removed module. None if the module may still be importable."""
    name = old.name
    if any(other.startswith(f"{name}.") for other in modules(package)):
        return None
    while outer := name.rpartition(".")[0]:
        if around := find_module(package, outer):
            return None if around.facts.open_ended and b"sys.modules" in around.package.tree.read(around.path) else name
        if outer not in modules(old.package) or any(other.startswith(f"{outer}.") for other in modules(package)):
            break
        name = outer
    return name


def _was_in_removed_module(subject: str, symbol: Symbol | None, promised: Sequence[Module], new: PackageView) -> bool:
    homes = (m for m in promised if m.name == subject or (symbol and m.path == symbol.path))
    return any(find_module(new, module.name) is None for module in homes)


def _narrowings(old: Symbol, new: Symbol) -> list[str]:
    before, after = old.declaration.signatures, new.declaration.signatures
    # Python calls the other special methods by position, so their parameter names do not matter.
    if not before or not after or old.declaration.name in _SPECIAL - {"__init__", "__call__"}:
        return []
    # The last signature is the implementation, which accepts everything that the overloads do.
    texts = list(_parameter_changes(_as_called(old.declaration), after[-1]))
    return [" and ".join(texts)] if texts else []


def _as_called(declaration: Declaration) -> Sequence[Parameter]:
    """The parameters as callers pass them: the later optional fields of a long dataclass go by keyword."""
    parameters = declaration.signatures[-1]
    if declaration.kind != "class" or any(base.endswith("NamedTuple") for base in declaration.bases):
        return parameters
    late = _positional(parameters)[_MOST_POSITIONAL:]
    return [one._replace(passed="keyword") if one in late and not one.required else one for one in parameters]


def _parameter_changes(before: Sequence[Parameter], after: Sequence[Parameter]) -> Iterator[str]:
    was, now = _positional(before), _positional(after)
    named = {parameter.name: parameter for parameter in after}
    old_names = {parameter.name for parameter in before}
    passed = {parameter.passed for parameter in after}
    predecessors: dict[str, Parameter] = {}
    for parameter in before:
        place = was.index(parameter) if parameter in was else None
        there = now[place] if place is not None and place < len(now) else None
        successor = named.get(parameter.name)
        if there and (parameter.passed == "position" or (successor is None and there.name not in old_names)):
            successor = there
        if successor:
            predecessors[successor.name] = parameter
        if text := _parameter_break(parameter, successor, place, passed):
            yield text
    order = [predecessors.get(parameter.name) for parameter in now]
    if moved := [p for at, p in enumerate(was) if p in order and order.index(p) != at and not p.name.startswith("_")]:
        ahead = was[: was.index(moved[0])]
        # A removed parameter shifts the later ones, and its removal is already reported.
        if all(parameter in order for parameter in ahead):
            yield f"takes {moved[0].name} at another position"
    forwarded = any(parameter.passed in ("rest", "keywords") for parameter in before)
    for parameter in after:
        earlier = predecessors.get(parameter.name)
        if parameter.required and (not earlier.required if earlier else not forwarded):
            is_corrected = earlier and earlier.type_text and earlier.type_text == parameter.type_text
            yield f"now requires {parameter.name}{_CORRECTED if is_corrected else ''}"


def _parameter_break(old: Parameter, new: Parameter | None, place: int | None, passed: Collection[str]) -> str | None:
    if old.passed in ("rest", "keywords") or old.name.startswith("_"):
        return None
    by_name = old.passed != "position" and "keywords" not in passed
    by_position = place is not None and "rest" not in passed
    if new is None:
        return f"lost the parameter {old.name}" if by_name or by_position else None
    if by_name and new.name != old.name:
        return f"renamed the parameter {old.name} to {new.name}"
    if by_position and new.passed == "keyword":
        return f"takes {old.name} only by keyword"
    return f"takes {old.name} only by position" if by_name and new.passed == "position" else None


def _positional(parameters: Sequence[Parameter]) -> list[Parameter]:
    return [parameter for parameter in parameters if parameter.passed in ("position", "either")]


def _duties(symbol: Symbol) -> list[str] | None:
    """The members of a `typing.Protocol`. A class fits it only with all of them, whether they have a body or not."""
    imports = modules_by_path(symbol.package)[symbol.path].facts.imports
    own = (one for one in imports if one.module in ("typing", "typing_extensions"))
    spellings = {one.name if one.original == "Protocol" else f"{one.name}.Protocol" for one in own}
    if spellings.isdisjoint(symbol.declaration.bases):
        return None
    known = {name: one.declaration for name, one in members(symbol).known.items() if one}
    return [name for name, one in known.items() if one.abstract or (_is_public(name) and name != "__init__")]


def _is_public(name: str) -> bool:
    return name in _SPECIAL or not name.startswith("_")


_RULES = Rules(members, _is_public, _narrowings, "__init__", _duties)


def _unread_modules(package: PackageView, other: PackageView) -> Iterator[Unverified]:
    """The modules of one release that do not parse. Private ones count, as they may declare a public name."""
    for module in modules(package).values():
        folders = module.name.split(".")[1:-1] + [module.name.rpartition(".")[2]] * module.is_package
        if _NO_CODE.isdisjoint(kinds_along("/".join(folders))):
            try:
                if affects_comparison(package, other, module.path, _STAR_IMPORT) and module.facts.unread:
                    yield unreadable_file(package, module.path, module.facts.unread)
            except Unverified as cause:
                yield cause


def _mentions_all(data: bytes) -> bool:
    return b"__all__" in source_of(data)


def _public_names(package: PackageView) -> Iterator[PublicName | Unverified]:
    hits = (module for module in public_modules(package) if package.tree.facts(_mentions_all, module.path))
    listing = [module for module in hits if module.facts.listed is not None or module.facts.unread]
    if not listing:
        raise Skipped("no public module has __all__")
    for module in listing:
        if unread := module.facts.unread:
            yield Unverified(unread.describe(module.path))
        elif module.facts.lists_more:
            yield Unverified(f"{module.path} computes its __all__; list the names")
        for name in module.facts.listed or ():
            symbol = resolve(module, name)
            if name.startswith("_") or (symbol is None and f"{module.name}.{name}" in modules(package)):
                continue
            if symbol and symbol.package is package:
                yield PublicName(name, name, symbol.path, symbol.declaration.line)
            else:
                line = next((found.line for found in module.facts.imports if found.name == name), None)
                yield PublicName(name, name, module.path, line)


PART = PublicApi(breaks, _public_names)
