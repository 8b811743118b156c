"""All the differences between two states of a repository in what its checkers are told. Worked out once."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from audit.formats import paths
from audit.languages.syntax import dialect_of
from audit.model import Malformed, Unverified
from audit.pipelines.files import entry_files
from audit.pipelines.invocations import commands_from
from audit.tools.catalogue import ecosystems_in, tool_named
from audit.tools.index import ANY_ECOSYSTEM, Summary, summaries
from audit.tools.interface import Tool
from audit.tools.programs import WRAPPERS
from audit.tools.settings import nearest_settings
from audit.tools.terms import OPERANDS, Fact
from audit.tools.thresholds.readings import matters
from audit.views.change import ChangeView
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from audit.workspace.folders import kinds_along
from invariants.quality.difference import Difference, Outcome
from invariants.quality.tool_settings.facts import files_behind, other_facts, settings_facts
from invariants.quality.tool_settings.hooks import changed_hooks, holds_hooks, named_hooks
from invariants.quality.tool_settings.unrun_tests import unrun_tests
from invariants.quality.tool_settings.uses import Use, bare_use, projects, runs_of, script_folders
from invariants.quality.tool_settings.verdicts import Comparison

_NOT_THE_PROJECT = {"vendored", "fixture", "template", "example"}
_SETTINGS_CODE = r"(?i)conf|lint|preset|shared|base|rules"
_SETUP_CODE = r"(?i)setup|bootstrap|autoload|global|\b(?:tests?|specs?)/"


def setting_differences(package: PackageView) -> Iterator[Difference | Unverified]:
    """Those since the base that lie in this package's files, so that a shared file's change is reported once."""
    for path, found in _differences(package.repository, package.base_repository):
        if (package.repository.owner(path) or package.repository.root).folder == package.folder:
            yield found


@derived
def _differences(repository: RepositoryView, base: RepositoryView) -> list[tuple[str, Difference | Unverified]]:
    change, found = repository.since(base), dict[object, tuple[str, Difference | Unverified]]()
    if not base.tree.names("") or not any(map(_is_own, change.among(may_matter))):
        return []
    changed = {path for path in change.paths if _is_own(path)}
    programs = _programs_in_changed_scripts(repository, base, changed)
    for summary in summaries().values():
        if not (places := _places(repository, base, summary)) and programs.isdisjoint(summary.programs):
            continue
        if summary.ecosystem not in (ANY_ECOSYSTEM, *ecosystems_in(repository)):
            continue
        tool = tool_named(summary.name)
        runs_differ = not programs.isdisjoint(summary.programs)
        try:
            for one in _of_tool(repository, base, tool, places, changed, runs_differ):
                # One variable reaches many tools, and one file many runs.
                key = (one.path, one.subject.partition(":")[2], one.old, one.new)
                found.setdefault(key if one.outcome is Outcome.UNKNOWN else (one.path, one.subject), (one.path, one))
        except Malformed:
            # `invalid-manifest` reports settings that do not parse, and earlier ones that did not checked nothing.
            continue
        except Unverified as cause:
            found[str(cause)] = (min(changed), cause)
    return list(found.values())


def _is_own(path: str) -> bool:
    return _NOT_THE_PROJECT.isdisjoint(kinds_along(paths.parent(path)))


def _may_hold_settings(path: str) -> bool:
    if paths.basename(path) in _file_names() or matters(path):
        return True
    return bool(dialect_of(path) and re.search(_SETTINGS_CODE, path) and not _is_test(path))


@cache
def _file_names() -> set[str]:
    return {name for one in summaries().values() for name in (*one.files, *one.other_files)}


def may_matter(path: str) -> bool:
    """Whether a file may hold settings, or code that a test runner executes around the tests."""
    return _may_hold_settings(path) or bool(dialect_of(path) and re.search(_SETUP_CODE, path) and not _is_test(path))


def _is_test(path: str) -> bool:
    return bool(re.search(r"^test_|[._](?:test|spec)\.|Test\.php$", paths.basename(path)))


def _programs_in_changed_scripts(repository: RepositoryView, base: RepositoryView, changed: set[str]) -> set[str]:
    found: set[str] = set()
    for state in (repository, base):
        for folder in script_folders(state):
            commands = commands_from(state, folder)
            if changed & {*commands.files, *(path for _, path in entry_files(state.tree, folder))}:
                found |= commands.by_program.keys()
                wrapped = (run for wrapper in WRAPPERS for run in commands.by_program.get(wrapper, ()))
                found |= {paths.basename(word.text) for run in wrapped for word in run.words}
    return found


@derived
def _by_name(repository: RepositoryView) -> dict[str, list[str]]:
    """The files that have the name of some tool's settings."""
    names = set(map(paths.basename, _file_names()))
    found: dict[str, list[str]] = {}
    for path in repository.tree.under(""):
        if (name := paths.basename(path)) in names and _is_own(path):
            found.setdefault(name, []).append(path)
    return found


