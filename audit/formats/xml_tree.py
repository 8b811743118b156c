"""XML as a tree of frozen elements. Namespaces are dropped, and no entity is fetched or expanded."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.formats.nesting import MOST_LEVELS, too_deep
from audit.formats.positions import KeyPath
from audit.formats.sharing import parsed_once
from audit.formats.text import decode_text
from audit.model import Malformed


class Element(NamedTuple):
    """An XML element. Names have no namespace prefix. `text` is stripped, and excludes the text of children."""

    name: str
    attributes: dict[str, str]
    text: str
    line: int
    children: tuple["Element", ...]

    def all(self, *names: str) -> list["Element"]:
        """The elements at the end of a path of names below this one."""
        found = [self]
        for name in names:
            found = [child for element in found for child in element.children if child.name == name]
        return found

    def walk(self) -> Iterator["Element"]:
        """This element and all below it, in the order of the file."""
        yield self
        for child in self.children:
            yield from child.walk()


class _Open(NamedTuple):
    attributes: dict[str, str]
    line: int
    text: list[str]
    children: list[Element]


@parsed_once
def read_xml(data: bytes) -> Element:
    """Parse an XML file and return its root element."""
    from xml.parsers import expat

    parser = expat.ParserCreate("utf-8")
    stack = [_Open({}, 0, [], [])]

    def start(_: str, attributes: dict[str, str]) -> None:
        if len(stack) > MOST_LEVELS:
            raise too_deep()
        local = {_local(key): value for key, value in attributes.items() if key.partition(":")[0] != "xmlns"}
        # A prefixed twin must not hide the attribute that the tool reads.
        plain = {key: value for key, value in attributes.items() if key in local}
        stack.append(_Open(local | plain, parser.CurrentLineNumber, [], []))

    def end(name: str) -> None:
        attributes, line, text, children = stack.pop()
        stack[-1].children.append(Element(_local(name), attributes, "".join(text).strip(), line, tuple(children)))

    def refuse_entity(name: str, *_: object) -> None:
        raise Malformed(f"invalid XML: it declares the entity {name}, which is not expanded", parser.CurrentLineNumber)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda text: stack[-1].text.append(text)
    parser.buffer_text = True
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(decode_text(data).encode("utf-8", "replace"), True)
    except expat.ExpatError as error:
        raise Malformed(f"invalid XML: {expat.ErrorString(error.code)}", error.lineno) from None
    return stack[0].children[0]


def read_attribute_lines(data: bytes) -> dict[KeyPath, int]:
    """The line of each attribute of the root element."""
    root = read_xml(data)
    text = decode_text(data).split("\n", root.line - 1)[-1]
    lines: dict[KeyPath, int] = {}
    line, offset = root.line, 0
    for match in re.finditer(r"""(?<=\s)([\w:.-]++)\s*+=\s*+(?:"[^"]*+"|'[^']*+')""", text):
        line, offset = line + text.count("\n", offset, match.start()), match.start()
        lines.setdefault((_local(match[1]),), line)
    return {(key,): lines.get((key,), root.line) for key in root.attributes}


def _local(name: str) -> str:
    return name.rpartition(":")[2]
