"""Evidence that a Python name with no underscore is internal all the same. It is read from the old release."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.formats.text import decode_text
from audit.languages.python.exports import exported_names, resolve
from audit.languages.python.modules import Module, commands, modules, parents, plugin_entry_points, public_modules
from audit.model import Unverified
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView

_DOCUMENTS = (".md", ".mdx", ".rst", "mkdocs.yml", "mkdocs.yaml", "/conf.py")
_ENTRY = r"(?m)^[ \t]*+(?::::[ \t]|(?:\.\. |[`:]{3,}+\{)(?:py:)?(\w++)(?:::|\}))[ \t]*+([\w.]++)"
_DESCRIBES = r"auto\w+|class|function|method|attribute|data|exception|decorator"
_IMPORT = r"\bfrom ([\w.]++) import\b|\bimport (\w++\.[\w.]++)"
_GENERATORS = r"autosummary(?:::|\})|autoapi|apidoc|autodoc2|gen-files|api-autonav"
# Fewer entries are examples in a guide, and say nothing of the other names.
_SMALLEST_REFERENCE = 3
# Users import `acme.contrib.redis` by its path, but seldom anything deeper that no page mentions.
_SHALLOW = 2


class _Documentation(NamedTuple):
    entries: frozenset[str]
    """The dotted names that autodoc or mkdocstrings describe."""
    imported: frozenset[str]
    """The modules that examples import."""
    is_generated: bool
    """Whether a build adds entries."""


def why_internal(new: PackageView, module: Module, name: str, member: str = "") -> str:
    """Why a module's name, or a member of that class, is probably not for users. Empty if it may well be."""
    package, dotted = module.package, f"{module.name}.{name}"
    documentation, symbol = _documentation(package.repository), resolve(module, name)
    if module.name in documentation.imported or not documentation.entries.isdisjoint([dotted, *parents(dotted)]):
        return ""
    described = _described(package).get(symbol.place, set()) if symbol else set()
    has_reference = len(_described(package)) >= _SMALLEST_REFERENCE and not documentation.is_generated
    is_exporter = module.is_package or module.facts.listed is not None
    if entries := sorted(entry for entry, named in described if not member or named in ("", member)):
        has_moved = not _is_found(new, dotted) and all(_is_found(new, entry) for entry in entries)
        return f"the API reference has it as {entries[0]}" if has_moved and has_reference and not is_exporter else ""
    if name.startswith("_") and not name.endswith("__"):
        return "its name starts with an underscore, although __all__ lists it"
    if _is_plugin(package):
        return "the package exports nothing and is loaded through entry points"
    if "." in module.name and _is_application(package, module.name.partition(".")[0]):
        return "the package exports nothing but its command"
    if is_exporter or (symbol and symbol.place in _exported(package)):
        return ""
    if has_reference:
        return "the API reference lists other names"
    return _left_out_of_all(module, name) or _lies_deep(module, name)


def _is_found(package: PackageView, dotted: str) -> bool:
    home, _, name = dotted.rpartition(".")
    return home in modules(package) and resolve(modules(package)[home], name) is not None


def _left_out_of_all(module: Module, name: str) -> str:
    package, (outer, _, own) = module.package, module.name.rpartition(".")
    if (parent := modules(package).get(outer)) is None or not parent.facts.listed or parent.facts.lists_more:
        return ""
    listed = set(parent.facts.listed)
    if own in listed:
        return ""
    picked = {
        one.original
        for one in parent.facts.imports
        if one.name in listed and parent.absolute(one.module) == module.name
    }
    if not picked:
        has_others = any(f"{outer}.{other}" in modules(package) and resolve(parent, other) is None for other in listed)
        return f"the __all__ of {outer} lists other submodules" if has_others else ""
    return "" if _is_reached(module, name) else f"the __all__ of {outer} takes other names from this module"


