"""Each way in which a checker is run on a package, with what its settings and flags say."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from audit.formats import paths
from audit.git.snapshot import Snapshot
from audit.languages.settings import Computed
from audit.pipelines.invocations import Invocation, commands_from, workplaces
from audit.pipelines.words import Word
from audit.tools.catalogue import tool_named
from audit.tools.interface import Tool
from audit.tools.patterns import reach
from audit.tools.programs import checkers_in
from audit.tools.settings import Settings, layers, nearest_settings, parsed
from audit.tools.strictness import Entry, Role, Setting
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from invariants.quality.tool_settings.leaves import Leaf, leaves_of
from invariants.quality.tool_settings.uses import named_settings, projects

PATH_ROLES = (Role.INCLUDE, Role.FILTER, Role.EXCLUDE)
_SWITCHES = ("--all", "--branch", "--cov-branch", "--ignoreStatic", "--git-diff-lines")
_LINES_ONLY = ("exclude_lines", "exclude_also", "partial_branches", "partial_also", "do_not_mutate_patterns")


_Use = tuple[str | None, str, tuple[Word, ...], bool]


class Entries(tuple[Entry, ...]):
    """A list of entries that caches the values derived from it, because hundreds of packages may share it."""

    @cached_property
    def said(self) -> frozenset[tuple[str, str, str]]:
        return frozenset(entry.said for entry in self)

    @cached_property
    def computed(self) -> list[Entry]:
        return [entry for entry in self if entry.computed]

    @cached_property
    def of_paths(self) -> "Entries":
        return Entries(entry for entry in self if entry.role in PATH_ROLES)

    @cached_property
    def of_rules(self) -> tuple[object, ...]:
        return tuple(entry[:5] for entry in self if entry.role not in PATH_ROLES)

    @cached_property
    def gist(self) -> tuple[object, ...]:
        """The entries without their files and lines."""
        return tuple(entry[:5] for entry in self)

    @cached_property
    def narrowing(self) -> frozenset[Role]:
        return frozenset(entry.role for entry in self.of_paths) - {Role.EXCLUDE}

    @cached_property
    def _by_reach(self) -> list[dict[str, frozenset[object]]]:
        at: dict[str, list[object]] = {}
        below: dict[str, list[object]] = {}
        for entry in self.of_paths:
            folder = "" if entry.computed or entry.key == "--filter" else reach(entry.value, entry.folder)
            at.setdefault(folder, []).append(entry[:5])
            for outer in paths.upwards(folder):
                below.setdefault(outer, []).append(entry[:5])
        return [{folder: frozenset(said) for folder, said in index.items()} for index in (at, below)]

    def near(self, folder: str) -> tuple[object, ...]:
        """The path entries that may match a file below a folder."""
        at, below = self._by_reach
        return below.get(folder), *map(at.get, paths.upwards(folder))


class Setup(NamedTuple):
    settings: str | None
    folder: str
    entries: Entries
    endings: tuple[str, ...]
    in_ci: bool = False


def line_of(tree: Snapshot, tool: Tool, entry: Entry) -> int | None:
    if isinstance(entry.place, int):
        return entry.place or None
    return parsed(tree, tool.name, entry.path).line(*entry.place)


def setups(package: PackageView, tool: Tool, runs_of: PackageView) -> list[Setup]:
    """The ways in which a tool is run on a package. `runs_of` is the package, or a state with the same commands."""
    repository, usual = package.repository, nearest_settings(package.tree, tool.name, package.folder)
    found = {
        use: None
        for place, folder in workplaces(runs_of)
        for use in _uses(runs_of.repository, package.tree, place, tool.name).get(folder, ())
    }
    if not found and usual and tool.strictness.owns and not tool.strictness.owns(runs_of, usual):
        usual = None
    # Many tools read the package's own settings file even when they are started in a folder above.
    if usual and all(
        path != usual and not (path and paths.within(folder, package.folder)) for path, folder, *_ in found
    ):
        found[usual, paths.parent(usual), (), False] = None
    return [
        _setup(repository, tool.name, project, folder, words)._replace(in_ci=in_ci)
        for path, folder, words, in_ci in found
        for project in projects(package.tree, tool.name, path)
    ]


@derived
def _uses(repository: RepositoryView, tree: Snapshot, place: str, name: str) -> dict[str, list[_Use]]:
    """A tool's distinct runs by their working folder. A CI matrix can repeat one command hundreds of times."""
    tool, programs = tool_named(name), commands_from(repository, place).by_program
    runs = (run for program in tool.programs for run in programs.get(program, ()))
    distinct = {(run.program, run.folder, run.in_ci, *(word.text for word in run.words)): run for run in runs}
    found: dict[str, list[_Use]] = {}
    for run in distinct.values():
        if _counts(tool, run):
            words = tool.spelled(run.program, run.words)
            use = (named_settings(tree, tool, run.folder, words), run.folder, words, run.in_ci)
            found.setdefault(run.folder, []).append(use)
    return found


def _counts(tool: Tool, run: Invocation) -> bool:
    return any(one is tool and check.kind != tool.strictness.other_kind for one, check in checkers_in(run))


@derived
def _setup(repository: RepositoryView, name: str, path: str | None, folder: str, words: tuple[Word, ...]) -> Setup:
    tool = tool_named(name)
    written = _written(repository, name, path) if path else ()
    flags = list(_flags(repository.tree, tool, folder, words))
    if any(entry.role is Role.INCLUDE for entry in flags):
        written = tuple(entry for entry in written if entry.role is not Role.INCLUDE)
    entries, home = [*written, *flags], paths.parent(path) if path else folder
    for setting in tool.strictness.settings:
        key, _, value = setting.default.partition("=")
        if key and not any(re.fullmatch(setting.keys, one.key) and one.role is setting.role for one in entries):
            entries.append(Entry(setting.role, key, value, "", home, path or "", 0))
    limited_to = tool.strictness.limited_to
    endings = limited_to(path, " ".join(word.text for word in words)) if limited_to else ()
    return Setup(path, home, Entries(entries), endings or tool.checked_endings)


