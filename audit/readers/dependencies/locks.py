"""The names and versions in lock files. Those of pnpm and Yarn are scanned by line, ten times faster than as YAML."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from audit.readers.dependencies.composer import provided_by
from audit.readers.dependencies.model import Locked, Source
from audit.readers.dependencies.npm import parse_spec, split_name
from audit.readers.dependencies.requirements import canonical
from audit.readers.documents import read_document
from audit.readers.text import decode_text
from audit.readers.values import dig, items, string, table

_PYTHON_SOURCES = {
    **dict.fromkeys(("git", "vcs"), Source.GIT),
    **dict.fromkeys(("url", "archive"), Source.URL),
    **dict.fromkeys(("editable", "virtual", "directory", "path", "file"), Source.PATH),
}


def _distinct(entries: Iterable[Locked]) -> tuple[Locked, ...]:
    return tuple(sorted({entry for entry in entries if entry.name}))


def read_composer_lock(data: bytes) -> tuple[Locked, ...]:
    lock, entries = read_document(data, "json").value, []
    for entry in (*items(lock, "packages"), *items(lock, "packages-dev")):
        source = Source.PATH if dig(entry, "dist", "type") == "path" else Source.REGISTRY
        entries.append(Locked((string(entry, "name") or "").lower(), string(entry, "version") or "", source))
        entries += [Locked(name, "", Source.VIRTUAL) for name in provided_by(entry)]
    return _distinct(entries)


def read_python_lock(data: bytes) -> tuple[Locked, ...]:
    """The lock of uv, Poetry or PDM, or a `pylock.toml`."""
    lock, entries = read_document(data, "toml").value, []
    for entry in (*items(lock, "package"), *items(lock, "packages")):
        words = (string(entry, "source", "type") or "", *table(entry), *table(entry, "source"))
        # Poetry gives the URL of a private index in the same place as that of an archive.
        known = () if words[0] == "legacy" else (_PYTHON_SOURCES[word] for word in words if word in _PYTHON_SOURCES)
        source = next(iter(known), Source.REGISTRY)
        entries.append(Locked(canonical(string(entry, "name") or ""), string(entry, "version") or "", source))
    return _distinct(entries)


def _npm_entry(name: str, spec: str, version: str | None = None) -> Locked:
    found = parse_spec(name, spec)
    return Locked(found.name, version or found.constraint, found.source)


def read_npm_lock(data: bytes) -> tuple[Locked, ...]:
    lock, entries = read_document(data, "json").value, []
    for place, entry in table(lock, "packages").items():
        if "node_modules/" in place:
            name, resolved = string(entry, "name") or place.rpartition("node_modules/")[2], string(entry, "resolved")
            spec = "link:" if dig(entry, "link") else resolved if resolved and "/-/" not in resolved else ""
            entries.append(_npm_entry(name, spec, string(entry, "version")))
    return _distinct(entries or _nested(lock))


def _nested(holder: Any) -> Iterator[Locked]:
    for name, entry in table(holder, "dependencies").items():
        yield _npm_entry(name, string(entry, "version") or "")
        yield from _nested(entry)


def read_bun_lock(data: bytes) -> tuple[Locked, ...]:
    packages = table(read_document(data, "json5").value, "packages")
    firsts = (first for key in packages for first in items(packages, key)[:1])
    return _distinct(_npm_entry(*split_name(first)) for first in firsts if isinstance(first, str))


def read_pnpm_lock(data: bytes) -> tuple[Locked, ...]:
    entries, section = [], ""
    for indent, line in re.findall(r"(?m)^(  )?([^\s#].*)", decode_text(data)):
        if not indent:
            section = line.rstrip()
        elif section == "packages:":
            key = line.partition(": ")[0].rstrip(": ").strip("\"'").removeprefix("/").partition("(")[0]
            # Before version 6 of the format, a slash stood between name and version.
            old = re.match(r"((?:@[^/@]+/)?[^/@]+)/(\d[^_/]*)(?:_|$)", key)
            entries.append(_npm_entry(*(old.group(1, 2) if old else split_name(key))))
    return _distinct(entries)


def read_yarn_lock(data: bytes) -> tuple[Locked, ...]:
    entries, heading = [], ""
    for head, version in re.findall(r"(?m)^(?:([^\s#].*)|  version:? (.*))", decode_text(data)):
        if head:
            heading = head.partition(", ")[0].rstrip(": ").strip('"')
        elif "@" in heading:
            entries.append(_npm_entry(*split_name(heading), version.strip('" ')))
    return _distinct(entries)
