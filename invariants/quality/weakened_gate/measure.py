"""Files that a checker looked at, that still exist, and that it now leaves out."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from audit.formats import paths
from audit.git.renames import renames
from audit.languages.syntax import dialect_of
from audit.tools.interface import Tool
from audit.tools.patterns import leaves_out, names
from audit.tools.strictness import Entry, Role
from audit.views.derived import derived
from audit.views.package import PackageView
from invariants.quality.weakened_gate.setups import Setup, line_of
from invariants.quality.weakened_gate.weakening import Weakening, some

_BESIDE = r"(?i)(?:tests?|spec|e2e|examples?|docs?|bench(?:marks?)?)/"
_NOT_MEASURED = (
    r"(?:^|/)(?:[Tt]ests?|__tests__|__mocks__)/|(?:^|/)(?:test_[^/]*|conftest\.py|setup\.py|noxfile\.py)$"
    r"|[._](?:test|spec|config|conf|d)\.\w+$"
)


@derived
def moves(package: PackageView, state: PackageView) -> dict[str, str]:
    """Maps each of the package's files to its path in the earlier state, if it existed there."""
    had = set(state.tree.under(state.folder))
    places = package.files
    if package.folder != state.folder:
        places = [state.path(paths.relative(path, package.folder)) for path in places]
    same = {path: old for path, old in zip(package.files, places, strict=True) if old in had}
    added = [path for path in package.files if path not in same and dialect_of(path)]
    gone = (path for path in sorted(had - set(same.values())) if dialect_of(path)) if added else ()
    removed = [path for path in gone if not package.tree.is_file(path)]
    return same | (renames(state.tree, package.tree, removed, added) if removed else {})


def shrinkage(
    package: PackageView, state: PackageView, tool: Tool, old: list[Setup], now: list[Setup], only_moved: bool
) -> Iterator[Weakening]:
    lost: dict[Entry | str, list[str]] = {}
    old, now = ([*{_paths_only(setup): None for setup in side}] for side in (old, now))
    # An unchanged setup still checks every file that did not move.
    changed = [setup for setup in old if package.folder != state.folder or _said(setup) not in map(_said, now)]
    said = {said for setup in old for said in setup.entries.said}
    stayed_matter = package.folder != state.folder or (changed and not only_moved)
    endings = tool.checked_endings
    for path, was in moves(package, state).items():
        if (path == was and not stayed_matter) or not path.endswith(endings):
            continue
        relative = paths.relative(path, package.folder)
        moved = relative != paths.relative(was, state.folder)
        if (only_moved and not moved) or not _is_meant(tool, relative, moved):
            continue
        if not any(checks(state, tool, setup, was) for setup in (old if moved else changed)):
            continue
        if all(obstacle(package, tool, setup, path) for setup in now):
            obstacles = [obstacle(package, tool, setup, path) for setup in now]
            causes = [entry for found in obstacles for entry in found if entry.path]
            fresh = [entry for entry in causes if entry.said not in said]
            cause = path if moved and not fresh else next(iter(fresh or causes), now[0].settings or path)
            lost.setdefault(cause, []).append(path)
    for cause, files in lost.items():
        if isinstance(cause, str):
            subject = f"{tool.name}:unchecked={paths.relative(cause, package.folder)}"
            yield Weakening(subject, f"{some(files)} has not been checked by {tool.name}", cause, None)
            continue
        alike = (one for setup in now for one in setup.entries if (one.key, one.path) == (cause.key, cause.path))
        narrows = cause.role is not Role.EXCLUDE and not cause.value.startswith("!")
        value = ",".join(sorted({one.value for one in alike})) if narrows else cause.value
        text = f"{cause.key} {'' if narrows else f'{value} '}has kept {tool.name} from checking {some(files)}"
        yield Weakening(f"{tool.name}:{cause.key}={value}", text, cause.path, line_of(package.tree, tool, cause))


def _paths_only(setup: Setup) -> Setup:
    return setup._replace(entries=setup.entries.of_paths, in_ci=False)


def _said(setup: Setup) -> object:
    return setup.folder, setup.entries.gist


def _is_meant(tool: Tool, relative: str, moved: bool) -> bool:
    """Whether the tool should check a file. Code moved to tests or examples is exempt, as are tests from coverage."""
    if ((moved or tool.strictness.measures) and _is_beside(relative.partition("/")[:2])) or _is_foreign(
        paths.parent(relative)
    ):
        return False
    return not (tool.strictness.measures and re.search(_NOT_MEASURED, relative))


@cache
def _is_beside(start: tuple[str, ...]) -> bool:
    return bool(re.match(_BESIDE, "".join(start)))


def _is_foreign(folder: str) -> bool:
    return any(name.startswith(".") or name in ("vendor", "node_modules") for name in folder.split("/"))


def checks(package: PackageView, tool: Tool, setup: Setup, path: str) -> bool:
    return path.endswith(setup.endings) and not obstacle(package, tool, setup, path)


def obstacle(package: PackageView, tool: Tool, setup: Setup, path: str) -> Sequence[Entry]:
    """The entries that keep a tool from checking a file. Empty if the file is checked."""
    plain = [entry for entry in setup.entries if not entry.computed]
    for role in (Role.INCLUDE, Role.FILTER):
        chosen = [entry for entry in plain if entry.role is role and not entry.value.startswith("!")]
        known = not any(entry.computed for entry in setup.entries if entry.role is role)
        if chosen and known and not any(_selects(tool, entry, path) for entry in chosen):
            return chosen[:1]
        if role is Role.INCLUDE and not chosen and not _by_default(package, tool, setup, path):
            return [Entry(role, "", "", "", "", "", 0)]
    found: list[Entry] = []
    for entry in plain:
        negated, pattern = entry.value.startswith("!"), entry.value.lstrip("!")
        if entry.role is Role.EXCLUDE and leaves_out(pattern, entry.folder, path, tool):
            found = [] if negated else [*found, entry]
        elif entry.role is not Role.EXCLUDE and negated and names(pattern, entry.folder, path, tool):
            found.append(entry)
    return found


def _selects(tool: Tool, entry: Entry, path: str) -> bool:
    return (entry.key == "--filter" and entry.value in path) or names(entry.value, entry.folder, path, tool)


def _by_default(package: PackageView, tool: Tool, setup: Setup, path: str) -> bool:
    """Whether a tool without path settings checks a file. A coverage tool is assumed to measure the source folder."""
    sources = [
        found
        for name in ("src", "lib")
        if tool.strictness.measures and package.tree.is_folder(found := package.path(name))
    ]
    return any(paths.within(path, folder) for folder in sources or [setup.folder])
