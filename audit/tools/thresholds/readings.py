"""A package's effective thresholds: one reading for each way in which a tool is run on it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from audit.formats import paths
from audit.git.snapshot import Snapshot
from audit.languages.syntax import dialect_of
from audit.model import Unverified
from audit.pipelines.invocations import Invocation, holder, invocations
from audit.pipelines.words import Word, option
from audit.tools.catalogue import tool_named, tools_of
from audit.tools.index import summaries
from audit.tools.interface import Tool
from audit.tools.settings import layers, nearest_settings, settings_in
from audit.tools.stand_ins import stand_in
from audit.tools.thresholds.flags import may_have_flags
from audit.tools.thresholds.rules import ANY, Reading, Threshold
from audit.tools.thresholds.values import values_of
from audit.views.derived import derived
from audit.views.earlier import earlier_states
from audit.views.package import PackageView, RepositoryView

_NO_SETTINGS = (
    *(".md", ".mdx", ".rst", ".txt", ".html", ".css", ".scss", ".twig", ".po", ".pot", ".xlf", ".csv", ".tsv", ".sql"),
    *(".png", ".jpg", ".gif", ".svg", ".ico", ".snap", ".java", ".lua", ".lock", "-lock.json", "-lock.yaml"),
)


def threshold_tools(package: PackageView) -> list[Tool]:
    return [tool for tool in tools_of(package) if tool.thresholds.keys]


def matters(path: str) -> bool:
    """Whether a file may hold settings or commands. Only source code, documents and data are ruled out."""
    name = paths.basename(path)
    if dialect_of(name):
        return any(part in name for part in _script_stems())
    return not name.endswith(_NO_SETTINGS)


@derived
def known_readings(package: PackageView) -> tuple[list[Reading], dict[str, Unverified]]:
    """The readings of all tools, and the cause for each tool whose settings could not be read."""
    found, unknown = list[Reading](), {}
    for tool in threshold_tools(package):
        try:
            found += readings(package, tool.name)
        except Unverified as cause:
            unknown[tool.name] = cause
    return found, unknown


def deciding_files(package: PackageView) -> Iterator[str]:
    """The settings and scripts that a package's thresholds come from, wherever they lie."""
    for reading in known_readings(package)[0]:
        if reading.settings:
            yield from (layer.path for layer in layers(package.repository, reading.tool, reading.settings))
        yield from (link.path for link in reading.run.via) if reading.run else ()
        yield from (threshold.path for threshold in reading.values.values())


@cache
def _script_stems() -> set[str]:
    """Parts of a name that mark a source file as settings."""
    files = (file for one in summaries().values() if one.has_thresholds for file in one.files if dialect_of(file))
    return {"conf", "noxfile", *(file.lstrip(".").partition(".")[0] for file in files)}


@derived
def readings(package: PackageView, name: str) -> list[Reading]:
    """Like `readings_of_every_run`, but at an earlier commit the runs are left out if none can change a threshold."""
    if not _runs_matter(package, name):
        return _readings(package, name, [])
    if (other := stand_in(package, matters)) is package:
        return readings_of_every_run(package, name)
    return _readings(package, name, invocations(other, *tool_named(name).programs))


@derived
def readings_of_every_run(package: PackageView, name: str) -> list[Reading]:
    """One reading for each run of the named tool. Empty if it has no settings and no threshold flag."""
    return _readings(package, name, invocations(package, *tool_named(name).programs))


def _readings(package: PackageView, name: str, runs: list[Invocation]) -> list[Reading]:
    tool, repository, tree = tool_named(name), package.repository, package.tree
    usual, found, covered = nearest_settings(tree, name, package.folder), list[Reading](), False
    for run in runs:
        if (use := _use(repository, name, _Same(run))) is None or not _bears_on(package, run, use, usual):
            continue
        covered = covered or use.settings == usual or bool(use.named) or paths.within(run.folder, package.folder)
        if use.unknown:
            found.append(Reading(name, None, {ANY: use.unknown}, run, use.unknown.value))
            continue
        for path in _projects(tree, tool, use.settings):
            origin = "" if path == usual else paths.relative(path or "", package.folder)
            origin = origin if path else "/".join(link.name for link in run.via)
            found.append(Reading(name, path, values_of(repository, name, path, use.words), run, origin))
    for path in _projects(tree, tool, usual) if not covered else ():
        words = tool.thresholds.standing_arguments(tree, package.folder)
        origin = "" if path == usual else paths.relative(path or "", package.folder)
        found.append(Reading(name, path, values_of(repository, name, path, words), None, origin))
    return [reading for reading in found if reading.settings or reading.values]


def _runs_matter(package: PackageView, name: str) -> bool:
    repository = package.repository
    if repository is repository.present:
        return True
    moments, places = (repository, repository.present), list(paths.upwards(package.folder))
    if any(may_have_flags(moment, place, name) for moment in moments for place in places):
        return True
    # A run in another folder reads other settings without any flag, and an unknown variable may hold a flag.
    today = package.within(repository.present)
    with suppress(Unverified):
        runs = [reading for reading in readings(today, name) if reading.run] if today else []
        return any(reading.origin or ANY in reading.values for reading in runs)
    return True