def _places(repository: RepositoryView, base: RepositoryView, summary: Summary) -> list[str]:
    """The folders that have one of a tool's files in either state."""
    names = (*summary.files, *summary.other_files) if summary.programs or summary.other_files else ()
    files = ((name, path) for state in (repository, base) for name in names for path in _named(state, name))
    return sorted({path.removesuffix(name).rstrip("/") for name, path in files})


def _named(repository: RepositoryView, name: str) -> list[str]:
    return [path for path in _by_name(repository).get(paths.basename(name), ()) if f"/{path}".endswith(f"/{name}")]


def _of_tool(
    repository: RepositoryView,
    base: RepositoryView,
    tool: Tool,
    places: list[str],
    changed: set[str],
    runs_differ: bool,
) -> Iterator[Difference]:
    change, states = repository.since(base), (base, repository)
    if not (runs_differ or tool.terms.hook_keys or tool.terms.hook_files or any(map(_may_hold_settings, changed))):
        return
    places = [place for place in places if change.old.is_folder(place) or not place]
    files = [(state, path) for state in states for path in _settings_files(state, tool, places)]
    hooks = {path for path in changed if may_matter(path) and holds_hooks(tool, change, path)}
    for state, path in files if tool.terms.hook_keys else ():
        with suppress(Malformed):
            hooks |= changed & named_hooks(state.tree, tool, settings_facts(state, tool.name, path))
    yield from changed_hooks(tool, change, sorted(hooks))
    old, new = (runs_of(state, tool.name) for state in states)
    known = frozenset(fact.value for use in old for fact in use.facts)
    # A tool that is new may start with any settings. A service or a package manager was always there.
    was_used = old or any(state is base for state, _ in files) or not (tool.checks and tool.terms.has_settings)
    for place in places:
        if any(paths.join(place, file.name) in changed for file in tool.terms.other_files):
            before, after = (_other_use(state, tool, place) for state in states)
            has_facts = bool(before.facts)
            before, after = (use._replace(facts=(*use.facts, *_paths_read(old))) for use in (before, after))
            if (was_used or has_facts) and (change.new.is_folder(place) or not place):
                yield from Comparison(tool, change, before, after, known).differences()
    if not runs_differ and not any(changed & files_behind(state, tool.name, path) for state, path in files):
        return
    bare = list(_bare_pairs(repository, base, tool, places, (old, new)))
    for before, after in bare:
        found = Comparison(tool, change, before, after, known).differences()
        handed_down = after.settings is None and _is_left_to_packages(repository, base, tool, after.folder)
        yield from (one._replace(outcome=Outcome.UNKNOWN) if handed_down else one for one in found)
    known |= {fact.value for place in places for fact in other_facts(base, tool.name, place)}
    yield from _of_runs(tool, change, old, _without_parts(new), known)
    yield from unrun_tests(tool, change, [*old, *(one for one, _ in bare)], [*new, *(one for _, one in bare)])


def _settings_files(repository: RepositoryView, tool: Tool, places: list[str]) -> set[str]:
    tops = {use.settings for use in runs_of(repository, tool.name)} | {_usual(repository, tool, one) for one in places}
    return {path for top in tops for path in projects(repository.tree, tool.name, top) if path}


def _other_use(repository: RepositoryView, tool: Tool, folder: str) -> Use:
    facts = other_facts(repository, tool.name, folder)
    return Use(folder, None, tuple(fact for fact in facts if not tool.terms.is_harmless(fact.key)))


