"""Finds the paths that settings need and that a fresh clone would lack. Git-ignored files are never looked at."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from audit.formats import paths
from audit.git.ignores import ignored_by
from audit.git.snapshot import Snapshot
from audit.model import Malformed, Unverified
from audit.tools.catalogue import tool_named
from audit.tools.interface import Need
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from invariants.structure.required_files import readme_places, shortfall
from invariants.structure.settings_files import SettingsFile, settings_files

_MADE_LATER = (
    r"vendor|vendor-bin|node_modules|venv|dist|build|out|target|var|tmp|temp|cache|runtime|coverage|"
    r"\.[\w-]+|(?:.*[-_.])?(?:[Gg]enerated|gen)(?:[-_.].*)?|.*\.phar"
)


class Lack(NamedTuple):
    path: str
    """Relative to the folder of the settings file."""
    tool: str
    settings: str
    line: int | None
    ignored_by: str | None


def lacking_paths(package: PackageView) -> Iterator[Lack | Unverified]:
    """Each missing path once, with the first settings file that needs it."""
    seen = set()
    for file in settings_files(package, ignored=False):
        for lack in _lacks(package.repository, file) if tool_named(file.tool).needs else ():
            key = lack if isinstance(lack, Unverified) else paths.join(paths.parent(file.path), lack.path)
            if key not in seen and not (isinstance(lack, Lack) and _is_the_missing_readme(package, lack)):
                seen.add(key)
                yield lack


def _is_the_missing_readme(package: PackageView, lack: Lack) -> bool:
    """Whether the path is the package's missing README, which `missing-file` reports."""
    own = paths.parent(lack.settings) == package.folder and lack.path.lower().startswith("readme")
    return own and not package.identity.private and shortfall(package.tree, readme_places(package)) is not None


def read_needs(data: bytes, tool: str, name: str) -> tuple[Need, ...]:
    read = tool_named(tool).needs
    return tuple(read(data, tool_named(tool).file_named(name).syntax)) if read else ()


@derived
def _lacks(repository: RepositoryView, file: SettingsFile) -> list[Lack | Unverified]:
    tree, folder, tool = repository.tree, paths.parent(file.path), tool_named(file.tool)
    try:
        needs = tree.facts(read_needs, file.path, file.tool, file.kind.name)
    except Malformed:
        # The tool stops before it looks for any path, and `invalid-manifest` reports that.
        return []
    except Unverified as unknown:
        return [unknown]
    lacks: list[Lack | Unverified] = []
    for need in needs:
        spellings = [tool.without_placeholder(path.replace("\\", "/")) for path in (need.path, *need.others)]
        if all(_is_lacking(tree, folder, spelling) for spelling in spellings):
            rules = ignored_by(tree, paths.join(folder, spellings[0]))
            if not (rules and tool.follows_build):
                lacks.append(Lack(paths.join("", spellings[0]), file.tool, file.path, need.line, rules))
    return lacks


def _is_lacking(tree: Snapshot, folder: str, written: str) -> bool:
    path = paths.join(folder, written)
    if tree.resolve(path) is not None or paths.escapes(path) or re.search(r"[*?{%$:~]", written):
        return False
    missing = next(place for place in paths.upwards(path) if tree.resolve(paths.parent(place)) is not None)
    around = paths.parent(missing)
    # A tracked folder with the name of an output, such as `build`, holds outputs only where they are ignored.
    steps = paths.relative(path, folder if ignored_by(tree, path) else around).split("/")
    if any(re.fullmatch(_MADE_LATER, step) for step in steps):
        return False
    names = tree.names(around)
    # An empty folder is a submodule, and a listed name that does not resolve is a link out of the repository.
    return tree.is_file(around) or (bool(names) and paths.basename(missing) not in names)
