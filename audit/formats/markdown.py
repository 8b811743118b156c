"""The headings, code blocks, comments and horizontal rules of a Markdown document, as markdown-it-py parses them.

Inline markup is not parsed. HTML tags count as text, so a heading or a code fence right below `<details>` is found.
"""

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
    tokens = _parser().parse(text)
    return tuple(
        _block(token, tokens[index + 1].content if token.type == "heading_open" else token.content)
        for index, token in enumerate(tokens)
        if token.type in _KINDS
    )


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


def _block(token: "Token", text: str) -> Block:
    info = token.tag[1] if token.type == "heading_open" else token.info.strip()
    return Block(_KINDS[token.type], range(*token.map or [0]), text, info, token.level > 0)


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