@derived
def _written(repository: RepositoryView, name: str, path: str) -> tuple[Entry, ...]:
    tool, found = tool_named(name), list[Entry]()
    for layer in layers(repository, name, path):
        folder = paths.parent(layer.path if tool.strictness.paths_from_each_file else path)
        whole = layer is parsed(repository.tree, name, layer.path)
        own = _of_file(repository.tree, name, layer.path, folder) if whole else _of_layer(tool, layer, folder)
        if is_baseline := tool.strictness.is_baseline:
            # An included file with only ignores is a baseline, which the invariant `baseline` reports.
            # In NEON, `key!:` replaces the list that the included files gave.
            replaced = {entry.key for entry in own if not isinstance(entry.place, int) and "!" in str(entry.place)}
            found = [entry for entry in found if entry.key not in replaced]
            is_settings = layer.path == path or not is_baseline(layer.value)
            found += [entry for entry in own if is_settings or entry.role is not Role.IGNORE]
        else:
            keys = {entry.key for entry in own}
            found = [entry for entry in found if entry.key not in keys] + own
    if tool.strictness.extra_entries:
        found += tool.strictness.extra_entries(repository.tree, path)
    return tuple(found)


@derived
def _of_file(tree: Snapshot, name: str, path: str, folder: str) -> list[Entry]:
    return _of_layer(tool_named(name), parsed(tree, name, path), folder)


def _of_layer(tool: Tool, layer: Settings, folder: str) -> list[Entry]:
    return [entry for leaf in leaves_of(layer, tool.name) for entry in _entries(tool, leaf, folder, layer.path)]


def _entries(tool: Tool, leaf: Leaf, folder: str, path: str) -> Iterator[Entry]:
    key = re.sub(rf"^(?:{tool.strictness.sections})\.", "", leaf.key) if tool.strictness.sections else leaf.key
    for setting in tool.strictness.settings:
        if not key or not (match := re.fullmatch(setting.keys, key)):
            continue
        entry = Entry(setting.role, match[1] if match.lastindex else key, "", leaf.scope, folder, path, leaf.place)
        if isinstance(leaf.value, Computed):
            if setting.values == ".+":
                yield entry._replace(value=leaf.value.text, computed=True)
        else:
            yield from _valued(tool, setting, entry, leaf.value)


def _valued(tool: Tool, setting: Setting, entry: Entry, text: str) -> Iterator[Entry]:
    is_flag = entry.path and isinstance(entry.place, int) and entry.key.startswith("--")
    if tool.strictness.patterns.endswith("regex") and setting.role is Role.EXCLUDE and re.search(r"[(|{]", text):
        parts = [text]
    elif entry.key in _LINES_ONLY:
        parts = text.split("\n")
    else:
        parts = re.split(r"[,\n]", re.sub(r"(?m)(^|\s)#.*", "", text)) if tool.strictness.commas or is_flag else [text]
    scope = entry.scope
    for part in filter(None, map(str.strip, parts)):
        if "per" in entry.key and ":" in part:
            scope, _, part = map(str.strip, part.rpartition(":"))
        if re.fullmatch(setting.values, part, re.IGNORECASE | re.DOTALL):
            yield entry._replace(value=_plain(setting, part), scope=scope)


def _plain(setting: Setting, value: str) -> str:
    """Normalises values with the same meaning, such as `yes` and `true`."""
    return value if setting.values == ".+" or "suppress" in setting.values else setting.values.partition("|")[0]


def _flags(tree: Snapshot, tool: Tool, folder: str, words: tuple[Word, ...]) -> Iterator[Entry]:
    known = {flag: setting for setting in tool.strictness.settings for flag in setting.flags.split()}
    taken, operands = -1, []
    for index, word in enumerate(words):
        flag, equals, value = word.text.partition("=")
        following = words[index + 1].text if index + 1 < len(words) else "-"
        if flag in known or flag in tool.config_flags:
            if not equals and (flag in _SWITCHES or flag.startswith("--with-") or following.startswith("-")):
                value = "true"
            elif not equals:
                value, taken = following, index + 1
        if (setting := known.get(flag)) and not (setting.role in PATH_ROLES and (value == "true" or "$" in value)):
            entry = Entry(setting.role, _key_of(setting, flag), "", "", folder, word.path, word.line)
            yield from _valued(tool, setting, entry, value)
        elif index != taken and not flag.startswith("-"):
            operands.append(word)
    for word in operands if tool.strictness.operands and not any("$" in word.text for word in operands) else ():
        path = paths.join(folder, word.text)
        if tree.is_folder(path) or "*" in path or path.endswith(tool.checked_endings):
            yield Entry(Role.INCLUDE, "paths", word.text, "", folder, word.path, word.line)


def _key_of(setting: Setting, flag: str) -> str:
    """The key that a flag's setting has in a file, so that moving a value between the two changes nothing."""
    if not setting.keys:
        return flag
    if flag == "--with-timeouts" or setting.role is Role.CEILING:
        return setting.keys
    name = re.sub(r"^-+(?:extend-|cov-)?", "", flag)
    return name.replace("-", "_") if name.replace("-", "_") in setting.keys else {"d": "disable"}.get(name, name)
