"""Checkers that no longer run, or whose failure no longer counts. What is short of proof is left to `changed-gate`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from audit.formats import paths
from audit.git.snapshot import Snapshot
from audit.model import Mode, Unverified
from audit.pipelines.files import entry_files, script_file
from audit.pipelines.invocations import Invocation, Link, commands_from, invocations, unread, workplaces
from audit.pipelines.words import Variables, Word, options
from audit.tools.catalogue import tool_named, tools_where, tools_with_settings
from audit.tools.index import code_endings, summaries
from audit.tools.interface import Tool
from audit.tools.programs import checker_programs, checkers_in, loss_of, tools_run_by
from audit.tools.thresholds.readings import readings
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from invariants.quality.commands import AUDITOR, Effect, command_line, effect_of, is_audit, runs_on_pull_requests
from invariants.quality.weakened_gate.weakening import Weakening, some

_GATE_NAME = r"(?i)build|check|\bci\b|test|lint|\bqa\b|verify|\ball\b|release|publish|validate|analy|static|mutat"
_NO_PULL_REQUESTS = "not-on-pull-requests"
_NO_GATE_NAME = r"(?i)fix|format|watch|\bdev\b|start|clean|update|generate|debug|bench|html|baseline"


class _Gate(NamedTuple):
    ecosystem: str
    kind: str
    program: str
    start: tuple[str, ...]
    """Identifies the outermost script by names that stay the same when its package moves."""
    words: tuple[str, ...]
    lost: str
    in_ci: bool
    also_builds: bool
    on_pull_requests: bool | None


class _Cause(NamedTuple):
    outcome: str
    """The end of the finding's subject."""
    text: str
    """A message in which `{}` stands for the programs."""
    path: str
    line: int | None


_Gates = dict[_Gate, Invocation]
_Places = tuple[tuple[str, str], ...]


@derived
def same_commands(repository: RepositoryView, other: RepositoryView, folder: str) -> bool:
    """Whether a folder's scripts, and all that they lead to, are the same in two states of the repository."""
    now, then = repository.tree, other.tree
    files = {path for tree in (now, then) for _, path in entry_files(tree, folder)}
    return all(now.blob(path) == then.blob(path) for path in files | commands_from(repository, folder).files)


def runs_alike(package: PackageView, state: PackageView) -> bool:
    places = paths.upwards(package.folder)
    return package.folder == state.folder and all(
        same_commands(package.repository, state.repository, place)
        and _coverage_flags(package.repository, place) == _coverage_flags(state.repository, place)
        for place in places
    )


@derived
def _coverage_flags(repository: RepositoryView, folder: str) -> set[tuple[str, str]]:
    """Each tool with the flags through which its settings turn coverage on or off."""
    return {
        (tool.name, flag)
        for tool in tools_with_settings(repository.tree, folder)
        for word in _full_arguments(repository, tool, folder, (), {})
        if (flag := word.text.partition("=")[0]) in tool.strictness.coverage_flags
    }


def _full_arguments(
    repository: RepositoryView, tool: Tool, folder: str, words: tuple[Word, ...], variables: Variables
) -> tuple[Word, ...]:
    with suppress(Unverified):
        return tool.full_arguments(repository, folder, words, variables) if tool.full_arguments else words
    return words


@derived
def _gates_from(repository: RepositoryView, folder: str) -> dict[str, _Gates]:
    """The checks that a folder's scripts start, by their working folder."""
    found: dict[str, _Gates] = {}
    for program, runs in commands_from(repository, folder).by_program.items():
        for run in runs if program in checker_programs() or program == AUDITOR else ():
            top, words = run.via[0], tuple(word.text for word in run.words)
            start = (top.kind, paths.basename(top.path), top.name, "inner" if folder else "")
            full = run.words
            for tool in tools_run_by(program):
                full = _full_arguments(repository, tool, run.folder, full, run.variables)
            checks = [
                (tool.ecosystem, one.kind, one.also_builds) for tool, one in checkers_in(run._replace(words=full))
            ]
            for ecosystem, kind, builds in [("", "audit", False)] if is_audit(run) else checks:
                how = (loss_of(run), run.in_ci, builds, runs_on_pull_requests(run))
                gate = _Gate(ecosystem, kind, program, start, words, *how)
                found.setdefault(run.folder, {}).setdefault(gate, run)
    return found


@derived
def _gates(repository: RepositoryView, places: _Places) -> dict[tuple[str, str], _Gates]:
    found: dict[tuple[str, str], _Gates] = {}
    for place, folder in places:
        for gate, run in _gates_from(repository, place)[folder].items():
            found.setdefault(gate[:2], {})[gate] = run
    return found


def _places(package: PackageView) -> _Places:
    return tuple(pair for pair in workplaces(package) if pair[1] in _gates_from(package.repository, pair[0]))


