"""CODEOWNERS by GitHub's rules, which are narrower than those of `.gitignore`."""

import re
from typing import NamedTuple

from audit.readers.text import decode_text

_LARGEST = 3 * 1024 * 1024
_OWNER = r"@[\w-]+(?:/[\w.-]+)?|[^@\s]+@[^@\s]+\.[^@\s]+"
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Rule(NamedTuple):
    expression: str
    """A regular expression for the whole path of a file."""
    owners: tuple[str, ...]


def read_codeowners(data: bytes) -> tuple[Rule, ...]:
    """In the order of the file, where the last match wins. GitHub skips an invalid line, and a file of 3 MB."""
    rules = []
    for line in decode_text(data).split("\n") if len(data) < _LARGEST else ():
        pattern, *owners = re.findall(r"(?:\\.|\S)+", re.sub(r"(?:^|\s)#.*", "", line)) or [""]
        is_unsupported = not pattern or re.search(r"^!|^\\#|\[.*\]|\*\*\*", pattern)
        if not is_unsupported and all(re.fullmatch(_OWNER, owner) for owner in owners):
            rules.append(Rule(_expression(pattern), tuple(owners)))
    return tuple(rules)


def _expression(pattern: str) -> str:
    start = "" if "/" in pattern.rstrip("/") else "(?:.*/)?"
    tokens = re.findall(r"(?:\*\*/)+|\*\*|\\?.", pattern.strip("/"))
    body = "".join(_WILDCARDS.get(token[-3:]) or re.escape(token[-1]) for token in tokens)
    end = "/.*" if pattern.endswith("/") else "" if pattern.endswith("/*") else "(?:/.*)?"
    return f"(?s){start}{body}{end}"
