"""Paths inside a repository: relative, with forward slashes, and empty for its root."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from functools import cache, lru_cache

POLICY_FILE = "package-audit.toml"
LEDGER_FILE = "package-audit.lock"

_MOST_FOLDERS = 12
_GLOB_TOKEN = re.compile(r"\*\*/|/\*\*$|\*\*|\*|\?|\[[!^]?[^\]/\\\[]+\]|\{[^{}]*,[^{}]*\}|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "/**": "(?:/.*)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def join(folder: str, relative: str) -> str:
    """The normal form of `relative` as seen from `folder`. See `escapes` for results outside the repository."""
    joined = f"{folder}/{relative}" if folder and not relative.startswith("/") else relative
    if "./" in joined or "//" in joined or joined.endswith((".", "/")):
        joined = posixpath.normpath(joined)
    return "" if joined == "." else joined


def escapes(path: str) -> bool:
    return path == ".." or path.startswith(("../", "/"))


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def relative(path: str, folder: str) -> str:
    """`path` without the leading `folder`. A path outside the folder is returned unchanged."""
    return path[len(folder) + 1 :] if folder and within(path, folder) else path


@lru_cache(maxsize=4096)
def upwards(folder: str) -> tuple[str, ...]:
    """The folder and each of its parents, up to the repository's root."""
    places = [folder]
    while folder:
        places.append(folder := parent(folder))
    return tuple(places)


def matches(path: str, globs: Iterable[str]) -> bool:
    """Whether a glob matches the whole path. `*` stays within one folder and `**` crosses them."""
    return any(_compiled(glob).fullmatch(path) for glob in globs)


def covered(path: str, globs: Iterable[str]) -> bool:
    """Whether a glob matches the path or one of its parent folders."""
    patterns = tuple(globs)
    return bool(patterns) and any(matches(place, patterns) for place in upwards(path))


def selected(path: str, globs: Collection[str]) -> bool:
    """Whether a glob matches the path, and none of those that start with `!` does."""
    return matches(path, globs) and not matches(path, [glob[1:] for glob in globs if glob.startswith("!")])


@lru_cache(maxsize=4096)
def stem(glob: str) -> str:
    """The path before the first folder that has a wildcard."""
    wildcard = re.search(r"[*?\[{]", glob)
    return parent(glob[: wildcard.start()]) if wildcard else glob


def expanded(glob: str, names: Callable[[str], Collection[str]]) -> list[str]:
    """The paths that a glob matches folder by folder, sorted. `names` lists a folder, and gives nothing for a file."""
    found = [""]
    for part in glob.split("/"):
        if part == "**":
            level = found
            # The limit stops a loop of symbolic links.
            for _ in range(_MOST_FOLDERS):
                level = [join(folder, name) for folder in level for name in names(folder) if not name.startswith(".")]
                found = [*found, *level]
            continue
        is_plain = not any(mark in part for mark in "*?[{")
        found = [
            join(folder, name)
            for folder in found
            for name in ([part] * (part in names(folder)) if is_plain else names(folder))
            if name == part or matches(name, [part])
        ]
    return sorted(set(found))


@cache
def _compiled(glob: str) -> re.Pattern[str]:
    glob = re.sub(r"(?<![^/])\*\*(?:/\*\*)+(?![^/])", "**", glob.removeprefix("./").rstrip("/"))
    try:
        return re.compile("" if glob == "." else _translated(glob), re.DOTALL)
    except re.error:
        return re.compile(re.escape(glob))


def _translated(glob: str) -> str:
    parts = []
    for token in _GLOB_TOKEN.findall(glob):
        if token in _WILDCARDS:
            parts.append(_WILDCARDS[token])
        elif len(token) == 1:
            parts.append(re.escape(token))
        elif token[0] == "[":
            # Python reserves `&&`, `||`, `~~` and `--` inside a character class.
            members = re.sub(r"[&|~]|(?<=-)-", r"\\\g<0>", token.replace("[!", "[^", 1))
            parts.append(f"(?!/){members}")
        else:
            parts.append(f"(?:{'|'.join(map(_translated, token[1:-1].split(',')))})")
    return "".join(parts)