def has_settings(package: PackageView) -> bool:
    return any(nearest_settings(package.tree, tool.name, package.folder) for tool in threshold_tools(package))


def has_same_settings(package: PackageView, state: PackageView) -> bool:
    """Whether each tool finds the same settings file in both states. An ignored file can appear without a diff."""
    return all(
        nearest_settings(package.tree, tool.name, package.folder)
        == nearest_settings(state.tree, tool.name, state.folder)
        for tool in (*threshold_tools(package), *threshold_tools(state))
    )


def is_configured(package: PackageView) -> bool:
    with suppress(Unverified):
        return has_settings(package) or any(known_readings(package))
    return True


def is_unchanged(package: PackageView, state: PackageView) -> bool:
    with suppress(Unverified):
        at_base = state.repository is package.base_repository
        return at_base and not package.change.among(matters) and has_same_settings(package, state)
    return False


def is_or_was_configured(package: PackageView) -> bool:
    """Whether a tool with thresholds is set up now or in an earlier state, or such a state cannot be read."""
    return is_configured(package) or any(
        isinstance(earlier, Unverified) or (not is_unchanged(package, earlier[1]) and is_configured(earlier[1]))
        for earlier in earlier_states(package, matters)
    )


class _Same:
    """Wraps an invocation as a cache key that is compared by identity, since its variables cannot be hashed."""

    def __init__(self, run: Invocation) -> None:
        self.run = run

    def __hash__(self) -> int:
        return id(self.run)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.run is self.run


class _Use(NamedTuple):
    settings: str | None
    words: tuple[Word, ...]
    named: frozenset[str]
    """The folders of the packages that the command's arguments point at."""
    unknown: Threshold | None


@derived
def _use(repository: RepositoryView, name: str, same: _Same) -> _Use | None:
    """The settings file and the arguments of a run, or None if the run enforces no threshold."""
    run, tree, tool = same.run, repository.tree, tool_named(name)
    rules = tool.thresholds
    words = rules.arguments(repository, run._replace(words=tool.spelled(run.program, run.words)))
    if words is None or any(word.text in ("--version", "--help", "--init", "--clean") for word in words):
        return None
    given = _named_settings(tool, words) or run.variables.get(rules.config_variable)
    if rules.empty_config_disables and given and not given.text:
        return _Use(
            None, words, frozenset(), Threshold(ANY, "no settings", None, given.path, given.line, tool.config_flags[0])
        )
    settings, unknown = nearest_settings(tree, name, run.folder), None
    if given and given.text and not given.text.startswith("-"):
        path = paths.join("" if given.text.startswith("/") else run.folder, given.text.lstrip("/"))
        settings = tree.find("", [path]) or (settings_in(tree, name, path) if tree.is_folder(path) else None)
        unknown = None if settings else Threshold(ANY, given.text, None, given.path, given.line, given.text)
    mentioned = (paths.join(run.folder, word.text.rpartition("=")[2]) for word in words)
    named = {holder(tree, path) for path in mentioned if not paths.escapes(path)}
    return _Use(settings, words, frozenset(named - set(paths.upwards(run.folder))), unknown)


def _named_settings(tool: Tool, words: tuple[Word, ...]) -> Word | None:
    if tool.thresholds.named_settings and (operand := tool.thresholds.named_settings(words)):
        return operand
    joined = (word._replace(text=word.text[2:]) for word in words if re.match(r"-c[^=]", word.text))
    return option(words, *tool.config_flags) or (next(joined, None) if tool.joins_values else None)


def _bears_on(package: PackageView, run: Invocation, use: _Use, usual: str | None) -> bool:
    if paths.within(run.folder, package.folder):
        return not use.named or not all(paths.within(folder, package.folder) for folder in use.named)
    if use.named:
        return package.folder in use.named and bool(use.settings or use.unknown or not usual)
    return not usual or paths.within(run.folder, paths.parent(usual))


def _projects(tree: Snapshot, tool: Tool, path: str | None) -> Iterable[str | None]:
    return tool.thresholds.projects(tree, path) if path else [None]


def inherited(package: PackageView, tool: str, path: str) -> bool:
    """Whether this is the repository root and some package uses the file, so that its findings go to that package."""
    return package.is_root and path in _used_by_packages(package.repository, tool)


@derived
def _used_by_packages(repository: RepositoryView, tool: str) -> set[str]:
    used: set[str] = set()
    for package in repository.packages:
        try:
            for reading in readings(package, tool) if any(one.name == tool for one in tools_of(package)) else ():
                used |= {reading.path, *(threshold.path for threshold in reading.values.values())}
        except Unverified:
            continue
    return used
