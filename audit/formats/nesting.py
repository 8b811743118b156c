"""Refuses files that nest too deeply. For slow parsers, the depth is checked on the text before parsing."""

import re
from itertools import accumulate
from typing import Any

from audit.model import Unverified

MOST_LEVELS = 200

_CONTAINERS = (dict, list)
_STEPS = {"[": 1, "{": 1, "]": -1, "}": -1}
_QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_TOML_STEPS = rf"\.[ \t]*+(?:(?:[\w-]++|{_QUOTED})[ \t]*+\.[ \t]*+){{{MOST_LEVELS - 1}}}"
_TOML_TEXT = rf"""\#.*|"{{3}}(?:[^\\]|\\[\s\S])*?(?:"{{3,5}}|\Z)|'{{3}}[\s\S]*?(?:'{{3,5}}|\Z)|{_QUOTED}"""
_SCRIPT_TOKEN = rb"""(?s)([(\[{])|([)\]}])|//[^\n]*+|/\*.*?(?:\*/|\Z)|`[^`]*+`?|(["'])(?:\\.|(?!\3)[^\\\n])*+\3?"""


def too_deep(levels: int = MOST_LEVELS) -> Unverified:
    return Unverified(f"it nests past the limit of {levels} levels and was not read; flatten it")


def check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MOST_LEVELS + 1):
        # YAML aliases share objects, and each is visited once per level.
        containers = {id(item): item for item in level if isinstance(item, _CONTAINERS)}.values()
        if not containers:
            return
        level = [item for held in containers for item in (held.values() if isinstance(held, dict) else held)]
    raise too_deep()


def check_toml(text: str) -> None:
    """Refuse deeply nested TOML before tomllib sees it, since tomllib is quadratic in the parts of a dotted key."""
    steps = (_STEPS.get(token[0], 0) for token in re.finditer(rf"[\[\]{{}}]|{_TOML_TEXT}", text))
    if text.count("[") + text.count("{") > MOST_LEVELS and any(depth > MOST_LEVELS for depth in accumulate(steps)):
        raise too_deep()
    if re.search(_TOML_STEPS, text) and any(token[1] for token in re.finditer(f"({_TOML_STEPS})|{_TOML_TEXT}", text)):
        raise too_deep()


def check_brackets(script: bytes, levels: int = MOST_LEVELS) -> None:
    depth = 0
    for token in re.finditer(_SCRIPT_TOKEN, script):
        depth += bool(token[1]) - bool(token[2])
        if depth > levels:
            raise too_deep(levels)
