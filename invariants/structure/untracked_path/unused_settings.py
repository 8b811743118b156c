"""Recognises a settings file that is left over, as when a package's tests have moved to the root's runner."""

import re

from audit.formats import paths
from audit.git.snapshot import Snapshot
from audit.model import Unverified
from audit.pipelines.invocations import Invocation, commands_from
from audit.pipelines.words import option
from audit.tools.catalogue import tool_named
from audit.tools.interface import Tool
from audit.tools.settings import nearest_settings
from audit.views.derived import derived
from audit.views.package import RepositoryView


@derived
def used_instead(repository: RepositoryView, name: str, path: str) -> str | None:
    """The settings file of a run of the tool, if there are runs and each is known to do without the file at `path`.

    A tool that no script runs is started by hand, perhaps with this file.
    """
    tool, tree, folder = tool_named(name), repository.tree, paths.parent(path)
    if tool.reads_below or tool.name == tool.ecosystem or not folder:
        return None
    scripts = [commands_from(repository, place) for place in paths.upwards(folder)]
    runs = [run for found in scripts for program in tool.programs for run in found.by_program.get(program, ())]
    used = {_settings_of(tree, tool, run) for run in runs}
    if any(found.unread for found in scripts) or any(paths.within(run.folder, folder) for run in runs):
        return None
    others = sorted(one for one in used if one and not paths.within(one, folder) and not _may_include(tree, one, path))
    return others[0] if others and len(others) == len(used) else None


def _settings_of(tree: Snapshot, tool: Tool, run: Invocation) -> str | None:
    """None if the file is not certain, as in a loop over the packages."""
    if re.search(r"[*$]", run.folder) or not tree.is_folder(run.folder):
        return None
    given = option(run.words, *tool.config_flags)
    place = paths.join(run.folder, given.text) if given else run.folder
    return nearest_settings(tree, tool.name, place) if tree.is_folder(place) else place if tree.is_file(place) else None


def _may_include(tree: Snapshot, settings: str, path: str) -> bool:
    try:
        return f"/{paths.basename(path)}".encode() in re.sub(rb"https?://\S++", b"", tree.read(settings))
    except Unverified:
        return True
