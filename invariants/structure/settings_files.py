"""The manifests, workspace files and tool settings that a package has or inherits, and their faults."""

import re
from collections.abc import Callable
from contextlib import suppress
from fnmatch import translate
from functools import cache
from typing import NamedTuple

from audit.formats import paths
from audit.formats.documents import read_document
from audit.formats.values import table
from audit.model import Finding, Malformed, Unverified
from audit.tools.catalogue import tool_named
from audit.tools.index import summaries
from audit.tools.interface import ToolFile
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from invariants.structure.settings_faults import Fault, read_faults


class SettingsFile(NamedTuple):
    tool: str
    path: str

    @property
    def kind(self) -> ToolFile:
        return tool_named(self.tool).file_named(paths.basename(self.path))


def settings_files(package: PackageView, ignored: bool) -> list[SettingsFile]:
    """The package's own files, its workspace's, and each other tool's nearest. `ignored` adds git-ignored files."""
    repository, ecosystem = package.repository, package.identity.ecosystem
    neighbours = _ecosystems_in(repository).get(package.folder, set()) - {ecosystem}
    found = [
        file for file in _in(repository, package.folder, ignored) if tool_named(file.tool).ecosystem not in neighbours
    ]
    for folder in list(paths.upwards(package.folder))[1:]:
        # A package that contains this one is not its workspace, unless that package is the root.
        holds = not (folder and folder in _ecosystems_in(repository))
        settled = {file.tool for file in found}
        found += [
            file
            for file in _in(repository, folder, ignored)
            if (tool := tool_named(file.tool)).ecosystem == ecosystem
            and tool.inherited
            and (holds if file.tool == ecosystem else file.tool not in settled)
        ]
    return found


@derived
def _ecosystems_in(repository: RepositoryView) -> dict[str, set[str | None]]:
    found: dict[str, set[str | None]] = {}
    for package in repository.packages:
        found.setdefault(package.folder, set()).add(package.identity.ecosystem)
    return found


@derived
def _in(repository: RepositoryView, folder: str, ignored: bool) -> list[SettingsFile]:
    tree = repository.tree
    names = {*tree.names(folder), *(tree.ignored(folder) if ignored else ())}
    found = [
        SettingsFile(one.name, paths.join(folder, name))
        for one in summaries().values()
        for name in (*one.files, *(sorted(filter(_matcher(one.variants), names)) if one.variants else ()))
        if name in names and tree.find(folder, [name])
    ]
    return [file for file in found if not file.kind.section or _has_section(repository, file)]


@cache
def _matcher(glob: str) -> Callable[[str], object]:
    return re.compile(translate(glob)).match


def _has_section(repository: RepositoryView, file: SettingsFile) -> bool:
    *outer, name = file.kind.section
    with suppress(Unverified):
        if file.kind.syntax not in ("xml", "script"):
            keys = table(repository.tree.facts(read_document, file.path, file.kind.syntax).value, *outer)
            return any(key.startswith(name) for key in keys) if name.endswith(":") else name in keys
    # An unreadable tox.ini may hold any tool's settings. An unreadable manifest is reported as a manifest.
    return file.kind.name == "tox.ini"


def settings_faults(package: PackageView) -> list[Finding | Unverified]:
    files = {file.path: file for file in settings_files(package, ignored=True)}
    faults = {path: _faults(package.repository, file) for path, file in files.items()}
    # A valid manifest may still refer to a file that cannot be read.
    if (manifest := package.manifest) and manifest.fault and not faults.get(manifest.path):
        faults[manifest.path] = [Unverified(manifest.fault)]
    return [fault for found in faults.values() for fault in found]


@derived
def _faults(repository: RepositoryView, file: SettingsFile) -> list[Finding | Unverified]:
    path, kind = file.path, file.kind
    faults: tuple[Fault, ...] = ()
    try:
        if kind.syntax != "script":
            faults = repository.tree.facts(read_faults, path, file.tool, kind.name)
    except Malformed as error:
        faults = (Fault("", f"does not parse: {error.cause}", error.line),)
    except Unverified as unknown:
        return [unknown]
    return [
        Finding(f"{kind.name}#{key}" if key else kind.name, f"{kind.name} {problem}", path, line)
        for key, problem, line in faults
    ]
