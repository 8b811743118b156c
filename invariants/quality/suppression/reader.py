"""Finds the directives in a package's code that silence a tool."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from audit.formats import paths
from audit.git.snapshot import FILE_LIMIT, LOCK_LIMIT
from audit.languages.comments import Span, comments_around, expected_faults
from audit.languages.interface import language_of
from audit.languages.syntax import Dialect, script_language, searchable, source_of
from audit.model import Unverified
from audit.tools.catalogue import tools_where
from audit.tools.directives import Directive
from audit.tools.interface import Tool
from audit.views.package import PackageView
from audit.views.sources import sources

_LONGEST_CONTEXT = 200
_STEMS = (b"ignore", b"suppress", b"disable")
_RESUMPTIONS = (b"-enable", b":enable", b": enable", b"restore")
_HEADER = rb"(?s)(?:\A|<script\b[^<>]*+>)(?:\s++|#![^\n]*+|//[^\n]*+|/\*.*?(?:\*/|\Z))*+"


class Suppression(NamedTuple):
    line: int
    directive: str
    """The directive in its normal spelling, with the codes sorted and without the reason."""
    tools: tuple[str, ...]
    code: str
    """The code beside the directive or, on a line of its own, below it. It has no spaces and one kind of quotes."""
    form: str
    """The directive without its codes."""
    rules: tuple[str, ...]
    is_open_ended: bool
    """Whether it stands at the margin of its own line, and nothing later in the file may switch a tool back on."""
    may_assert: bool = False
    is_asserted: bool = False
    """Whether the code around it shows that the fault is meant."""


class _Hit(NamedTuple):
    offset: int
    directive: str
    tools: tuple[str, ...]
    form: str
    rules: tuple[str, ...]
    comment: Span


def suppressions(package: PackageView, exclude: Sequence[str] = ()) -> Iterator[tuple[str, Suppression] | Unverified]:
    """Each suppression with its file. The globs in `exclude` are relative to the package or the workspace root."""
    for dialect, files in sources(package).items():
        for path, found in package.tree.survey(read_suppressions, files, dialect, limit=_limit(dialect)):
            names = paths.relative(path, package.folder), paths.join(package.repository.prefix, path)
            if exclude and any(paths.covered(name, exclude) for name in names):
                continue
            if isinstance(found, Unverified):
                yield found
            else:
                yield from ((path, suppression) for suppression in found)


def _limit(dialect: str | None) -> int:
    # A large file without an extension must be opened to see that it is not a script.
    return FILE_LIMIT if dialect else LOCK_LIMIT


def read_suppressions(data: bytes, dialect: Dialect | None) -> tuple[Suppression, ...]:
    """The suppressions in one file. If no dialect is given, the file's `#!` line decides."""
    if not (dialect := dialect or script_language(data)):
        return ()
    lowered = searchable(data).lower()
    groups = (markers for sign, stem, markers in _markers(dialect) if sign in lowered and stem in lowered)
    likely = [marker for markers in groups for marker in markers]
    if not (likely := [marker for marker in likely if marker in lowered]):
        return ()
    source = source_of(data)
    lowered = lowered if source is data else source.lower()
    narrowed = {row.marker: row.narrowed for _, row in _directives(dialect)}
    places = {marker: _places(narrowed[marker] or re.escape(marker), lowered) for marker in likely}
    if not (offsets := sorted(offset for found in places.values() for offset in found)):
        return ()
    directives = [(tool, row) for tool, row in _directives(dialect) if places.get(row.marker)]
    found = list(_in_comments(source, dialect, offsets, directives))
    for name, read in {tool.name: tool.directives.in_code for tool, _ in directives}.items():
        found += [_Hit(at, text, (name,), text, (), (at, at)) for at, text in (read(source) if read else ())]
    last_resumption = max(map(lowered.rfind, _RESUMPTIONS))
    asserting = {row.asserts for _, row in directives}
    is_asserted = expected_faults(source, dialect, [hit.comment[0] for hit in found if hit.directive in asserting])
    suppressions, line, counted = [], 1, 0
    for offset, spelling, tools, form, rules, (start, end) in sorted(found):
        line, counted = line + source.count(b"\n", counted, offset), offset
        is_open_ended = source[start - 1 : start] in (b"", b"\n") and last_resumption < end
        traits = is_open_ended, spelling in asserting, start in is_asserted
        suppressions.append(Suppression(line, spelling, tools, _code_at(source, start, end), form, rules, *traits))
    return tuple(suppressions)