@derived
def _all_losses(
    repository: RepositoryView, places: _Places, other: RepositoryView, earlier: _Places
) -> dict[tuple[str, str], list[tuple[str, _Cause | None, Invocation]]]:
    now, found = _gates(repository, places), {}
    for kind, old in _gates(other, earlier).items():
        new = now.get(kind, {})
        found[kind] = [*_losses(repository.tree, old, new), *_left_pull_requests(old, new), *_narrowed_audits(old, new)]
    return found


def dropped_checkers(package: PackageView, state: PackageView) -> Iterator[Weakening | Unverified]:
    # A job that came and went between two releases never checked a release.
    between = package.workspace.mode is Mode.RELEASE and state not in (package.released, package.base)
    if between or runs_alike(package, state):
        return
    if _places(state):
        yield from unread(package)[:1]
    for cause, programs in proven_losses(package, state).items():
        names = sorted(programs)
        text = cause.text.replace("{}", some(names), 1)
        yield Weakening(f"{'+'.join(names)}={cause.outcome}", text, cause.path, cause.line)


@derived
def proven_losses(package: PackageView, state: PackageView) -> dict[_Cause, set[str]]:
    """The programs that are shown to check less than in an earlier state, by the cause."""
    causes: dict[_Cause, set[str]] = {}
    found = _all_losses(package.repository, _places(package), state.repository, _places(state))
    for (ecosystem, kind), losses in found.items():
        told = set()
        for program, cause, run in losses if losses and _still_needed(package, ecosystem, kind) else ():
            is_absent = cause is None or cause.outcome == _NO_PULL_REQUESTS
            if program in told or (is_absent and _may_run_elsewhere(package, state, kind, run)):
                continue
            told.add(program)
            causes.setdefault(cause or _removal(package, run), set()).add(program)
    return causes


def _removal(package: PackageView, run: Invocation) -> _Cause:
    link = _last_kept(package, run)
    where = f"CI, by way of {_named(link)}," if run.in_ci and link != run.via[0] else _named(link)
    return _Cause("removed", f"{where} has not run {{}}", link.path, None)


def _ignoring(run: Invocation) -> _Cause:
    path, line = run.lost_at if run.lost and run.lost_at else (run.path, run.line)
    return _Cause("ignored", f"a failure of {{}} is ignored ({loss_of(run)})", path, line)


def _left_pull_requests(old: _Gates, now: _Gates) -> Iterator[tuple[str, _Cause | None, Invocation]]:
    holding = [gate for gate in now if gate.in_ci and not gate.lost]
    if holding and all(gate.on_pull_requests is False for gate in holding):
        for gate in (gate for gate in old if gate.on_pull_requests and not gate.lost):
            cause = _Cause(_NO_PULL_REQUESTS, "pull requests have not run {}", old[gate].via[0].path, None)
            yield gate.program, cause, old[gate]


def _narrowed_audits(old: _Gates, now: _Gates) -> Iterator[tuple[str, _Cause | None, Invocation]]:
    """The runs of the audit itself whose every successor leaves out more invariants."""
    for gate, run in ((gate, run) for gate, run in old.items() if gate.kind == "audit" and not gate.lost):
        alike = [one for one in now if (one.in_ci, one.on_pull_requests) == (gate.in_ci, gate.on_pull_requests)]
        flags = [_narrowing_flag(run, now[one]) for one in alike]
        # Several runs with `--only` may add up to the whole audit.
        if flags and all(flags) and (len(flags) == 1 or "--only" not in flags):
            heir = now[alike[0]]
            yield (
                AUDITOR,
                _Cause(flags[0], f"{{}} has left out more invariants ({flags[0]})", heir.path, heir.line),
                run,
            )


def _narrowing_flag(old: Invocation, new: Invocation) -> str:
    (skipped, only), (skips, keeps) = (
        [
            {name for _, word in options(run.words, (flag,)) for name in word.text.split(",")}
            for flag in ("--skip", "--only")
        ]
        for run in (old, new)
    )
    if "$" in "".join([*skipped, *only, *skips, *keeps]):
        return ""
    if (skips - skipped) & (only or skips):
        return "--skip"
    return "--only" if keeps and not (only and only <= keeps) else ""


