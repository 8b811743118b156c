"""Where an invented name can be planted. A module per language has `EXTENSIONS` and `sites(tree, path, lines)`.

Sites are found by text search, with none of the product's readers, so that what those overlook counts as a miss.
"""

import random
import re
from typing import NamedTuple

_WORDS = ("Default", "Current", "Internal", "Options", "Value", "All", "Safe", "Config", "Info", "Instance")


class Site(NamedTuple):
    """A use, on an added line, of a name that the repository itself declares. Columns count characters."""

    line: int
    column: int
    name: str
    kind: str


def invented(name: str, chance: random.Random) -> str:
    """A name in the style of a real one, as a model makes them up: with a word more, or another last word."""
    word = chance.choice(_WORDS)
    if name.isupper() or "_" in name.strip("_"):
        word = f"_{word.upper() if name.isupper() else word.lower()}"
    stem = re.sub(r"(?<=[a-zA-Z0-9])_[a-zA-Z]+$|(?<=[a-z])[A-Z][a-z]+$", "", name) if chance.random() < 0.5 else name
    return stem + word
