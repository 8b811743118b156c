"""Lets the commits since a release share their commands, as long as their scripts say the same about the checkers.

A release is compared with each of those commits. Following all CI jobs at each would cost commits times jobs, while
most edits to scripts only bump an action or add a job for another package.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise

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
_VARIABLE = r"(?:\$[{(]*+|\{\{|\{env:) *+(?:\w*+\.)*+([\w@-]++)"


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
                found[state] = newest.setdefault((state.folder, frozenset(sieve.said(state))), state)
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
        self._topics = {*checker_programs(), *scripts, *(flag for flag in flags if len(flag) > 2)}
        self._gist, self._gists, self._setting = cache(self._of_line), cache(self._of_file), cache(_lines_setting)

    def said(self, state: PackageView) -> Iterator[tuple[str, str]]:
        """What each file says of checkers, their flags and their scripts, and how it sets their variables."""
        files, found, known = {}, list[tuple[str, str]](), set[str]()
        for place in paths.upwards(state.folder):
            for path in script_paths(state.repository, place):
                files[path] = lines = state.tree.facts(read_lines, path)
                found += ((path, gist) for gist in self._gists(lines, place == state.folder, path.endswith(".py")))
        while found:
            yield from found
            # The arguments of a shell script are set where its name stands.
            used = {
                paths.basename(path) if name.isdecimal() or name == "@" else name
                for path, line in found
                for name in re.findall(_VARIABLE, line)
            }
            names, known = sorted(used - known), known | used
            found = [(path, one) for name in names for path in files for one in self._setting(files[path], name)]

    def _of_file(self, lines: frozenset[str], is_own: bool, is_code: bool) -> Collection[str]:
        found = {line if is_own else gist for line in lines if (gist := self._gist(line))}
        # In code, any line may give a command its arguments.
        return lines if found and is_code else found

    def _of_line(self, line: str) -> str:
        """A line without the words that differ from one package's job to the next, or "" if it is about no checker."""
        words = re.findall(r"(?:\$?\{\{.*?\}\}|[^\s'\",=])+", line)
        named = [not self._topics.isdisjoint(re.split(r"[/@:\[\]]", word)) or word in self._topics for word in words]
        if not any(named):
            return line if self._name and self._name in line and re.search(_MOVES, line) else ""
        return " ".join(
            word
            for (before, word), is_topic in zip(pairwise(["", *words]), named, strict=True)
            if is_topic or not self._flags.isdisjoint((before, word)) or self._may_name_package(word)
        )

    def _may_name_package(self, word: str) -> bool:
        return self._name in word or paths.join("", word) in self._places or bool(re.search(rf"\*|{_VARIABLE}", word))


def _lines_setting(lines: frozenset[str], name: str) -> list[str]:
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
