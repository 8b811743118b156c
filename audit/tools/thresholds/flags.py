"""A quick search of scripts for a tool's flags, which spares following the commands of most earlier commits."""

from functools import cache

from audit.formats import paths
from audit.model import Unverified
from audit.pipelines.files import entry_files
from audit.pipelines.invocations import commands_from
from audit.pipelines.mentions import read_mentions
from audit.tools.catalogue import tool_named
from audit.tools.index import summaries
from audit.views.derived import derived
from audit.views.package import RepositoryView


@cache
def _programs() -> tuple[str, ...]:
    return tuple(program for one in summaries().values() if one.has_thresholds for program in one.programs)


@derived
def may_have_flags(repository: RepositoryView, folder: str, name: str) -> bool:
    """Whether a folder's scripts may give the named tool a threshold or another settings file."""
    if (mentioned := _mentioned(repository, folder)) is None:
        return True
    (flags, pairs), tool = mentioned, tool_named(name)
    rules, flags = tool.thresholds, flags | set(map(tool.full_flag, flags))
    # Flags that a variable or another tool's settings add stand on a line without the program's name.
    apart = (
        *rules.flags,
        *rules.json_flags,
        rules.config_variable,
        *(tool.config_flags if rules.flag_variables else ()),
    )
    beside = {f"{program} {flag}" for program in tool.programs for flag in (*tool.config_flags, *rules.flags)}
    joined = tuple(f"{program} {flag}" for program in tool.programs for flag in rules.flags if len(flag) == 2)
    return bool(flags.intersection(apart) or pairs & beside) or any(pair.startswith(joined) for pair in pairs)


@derived
def _mentioned(repository: RepositoryView, folder: str) -> tuple[set[str], set[str]] | None:
    """The flags, alone and with their program, in a folder's scripts and what those call. None if one is unreadable."""
    try:
        found = [repository.tree.facts(read_mentions, path, _programs()) for path in script_paths(repository, folder)]
    except Unverified:
        return None
    return {flag for one in found for flag in one.flags}, {pair for one in found for pair in one.pairs}


@derived
def script_paths(repository: RepositoryView, folder: str) -> list[str]:
    """The files of a folder's scripts, and the files that those name and may call."""
    tree, seen = repository.tree, set[str]()
    entries = {path for _, path in entry_files(tree, folder)} | commands_from(repository.present, folder).files
    found = sorted(filter(tree.is_file, entries))
    for path in found:
        named = tree.facts(read_mentions, path, _programs()).files
        for word in (word for word in named if word not in seen):
            places = (paths.join(start, word) for start in sorted({folder, paths.parent(path)}))
            found += [place for place in places if tree.is_file(place)]
        seen.update(named)
    return found
