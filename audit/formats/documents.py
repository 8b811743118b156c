"""Settings files in the common syntaxes, as plain dictionaries and lists."""

import json
import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from audit.formats.nesting import MOST_LEVELS, check_depth, check_toml, too_deep
from audit.formats.positions import Repeat, json_keys
from audit.formats.sharing import parsed_once
from audit.formats.text import line_at, require_text
from audit.model import Malformed

Syntax = Literal["json", "json5", "toml", "yaml", "ini", "neon"]
SYNTAXES: dict[str, Syntax] = {
    "json": "json5",
    "jsonc": "json5",
    "json5": "json5",
    "yaml": "yaml",
    "yml": "yaml",
    "toml": "toml",
    "neon": "neon",
}
"""The syntax of a settings file, by its extension."""


class Document(NamedTuple):
    """A parsed file. If a key is repeated its last value counts, as in the tools that accept repeats."""

    value: Any
    repeats: tuple[Repeat, ...] = ()


@parsed_once
def read_document(data: bytes, syntax: Syntax) -> Document:
    """Parse a file. "json5" also serves for JSON with comments and trailing commas."""
    text = require_text(data)
    try:
        document = _PARSERS[syntax](text)
    except Malformed:
        if marker := re.search(r"(?m)^<{7} ", text):
            raise Malformed("a merge conflict is unresolved", line_at(text, marker.start())) from None
        raise
    except RecursionError:
        raise too_deep() from None
    check_depth(document.value)
    return document


def invalid_json(error: ValueError) -> Malformed:
    if isinstance(error, json.JSONDecodeError):
        return Malformed(f"invalid JSON: {error.msg.removesuffix(' at').lower()}", error.lineno)
    return Malformed("invalid JSON: a number is too long")


def _json(text: str) -> Document:
    repeated = False

    def build(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal repeated
        built = dict(pairs)
        repeated = repeated or len(built) < len(pairs)
        return built

    try:
        value = json.loads(text, object_pairs_hook=build)
    except ValueError as error:
        raise invalid_json(error) from None
    return Document(value, json_keys(text).repeats if repeated else ())


def _json5(text: str) -> Document:
    import pyjson5

    try:
        value = pyjson5.decode(text, maxdepth=MOST_LEVELS + 1)
    except pyjson5.Json5NestingTooDeep:
        raise too_deep() from None
    except pyjson5.Json5DecoderException as error:
        near = re.search(r" near (\d+)", error.message or "")
        cause = re.sub(r"(?: starting)? near \d+.*", "", error.message or "")
        # pyjson5 puts the names of JSON's parts into its messages as bytes literals.
        cause = re.sub(r"\bb'([^']*)'", r"\1", cause).replace("JSON5Value", "a value")
        line = line_at(text, int(near[1])) if near else None
        raise Malformed(f"invalid JSON5: {cause[:1].lower()}{cause[1:]}", line) from None
    return Document(value, json_keys(text).repeats)


def _toml(text: str) -> Document:
    import tomllib

    check_toml(text)
    try:
        return Document(tomllib.loads(text))
    except ValueError as error:
        cause, _, place = str(error).partition(" (at ")
        line = re.search(r"line (\d+)", place)
        cause = "a key is repeated" if cause == "Cannot overwrite a value" else cause[:1].lower() + cause[1:]
        raise Malformed(f"invalid TOML: {cause}", int(line[1]) if line else text.rstrip().count("\n") + 1) from None


def _yaml(text: str) -> Document:
    from audit.formats.yaml_events import parse_yaml

    value, keys = parse_yaml(text)
    return Document(value, keys.repeats)


def _neon(text: str) -> Document:
    from audit.formats.neon import parse_neon

    value, keys = parse_neon(text)
    return Document(value, keys.repeats)


def _ini(text: str) -> Document:
    import configparser

    parser = configparser.RawConfigParser(default_section="\0")
    try:
        parser.read_string(text)
    except configparser.DuplicateOptionError as error:
        raise Malformed(f"invalid INI: the key {error.option} is repeated", error.lineno) from None
    except configparser.DuplicateSectionError as error:
        raise Malformed(f"invalid INI: the section {error.section} is repeated", error.lineno) from None
    except configparser.MissingSectionHeaderError as error:
        raise Malformed("invalid INI: a key comes before the first section", error.lineno) from None
    except configparser.ParsingError as error:
        raise Malformed("invalid INI: a line is neither a key nor a section", error.errors[0][0]) from None
    return Document({section: dict(parser.items(section)) for section in parser.sections()})


_PARSERS: dict[Syntax, Callable[[str], Document]] = {
    "json": _json,
    "json5": _json5,
    "toml": _toml,
    "yaml": _yaml,
    "ini": _ini,
    "neon": _neon,
}
