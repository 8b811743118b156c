"""The dependencies in `pyproject.toml`: the standard tables and those of Poetry, uv, Hatch and PDM."""

from collections.abc import Iterator
from typing import Any

from audit.ecosystems.dependencies import Declared, Dependency, Source
from audit.ecosystems.python import canonical
from audit.ecosystems.python.requirements import parse_requirement
from audit.formats.documents import read_document
from audit.formats.lines import nearest_line, read_lines
from audit.formats.text import decode_text
from audit.formats.values import dig, items, string, strings, table

# Each `*` stands for every key of a table, and the last such key names the group.
_LISTS = {
    "project.dependencies": "dependencies",
    "project.optional-dependencies.*": "extra:{}",
    "dependency-groups.*": "group:{}",
    "build-system.requires": "build",
    "tool.uv.dev-dependencies": "group:dev",
    "tool.rye.dev-dependencies": "group:dev",
    "tool.pdm.dev-dependencies.*": "group:{}",
    "tool.hatch.metadata.hooks.*.dependencies": "dependencies",
    "tool.hatch.metadata.hooks.*.optional-dependencies.*": "extra:{}",
    "tool.hatch.build.hooks.*.dependencies": "build",
    "tool.hatch.build.targets.*.hooks.*.dependencies": "build",
    "tool.hatch.envs.*.dependencies": "group:{}",
    "tool.hatch.envs.*.extra-dependencies": "group:{}",
}
_POETRY_TABLES = {
    "tool.poetry.dependencies": "dependencies",
    "tool.poetry.dev-dependencies": "group:dev",
    "tool.poetry.group.*.dependencies": "group:{}",
}
_FILE_LISTS = (
    "tool.setuptools.dynamic.dependencies.file",
    "tool.setuptools.dynamic.optional-dependencies.*.file",
    "tool.hatch.metadata.hooks.requirements_txt.files",
    "tool.hatch.metadata.hooks.requirements_txt.optional-dependencies.*",
)
_KNOWN_HOOKS = {"fancy-pypi-readme", "vcs", "nodejs", "docstring-description", "requirements_txt"}
"""Hatch's metadata hooks that rewrite no requirement."""
_SOURCES = {"git": Source.GIT, "url": Source.URL, "path": Source.PATH, "file": Source.PATH}


def read_pyproject(data: bytes) -> Declared:
    document, lines = read_document(data, "toml").value, read_lines(data, "toml")
    listed = [
        found._replace(group=group.format(label), line=nearest_line(lines, (*keys, position)))
        for pattern, group in _LISTS.items()
        for keys, label in _places(document, pattern)
        for position, text in enumerate(items(document, *keys))
        if isinstance(text, str) and (found := parse_requirement(text.removeprefix("-e ")))
    ]
    if table(document, "tool", "hatch", "metadata", "hooks").keys() - _KNOWN_HOOKS:
        # The project's own hook may add a constraint when the package is built.
        listed = [found._replace(computed=not found.constraint) for found in listed]
    poetry = [
        _from_table(name, entry)._replace(group=group.format(label), line=nearest_line(lines, (*keys, name)))
        for pattern, group in _POETRY_TABLES.items()
        for keys, label in _places(document, pattern)
        for name in table(document, *keys)
        if name.lower() != "python"
        for entry in items(document, *keys, name)
    ]
    sources = table(document, "tool", "uv", "sources")
    uv = [
        _from_table(name, entry)._replace(line=nearest_line(lines, ("tool", "uv", "sources", name)))
        for name in sources
        for entry in items(sources, name)
    ]
    overrides = tuple(
        found._replace(group=key, line=nearest_line(lines, ("tool", "uv", key, position)))
        for key in ("override-dependencies", "constraint-dependencies", "build-constraint-dependencies")
        for position, text in enumerate(strings(document, "tool", "uv", key))
        if (found := parse_requirement(text))
    )
    pdm = ("tool", "pdm", "resolution", "overrides")
    forced = [
        found._replace(group="overrides", line=nearest_line(lines, (*pdm, name)))
        for name, value in table(document, *pdm).items()
        if (found := parse_requirement(f"{name}=={value}" if str(value)[:1].isdigit() else f"{name} {value}"))
    ]
    # Poetry's tables add the source to what `project.dependencies` lists.
    redirects = (*uv, *(entry for entry in poetry if entry.location))
    return Declared((*listed, *poetry), redirects, overrides=overrides, forced=(*overrides, *forced))


def read_pipfile(data: bytes) -> Declared:
    document, lines = read_document(data, "toml").value, read_lines(data, "toml")
    return Declared(
        tuple(
            _from_table(name, entry)._replace(group=f"group:{group}", line=lines.get((group, name)))
            for group in table(document)
            if group not in ("source", "requires", "scripts", "pipenv")
            for name, entry in table(document, group).items()
        )
    )


def read_included(data: bytes) -> tuple[str, ...]:
    """The requirements files that the build backend reads."""
    if not any(word in decode_text(data) for word in ("setuptools", "requirements_txt")):
        return ()
    document = read_document(data, "toml").value
    places = (keys for pattern in _FILE_LISTS for keys, _ in _places(document, pattern))
    return tuple(file for keys in places for file in strings(document, *keys))


def _places(document: Any, pattern: str) -> Iterator[tuple[tuple[str, ...], str]]:
    places: list[tuple[tuple[str, ...], str]] = [((), "")]
    for key in pattern.split("."):
        if key == "*":
            places = [((*keys, name), name) for keys, _ in places for name in table(document, *keys)]
        else:
            places = [((*keys, key), label) for keys, label in places]
    yield from places


def _from_table(name: str, entry: Any) -> Dependency:
    plain = Dependency("python", canonical(name), string(entry) or string(entry, "version") or "")
    if dig(entry, "workspace") is True:
        return plain._replace(source=Source.SIBLING)
    for key, source in _SOURCES.items():
        if location := string(entry, key):
            return plain._replace(source=source, location=location)
    return plain._replace(location=string(entry, "index") or string(entry, "source") or "")
