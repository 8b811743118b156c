"""Checkers that no longer run, or whose failure no longer counts."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from audit import paths
from audit.model import Unverified
from audit.views.checkers.programs import CHECKERS, ENDINGS, OTHER_RUNNERS, checkers_in, loss_of
from audit.views.checkers.switches import switches, with_settings
from audit.views.checkers.weakening import Weakening, some
from audit.views.commands import Invocation, Link, commands_from, holder, invocations, unread
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.views.repository import RepositoryView
from audit.views.script_files import entry_files, script_file
from audit.views.thresholds import readings

_GATE_NAME = r"(?i)build|check|\bci\b|test|lint|\bqa\b|verify|\ball\b|release|publish|validate|analy|static|mutat"
_NO_GATE_NAME = r"(?i)fix|format|watch|\bdev\b|start|clean|update|generate|debug|bench|html|baseline"
_COVERAGE_TOOLS = {"python": ("coverage",), "npm": ("jest", "vitest", "c8", "nyc")}


class _Gate(NamedTuple):
    ecosystem: str
    kind: str
    program: str
    start: tuple[str, ...]
    """The outermost script, by names that survive a move of its package."""
    words: tuple[str, ...]
    lost: str
    in_ci: bool


_Gates = dict[_Gate, Invocation]


@derived
def same_commands(repository: RepositoryView, other: RepositoryView, folder: str) -> bool:
    """Whether a folder's scripts, and all that they lead to, are written alike at the two moments."""
    now, then = repository.tree, other.tree
    files = {path for tree in (now, then) for _, path in entry_files(tree, folder)}
    return all(now.blob(path) == then.blob(path) for path in files | commands_from(repository, folder).files)


def runs_alike(package: PackageView, state: PackageView) -> bool:
    places = paths.upwards(package.folder)
    return package.folder == state.folder and all(
        same_commands(package.repository, state.repository, place)
        and switches(package.repository, place) == switches(state.repository, place)
        for place in places
    )


@derived
def _gates_from(repository: RepositoryView, folder: str) -> dict[str, _Gates]:
    """By the folder that they work in."""
    found: dict[str, _Gates] = {}
    for program, runs in commands_from(repository, folder).by_program.items():
        for run in runs if program in CHECKERS else ():
            top, words = run.via[0], tuple(word.text for word in run.words)
            start = (top.kind, paths.basename(top.path), top.name, "inner" if folder else "")
            for checker in checkers_in(with_settings(repository, run)):
                gate = _Gate(checker.ecosystem, checker.kind, program, start, words, loss_of(run), run.in_ci)
                found.setdefault(run.folder, {}).setdefault(gate, run)
    return found


@derived
def _gates(package: PackageView) -> dict[tuple[str, str], _Gates]:
    found: dict[tuple[str, str], _Gates] = {}
    for place in paths.upwards(package.folder):
        for folder, gates in _gates_from(package.repository, place).items():
            if paths.within(package.folder, folder) or holder(package.tree, folder) == package.folder:
                for gate, run in gates.items():
                    found.setdefault(gate[:2], {})[gate] = run
    return found


def dropped_checkers(package: PackageView, state: PackageView) -> Iterator[Weakening | Unverified]:
    if runs_alike(package, state):
        return
    causes: dict[tuple[str, str, int | None, str], list[str]] = {}
    for (ecosystem, kind), old in _gates(state).items():
        now, told = _gates(package).get((ecosystem, kind), {}), set()
        if old.keys() <= now.keys():
            continue
        for program, lost, run in _losses(package, old, now):
            if program in told or not _still_needed(package, ecosystem, kind):
                continue
            told.add(program)
            if lost:
                cause = (lost, run.path, run.line, "")
                if run.lost and run.lost_at:
                    cause = (lost, *run.lost_at, "")
                causes.setdefault(cause, []).append(program)
            elif doubt := _doubt(package, state, program):
                yield doubt
            else:
                link = _last_kept(package, run)
                causes.setdefault(("", link.path, None, _named(link)), []).append(program)
    for (lost, path, line, where), programs in causes.items():
        names = sorted(set(programs))
        text = f"a failure of {some(names)} is ignored ({lost})" if lost else f"{where} has not run {some(names)}"
        yield Weakening(f"{'+'.join(names)}={'ignored' if lost else 'removed'}", text, path, line)


