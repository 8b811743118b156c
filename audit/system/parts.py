"""Loads the code of an ecosystem or a language when a run first needs it.

Each of them is a folder, and each thing that it can do is a part: a named tuple of functions and tables. A part's
type is declared in a module beside the folders, such as `languages/public_api.py`. A folder provides it as the constant
`PART` in its own module of that name, such as `languages/php/public_api.py`.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TypeVar

Part = TypeVar("Part")


def folders_of(package: str) -> list[ModuleType]:
    """The `__init__` module of each folder in a package, sorted by name."""
    # pkgutil could list them, but would import `inspect`, which takes as long as 20 of our modules.
    markers = (marker for place in import_module(package).__path__ for marker in Path(place).glob("*/__init__.py"))
    found = sorted({marker.parent.name for marker in markers})
    return [import_module(f"{package}.{name}") for name in found]


def load_part(folder: str, kind: type[Part]) -> Part | None:
    """The part of this type that a folder such as `audit.languages.php` provides, if it does."""
    part = _provided(f"{folder}.{kind.__module__.rpartition('.')[2]}")
    if part is None or isinstance(part, kind):
        return part
    raise TypeError(f"{folder} provides a {type(part).__name__} where a {kind.__name__} belongs")


@cache
def _provided(module: str) -> object:
    return import_module(module).PART if find_spec(module) else None
