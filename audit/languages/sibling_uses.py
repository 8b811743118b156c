"""The part of a language that checks whether a package's shipped code works with one version of a sibling."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from audit.formats import paths
from audit.languages.interface import language_of
from audit.languages.symbols import Names, Symbol, inherited
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.views.sources import is_shipped, sources
from audit.views.touch import is_source

_TEST_SETUP = r"(?i)(?:test[-.]?setup|setup[-.]?tests?|jest[-.]setup)\.[jt]s$"


class Mismatch(NamedTuple):
    """A name that the sibling lacks, or a member that it requires and that a class of the package lacks."""

    name: str
    """The sibling's name, with its namespace, module or type."""
    path: str
    line: int
    implementer: str = ""
    """The class that lacks the member. Empty if it is the sibling that lacks the name."""


class SiblingUses(NamedTuple):
    mismatches: Callable[[PackageView, PackageView, Sequence[PackageView]], Iterable[Mismatch]]
    """Takes the package, the sibling at one version, and other versions, which help to tell what names are its own."""
    uses: Callable[[PackageView, PackageView, str], bool]
    """Whether the package uses the name of the sibling that is the subject of a `Break`."""
    loose_duties: Callable[[PackageView, str], set[tuple[str, str]]] = lambda package, path: set()
    """A file's types that may be plain data, each with a required member or a base. `PublicApi` lets these grow."""


def sibling_uses_of(package: PackageView) -> SiblingUses | None:
    return package.ecosystem.language.part(SiblingUses) if package.ecosystem else None


@derived
def shipped_code(package: PackageView) -> list[str]:
    """The files in the package's own language that its users run."""
    language = package.ecosystem.language if package.ecosystem else None
    groups = (files for dialect, files in sources(package).items() if dialect and language_of(dialect) is language)
    own = (path for files in groups for path in files if paths.within(path, package.folder))
    own = (path for path in own if is_source(paths.relative(path, package.folder)) and is_shipped(package, path))
    return sorted(path for path in own if not re.search(_TEST_SETUP, paths.basename(path)))


def unimplemented(
    subtype: Symbol, sibling: PackageView, base_of: Callable[[Symbol, str], Symbol | Names]
) -> Iterator[Mismatch]:
    """The abstract members of the sibling's types that a Python or TypeScript class does not get from anywhere."""
    declared = subtype.declaration

    def members_of(written: str) -> Names:
        base = base_of(subtype, written)
        return base if isinstance(base, Names) else inherited(base, base_of)

    parents = {base: members_of(base) for base in declared.bases}
    if declared.open_ended or any(parent.open_ended for parent in parents.values()):
        return
    given = {*declared.members}
    for parent in parents.values():
        given.update(name for name, member in parent.known.items() if not (member and member.declaration.abstract))
    for base, names in (parents | {base: members_of(base) for base in declared.implements}).items():
        for name, member in names.known.items():
            if member and member.package is sibling and member.declaration.abstract and name not in given:
                yield Mismatch(f"{base.rpartition('.')[2]}.{name}", subtype.path, declared.line, declared.name)
