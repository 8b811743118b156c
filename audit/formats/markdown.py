"""The headings, code blocks, comments and horizontal rules of a Markdown document, as markdown-it-py parses them.

Inline markup is not parsed. HTML tags count as text, so a heading or a code fence right below `<details>` is found.
"""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from audit.model import Unverified

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

_KINDS = {"heading_open": "heading", "fence": "fence", "code_block": "indented", "html_block": "comment", "hr": "rule"}
_MOST_LINES = 100_000
_MOST_UNMARKED_LINES = 10

_WORDS = r"""(?:[^\W\d_]|\d++\.\d|`(?!``)|\[[^\[\]\\\n]*+\](?!:)|\*\*\w|[(@"'$\\]).*+"""
"""A line of text that cannot open any block but a paragraph."""
_PROSE = rf"(?:[-*+] {{1,3}})?{_WORDS}(?:\n|\Z)"
_BEFORE_SECTION = rf"\n\n(?=#{{1,6}} |{_WORDS}\n(?:=++|--++)\n)"
"""A heading at the margin and below an empty line ends every block but a code fence and a comment."""
_PLAIN_HEADING = rf"(#{{1,6}}) (\S.*+)(?<![#\s])|({_WORDS})(?<!\s)\n(=|-(?=-))\4*+"
_PLAIN_SECTION = rf"(?:{_PLAIN_HEADING})\n(?:\n| {{0,3}}{_PROSE}(?: *+{_PROSE})*+)*+"


class Block(NamedTuple):
    kind: str
    """`heading`, `fence`, `indented` (code), `comment` or `rule`."""
    lines: range
    """The indexes of its lines, from 0, including fence lines and underlines."""
    text: str
    """The title of a heading or the content of a block, without the indentation of a list or quotation."""
    info: str
    """The text after an opening fence, such as `python`. For a heading, its level as a digit."""
    nested: bool
    """Whether the block is inside a list item or a quotation."""


@lru_cache(maxsize=2)
def read_markdown(text: str) -> tuple[Block, ...]:
    if text.count("\n") > _MOST_LINES:
        raise Unverified(f"it is past the limit of {_MOST_LINES:,} lines of Markdown and was not read; split it")
    if "\r" in text or "\0" in text:
        return tuple(_parsed(text, 0))
    # The library takes far longer than a search, so it gets only the sections that hold more than prose and lists.
    blocks: list[Block] = []
    start = line = 0
    for end in (*(found.end() for found in re.finditer(_BEFORE_SECTION, text)), len(text)):
        section = text[start:end]
        following = line + section.count("\n")
        if plain := re.fullmatch(_PLAIN_SECTION, section):
            hashes, title, underlined, underline = plain.groups()
            level, size = (len(hashes), 1) if hashes else (1 if underline == "=" else 2, 2)
            blocks.append(Block("heading", range(line, line + size), title or underlined, str(level), False))
        else:
            found = _parsed(section, line)
            if found and found[-1].kind in ("fence", "comment") and found[-1].lines.stop >= following:
                # It may be open, and then what follows starts no section.
                return (*blocks, *_parsed(text[start:], line))
            blocks += found
        start, line = end, following
    return tuple(blocks)


def _parsed(text: str, top: int) -> list[Block]:
    """The blocks of a text that starts on line `top`, counted from 0."""
    tokens = _parser().parse(text)
    return [
        _block(token, tokens[index + 1].content if token.type == "heading_open" else token.content, top)
        for index, token in enumerate(tokens)
        if token.type in _KINDS
    ]


def fences(text: str) -> list[Block]:
    """The fenced code blocks, including indented ones, which MkDocs uses in its tabs and notes."""
    found = []
    for block in read_markdown(text) if "```" in text or "~~~" in text else ():
        if block.kind == "fence":
            found.append(block)
        elif block.kind == "indented":
            inner, top = (one for one in read_markdown(block.text) if one.kind == "fence"), block.lines.start
            found += [one._replace(lines=range(top + one.lines.start, top + one.lines.stop)) for one in inner]
    return found


def without_fences(text: str) -> str:
    fenced = {index for block in fences(text) for index in block.lines}
    return "\n".join("" if index in fenced else line for index, line in enumerate(text.split("\n")))


def block_at(text: str, index: int) -> Block | None:
    """The code fence or comment that opens on this line, in a text that is otherwise not Markdown."""
    from markdown_it.rules_block import fence

    state = _state(text)
    opens = any(rule(state, index, state.lineMax, False) for rule in (fence, _comment))
    return _block(state.tokens[-1], state.tokens[-1].content) if opens else None


def _block(token: "Token", text: str, top: int = 0) -> Block:
    info = token.tag[1] if token.type == "heading_open" else token.info.strip()
    return Block(_KINDS[token.type], range(*(top + line for line in token.map or [0, 0])), text, info, token.level > 0)


@lru_cache(maxsize=1)
def _state(text: str) -> "StateBlock":
    from markdown_it.rules_block import StateBlock

    return StateBlock(text, _parser(), {}, [])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").disable(["inline", "text_join"])
    parser.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.block.ruler.at("blockquote", _quotation, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    return parser


def _opens_with(state: "StateBlock", line: int, mark: str) -> bool:
    return state.src.startswith(mark, state.bMarks[line] + state.tShift[line])


def _comment(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """The library's rule for HTML blocks, limited to comments."""
    from markdown_it.rules_block import html_block

    return _opens_with(state, start, "<!--") and html_block(state, start, end, silent)


def _quotation(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
    """The library's rule for quotations, which takes quadratic time unless its lookahead past `>` lines is limited."""
    if not _opens_with(state, start, ">"):
        return False
    from markdown_it.rules_block import blockquote

    stop, unmarked = start + 1, 0
    while not silent and stop < end and unmarked < _MOST_UNMARKED_LINES:
        unmarked += not _opens_with(state, stop, ">")
        stop += 1
    return blockquote(state, start, stop, silent)
