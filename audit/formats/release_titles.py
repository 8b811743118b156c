"""What the heading of a changelog section says: its versions, its date, and whether it is released."""

import datetime
import re
from functools import lru_cache
from typing import NamedTuple

from audit.formats.versions import VERSION_PATTERN

_LONGEST = 400
_MONTH_NAMES = "January February March April May June July August September October November December"
_MONTHS = tuple(name[:3].lower() for name in _MONTH_NAMES.split())
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DATES = (
    r"(?<![\w.])(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)",
    rf"(?i)\b{_MONTH} (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})\b",
    rf"(?i)(?<![\w.])(?P<day>\d\d?)(?:st|nd|rd|th)?[ -]{_MONTH},?[ -](?P<year>\d{{4}})\b",
    r"(?<![\w.])(?P<day>\d\d?)\.(?P<month>\d\d)\.(?P<year>(?:19|20)\d\d)\b",
)
_DECORATION = r"(?<=\])(?:\([^()]*\)|\[[^\[\]]*\])|<[^<>]*>|\{#[^{}]*\}|:[a-z_]+:|`_+|[*`\\]|\b_+|_+\b"
_VERSION = rf"(?<![A-Za-z0-9.])(?:[vV]\.?)?({VERSION_PATTERN})(?![A-Za-z0-9]|\.[\w*])"
# In `1.12.0-0.33b0` the hyphen joins two versions, and starts no prerelease label.
_HYPHEN = r"(?<=\d)-(?=\d+\.\d+(?:\.\d+)?(?:a|b|rc)\d)"
_JOINER = r"[\s\[\]]*(?:[/,&+|(\u2013-]|and)[\s\[\]]*"
_LEAD = r"(?i)(?:(?:what.s new|new|changes|changed) (?:in|for|with) ?)?(?:(?:version|release|ver)\b ?)*"
_PENDING = (
    r"(?i)(?:un-?released|not (?:yet )?released(?: yet)?|upcoming|in development|under development|v?next)"
    r"(?: (?:changes|release|version))?"
)
_UNDATED = r"(?i)tb[ad]|(?:yyyy|xxxx|\d{4}) (?:mm dd|xx xx)"
_WORD = r"[^\W_](?:[\w@/.'\u2019-]*[^\W_])?"


class Title(NamedTuple):
    versions: tuple[str, ...] = ()
    date: str | None = None
    unreleased: bool = False
    label: str = ""
    """The name before the version, as in `retry 1.2.0`."""
    plain: bool = True
    """Whether the heading has no words besides its versions, date and release status."""


@lru_cache(maxsize=1024)
def read_title(heading: str) -> Title | None:
    """Parse a heading. Returns None if it starts no release section, such as `Fixed` or `Upgrading from 1.2`."""
    text, date = without_date(" ".join(re.sub(_DECORATION, "", heading[:_LONGEST]).split()))
    text = re.sub(r"(?i)(?<=\d)-(?=unreleased)", " - ", re.sub(_HYPHEN, "/", text))
    text = re.sub(r"(?<=[ (])\?[-?]*+(?=\)|$)", "TBD", text)
    found = list(re.finditer(_VERSION, text))
    if not found:
        words = _words(text)
        if re.fullmatch(_PENDING, words):
            return Title(date=date, unreleased=True, plain="released" in words.lower())
        pending = re.match(_PENDING, words)
        return Title(date=date, unreleased=True, plain=False) if pending and "released" in pending[0].lower() else None
    count = 1
    while count < len(found) and re.fullmatch(_JOINER, text[found[count - 1].end() : found[count].start()]):
        count += 1
    before, after = _words(text[: found[0].start()]), text[found[count - 1].end() :]
    remarks = [words for part in re.split(r"[()\[\],:\u2013\u2014]| - ", after) if (words := _words(part))]
    others = [words for words in remarks if not _is_pending(words)]
    announced = bool(re.fullmatch(_PENDING, before))
    label = "" if announced or re.fullmatch(_LEAD, before) else re.sub(r"(?i) (?:version|release)$", "", before)
    if " " in label or (label and others and not date) or label.lower() in ("changelog", "before", "pre", "since"):
        return None
    versions = tuple(match[1] for match in found[:count])
    return Title(versions, date, announced or others != remarks, label, not label and (not others or bool(date)))


def _words(text: str) -> str:
    return " ".join(re.findall(_WORD, text))


def _is_pending(words: str) -> bool:
    return bool(re.fullmatch(_PENDING, words) or re.fullmatch(_UNDATED, words.replace("-", " ")))


def without_date(text: str) -> tuple[str, str | None]:
    for pattern in _DATES:
        if match := re.search(pattern, text):
            month = int(match["month"]) if match["month"].isdigit() else _MONTHS.index(match["month"].lower()) + 1
            return f"{text[: match.start()]} {text[match.end() :]}", f"{match['year']}-{month:02}-{match['day']:0>2}"
    return text, None


def with_date(heading: str, day: datetime.date) -> str:
    """The heading with another date, written in the same way. One without a date stays as it is."""
    match = next(filter(None, (re.search(pattern, heading) for pattern in _DATES)), None)
    if match is None:
        return heading
    is_numeric = match["month"].isdigit()
    padded = len(match["day"] + match["month"]) == 4 if is_numeric else match["day"].startswith("0")
    month = _MONTH_NAMES.split()[day.month - 1]
    ordinal = "th" if 10 < day.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")

    def part(found: re.Match[str]) -> str:
        start = match.start() + found.start()
        if start == match.start("year"):
            return str(day.year)
        if start == match.start("day"):
            return f"{day.day:0{2 if padded else 1}}{'' if found[0].isdigit() else ordinal}"
        if is_numeric:
            return f"{day.month:0{len(found[0]) if padded or found[0][0] == '0' else 1}}"
        return month[:3] if len(found[0]) == 3 and found[0] != "May" else month

    return heading[: match.start()] + re.sub(r"\w+", part, match[0]) + heading[match.end() :]