@cache
def _directives(dialect: Dialect) -> list[tuple[Tool, Directive]]:
    tools = tools_where(lambda summary: summary.directive_language == language_of(dialect).name)
    return [(tool, directive) for tool in tools for directive in tool.directives.rows]


@cache
def _markers(dialect: Dialect) -> list[tuple[bytes, bytes, list[bytes]]]:
    """The markers grouped by a part that they have in common, so that one search of a file rules out several.

    Each group starts with the `@` that all its markers have, if they do. One byte is found far faster than a word.
    """
    groups: dict[bytes, list[bytes]] = {}
    for marker in dict.fromkeys(directive.marker for _, directive in _directives(dialect)):
        groups.setdefault(next((stem for stem in _STEMS if stem in marker), marker), []).append(marker)
    return [(b"@" if all(b"@" in one for one in group) else b"", stem, group) for stem, group in groups.items()]


def _places(pattern: bytes, lowered: bytes) -> list[int]:
    return [hit.start() for hit in re.finditer(pattern, lowered)]


def _in_comments(
    source: bytes, dialect: Dialect, offsets: list[int], directives: list[tuple[Tool, Directive]]
) -> Iterator[_Hit]:
    has_pragmas = any(tool.directives.in_pragmas for tool, _ in _directives(dialect))
    for start, end in comments_around(source, dialect, offsets):
        if bisect_left(offsets, start) == bisect_left(offsets, end):
            continue
        comment = source[start:end].decode("utf-8", "replace")
        if has_pragmas and comment[0] != "/":
            comment = re.sub(r"\\\n|/\*(?s:.*?)(?:\*/|\Z)", lambda gap: " " * len(gap[0]), comment)
        for tool, directive in directives:
            offset, counted = start, 0
            for match in re.finditer(directive.pattern, comment):
                if _is_honoured(directive, match, source, start):
                    last = match.start("codes") - 1 if match.groupdict().get("codes") else match.end() - 1
                    last = match.start() + len(comment[match.start() : last].rstrip(" \t\n*"))
                    offset, counted = offset + len(comment[counted:last].encode()), last
                    form, rules = directive.form.format((match.groupdict().get("word") or "").lower()), _rules(match)
                    spelling = form + directive.codes.format(", ".join(rules)) if rules else form
                    yield _Hit(offset, spelling, (tool.name, *directive.also), form, rules, (start, end))


def _is_honoured(directive: Directive, match: re.Match[str], source: bytes, start: int) -> bool:
    if directive.reach == "docblock":
        return match.string.startswith("/**")
    if directive.reach == "header":
        return bisect_right(_header_bounds(source), start) % 2 == 1
    if directive.reach == "line":
        beside_code = source[max(start - _LONGEST_CONTEXT, 0) : start].rpartition(b"\n")[2].strip()
        return bool(beside_code) or not _is_mention(match)
    return True


@lru_cache(maxsize=1)
def _header_bounds(source: bytes) -> list[int]:
    """The start and end offsets of the comments that precede all code in a file or a script element."""
    return [bound for header in re.finditer(_HEADER, source) for bound in header.span()]


def _is_mention(match: re.Match[str]) -> bool:
    """Whether a directive is only quoted or part of a sentence. On a line without code it then silences nothing."""
    before = match.string[max(match.start() - 20, 0) : match.start()]
    after = match.string[match.end() : match.end() + 20]
    if not before.strip("/*# \t"):
        return False
    return before[-1] in "`'\"(" or bool(re.match(r"[.,;)`]| \w", after))


def _rules(match: re.Match[str]) -> tuple[str, ...]:
    listed = re.sub(r"""\s\([^()]*+\)|["']|(?<=\n)[ \t]*+\*""", "", match.groupdict().get("codes") or "")
    return tuple(sorted(set(re.findall(r"[^\s,]+", re.sub(r"(?<!\s)\s*+([=:])\s*+", r"\1", listed)))))


def _code_at(source: bytes, start: int, end: int) -> str:
    before = source[max(start - _LONGEST_CONTEXT, 0) : start].rpartition(b"\n")[2]
    lines = [before.strip(b" \t{"), *source[end : end + 3 * _LONGEST_CONTEXT].split(b"\n")]
    return plain(next((line for line in lines if re.match(rb"(?!\s*+(?:#|//|/?\*|}?\s*+\Z))", line)), b""))


def plain(line: bytes) -> str:
    """A line of code without what a formatter changes, and without its comment."""
    code = re.split(rb"\s(?:#|//)", line.strip(), maxsplit=1)[0].translate(None, b" \t").replace(b"'", b'"')
    return code.rstrip(b",;{")[:_LONGEST_CONTEXT].decode("utf-8", "replace")
