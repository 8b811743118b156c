"""Tells the package in `v1.1.0-i18n` from the prerelease in `v1.1.0-next`, which have the same form."""

import re
from collections.abc import Callable

from audit.formats.spelling import squashed
from audit.formats.versions import parse_version
from audit.workspace.evidence import Evidence, packages_of, stated
from audit.workspace.series_names import spellings
from audit.workspace.tags import ReleaseTag, TagIndex

_ENDING = re.compile(r"-(?=([A-Za-z][\w-]*)$)")
_CHANNEL = re.compile(r"(?i)(?:alpha|beta|rc|dev|pre|preview|next|canary|nightly|snapshot|experimental)-?\d*")


def name_endings(index: TagIndex, evidence: Callable[[], Evidence]) -> set[str]:
    """The endings of bare tags that name a package which had, at the highest such tag, the version ahead of them."""
    highest: dict[str, dict[str, ReleaseTag]] = {}
    for tag in index.shared:
        for ending in _ENDING.findall(tag.number):
            if not _CHANNEL.fullmatch(ending):
                highest.setdefault(squashed(ending), {})[ending] = tag
    return {
        ending
        for package in (packages_of(evidence().present) if highest else ())
        for spelling in _short_forms(package.name or "") | spellings(package)
        for ending, tag in highest.get(spelling, {}).items()
        if stated(evidence().manifest_at(package, tag)) in (None, parse_version(tag.number.removesuffix(f"-{ending}")))
    }


def _short_forms(name: str) -> set[str]:
    """A name without its first words, as `cli` is for `acme-cli`."""
    return set(map(squashed, _ENDING.findall(name)))
