"""Looks up PHP functions. Any extension or dependency may add global ones, so few can be proved to be missing."""

import re
from functools import cache
from pathlib import Path

from audit.languages.php.facts import short_name
from audit.languages.php.names.codebase import Declared, declared_in, every_package, has_all_sources, may_declare
from audit.languages.php.names.suppliers import development_needs, suppliers_around, suppliers_of
from audit.languages.php.names.uses import Use
from audit.languages.php.source import read_php
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.workspace.folders import kinds_along

# Extensions use prefixes of their own, so `functions.txt` is complete only for names of these forms.
_COMPLETELY_LISTED = r"(?:array|ctype|is|json|mb|preg|str)_\w+|(?!bc|bz|gz|image|xdebug)[a-z0-9]+"
_WITHOUT_FUNCTIONS = ("psr/", "symfony/polyfill-")


@cache
def standard_functions() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("functions.txt").read_text(encoding="utf-8").split())


@derived
def _loaded(package: PackageView) -> list[Declared]:
    """The functions of all files that Composer always loads."""
    found = []
    for supplier in suppliers_of(package).every:
        for path in filter(None, (supplier.tree.find("", [path]) for path in supplier.listed("files"))):
            declarations = supplier.tree.facts(read_php, path).declarations
            found += [Declared(supplier.tree, path, each) for each in declarations if each.kind == "function"]
    return found


def find_function(package: PackageView, use: Use, everywhere: bool = False) -> Declared | None:
    names = [use.name.lower()] if use.exact else [use.name.lower(), short_name(use.name).lower()]
    if found := [each for each in _loaded(package) if each.declaration.name.lower() in names]:
        return found[0]
    places = every_package(package.repository) if everywhere else ()
    for path in may_declare(short_name(use.name), package, *places):
        for name in names:
            if declared := declared_in(package.tree, path, name, ("function",)):
                return declared
    return None


def is_standard(use: Use) -> bool:
    return not (use.exact and "\\" in use.name) and short_name(use.name).lower() in standard_functions()


def can_rule_out(package: PackageView, use: Use, path: str) -> bool:
    """Whether all code that may declare the function for the file at `path` is available to search."""
    if use.exact and "\\" in use.name:
        return has_all_sources(package, use.name, False)
    suppliers = suppliers_of(package)
    users = sorted(suppliers_around(suppliers, package.tree, path), key=lambda user: len(user.folder))
    wanted = [need for user in users[-1:] for need in user.wants("require")]
    if "test" in kinds_along(folder := path.rpartition("/")[0]):
        # A monorepo often installs the test framework once, in its root.
        wanted += development_needs(package.repository, folder)
    if not users or not re.fullmatch(_COMPLETELY_LISTED, short_name(use.name).lower()):
        return False
    if not all(name.startswith(_WITHOUT_FUNCTIONS) for name in suppliers.absent(wanted)):
        return False
    listed = (file for supplier in suppliers.every if supplier.installed for file in supplier.listed("files"))
    loaded = filter(None, (package.tree.find("", [file]) for file in listed))
    return not any(package.tree.facts(read_php, file).includes for file in loaded)


def is_declared_anywhere(package: PackageView, use: Use) -> bool:
    """Whether any file of the repository declares the function, even nested inside another function."""
    pattern = rb"(?i)(?<!public )(?<!private )(?<!protected )(?<!static )function\s+&?%b\s*\("
    pattern %= re.escape(short_name(use.name).encode())
    for path in may_declare(short_name(use.name), package, *every_package(package.repository)):
        named = (each.name for each in package.tree.facts(read_php, path).declarations)
        if re.search(pattern, package.tree.read(path)) and short_name(use.name) not in map(short_name, named):
            return True
    return find_function(package, use, everywhere=True) is not None


def known_functions(package: PackageView) -> set[str]:
    return {short_name(each.declaration.name) for each in _loaded(package)} | standard_functions()
