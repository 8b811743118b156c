"""Reads PHP with regular expressions instead of a parser: doc comment types, and the names a file may declare."""

import re

from audit.languages.php.facts import KEYWORD_TYPES, Scope, Type
from audit.languages.syntax import source_of

_SCALARS = KEYWORD_TYPES - {"mixed", "object", "callable", "array", "iterable", "self", "static", "parent"}
_COLLECTION = r"(?:array|(?:non-empty-)?list|iterable)<(?:[\w|-]++, ?)?([\w\\]++)>|([\w\\]++)\[\]"
_DECLARED = (
    rb"(?:function|class|interface|trait|enum|case)\s++&?(\w++)|const\s++(?:[\w?|\\]++\s++)?(\w++)"
    rb"|(?:public|protected|var|readonly|final|\(set\))\s[\w\s?|&\\]*+\$(\w++)"
    rb"|@(?:method|property)[^\n(]*?(\w++)(?:\(|\s*\n)"
)


def classes_of(written: Type) -> tuple[str, ...] | None:
    """The classes in a declared type, without scalars. None if the type allows any class."""
    names = tuple(name for names in written for name in names if name not in _SCALARS)
    return None if not written or {"mixed", "object", "callable", "array", "iterable"} & {*names} else names


def documented_classes(text: str, scope: Scope) -> tuple[str, ...] | None:
    """The classes in the type that starts a doc tag's text. A collection of `Job` is returned as `Job[]`."""
    written = re.match(r"(?:<[^<>]*+>|[^\s<])*+(?!<)", text.strip())
    plain = re.sub(_COLLECTION, r"\1\2[]", written[0] if written else "").replace("$this", "static")
    parts = re.split(r"[|&]", re.sub(r"<[^<>]*+>|\?", "", plain))
    if not all(re.fullmatch(r"[\w\\]++(?:\[\])?", part) for part in parts):
        return None
    split = (part.partition("[") for part in parts)
    return classes_of(tuple((scope.resolve(name) + bracket + rest,) for name, bracket, rest in split))


def read_declared_words(data: bytes) -> str:
    """The names that a file may declare, alias or use as a trait, in lower case and each between spaces."""
    source = source_of(data).lower()
    words = {word for groups in re.findall(_DECLARED, source) for word in groups}
    for arguments in re.findall(rb"class_alias\s*+\(([^;]*+)", source):
        words.update(re.findall(rb"\w++", arguments))
    for traits in re.findall(rb"use(?:(?<=[ \t{]use)|(?<=\{\nuse))\s++([\w\\,\s]++)[;{]", source):
        words.update(re.findall(rb"\w++", traits))
    return f" {b' '.join(sorted(words)).decode()} "
