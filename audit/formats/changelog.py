"""Splits a changelog into its sections: one per release, and one for unreleased changes."""

import re
from itertools import pairwise
from typing import NamedTuple

from audit.formats.outline import Heading, Kind, Markup, outline
from audit.formats.release_titles import Title, read_title
from audit.formats.text import require_text

_CATEGORY = (
    r"(?i)\b(?:add|chang|deprecat|remov|fix|bug|secur|feat|break|improv|enhanc|perf|doc|depend|intern|misc|other|new)"
)
_STUB = r"(?i)(?:tb[ad]|todo|wip|n/?a|added|changed|deprecated|removed|fixed|security)?"
_NOTHING = (
    r"(?i)none(?: yet)?|nothing(?: (?:yet|here|new|so far))*|empty"
    r"|(?:there are )?(?:currently )?no (?:unreleased |notable )?(?:changes|entries)(?: yet)?"
)
_FRAGMENT_NOTICE = r"(?i)towncrier|changelog\.d|news ?fragments|\.changeset|/compare/"
_LINK_TO_NOTES = r"(?i)/releases\b|\bmoved to\b|github releases|[/(](?:changelog|changes)\.(?:md|rst|html)"
_GUIDE = r"(?i)(?:upgrad|migrat)\w*(?: guide| notes)?"


class Section(NamedTuple):
    """A release's section, or an Unreleased section. Line numbers count from 1."""

    title: str
    level: int
    line: int
    heading_end: int
    """The heading's last line, which is its underline if it has one."""
    end: int
    """The last line with text. Blank lines, comments and link targets after that are left out."""
    versions: tuple[str, ...]
    """The versions in the heading as written, without a leading v."""
    date: str | None
    """The date in the heading, as YYYY-MM-DD."""
    unreleased: bool
    has_entries: bool
    label: str
    """The name before the version, as in `retry 1.2.0`."""


class Contents(NamedTuple):
    sections: tuple[Section, ...]
    is_log: bool
    """False for an upgrade guide, and for a page that only says where the release notes are."""


def markup_of(path: str) -> Markup:
    return Markup.MARKDOWN if path.lower().endswith((".md", ".markdown", ".mdx")) else Markup.TEXT


def read_changelog(data: bytes, markup: Markup) -> Contents:
    text = require_text(data)
    lines = text.split("\n")
    headings, kinds, _ = outline(lines, markup)
    titled = _releases(headings)
    if not any(title.versions for _, title in titled):
        titled = sorted([*titled, *_unmarked(lines, kinds)], key=lambda pair: pair[0].line)
    limits = [*(heading.line - 1 for heading, _ in titled[1:]), len(lines)]
    positions = {heading: index for index, heading in enumerate(headings)}
    sections = []
    for (heading, title), limit in zip(titled, limits, strict=False):
        stop = (
            _unreleased_end(headings, positions[heading], limit) if title.unreleased and heading in positions else limit
        )
        body = range(heading.last, stop)
        end = next((index + 1 for index in reversed(body) if kinds[index] is not Kind.BLANK), heading.last)
        filled = any(is_entry(lines[index], title) for index in body if kinds[index] in (Kind.TEXT, Kind.CODE))
        place = heading.title, heading.level, heading.line, heading.last, end
        sections.append(Section(*place, title.versions, title.date, title.unreleased, filled, title.label))
    guide = bool(headings and re.fullmatch(_GUIDE, headings[0].title))
    return Contents(_without_groups(sections), not guide and bool(sections or not re.search(_LINK_TO_NOTES, text)))


def _releases(headings: list[Heading]) -> list[tuple[Heading, Title]]:
    """The headings that open a section. A plain version counts at any level, since generators nest patch releases."""
    titles = {text: read_title(text) for text in {heading.title for heading in headings}}
    levels = [heading.level for heading in headings if (title := titles[heading.title]) and title.plain]
    lowest, highest = max(levels, default=6), min(levels, default=1)
    found: list[tuple[Heading, Title]] = []
    for heading in headings:
        if title := titles[heading.title]:
            beside = not found or heading.level <= found[-1][0].level or bool(title.label and title.date)
            if title.plain or (beside and highest <= heading.level <= lowest):
                found.append((heading, title))
    return found


def _unmarked(lines: list[str], kinds: list[Kind]) -> list[tuple[Heading, Title]]:
    """In a file without marked headings, a version on a line of its own at the margin opens a section."""
    found = []
    for index, line in enumerate(lines):
        if kinds[index] is Kind.TEXT and line[0] not in " \t" and not line.startswith(("- ", "* ", "+ ", ">")):
            title = read_title(line)
            if title and (title.plain or (title.label and title.date)):
                found.append((Heading(line.strip(), 0, index + 1, index + 1), title))
    return found


def _unreleased_end(headings: list[Heading], position: int, limit: int) -> int:
    """The last line of an Unreleased section. A heading such as `Older releases` ends the section; `Fixed` doesn't."""
    for index in range(position + 1, len(headings)):
        heading = headings[index]
        if heading.line > limit:
            break
        if heading.level <= headings[position].level and not re.search(_CATEGORY, heading.title):
            return heading.line - 1
    return limit


def is_entry(line: str, title: Title) -> bool:
    """Whether a line describes a change, and is not a placeholder such as `TBD` or `Nothing yet`."""
    words = line.strip(" \t-+*_.:()[]`~>\u2026")
    if re.fullmatch(_STUB, words):
        return False
    if not title.unreleased:
        return True
    listed = line.lstrip().startswith(("- ", "* ", "+ "))
    return not (re.fullmatch(_NOTHING, words) or (not listed and re.search(_FRAGMENT_NOTICE, words)))


def _without_groups(sections: list[Section]) -> tuple[Section, ...]:
    """Drop headings that only group releases, such as `1.2` right above a deeper `1.2.3`."""
    groups = {
        outer.line
        for outer, inner in pairwise(sections)
        if outer.versions and inner.versions and inner.level > outer.level
        if inner.versions[0].startswith(f"{outer.versions[0]}.") and not outer.has_entries
    }
    return tuple(section for section in sections if section.line not in groups)


def read_changeset(data: bytes) -> dict[str, str]:
    """The packages that the front matter of a changeset names, each with the bump that it asks for."""
    parts = require_text(data).split("---", 2)
    lines = parts[1].split("\n") if len(parts) == 3 else []
    pairs = (line.partition("#")[0].partition(":") for line in lines)
    return {name.strip(" \t\"'"): bump.strip(" \t\"'") for name, colon, bump in pairs if colon}
