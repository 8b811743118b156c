"""Reads tags as releases, and groups them into series by their form. `series.py` says whose each series is."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from audit.formats.versions import VERSION_PATTERN, Version, parse_version
from audit.git.repository import Ref

_VERSION = rf"[vV]?(?P<version>{VERSION_PATTERN})"
_RELEASE_WORD = r"(?:(?i:releases?|rel|version)[-_/])?"
_FORMS = (
    rf"(?P<name>){_RELEASE_WORD}{_VERSION}",
    rf"(?P<name>.+?)(?:@|==|[-_/]){_VERSION}",
    # Without a usual separator it takes three numbers to tell a release from a name such as `python3.12`.
    rf"(?P<name>.*?[^\d.])[=+#.]?(?=[vV]?\d+\.\d+\.\d){_VERSION}",
    rf"{_VERSION}[@/_](?P<name>.+)",
)


class ReleaseTag(NamedTuple):
    name: str
    label: str
    """What the tag says beside its version, such as `sdk` in `sdk==0.4.3`. Empty for a bare tag such as `v1.2.0`."""
    number: str
    """The version as the tag spells it."""
    version: Version
    commit: str
    created: int
    shared: bool
    """Whether the tag may release several packages."""

    @property
    def owner(self) -> str:
        """The label of a tag that releases one package only. Empty for a shared tag."""
        return "" if self.shared else self.label

    def renumbered(self, number: str) -> str:
        """The name of the tag of the same form for another version."""
        before, _, after = self.name.rpartition(self.number)
        return before + number + after


def series_key(label: str) -> str:
    """One spelling for the labels and package names that differ only in case and punctuation."""
    return re.sub(r"[-_.]+", "-", label).lower()


def without_release_word(label: str) -> str:
    return re.sub(f"^{_RELEASE_WORD}", "", label)


def short_name(name: str) -> str:
    return name.rpartition("/")[2]


def in_order(tags: Iterable[ReleaseTag]) -> list[ReleaseTag]:
    """From the lowest version to the highest."""
    return sorted(tags, key=lambda tag: (tag.version, tag.name))


class TagIndex:
    """The release tags among some tags. `form` is the policy's `tag`, such as `{name}@{version}`.

    `endings` are the labels that follow a version after a hyphen, where they would be taken for a prerelease.
    """

    def __init__(self, tags: Mapping[str, Ref], form: str | None = None, endings: Iterable[str] = ()) -> None:
        self.refs, self.form = tags, form
        longest_first = sorted(endings, key=len, reverse=True)
        self._patterns = [*(f"{_VERSION}-(?P<name>{re.escape(one)})" for one in longest_first), *_FORMS]
        if form:
            pattern = re.escape(form).replace(r"\{version\}", f"(?P<version>{VERSION_PATTERN})", 1)
            pattern, named = re.subn(r"\\\{(?:name|short|path)\\\}", "(?P<name>.+?)", pattern, count=1)
            self._patterns = [pattern if named else f"(?P<name>){pattern}"]

    def parse(self, name: str, ref: Ref) -> ReleaseTag | None:
        for pattern in self._patterns:
            if (match := re.fullmatch(pattern, name)) and (version := parse_version(match["version"])):
                label = match["name"]
                return ReleaseTag(name, label, match["version"], version, ref.commit, ref.created, shared=not label)
        return None

    @cached_property
    def all(self) -> list[ReleaseTag]:
        """From the lowest version to the highest."""
        return in_order(filter(None, (self.parse(name, ref) for name, ref in self.refs.items())))

    @cached_property
    def by_name(self) -> dict[str, ReleaseTag]:
        return {tag.name: tag for tag in self.all}

    @cached_property
    def series(self) -> dict[str, list[ReleaseTag]]:
        """The tags by the `series_key` of their label, from the lowest version to the highest."""
        groups: dict[str, list[ReleaseTag]] = {}
        for tag in self.all:
            groups.setdefault(series_key(tag.label), []).append(tag)
        return groups

    @property
    def shared(self) -> list[ReleaseTag]:
        """The bare tags."""
        return self.series.get("", [])

    def names(self, name: str) -> bool:
        """Whether some tag carries this full name."""
        return series_key(name) in self.series
