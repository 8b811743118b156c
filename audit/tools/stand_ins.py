"""Lets the commits since a release share their commands, as long as their scripts say the same about the checkers.

A release is compared with each of those commits. Following all CI jobs at each would cost commits times jobs, while
most edits to scripts only bump an action or add a job for another package.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from audit.formats import paths
from audit.model import Mode, Unverified
from audit.pipelines.invocations import commands_from
from audit.pipelines.mentions import read_lines
from audit.tools.catalogue import tools_of
from audit.tools.programs import checker_programs
from audit.tools.thresholds.flags import script_paths
from audit.views.derived import derived
from audit.views.earlier import PathFilter, earlier_states
from audit.views.package import PackageView, RepositoryView

_PIPELINES = ("github", "gitlab")
_MOVES = r"\b(cd|pushd|working-directory|changedir)\b"
_VARIABLE = re.compile(r"(?:\$[{(]*+|\{\{|\{env:) *+(?:\w*+\.)*+([\w@-]++)")


class _Picked(NamedTuple):
    lines: frozenset[tuple[str, str]]
    """Each with the path of its file."""
    variables: frozenset[str]
    """The variables that the lines use."""


def stand_in(state: PackageView, matters: PathFilter) -> PackageView:
    """The state whose commands count for this one: itself, unless it lies between a release and the last one."""
    present = state.repository.present
    if state.workspace.mode is not Mode.RELEASE or state.repository is present:
        return state
    today = state.within(present)
    return _stand_ins(today, matters).get(state, state) if today else state


@derived
def _stand_ins(package: PackageView, matters: PathFilter) -> dict[PackageView, PackageView]:
    """For each commit since the last release, the newest one whose scripts say the same."""
    states = [earlier[1] for earlier in earlier_states(package, matters) if not isinstance(earlier, Unverified)]
    sieve, found = _Sieve(package), {}
    newest: dict[object, PackageView] = {}
    for state in reversed(states):
        with suppress(Unverified):
            if state is not package.released:
                found[state] = newest.setdefault((state.folder, sieve.said(state)), state)
    return found


class _Sieve:
    """Picks from scripts what may bear on the checkers of one package."""

    def __init__(self, package: PackageView) -> None:
        tools, self._places = tools_of(package), paths.upwards(package.folder)
        flags = {flag for tool in tools for setting in tool.strictness.settings for flag in setting.flags.split()}
        for tool in tools:
            rules = tool.thresholds
            flags.update(tool.config_flags, rules.flags, rules.json_flags, filter(None, [rules.config_variable]))
        scripts = (name for place in self._places for name in _script_names(package.repository, place))
        self._flags, self._name = flags, paths.basename(package.folder)
        # A short flag means something only beside its program.
        self._topics = frozenset({*checker_programs(), *scripts, *(flag for flag in flags if len(flag) > 2)})
        self._present = package.repository
        self._gist, self._gists = cache(self._of_line), cache(self._of_file)

    def said(self, state: PackageView) -> frozenset[tuple[str, str]]:
        """What each file says of checkers, their flags and their scripts, and how it sets their variables."""
        repository, places = state.repository, paths.upwards(state.folder)
        files = ((place, path) for place in places for path in script_paths(repository, place))
        found = [self._gists(path, repository.tree.facts(read_lines, path), at == state.folder) for at, path in files]
        known = set[str]()
        for picked in found:
            names = picked.variables - known
            found += (_settings_in(repository, place, name) for name in names for place in places)
            known |= names
        return frozenset[tuple[str, str]]().union(*(picked.lines for picked in found))

    def _of_file(self, path: str, lines: frozenset[str], is_own: bool) -> _Picked:
        near = (*_on_topic(self._present, lines, self._topics), *(line for line in lines if self._name in line))
        found = {line if is_own else gist for line in near if (gist := self._gist(line))}
        # In code, any line may give a command its arguments.
        return _picked((path, line) for line in (lines if found and path.endswith(".py") else found))

    def _of_line(self, line: str) -> str:
        """A line without the words that differ from one package's job to the next, or "" if it is about no checker."""
        words, named = _words(self._present, line, self._topics)
        if not any(named):
            return line if self._name and self._name in line and re.search(_MOVES, line) else ""
        return " ".join(
            word
            for (before, word), is_topic in zip(pairwise(["", *words]), named, strict=True)
            if is_topic or not self._flags.isdisjoint((before, word)) or self._may_name_package(word)
        )

    def _may_name_package(self, word: str) -> bool:
        return self._name in word or paths.join("", word) in self._places or "*" in word or bool(_VARIABLE.search(word))


@derived
def _words(repository: RepositoryView, line: str, topics: frozenset[str]) -> tuple[list[str], list[bool]]:
    """The words of a line, and whether each names one of the topics."""
    words = re.findall(r"(?:\$?\{\{.*?\}\}|[^\s'\",=])+", line)
    return words, [not topics.isdisjoint(re.split(r"[/@:\[\]]", word)) or word in topics for word in words]


@derived
def _on_topic(repository: RepositoryView, lines: frozenset[str], topics: frozenset[str]) -> list[str]:
    """Most packages have the same topics, and most commits the same files."""
    return [line for line in lines if any(_words(repository, line, topics)[1])]


def _picked(lines: Iterable[tuple[str, str]]) -> _Picked:
    found = frozenset(lines)
    # The arguments of a shell script are set where its name stands.
    variables = (
        paths.basename(path) if name.isdecimal() or name == "@" else name
        for path, line in found
        for name in _VARIABLE.findall(line)
    )
    return _Picked(found, frozenset(variables))


@derived
def _settings_in(repository: RepositoryView, folder: str, name: str) -> _Picked:
    files = ((path, repository.tree.facts(read_lines, path)) for path in script_paths(repository, folder))
    return _picked((path, line) for path, lines in files for line in _lines_setting(repository.present, lines, name))


@derived
def _lines_setting(repository: RepositoryView, lines: frozenset[str], name: str) -> list[str]:
    """The lines that give a value to a variable, or arguments to a script."""
    return [
        line for line in lines if name in line and re.search(rf"(?<![\w${{(-]){re.escape(name)}['\"]?[ :=?+]", line)
    ]


@derived
def _script_names(repository: RepositoryView, folder: str) -> set[str]:
    """The scripts through which a checker is started."""
    programs = commands_from(repository, folder).by_program
    links = {link for program in checker_programs() for run in programs.get(program, ()) for link in run.via}
    names = {link.name or paths.basename(link.path).partition(".")[0] for link in links if link.kind not in _PIPELINES}
    # The shared section of tox is never called by its name, but every other section refers to it.
    return names - {"testenv"}