def _lies_deep(module: Module, name: str) -> str:
    """Evidence from a package further out whose `__all__` leaves out the whole subpackage that holds the module."""
    known = modules(module.package)
    for outer in parents(module.name):
        inner = module.name.removeprefix(f"{outer}.").split(".")
        facts = known[outer].facts if outer in known else None
        if facts and len(inner) > _SHALLOW and facts.listed and not facts.lists_more and inner[0] not in facts.listed:
            is_api = any(not one.startswith("__") for one in facts.listed) and not _is_reached(module, name)
            return f"the __all__ of {outer} exports other names, and this module lies deep below it" if is_api else ""
    return ""


def _is_reached(module: Module, name: str) -> bool:
    """Whether a name is a base class or a result in its module, which users reach without importing it."""
    return bool(
        re.search(rf"(?m)(?:->|^class \w++\()[^:\n]*\b{name}\b", decode_text(module.package.tree.read(module.path)))
    )


@derived
def _is_plugin(package: PackageView) -> bool:
    known = modules(package)
    tops = [module for name, module in known.items() if known.keys().isdisjoint(parents(name))]
    targets = plugin_entry_points(package)

    def exports(top: Module) -> bool:
        # A host that loads the package itself finds its parts as attributes.
        names = (name for name in exported_names(top) if top.name not in targets or f"{top.name}.{name}" not in known)
        return not top.is_package or top.facts.open_ended or any(names)

    return bool(targets) and not any(map(exports, tops))


def _is_application(package: PackageView, top: str) -> bool:
    """Whether a top package exports only the functions of console scripts, or nothing and is named as a command."""
    if (module := modules(package).get(top)) is None or module.facts.lists_more:
        return False
    listed = {name for name in module.facts.listed or () if not name.startswith("__")}
    if top.endswith("_cli") and not module.facts.open_ended and not any(exported_names(module)):
        return any(target.startswith(f"{top}.") for target in commands(package))
    return bool(listed) and listed <= {target.partition(":")[2] for target in commands(package)}


@derived
def _exported(package: PackageView) -> set[tuple[str, int, str]]:
    """The declarations that an `__init__` or an `__all__` exports."""
    exporting = (one for one in public_modules(package) if one.is_package or one.facts.listed is not None)
    return {
        symbol.place for module in exporting for name in exported_names(module) if (symbol := resolve(module, name))
    }


@derived
def _described(package: PackageView) -> dict[tuple[str, int, str], set[tuple[str, str]]]:
    """The declarations in the API reference, each with its names there and the member that is meant, if only one is."""
    known, found = modules(package), dict[tuple[str, int, str], set[tuple[str, str]]]()
    for entry in sorted(_documentation(package.repository).entries):
        if home := next((name for name in [entry, *parents(entry)] if name in known), None):
            name, _, member = entry[len(home) + 1 :].partition(".")
            for each in [name] if name else exported_names(known[home]):
                if symbol := resolve(known[home], each):
                    found.setdefault(symbol.place, set()).add((f"{home}.{each}", member.partition(".")[0]))
    return found


@derived
def _documentation(repository: RepositoryView) -> _Documentation:
    files = [path for path in repository.tree.under("") if path.endswith(_DOCUMENTS)]
    pages = [page for _, page in repository.tree.survey(_read_page, files) if page and not isinstance(page, Unverified)]
    return _Documentation(
        frozenset(entry for page in pages for entry in page.entries),
        frozenset(name for page in pages for name in page.imported),
        any(page.is_generated for page in pages),
    )


def _read_page(data: bytes) -> _Documentation | None:
    text = decode_text(data)
    imported = frozenset(source or plain for source, plain in re.findall(_IMPORT, text))
    page = _Documentation(frozenset(_entries(text)), imported, bool(re.search(_GENERATORS, text)))
    return page if any(page) else None


def _entries(text: str) -> Iterator[str]:
    current = ""
    for directive, name in re.findall(_ENTRY, text):
        if not directive or re.fullmatch(_DESCRIBES, directive):
            yield from (name, f"{current}.{name}") if current else (name,)
        if directive.endswith("module"):
            current = name
