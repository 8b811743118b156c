"""Small pieces of text that all formats share."""

import re
from collections.abc import Iterable, Sequence

from audit.model import Advice, Finding

# Controls, line and paragraph separators, marks that reorder text, and bytes that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP = r"[\\`*\[\]|~$]|(?<!\w)_|_(?!\w)|^[-+#>=]"
_LINKED = r"@(?=\w)|#(?=\d)|:(?=//)|\bwww(?=\.)"


def printable(text: str) -> str:
    """Text from a repository, made safe to show on one line of a terminal or a CI log."""
    return _UNPRINTABLE.sub(escaped, text).replace("##[", "## [")


def markdown_text(text: str) -> str:
    """Escape text from a repository, so that Markdown shows no markup, link, issue reference or mention in it."""
    text = re.sub(_MARKUP, r"\\\g<0>", printable(text).replace("&", "&amp;").replace("<", "&lt;"))
    # GitHub and GitLab link these even after a backslash, but not after an invisible word joiner.
    return re.sub(_LINKED, "\\g<0>\u2060", text)


def escaped(match: re.Match[str]) -> str:
    code = ord(match[0])
    code -= 0xDC00 if 0xDC80 <= code <= 0xDCFF else 0
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}" if finding.path and finding.line else finding.path or ""


def advice_title(advice: Advice) -> str:
    unseen = f"; it did not see {counted(len(advice.left_out), 'large file')}" if advice.left_out else ""
    outcome = advice.failure or f"on what the diff does beyond the description{unseen}"
    return f"{advice.command} {outcome}. The verdict does not depend on it."


def columns(rows: Iterable[Sequence[str]]) -> list[str]:
    """Format rows as indented lines with aligned columns."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [indented("  ".join(map(str.ljust, row, widths)).rstrip(), 2) for row in cells]


def indented(line: str, depth: int) -> str:
    # CI runners take a line that starts with two colons for a command, however far it is indented.
    return " " * depth + (f"\\{line}" if line.lstrip().startswith("::") else line)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