def _losses(tree: Snapshot, old: _Gates, now: _Gates) -> Iterator[tuple[str, _Cause | None, Invocation]]:
    """Each lost check: its program, the cause (None if it no longer runs), and the run."""
    held, holding = ([gate for gate in side if not gate.lost] for side in (old, now))
    for gate, run in now.items():
        if gate.lost and gate not in old and _is_gate(gate):
            twin = gate._replace(lost="")
            before, after = ([one for one in side if one.start == gate.start] for side in (held, holding))
            # A job that no longer starts is like one that is deleted, so another job may stand in for it.
            starts_at_all = not gate.lost.startswith(("if:", "when:", "a workflow"))
            # A run that could fail on a condition may always have been allowed to, as on a nightly interpreter.
            held_before = twin in old and not (after and any(one.key == gate.lost for one in old[twin].terms))
            if starts_at_all and ((held_before and twin not in now) or (before and not after)):
                yield gate.program, _ignoring(run), run
    starts, earlier = {gate.start for gate in held}, {gate.program for gate in held}
    running: dict[object, set[str]] = {}
    for gate in holding:
        for group in ("anywhere", "ci" if gate.in_ci else "", gate.start if gate.start in starts else "moved"):
            running.setdefault(group, set()).add(gate.program)
    for gate in sorted(filter(_is_gate, held), key=lambda gate: not gate.in_ci):
        rivals = running.get("ci" if gate.in_ci else "anywhere", set())
        if not gate.in_ci and not gate.also_builds and _script_exists(tree, old[gate].via[0]):
            rivals = running.get(gate.start, set()) | running.get("moved", set())
        # Type checkers find different faults, so one that already ran does not stand in for another.
        if gate.program in rivals or (rivals - earlier if gate.kind == "types" else rivals):
            continue
        quiet = next((one for one in now if one.lost and one not in old and one.in_ci == gate.in_ci), None)
        yield (quiet.program, _ignoring(now[quiet]), now[quiet]) if quiet else (gate.program, None, old[gate])


def _is_gate(gate: _Gate) -> bool:
    return gate.in_ci or is_gate_name(gate.start[2])


def is_gate_name(name: str) -> bool:
    """Whether a script of this name may be meant to check, and not to fix, watch or generate."""
    return not re.search(_NO_GATE_NAME, name) or bool(re.search("check", name))


def _script_exists(tree: Snapshot, link: Link) -> bool:
    """Whether a script whose name suggests a check still exists."""
    return bool(re.search(_GATE_NAME, link.name)) and _exists(tree, link)


def _exists(tree: Snapshot, link: Link) -> bool:
    with suppress(Unverified):
        return tree.is_file(link.path) and link.name in script_file(tree, link.kind, link.path).scripts
    return False


def _last_kept(package: PackageView, run: Invocation) -> Link:
    """The innermost script that led to an earlier run, still exists and no longer leads to that program."""
    leading = {
        link for found in invocations(package, run.program) if effect_of(found) is Effect.CHECKS for link in found.via
    }
    return next((link for link in reversed(run.via) if link not in leading and _exists(package.tree, link)), run.via[0])


def _named(link: Link) -> str:
    noun = {"github": "job", "gitlab": "job", "make": "target", "nox": "session", "tox": "environment"}
    return f"the {noun.get(link.kind, 'script')} {link.name or link.path}"


def _still_needed(package: PackageView, ecosystem: str, kind: str) -> bool:
    """Whether the package still has code for a kind of check. Coverage is needed only while it has a threshold."""
    if kind == "audit":
        return package is package.repository.root
    is_foreign = package.folder and ecosystem != package.identity.ecosystem
    if is_foreign and not (ecosystem in summaries() and tool_named(ecosystem).in_any_package):
        return False
    if kind == "coverage":
        tools = tools_where(lambda one: one.ecosystem == ecosystem and one.has_thresholds)
        names = [tool.name for tool in tools if any(check.kind == kind for check in tool.checks)]
        found = (reading for name in names for reading in readings(package, name))
        return any(value.strength for reading in found for value in reading.values.values())
    files = package.tree.under("") if package.is_root else package.files
    return any(path.endswith(code_endings(ecosystem)) for path in files)


def _may_run_elsewhere(package: PackageView, state: PackageView, kind: str, run: Invocation) -> bool:
    """Whether a check that we no longer see may have gone to another folder, or behind a command we cannot follow."""
    known = {command_line(one) for one in invocations(state, run.program)}
    # The program may still check, with a flag that we do not know.
    if any(
        effect_of(one) is Effect.EDITS and command_line(one) not in known for one in invocations(package, run.program)
    ):
        return True
    return bool(unread(package)) or any(
        _hides(package.repository, state.repository, place, kind, run.via[0], run.in_ci)
        for place in paths.upwards(package.folder)
    )


@derived
def _hides(
    repository: RepositoryView, earlier: RepositoryView, place: str, kind: str, start: Link, in_ci: bool
) -> bool:
    old, now = (
        {
            folder
            for folder, gates in _gates_from(side, place).items()
            if any((gate.kind, gate.in_ci, gate.lost) == (kind, in_ci, "") for gate in gates)
        }
        for side in (earlier, repository)
    )
    if now - old:
        return True
    before, after = (_unknown_commands(side, place) for side in (earlier, repository))
    known = {(command_line(run), run.in_ci) for run in before}
    changed = set(repository.since(earlier).paths)
    return any(
        run.via[0] == start
        or (run.in_ci == in_ci and (command_line(run), in_ci) not in known)
        or any(term.key == "file" and term.value in changed for term in run.terms)
        for run in after
    )


@derived
def _unknown_commands(repository: RepositoryView, place: str) -> list[Invocation]:
    runs = commands_from(repository, place).by_program.values()
    return [run for same in runs for run in same if effect_of(run) is Effect.UNKNOWN]
