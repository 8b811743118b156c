"""The public API of a Composer package: the code that it autoloads, except declarations tagged as internal."""

from collections.abc import Iterator

from audit.languages.php.api_members import Comparison, is_final, is_internal
from audit.languages.php.api_types import Fault, TypeComparison
from audit.languages.php.autoload import (
    Symbol,
    autoload_rules,
    autoloaded_files,
    facts_of,
    is_autoloaded,
    key_of,
    listed_files,
    reachable,
    symbols_in,
)
from audit.languages.php.facts import Alias, Declaration, short_name
from audit.languages.php.lineage import lineage
from audit.languages.php.shipped import API_TAGS, INTERNAL_TAGS, shipped, shipped_types
from audit.languages.public_api import Break, PublicApi, PublicModules, PublicName
from audit.model import Finding, Skipped, Unverified
from audit.views.package import PackageView


def breaks(old: PackageView, new: PackageView, public: PublicModules) -> Iterator[Break | Unverified]:
    if not autoloaded_files(old):
        raise Skipped("the last release autoloads no PHP")
    declared = (found.declared for path in autoloaded_files(old) for found in symbols_in(old, path))
    public.require_match((found.name for found in declared), "\\")
    changed = _changed_files(old, new)
    unread = [*_unread(old, changed), *_unread(new, _changed_files(new, old))]
    yield from unread
    symbols = {
        key_of(symbol.declared): symbol
        for path in _with_subtype_files(old, changed)
        for symbol in _api(old, path)[::-1]
        if public.holds(symbol.declared.name, "\\")
    }
    faults = [fault for _, symbol in sorted(symbols.items()) for fault in _faults(symbol, new)]
    causes, reported = {cause for _, cause in faults}, set[tuple[str, ...]]()
    for found, cause in faults:
        if cause not in reported and not _is_inherited(old, cause, causes):
            reported.add(cause)
            yield found


def _counterpart(path: str, package: PackageView, other: PackageView) -> str:
    return other.path(path[len(package.folder) :].lstrip("/"))


def _changed_files(package: PackageView, other: PackageView) -> list[str]:
    files = autoloaded_files(package)
    if autoload_rules(package) != autoload_rules(other):
        return list(files)
    listed = listed_files(package)
    pairs = ((path, _counterpart(path, package, other)) for path in files)
    return [
        path
        for path, there in pairs
        if package.tree.blob(path) != other.tree.blob(there) or listed.get(path) != listed_files(other).get(there)
    ]


def _unread(package: PackageView, files: list[str]) -> Iterator[Unverified]:
    for path in files:
        if line := facts_of(package, path).unread_line:
            moment = "" if package.repository is package.repository.present else " of the last release"
            yield Unverified(f"{path}:{line}{moment} has syntax that cannot be read; compare its API by hand")


def _with_subtype_files(package: PackageView, changed: list[str]) -> list[str]:
    """The changed files, plus files that mention a changed internal type: their types may inherit its members."""
    found = fresh = changed
    while fresh:
        types = (declared for path in fresh for declared in facts_of(package, path).declarations)
        bases = (declared for declared in types if is_internal(declared) and "final" not in declared.modifiers)
        names = {short_name(declared.name).encode() for declared in bases}
        others = sorted(set(autoloaded_files(package)) - set(found)) if names else []
        fresh = [path for path in others if any(map(package.tree.read(path).__contains__, names))]
        found = found + fresh
    return found


def _api(package: PackageView, path: str) -> list[Symbol]:
    def is_public(declared: Declaration | Alias) -> bool:
        if isinstance(declared, Alias):
            original = lineage(package, declared.name)
            return original is None or not is_internal(original.declared)
        return not is_internal(declared) and not _is_test(declared)

    symbols = [] if facts_of(package, path).unread_line else symbols_in(package, path)
    hidden = {key_of(symbol.declared) for symbol in symbols if not is_public(symbol.declared)}
    return [symbol for symbol in symbols if is_autoloaded(symbol) and key_of(symbol.declared) not in hidden]


def _is_test(declared: Declaration) -> bool:
    """Whether a class is a test that lies beside the source. An abstract one may be meant for users to extend."""
    is_named = declared.name.endswith("Test") and any(base.endswith("TestCase") for base in declared.extends)
    return is_named and "abstract" not in declared.modifiers


def _faults(symbol: Symbol, new: PackageView) -> Iterator[Fault]:
    old, declared, kind = symbol.package, symbol.declared, key_of(symbol.declared)[0]
    subject = declared.name + "()" * (kind == "function")
    found = reachable(new, kind, declared.name)
    if not found:
        there = _counterpart(symbol.path, old, new)
        facts = facts_of(new, there) if new.tree.is_file(there) else None
        if not (facts and facts.unread_line):
            stays = facts and key_of(declared) in map(key_of, facts.declarations)
            message = f"{subject} {'is no longer autoloaded' if stays else 'was removed'}"
            yield Break(subject, message, there if facts else None), (subject,)
    elif kind == "type" and isinstance(declared, Declaration):
        before, after = lineage(old, declared.name), lineage(new, declared.name)
        if before and after:
            yield from TypeComparison(old, new, before, after).faults()
    elif len(found) == len(reachable(old, kind, declared.name)) == 1:
        package, path, now = found[0]
        if isinstance(declared, Alias) or isinstance(now, Alias) or facts_of(package, path).unread_line:
            return
        if fault := Comparison(new, declared, now).fault():
            place = (path, now.line) if package is new else (None, None)
            yield Break(subject, f"{subject} {fault}", *place), (subject,)


def _is_inherited(old: PackageView, cause: tuple[str, ...], causes: set[tuple[str, ...]]) -> bool:
    """Whether the same member is already reported for an ancestor, so that the subtype only inherits the break."""
    name, *what = cause
    found = lineage(old, name) if what and what[-1] != "__construct" else None
    return found is not None and any((ancestor, *what) in causes for ancestor in found.ancestors.values())


def _with_new_parameters(old: PackageView, new: PackageView, public: PublicModules) -> Iterator[str]:
    def counts(package: PackageView, other: PackageView) -> dict[str, int]:
        found = {}
        for _, _, declared in (symbol for path in _changed_files(package, other) for symbol in _api(package, path)):
            if isinstance(declared, Declaration) and public.holds(declared.name, "\\"):
                hidden = ("private", "protected") if is_final(declared) else ("private",)
                members = (one for one in declared.members if one.visibility not in hidden and not is_internal(one))
                found[f"{declared.name}()"] = len(declared.parameters)
                found |= {
                    f"{declared.name}::{one.name}()": len(one.parameters) for one in members if one.kind == "method"
                }
        return found

    before = counts(old, new)
    return (name for name, count in counts(new, old).items() if count > before.get(name, count))


def _public_names(package: PackageView) -> Iterator[PublicName | Unverified]:
    for found in shipped(package):
        if isinstance(found, Unverified):
            yield found
        elif (declared := found[1]).tagged(*API_TAGS):
            yield PublicName(short_name(declared.name), declared.name, found[0], declared.line)


def _untagged_types(package: PackageView) -> Iterator[Finding | Unverified]:
    reported = set[str]()
    for found in shipped_types(package):
        if isinstance(found, Unverified):
            yield found
        elif not (declared := found[1]).tagged(*API_TAGS, *INTERNAL_TAGS) and declared.name not in reported:
            reported.add(declared.name)
            message = f"{declared.kind} {short_name(declared.name)} has neither @api nor @internal"
            yield Finding(declared.name, message, found[0], declared.line)


PART = PublicApi(breaks, _public_names, _untagged_types, _with_new_parameters)
