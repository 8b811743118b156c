"""Differences in the scripts and CI jobs that reach a check, worked out once for a repository."""

from collections.abc import Iterator

from audit.ecosystems.catalogue import is_manifest
from audit.formats import paths
from audit.model import Unverified
from audit.pipelines.files import entry_files
from audit.pipelines.invocations import Invocation, commands_from
from audit.tools.thresholds.readings import matters
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from invariants.quality.changed_gate.routes import Surface, route_changes
from invariants.quality.changed_gate.terms import Change
from invariants.quality.changed_gate.unread_files import edited_runner_files, edited_wrappers
from invariants.quality.difference import Difference, Outcome
from invariants.quality.weakened_gate.runs import proven_losses
from invariants.quality.weakened_gate.weakening import some

_NOUNS = {"if": "condition", "on": "triggers", "run": "command", "ignored": "exit status", "with": "inputs"}


def job_differences(package: PackageView) -> Iterator[Difference | Unverified]:
    repository = package.repository
    for found in _differences(repository, package.base_repository):
        owner = None if isinstance(found, Unverified) else repository.owner(found.path)
        if (owner or repository.root) is package:
            yield found


@derived
def _differences(repository: RepositoryView, base: RepositoryView) -> list[Difference | Unverified]:
    change = repository.since(base)
    found: list[Difference | Unverified] = [*edited_runner_files(change)]
    folders = {folder for path in change.paths for folder in paths.upwards(paths.parent(path))}
    changed, programs = set(change.paths), dict[Change, dict[str, None]]()
    edits_settings = bool(change.among(matters))
    # Finding the base's packages is slow, and they are the same while no manifest has changed.
    packages = base.packages if edits_settings or change.among(is_manifest) else repository.packages
    for place in sorted(folders & {"", *(package.folder for package in packages)}):
        if place and not repository.tree.is_folder(place):
            continue
        now = commands_from(repository, place)
        edits_scripts = edits_settings and not changed.isdisjoint(
            {*now.files, *commands_from(base, place).files, *(path for _, path in entry_files(change.new, place))}
        )
        if edits_scripts and now.unread:
            found.append(now.unread[0])
        elif edits_scripts:
            old = Surface(base, place)
            found += edited_wrappers(change, old)
            for run, one in route_changes(old, Surface(repository, place)):
                if not _is_reported(repository, base, run):
                    programs.setdefault(one, {})[_name(run)] = None
        elif not changed.isdisjoint(_named_files(repository, place)):
            found += edited_wrappers(change, Surface(repository, place))
    # One edit, such as a new condition on a job, is one difference however many commands lie behind it.
    for (key, was, value, path, line), named in programs.items():
        names = sorted(named)
        what = f"a {key}" if key.startswith("command") else f"the {_NOUNS.get(key, key)} of {some(names)}"
        found.append(Difference(Outcome.UNKNOWN, f"{'+'.join(names[:3])}:{key}", path, line, what, was, value))
    return _merged(found)


def _named_files(repository: RepositoryView, place: str) -> Iterator[str]:
    for runs in commands_from(repository, place).by_program.values():
        for run in runs:
            yield from (term.value for term in run.terms[-1:] if term.key == "file")
            yield from (paths.join(run.folder, word.text) for word in run.words[:2] if "." in word.text)


def _name(run: Invocation) -> str:
    return run.words[0].text if run.program == "uses" and run.words else run.program


def _is_reported(repository: RepositoryView, base: RepositoryView, run: Invocation) -> bool:
    """Whether `weakened-gate` has proof against this program."""
    package = repository.owner(paths.join(run.folder, "_"))
    state = package.within(base) if package else None
    losses = proven_losses(package, state) if package and state else {}
    return any(run.program in programs for programs in losses.values())


def _merged(found: list[Difference | Unverified]) -> list[Difference | Unverified]:
    """Joins the differences that have one subject and file, such as the commands of a deleted job."""
    merged: dict[object, Difference | Unverified] = {}
    for one in dict.fromkeys(found):
        key = one if isinstance(one, Unverified) else (one.subject, one.path)
        if isinstance(first := merged.setdefault(key, one), Difference) and isinstance(one, Difference):
            old, new = (
                a if b in a else f"{a}; {b}".strip("; ") for a, b in ((first.old, one.old), (first.new, one.new))
            )
            merged[key] = first._replace(old=old, new=new)
    return list(merged.values())
