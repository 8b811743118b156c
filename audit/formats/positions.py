"""Finds the line of each key in valid JSON, TOML or INI text, since the parsers do not keep line numbers."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

KeyPath = tuple[str | int, ...]

_JSON_TOKEN = r"""//.*|/\*[\s\S]*?\*/|"(?:[^"\\]|\\[\s\S])*+"|'(?:[^'\\]|\\[\s\S])*+'|[{}\[\],:]|[^\s{}\[\],:/"']+"""
_TOML_TOKEN = (
    r"""\#.*|\"{3}(?:[^\\]|\\[\s\S])*?\"{3,5}|'{3}[\s\S]*?'{3,5}|"(?:[^"\\]|\\.)*+"|'[^']*'"""
    r"""|[{}\[\],=.\n]|[^\s{}\[\],=.\#"']+"""
)
_INI_LINE = r"\[(?P<section>.+)\]|(?P<key>[^=:]*+)[=:]"


class Repeat(NamedTuple):
    keys: KeyPath
    line: int


class Keys(NamedTuple):
    """The line of every key and list item, and the keys that are repeated."""

    lines: dict[KeyPath, int]
    repeats: tuple[Repeat, ...] = ()


def _unquoted(token: str) -> str:
    if token[0] == '"' and "\\" in token:
        with suppress(ValueError):
            return str(json.loads(token))
    if token[0] in "\"'":
        return token[1:-1]
    return re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), token)


def json_keys(text: str) -> Keys:
    lines: dict[KeyPath, int] = {}
    repeats: list[Repeat] = []
    path: list[str | int] = []
    seen: list[set[str]] = []
    line, offset, starts_entry = 1, 0, False
    for match in re.finditer(_JSON_TOKEN, text):
        token = match[0]
        if token[0] == "/":
            continue
        if starts_entry and token not in "}]":
            line, offset = line + text.count("\n", offset, match.start()), match.start()
            if isinstance(last := path[-1], int):
                path[-1] = last + 1
            else:
                path[-1] = key = _unquoted(token)
                if key in seen[-1]:
                    repeats.append(Repeat(tuple(path), line))
                seen[-1].add(key)
            lines[tuple(path)] = line
        starts_entry = token in ("{", "[", ",")
        if token in ("{", "["):
            path.append("" if token == "{" else -1)
            seen.append(set())
        elif token in ("}", "]"):
            path.pop()
            seen.pop()
    return Keys(lines, tuple(repeats))


class _TomlScan:
    def __init__(self, text: str) -> None:
        self.lines: dict[KeyPath, int] = {}
        self._tables: dict[KeyPath, int] = {}
        self._tokens: list[tuple[str, int]] = []
        line = 1
        for token in re.findall(_TOML_TOKEN, text):
            if token[0] != "#":
                self._tokens.append((token, line))
            line += token.count("\n")
        self._tokens = [("", line), *reversed(self._tokens)]
        section: KeyPath = ()
        while self._skip("\n"):
            if self._next == "[":
                section = self._header()
            else:
                self._value(self._key(section, "="))

    @property
    def _next(self) -> str:
        return self._tokens[-1][0]

    def _skip(self, *tokens: str) -> str:
        while self._next in tokens:
            self._tokens.pop()
        return self._next

    def _key(self, path: KeyPath, end: str) -> KeyPath:
        while self._skip(".") not in (end, ""):
            if path in self._tables:
                path = (*path, self._tables[path])
            token, line = self._tokens.pop()
            path = (*path, _unquoted(token))
            self.lines.setdefault(path, line)
        self._skip(end)
        return path

    def _header(self) -> KeyPath:
        line = self._tokens.pop()[1]
        repeatable = self._next == "["
        self._skip("[")
        path = self._key((), "]")
        if repeatable:
            self._tables[path] = self._tables.get(path, -1) + 1
            path = (*path, self._tables[path])
        self.lines[path] = line
        return path

    def _value(self, path: KeyPath) -> None:
        if self._next not in ("[", "{"):
            while self._next not in ("\n", ",", "]", "}", ""):
                self._tokens.pop()
            return
        is_list, position = self._tokens.pop()[0] == "[", 0
        while self._skip("\n", ",") not in ("]", "}", ""):
            if is_list:
                self.lines[*path, position] = self._tokens[-1][1]
            self._value((*path, position) if is_list else self._key(path, "="))
            position += 1
        if self._next:
            self._tokens.pop()


def toml_keys(text: str) -> Keys:
    return Keys(_TomlScan(text).lines)


def ini_keys(text: str) -> Keys:
    lines: dict[KeyPath, int] = {}
    section, key_indent = "", None
    for number, line in enumerate(text.split("\n"), 1):
        content = line.lstrip()
        indent = len(line) - len(content)
        # A key may be indented. Only a line that is further in than its key continues a value.
        if content.startswith(("#", ";")) or (key_indent is not None and indent > key_indent):
            continue
        if match := re.match(_INI_LINE, content):
            section, key_indent = match["section"] or section, None if match["section"] else indent
            lines[(section,) if match["section"] else (section, match["key"].rstrip().lower())] = number
    return Keys(lines)
