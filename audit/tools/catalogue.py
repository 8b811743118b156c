"""Finds the tools that a package, a folder or a file needs, and imports only those."""

from collections.abc import Callable, Sequence
from functools import cache

from audit.formats import paths
from audit.git.snapshot import Snapshot
from audit.tools.index import Summary, summaries, tools_in
from audit.tools.interface import Tool
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView


@cache
def tool_named(name: str) -> Tool:
    tools: Sequence[Tool] = tools_in(summaries()[name].module)
    return next(tool for tool in tools if tool.name == name)


def tools_where(is_wanted: Callable[[Summary], object]) -> list[Tool]:
    return [tool_named(name) for name, summary in summaries().items() if is_wanted(summary)]


def tools_marked_in(data: bytes) -> list[Tool]:
    """The tools for which a file with this content may be a baseline or a report, or may load a baseline."""
    return [tool_named(name) for name in dict.fromkeys(name for marker, name in _markers() if marker in data)]


@cache
def _markers() -> list[tuple[bytes, str]]:
    return [(marker.encode(), name) for name, summary in summaries().items() for marker in summary.markers]


@derived
def tools_with_settings(tree: Snapshot, folder: str) -> list[Tool]:
    """The tools for which this folder or one above it holds a file with the name of a settings file."""
    found = set[str]().union(*(_tools_at(tree, place) for place in paths.upwards(folder)))
    return [tool_named(name) for name in summaries() if name in found]


@derived
def _tools_at(tree: Snapshot, folder: str) -> list[str]:
    names = {*tree.names(folder), *tree.ignored(folder)}
    return [name for name, summary in summaries().items() if not names.isdisjoint(summary.files)]


@derived
def ecosystems_in(repository: RepositoryView) -> set[str]:
    """The ecosystems that have a package or a source file in the repository."""
    endings = {"." + path.rpartition(".")[2] for path in repository.tree.under("")}
    found = {summary.ecosystem for summary in summaries().values() if not endings.isdisjoint(summary.endings)}
    return found | {package.identity.ecosystem or "" for package in repository.packages}


@derived
def tools_of(package: PackageView) -> list[Tool]:
    """The tools that may check a package. At the root, and without a manifest, they can be of several ecosystems."""
    ecosystems = {package.identity.ecosystem}
    if not package.folder or not package.identity.ecosystem:
        ecosystems |= ecosystems_in(package.repository.present)
        ecosystems |= {tool.ecosystem for tool in tools_with_settings(package.tree, package.folder)}
    return _tools_for(frozenset(ecosystems))


@cache
def _tools_for(ecosystems: frozenset[str | None]) -> list[Tool]:
    return tools_where(lambda summary: summary.ecosystem in ecosystems and (summary.files or summary.has_thresholds))
