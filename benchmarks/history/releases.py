"""Works out what a repository released, without the auditor's own recognition of tags, which is under test."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from audit.formats.versions import parse_version
from audit.workspace.series import SPLIT_OFF

_VERSIONED = re.compile(r"(?P<prefix>.*?)v?(?P<number>\d+\.\d+[\w.+-]*)")


class Tag(NamedTuple):
    name: str
    commit: str
    created: int

    @property
    def number(self) -> str | None:
        match = _VERSIONED.fullmatch(self.name)
        return match["number"] if match and parse_version(match["number"]) else None

    @property
    def label(self) -> str:
        """The letters and digits before the version."""
        return _plain(self.name.removesuffix(self.number or "").removesuffix("v").removeprefix("release"))


def releases_among(tags: Iterable[Tag]) -> list[list[Tag]]:
    """The tags with a version, grouped by commit, the newest first. A snapshot, `0.0.0-nightly`, is no release."""
    by_commit: dict[str, list[Tag]] = {}
    for tag in sorted(tags, key=lambda tag: (tag.created, tag.name), reverse=True):
        if tag.number and not tag.number.startswith("0.0.0"):
            by_commit.setdefault(tag.commit, []).append(tag)
    return list(by_commit.values())


def released(release: Sequence[Tag], packages: Sequence[Mapping[str, Any]], all_tags: Sequence[Tag]) -> list[str]:
    """`NAME@VERSION` for each of the listed packages that the tags of one commit release."""
    public = [package for package in packages if not package["private"] and package.get("evidence") != SPLIT_OFF]
    found: dict[str, str] = {}
    for tag in (name_first(tag, public) for tag in release):
        version = parse_version(tag.number or "")
        alike = (name_first(other, public) for other in all_tags if (tag.number or "") in other.name)
        rivals = [other for other in alike if other.number == tag.number and other != tag]
        is_second = tag.label and any(not rival.label and rival.created < tag.created for rival in rivals)
        # Two packages may reach one number by chance. A package with a tag of its own for it is released by that tag.
        stating = [
            package
            for package in public
            if parse_version(package["version"] or "") == version
            and not any(_likeness(rival, package) > _likeness(tag, package) for rival in rivals)
            and not (is_second and not _likeness(tag, package))
        ]
        unnumbered = [package for package in public if not (package["version"] or "").strip("0.")]
        best = max((_likeness(tag, package) for package in public), default=0)
        named = [package for package in unnumbered if _likeness(tag, package) == best and (best or not tag.label)]
        # Packages that state no version follow a bare tag only if none of their ecosystem states its number.
        numbered = {package["ecosystem"] for package in stating}
        chosen = stating + [package for package in named if best or package["ecosystem"] not in numbered]
        found |= {
            package["name"]: f"{package['name']}@{package['version'] if package in stating else tag.number}"
            for package in chosen
        }
    return sorted(found.values())


def previous_bare(release: Sequence[Tag], all_tags: Sequence[Tag]) -> Tag | None:
    """If a release has a tag without a name, the highest such tag below it that existed by then."""
    versions = {tag: version for tag in all_tags if not tag.label and (version := parse_version(tag.number or ""))}
    own = next((tag for tag in release if tag in versions), None)
    lower = (tag for tag in versions if own and versions[tag] < versions[own] and tag.created <= own.created)
    return max(lower, key=versions.__getitem__, default=None)


def bumped_along(
    packages: Sequence[Mapping[str, Any]], earlier: Sequence[Mapping[str, Any]], all_tags: Sequence[Tag]
) -> list[str]:
    """The packages that a bare tag releases under numbers of their own, as 0.65 under `v1.44.0`.

    They have no tags of their own, and state another version than at the previous bare tag, where `earlier` was listed.
    """
    had = {(package["name"], package["version"]) for package in earlier}
    labelled = {tag.label: tag for tag in all_tags}.values()
    return [
        f"{package['name']}@{number}"
        for package in packages
        if (number := package["version"] or "").strip("0.") and "dev" not in number
        if not package["private"] and (package["name"], number) not in had
        if not any(
            _likeness(tag, package) == 2 and (package["ecosystem"] == "npm" or tag.name[0] != "@") for tag in labelled
        )
    ]


def name_first(tag: Tag, packages: Sequence[Mapping[str, Any]]) -> Tag:
    """`i18n@v1.1.0` for `v1.1.0-i18n`, if a package has that name. Any other tag stays as it is."""
    for hyphen in re.finditer("-(?=[a-z][^.]*$)", "" if tag.label else tag.name):
        turned = tag._replace(name=f"{tag.name[hyphen.end() :]}@{tag.name[: hyphen.start()]}")
        if any(_likeness(turned, package) == 2 for package in packages):
            return turned
    return tag


def _likeness(tag: Tag, package: Mapping[str, Any]) -> int:
    """2 if the tag has the package's name or folder, 1 if it has the end of one, else 0."""
    names = [_plain(package["name"]), _plain(package["path"]), _plain(package["path"].rpartition("/")[2])]
    if not tag.label:
        return 0
    return 2 if tag.label in names else int(any(name.endswith(tag.label) for name in names))


def _plain(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
