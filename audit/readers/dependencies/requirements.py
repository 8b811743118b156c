"""Python requirements: one PEP 508 string, and pip's files of them."""

import re
from collections.abc import Iterator

from audit.listings import USUAL_REGISTRY
from audit.readers.dependencies.model import Declared, Dependency, Source
from audit.readers.text import decode_text

_NAMED = r"([A-Za-z0-9][A-Za-z0-9._-]*+)\s*+(?:\[[^\]]*+\])?+\s*+(?:@\s*+(\S++).*|([(<>=!~][^;]*+)?(?:;.*)?)"
_ARCHIVES = (".whl", ".zip", ".tar.gz", ".tar.bz2", ".tar.xz", ".tgz")


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def parse_requirement(text: str) -> Dependency | None:
    """None for text that is neither a requirement nor a location."""
    words = text.split()
    match = re.fullmatch(_NAMED, " ".join(words))
    if match and not match[1].endswith(_ARCHIVES):
        if match[2]:
            return _located(match[1], match[2].rstrip(";"))
        constraint = (match[3] or "").strip("() ")
        # A build hook or the environment fills such a constraint in.
        return Dependency("python", canonical(match[1]), "" if "{" in constraint else constraint)
    if words and (match or "/" in words[0] or words[0].startswith(".")):
        egg = re.search(r"[#&]egg=([\w.-]+)", words[0])
        return _located(egg[1] if egg else None, words[0])
    return None


def _located(name: str | None, location: str) -> Dependency:
    remote = "://" in location and not location.startswith("file:")
    source = Source.GIT if re.match(r"(?:git|hg|svn|bzr)[+:@]", location) else Source.URL if remote else Source.PATH
    return Dependency("python", canonical(name) if name else location, source=source, location=location)


def logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Continuations joined and comments dropped, each with the number of its first line."""
    held: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if line.endswith("\\") and not line.lstrip().startswith("#"):
            held.append(line[:-1])
            continue
        if whole := re.split(r"(?:^|\s)#", "".join([*held, line]), maxsplit=1)[0].strip():
            yield number - len(held), whole
        held.clear()


def _option(line: str, *names: str) -> str | None:
    for name in names:
        rest = line.removeprefix(name)
        if rest != line and (len(name) == 2 or rest[:1] in "= \t"):
            return rest.lstrip("= \t").strip("\"'")
    return None


def read_requirements(data: bytes) -> Declared:
    dependencies = []
    for number, line in logical_lines(decode_text(data)):
        text = _option(line, "--editable", "-e") if line.startswith("-") else re.split(r"\s--", line)[0]
        if text and (found := parse_requirement(text)):
            dependencies.append(found._replace(group="requirements", line=number))
    return Declared(tuple(dependencies))


def read_included(data: bytes) -> tuple[str, ...]:
    """The files that `-r` names. Those of `-c` add no dependency."""
    return _values(data, "--requirement", "-r")


def read_indexes(data: bytes) -> tuple[str, ...]:
    return (*_values(data, "--extra-index-url"), (USUAL_REGISTRY, *_values(data, "--index-url", "-i"))[-1])


def _values(data: bytes, *names: str) -> tuple[str, ...]:
    return tuple(value for _, line in logical_lines(decode_text(data)) if (value := _option(line, *names)))
