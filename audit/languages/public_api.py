"""The part of a language that lists a package's public API and compares it between two releases."""

import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from audit.model import Finding, Skipped, Unverified
from audit.views.package import PackageView

_NOT_PROMISED = r"(?i)(?:/|[.\\](?=\w+[.\\]))(internals?|unstable|experimental)\b"
"""A word that starts a part of an entry point, or that is a whole module or namespace."""


class Break(NamedTuple):
    """One reason why code that worked with the old release fails with the new one."""

    subject: str
    """The full name of the broken type, function or member, as a user of the package writes it."""
    message: str
    """A whole clause, such as "Retry::run() was removed". The invariant adds the versions."""
    path: str | None = None
    """The file in the new release, or None if the file was deleted."""
    line: int | None = None
    doubt: str = ""
    """Why the break may harm nobody, if the old release gives a reason: the name may never have been for users."""


class PublicName(NamedTuple):
    """A type, function or value that a package explicitly declares to be public."""

    word: str
    """The short name by which a README would mention it."""
    subject: str
    path: str
    line: int | None


class PublicModules(NamedTuple):
    """The policy's patterns for the modules that a package promises to keep. Without any, it promises all."""

    patterns: tuple[str, ...]

    def holds(self, name: str, separator: str = "") -> bool:
        """Whether a pattern matches the name or, given the language's separator, a module or namespace around it."""
        globs = [pattern.strip(separator) for pattern in self.patterns]
        globs += [f"{glob}{separator}*" for glob in globs if separator]
        return not globs or any(fnmatchcase(name, glob) for glob in globs)

    def require_match(self, names: Iterable[str], separator: str = "") -> None:
        """Raises Unverified if the patterns leave nothing to compare, as after a typing mistake."""
        if self.patterns and not any(self.holds(name, separator) for name in names):
            raise Unverified(
                f"public-modules ({', '.join(self.patterns)}) matches nothing in the last release; "
                "correct it, or set it in an override for the package that it is meant for"
            )


class PublicApi(NamedTuple):
    compare: Callable[[PackageView, PackageView, PublicModules], Iterable[Break | Unverified]]
    """Compares an old release with a new one. Raises Skipped if the old API cannot be read from source."""
    public_names: Callable[[PackageView], Iterable[PublicName | Unverified]]
    untagged_types: Callable[[PackageView], Iterable[Finding | Unverified]] | None = None
    """Reports the types that are tagged neither public nor internal. None if the language has no such tags."""
    with_new_parameters: Callable[[PackageView, PackageView, PublicModules], Iterable[str]] = lambda *_: ()
    """Names the functions that gained a last parameter, in a language where dropping one again would be no break."""

    def breaks(self, old: PackageView, new: PackageView, public: PublicModules) -> Iterator[Break | Unverified]:
        """What `compare` finds. Unless the policy names the modules, a break in one called internal is doubted.

        So is every break of a package that has a new name, as the users of the old name never get it.
        """
        canonical = new.ecosystem.canonical if new.ecosystem else str
        is_renamed = len({canonical(one.name) for one in (old, new) if one.manifest and one.manifest.name}) > 1
        for found in self.compare(old, new, public):
            if not isinstance(found, Break) or found.doubt:
                yield found
            elif not public.patterns and (word := re.search(_NOT_PROMISED, found.subject.removeprefix(old.name))):
                yield found._replace(doubt=f'it is probably not for users, as its path says "{word[1]}"')
            elif is_renamed:
                yield found._replace(doubt=f"that release was called {old.name}, whose users do not get this one")
            else:
                yield found


def public_api_of(package: PackageView) -> PublicApi:
    """The `PublicApi` part of the package's language. Raises Skipped if the language has none."""
    if package.ecosystem is None or (part := package.ecosystem.language.part(PublicApi)) is None:
        raise Skipped(f"the API of {package.identity.ecosystem} packages is not read")
    return part


def require_readable_manifest(package: PackageView) -> None:
    if package.manifest and package.manifest.fault:
        raise Unverified(package.manifest.fault)
