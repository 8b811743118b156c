"""The description of inline directives that silence a tool, and pieces of patterns that several tools use."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple


class Directive(NamedTuple):
    """One directive, in the forms that the tool's own parser accepts."""

    marker: bytes
    """Lower-case bytes that every spelling contains. A file without any marker is not parsed."""
    pattern: str
    """A pattern searched for in a whole comment, delimiters included. The group `codes` holds the silenced rules."""
    form: str
    """The directive's normal spelling, with `{}` for the pattern's group `word`."""
    codes: str = " {}"
    """How the codes are appended to the normal spelling."""
    reach: Literal["line", "beyond", "header", "docblock"] = "beyond"
    """`line` acts on its own line only, `header` counts only above all code, and `docblock` only in a `/**` comment."""
    also: tuple[str, ...] = ()
    """Other tools that honour the directive."""
    narrowed: bytes = b""
    """For a marker that is an everyday word, a pattern for the marker with the text that must follow it."""
    asserts: str = ""
    """A spelling that fails once the fault is gone, so that a test can use it as an assertion."""


class Directives(NamedTuple):
    language: str = ""
    rows: tuple[Directive, ...] = ()
    in_pragmas: bool = False
    """Whether some stand in preprocessor lines, which may be continued and may contain comments."""
    in_code: Callable[[bytes], Iterable[tuple[int, str]]] | None = None
    """Finds the offset and spelling of directives outside comments, such as attributes."""


def listed(item: str) -> str:
    return rf"(?P<codes>{item}(?:[ \t]*+,[\s*]*+{item})*+)"


LINE_START = r"(?m:^)[ \t/*#]*+"
OPENING = r"\A(?://|/\*|<!--)\s*+"
NAMES = listed(r"[\w.-]++")
BRACKETS = r"(?:\s*+\[(?P<codes>[^\]\[#]*+)\])?"
