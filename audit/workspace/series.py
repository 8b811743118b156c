"""Decides which series of tags release a package: by what the history says, and by name where it says nothing."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from heapq import nlargest
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from audit.ecosystems.manifest import Manifest
from audit.formats.versions import parse_version, real_version
from audit.model import Unverified
from audit.workspace.evidence import Evidence, logged, stated
from audit.workspace.series_names import BARE, SeriesNames
from audit.workspace.tags import ReleaseTag, TagIndex, in_order, series_key

_MOST_SEARCHED = 3
"""The number of series to search for a package that may have moved."""
_SETTLED = 3
"""With this many stable releases, the form that a package's tags had before them no longer matters."""
_CHANGELOGS_SAMPLED = 24
SPLIT_OFF = "its changelog has numbers of its own, and the root's tags date its history"


class Claim(NamedTuple):
    """The tags of one series that release a package."""

    key: str
    tags: Sequence[ReleaseTag]
    """From the lowest version to the highest."""
    reason: str
    """The reason to show for the claim if no sampled tag has the package's version."""


class Series:
    """The owners of the series in one index of tags."""

    def __init__(self, index: TagIndex, evidence: Evidence) -> None:
        self.index, self.evidence = index, evidence
        self.names = SeriesNames(index, evidence.present)
        self._direct: dict[Manifest, list[Claim]] = {}
        self._claims: dict[Manifest, list[Claim]] = {}
        self._holders: dict[str, list[Manifest]] = {}

    def tags_of(self, package: Manifest) -> list[ReleaseTag]:
        """The package's release tags, from the lowest version to the highest."""
        tags: list[ReleaseTag] = []
        for key, claimed, _ in (claims := self.claims(package)):
            is_group = key != BARE and not self._is_named(package, key) and len(self._members.get(key, ())) > 1
            tags += [tag._replace(shared=True) for tag in claimed] if is_group else claimed
        return in_order(tags) if len(claims) > 1 else tags

    def claims(self, package: Manifest) -> list[Claim]:
        if package not in self._claims:
            claims = self._direct_claims(package)
            if not _is_up_to_date(package, claims):
                more = self._group(package, claims) or self._bare(package, claims) or self._in_step(package, claims)
                claims = [*claims, more] if more else claims
            self._claims[package] = claims
        return self._claims[package]

    def grounds(self, package: Manifest) -> str | None:
        """Why the package's latest series is taken to release it. None if it has no series."""
        claim = max(self.claims(package), key=lambda claim: claim.tags[-1].version, default=None)
        if claim is None:
            return None
        if self.is_split_off(package):
            return SPLIT_OFF
        if matches := self.evidence.matches(package, claim.tags, search=True):
            return (
                f"its {matches[0].source} had the tag's version at {', '.join(match.tag.number for match in matches)}"
            )
        return claim.reason

    def is_split_off(self, package: Manifest) -> bool:
        """Whether a package has only the bare tags, which number the root, while its changelog numbers it."""
        if stated(package) or not package.folder or [claim.key for claim in self.claims(package)] != [BARE]:
            return False
        return self._bare_tags_number_the_root

    @cached_property
    def _bare_tags_number_the_root(self) -> bool:
        """Whether two packages each had, at the highest bare tag, two recent headings with numbers that no tag has."""
        stable = [tag for tag in self.index.shared if not tag.version.is_prerelease]
        tagged = {tag.version.numbers for tag in self.index.shared}
        inner = [package for package in self.names.packages if package.folder and not stated(package)]
        if not stable or len(inner) < 2:
            return False
        apart = 0
        with suppress(Unverified):
            for package in inner[:_CHANGELOGS_SAMPLED]:
                recent = nlargest(3, set(logged(self.evidence.at(stable[-1].commit).tree, package.folder)))
                apart += sum(one > stable[0].version and one.numbers not in tagged for one in recent) > 1
        return apart > 1

    def _direct_claims(self, package: Manifest) -> list[Claim]:
        """The claims that do not depend on those of other packages."""
        if package not in self._direct:
            keys = self.names.of(package)
            named = [key for key in sorted(keys) if self._is_named(package, key)]
            claims = [Claim(key, self.index.series[key], "the tags carry its name") for key in named]
            self._direct[package] = self._extended(package, claims or self._best(package))
        return self._direct[package]

    def _best(self, package: Manifest) -> list[Claim]:
        """The series that released the package last, for a package that no tag names."""
        keys = self._likely(package, [])
        if keys == [BARE] and not stated(package):
            # Bare tags are its releases in any case, so spare the reading.
            return []
        for search, tried in ((False, keys), (True, keys[:_MOST_SEARCHED])):
            proofs = {key: tag for key in tried if (tag := self._proof(package, key, self._tags(package, key), search))}
            if proofs:
                # A stray second tag of the same version does not displace the longer series.
                latest = max(proofs.values(), key=lambda tag: (tag.created, tag.version)).version
                key = max(proofs, key=lambda key: (proofs[key].version == latest, len(self.index.series[key])))
                return [Claim(key, self._tags(package, key), "")]
        return []

    def _extended(self, package: Manifest, claims: list[Claim]) -> list[Claim]:
        """Add the series that the package went on to, and those that it came from."""
        if not claims:
            return claims
        stable = (tag for claim in claims for tag in reversed(claim.tags) if not tag.version.is_prerelease)
        few = len(list(islice(stable, _SETTLED))) < _SETTLED
        for key in self._likely(package, claims) if few or not _is_up_to_date(package, claims) else ():
            tags = self._tags(package, key)
            later = [] if _is_up_to_date(package, claims) else _after(claims, tags)
            earlier = _before(claims, tags) if few and key not in self.names.namesakes else []
            proven = [tag for part in (earlier, later) if self._proof(package, key, part) for tag in part]
            claims = [*claims, Claim(key, proven, "")] if proven else claims
        return claims

    def _likely(self, package: Manifest, claims: list[Claim]) -> list[str]:
        """The other series that are worth sampling, the most promising first. This reads no history."""
        taken = {claim.key for claim in claims}
        return self.names.likely(package, taken, moved_on=not _is_up_to_date(package, claims))

    def _proof(
        self, package: Manifest, key: str, tags: Sequence[ReleaseTag], search: bool = False
    ) -> ReleaseTag | None:
        """The highest of these tags that is shown to have released the package."""
        matches = self.evidence.matches(package, tags, search)
        if not matches:
            return None
        highest, holders = matches[0].tag, self._holders_of(key)
        if not holders or _is_among(package, holders):
            return highest
        # Where each package of a release gets a tag, a package without one was not released.
        if len(self.names.in_release[highest.commit, highest.version]) > 1:
            return None
        if len(matches) > 1:
            return highest
        # One equal number in another package's series may be chance, unless the two have since moved on together.
        version = stated(package)
        return highest if version and version > highest.version and version in map(stated, holders) else None

    def _group(self, package: Manifest, claims: list[Claim]) -> Claim | None:
        """The series of a group that the package has just joined, as it has the same version as the members."""
        version = stated(package)
        if version is None:
            return None
        for key in self._groups:
            peers = [member for member in self._members[key] if stated(member) == version and member != package]
            if peers and (tags := _after(claims, self._tags(package, key))):
                then = self.evidence.manifest_at(package, tags[-1])
                if stated(then) == tags[-1].version or not (then or claims):
                    return Claim(key, tags, f"it has the version of {peers[0].name}")
        return None

    def _bare(self, package: Manifest, claims: list[Claim]) -> Claim | None:
        """The bare tags, unless the history shows that they number the releases of other packages only."""
        tags = _after(claims, self._tags(package, BARE))
        if not tags or any(claim.key == BARE for claim in claims):
            return None
        if claims:
            unnumbered = parse_version(package.version or "") is None and all(claim.reason for claim in claims)
            return Claim(BARE, tags, "bare tags followed its own") if unnumbered else None
        then = self.evidence.manifest_at(package, tags[-1]) if stated(package) else None
        if package.private or self.index.form or not stated(then or package) or BARE not in self._members:
            return Claim(BARE, tags, "it has no tags of its own")
        return None

    def _in_step(self, package: Manifest, claims: list[Claim]) -> Claim | None:
        """The series of a group that the package is released with under other numbers, as 0.65 is under `v1.44.0`."""
        if (version := stated(package)) is None:
            return None
        tagged = max((claim.tags[-1].version for claim in claims), default=None)
        for key in self._groups:
            tags = _after(claims, self._tags(package, key))
            # Tags of the package's own major version would be taken for its numbers.
            tags = [tag for tag in tags if tag.version.numbers[0] != version.numbers[0]]
            tags = [tag for tag in tags if key == BARE or tag.version > version]
            if (steps := self.evidence.steps(package, tags)) and (tagged is None or tagged < min(steps)):
                return Claim(key, tags, "its own version rose at each of the last tags")
            if key == BARE and not claims and not package.private and self.evidence.has_risen(package, tags):
                return Claim(key, tags, "its own version rose under these tags, and it has no others")
        return None

    def _tags(self, package: Manifest, key: str) -> list[ReleaseTag]:
        """The tags of a series, without a higher major version that was a mistake: releases went on below it."""
        tags, version = self.index.series.get(key, []), real_version(package.version)
        if not tags or not version or tags[-1].version.numbers[0] <= version.numbers[0]:
            return tags
        latest = max((tag.created for tag in tags if tag.version <= version), default=0)
        return [tag for tag in tags if tag.version.numbers[0] <= version.numbers[0] or tag.created >= latest]

    def _is_named(self, package: Manifest, key: str) -> bool:
        """Whether a series has the package's name. The history can overrule a short name, but not a full one."""
        if key == series_key(package.name or "/"):
            return True
        if key not in self.names.of(package) or self._has_started_anew(package, key):
            return False
        holders = self._holders_of(key)
        return not holders or _is_among(package, holders)

    def _has_started_anew(self, package: Manifest, key: str) -> bool:
        """Whether a series numbered the package's folder under a former name, and the new name has lower numbers."""
        version, highest = stated(package), self.index.series[key][-1]
        then = self.evidence.manifest_at(package, highest) if version and version < highest.version else None
        return then is not None and then.name != package.name

    def _holders_of(self, key: str) -> list[Manifest]:
        """The packages that a series is named after, exactly or loosely, as `sdk` is after `acme-sdk-py`."""
        if key not in self._holders:
            self._holders[key] = self._find_holders(key) if key != BARE else []
        return self._holders[key]

    def _find_holders(self, key: str) -> list[Manifest]:
        evidence, tags, namesakes = self.evidence, self.index.series[key], self.names.namesakes.get(key, [])
        if exact := [package for package in namesakes if series_key(package.name or "") == key]:
            return exact
        silent = [package for package in namesakes if not stated(evidence.manifest_at(package, tags[-1]))]
        if len(silent) == len(namesakes) == 1:
            return silent
        alike = (one for one in self.names.packages if self.names.resembles(key, one))
        return (
            [package for package in namesakes if evidence.matches(package, tags)]
            or silent
            or [package for package in alike if evidence.matches(package, tags)]
            or namesakes
        )

    @cached_property
    def _members(self) -> dict[str, list[Manifest]]:
        members: dict[str, list[Manifest]] = {}
        for package in self.names.packages:
            for claim in self._direct_claims(package):
                members.setdefault(claim.key, []).append(package)
        return members

    @cached_property
    def _groups(self) -> list[str]:
        """The series that more packages may join: the bare one, and those that release several already."""
        return [key for key, members in self._members.items() if key == BARE or len(members) > 1]


def _is_among(package: Manifest, others: list[Manifest]) -> bool:
    """Whether a package, which may be from an earlier commit, is one of today's."""
    return any(package.path == other.path or package.name == other.name for other in others)


def _is_up_to_date(package: Manifest, claims: list[Claim]) -> bool:
    return bool(claims) and max(claim.tags[-1].version for claim in claims) == stated(package)


def _after(claims: list[Claim], tags: list[ReleaseTag]) -> list[ReleaseTag]:
    """The tags above the claimed ones, if any of them is also newer."""
    if not claims:
        return tags
    highest = max(claim.tags[-1].version for claim in claims)
    above = tags[bisect_right(tags, highest, key=attrgetter("version")) :]
    return above if above and _newest(above) >= max(_newest(claim.tags) for claim in claims) else []


def _newest(tags: Sequence[ReleaseTag]) -> int:
    return max(tag.created for tag in tags)


def _before(claims: list[Claim], tags: list[ReleaseTag]) -> list[ReleaseTag]:
    """The tags that are both lower and older than the claimed ones."""
    first = min((claim.tags[0] for claim in claims), key=lambda tag: tag.version)
    return [tag for tag in tags if tag.version < first.version and tag.created <= first.created]