def _losses(package: PackageView, old: _Gates, now: _Gates) -> Iterator[tuple[str, str, Invocation]]:
    """Each with the run whose status is lost and how, or with the earlier run that is gone."""
    held, holding = ([gate for gate in side if not gate.lost] for side in (old, now))
    for gate, run in now.items():
        if gate.lost and gate not in old and _is_gate(gate):
            twin = gate._replace(lost="")
            before, after = ([one for one in side if one.start == gate.start] for side in (held, holding))
            if (twin in old and twin not in now) or (before and not after):
                yield gate.program, gate.lost, run
    starts = {gate.start for gate in held}
    moved = [gate for gate in holding if gate.start not in starts]
    for gate in sorted(filter(_is_gate, held), key=lambda gate: not gate.in_ci):
        if gate in now:
            continue
        rivals = [one for one in holding if one.in_ci or not gate.in_ci]
        if not gate.in_ci and gate.program != "tsc" and _script_exists(package, old[gate].via[0]):
            rivals = [one for one in holding if one.start == gate.start] + moved
        if any(one.program == gate.program or _replaces(one, held) for one in rivals):
            continue
        quiet = next((one for one in now if one.lost and one not in old and one.in_ci == gate.in_ci), None)
        yield (quiet.program, quiet.lost, now[quiet]) if quiet else (gate.program, "", old[gate])


def _replaces(gate: _Gate, held: list[_Gate]) -> bool:
    """Type checkers find different faults, so one that already ran does not stand in for another."""
    return gate.kind != "types" or all(gate.program != one.program for one in held)


def _is_gate(gate: _Gate) -> bool:
    name = gate.start[2]
    return gate.in_ci or not re.search(_NO_GATE_NAME, name) or bool(re.search("check", name))


def _script_exists(package: PackageView, link: Link) -> bool:
    """Whether a script that people take for a gate is still there."""
    return bool(re.search(_GATE_NAME, link.name)) and _exists(package, link)


def _exists(package: PackageView, link: Link) -> bool:
    with suppress(Unverified):
        return package.tree.is_file(link.path) and link.name in script_file(package.tree, link.kind, link.path).scripts
    return False


def _last_kept(package: PackageView, run: Invocation) -> Link:
    """The innermost script on the way to a run that has stopped leading to it."""
    leading = {link for found in invocations(package, run.program) if checkers_in(found) for link in found.via}
    return next((link for link in reversed(run.via) if link not in leading and _exists(package, link)), run.via[0])


def _named(link: Link) -> str:
    noun = {"github": "job", "gitlab": "job", "make": "target", "nox": "session", "tox": "environment"}
    return f"the {noun.get(link.kind, 'script')} {link.name or link.path}"


def _still_needed(package: PackageView, ecosystem: str, kind: str) -> bool:
    """Not once the code is gone. Coverage is a gate only while it has a threshold."""
    if package.folder and ecosystem not in (package.identity.ecosystem, "native"):
        return False
    if kind == "coverage":
        found = (reading for tool in _COVERAGE_TOOLS[ecosystem] for reading in readings(package, tool))
        return any(value.strength for reading in found for value in reading.values.values())
    files = package.tree.under("") if package.is_root else package.files
    return any(path.endswith(ENDINGS[ecosystem]) for path in files)


def _doubt(package: PackageView, state: PackageView, program: str) -> Unverified | None:
    if causes := unread(package):
        return causes[0]
    known = {(run.program, *(word.text for word in run.words)) for run in invocations(state, *OTHER_RUNNERS)}
    for run in invocations(package, *OTHER_RUNNERS):
        if (run.program, *(word.text for word in run.words)) not in known:
            return Unverified(
                f"{program} is no longer run, unless {run.program} in {run.path} starts it; call it directly"
            )
    return None