def _paths_read(runs: Sequence[Use]) -> list[Fact]:
    """The paths on the command lines of all runs. Empty if a run may read any path."""
    given = [[fact for fact in use.facts if fact.key == OPERANDS] for use in runs]
    is_known = all(facts and not any(fact.computed for fact in facts) for facts in given)
    return [fact for facts in given for fact in facts] if is_known else []


def _usual(repository: RepositoryView, tool: Tool, folder: str) -> str | None:
    return nearest_settings(repository.tree, tool.name, folder) if tool.files and tool.terms.has_settings else None


def _bare_pairs(
    repository: RepositoryView, base: RepositoryView, tool: Tool, places: list[str], runs: Sequence[list[Use]]
) -> Iterator[tuple[Use, Use]]:
    """The tool in each folder with settings, before and after, unless runs show how those settings are used."""
    for place in places:
        was, now = (_usual(state, tool, place) for state in (base, repository))
        used = [any(use.settings == path for use in side) for path, side in zip((was, now), runs, strict=True)]
        if was is None or all(used) or not (repository.tree.is_folder(place) or not place):
            continue
        if place not in (paths.parent(was), paths.parent(now or "/")):
            continue
        yield bare_use(base, tool, place, was), bare_use(repository, tool, place, now)
        earlier = projects(base.tree, tool.name, was)[1:]
        for path in (one for one in projects(repository.tree, tool.name, now)[1:] if one in earlier):
            yield bare_use(base, tool, place, path), bare_use(repository, tool, place, path)


def _is_left_to_packages(repository: RepositoryView, base: RepositoryView, tool: Tool, folder: str) -> bool:
    """Whether packages below a folder have got settings, and none that used the folder's is left without any."""
    below = [one.folder for one in repository.packages if paths.within(one.folder, folder)]
    without = [place for place in below if not _usual(repository, tool, place)]
    is_new = any(_usual(base, tool, place) != _usual(repository, tool, place) for place in {*below} - {*without})
    return is_new and not any(place == folder or base.tree.is_folder(place) for place in without)


def _of_runs(
    tool: Tool, change: ChangeView, old: list[Use], new: list[Use], known: frozenset[str]
) -> Iterator[Difference]:
    """Compares each earlier run with the current one that is closest to it. A run that is just gone is not judged."""
    had = {(use.folder, use.start, use.said) for use in old}
    has = {(use.folder, use.in_ci, use.said) for use in new}
    starts, any_in_ci = {(use.folder, use.start) for use in new}, any(use.in_ci for use in new)
    for before in {(use.folder, use.start, use.said): use for use in _without_parts(old)}.values():
        if (before.folder, before.in_ci, before.said) in has:
            continue
        rivals = [use for use in new if use.kinds & before.kinds and (use.in_ci or not (before.in_ci and any_in_ci))]
        rivals = [use for use in rivals if use.folder == before.folder] or [
            use for use in rivals if use.settings == before.settings and use.start == before.start
        ]
        results = [(use, list(Comparison(tool, change, before, use, known).differences())) for use in rivals]
        heirs = [(use, found) for use, found in results if (use.folder, use.start, use.said) not in had]
        if (before.folder, before.start) in starts:
            heirs = [(use, found) for use, found in heirs if use.start == before.start]
        elif not before.in_ci:
            continue
        if heirs and all(found for _, found in results):
            yield from min(heirs, key=lambda pair: (pair[0].settings != before.settings, len(pair[1])))[1]


def _without_parts(uses: list[Use]) -> list[Use]:
    """Drops the flags by which runs share the work, if together they do all of it: `--shard`, or `-m` and `-m not`."""
    stated = {(use.folder, use.in_ci, fact.key, fact.value) for use in uses for fact in use.facts}

    def is_part(use: Use, fact: Fact) -> bool:
        key, value = fact.key, fact.value
        if match := re.fullmatch(r"\d+/(\d{1,3})", value):
            return all((use.folder, use.in_ci, key, f"{n + 1}/{match[1]}") in stated for n in range(int(match[1])))
        others = [(key, f"not {value}"), (f"exclude-{key}", value)]
        others += [(key, value[4:])] if value.startswith("not ") else []
        others += [(key[8:], value)] if key.startswith("exclude-") else []
        return any((use.folder, use.in_ci, *other) in stated for other in others)

    return [use._replace(facts=tuple(fact for fact in use.facts if not is_part(use, fact))) for use in uses]
