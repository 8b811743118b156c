"""From chosen packages to the report."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from audit import paths, runs
from audit.engine.answers import answer_all
from audit.engine.catalogue import catalogue, require_known
from audit.engine.judging import judge, verdict_of
from audit.engine.opening import consult_remotes, open_workspace
from audit.engine.request import Request
from audit.engine.selection import require_packages, select
from audit.engine.tasks import Task, queries_of
from audit.model import Level, PackageReport, Report, Result, Skipped, Unverified
from audit.queries import Query, Surroundings
from audit.version import __version__
from audit.views import PackageView, WorkspaceView
from audit.workspace.folders import kinds_along


def check(request: Request) -> Report:
    require_known((*request.scope.only, *request.scope.skip))
    with open_workspace(request) as (root, workspace):
        require_packages(root, workspace)
        if request.changed:
            consult_remotes(request, [repository.references for repository in workspace.repositories])
        packages = select(request, root, workspace)
        consult_remotes(request, dict.fromkeys(package.repository.references for package in packages))
        return audit(request, root, workspace, packages)


def audit(request: Request, root: Path, workspace: WorkspaceView, packages: list[PackageView]) -> Report:
    invariants = [invariant for invariant in catalogue().values() if request.mode in invariant.modes]
    plan = {}
    for package in sorted(packages, key=lambda package: (package.identity.path, package.identity.ecosystem or "")):
        settings = workspace.policy.settings(package.identity)
        plan[package] = [Task(invariant, package, settings.get(invariant.id, {})) for invariant in invariants]
    results = _results([task for tasks in plan.values() for task in tasks], request, root, workspace)
    if request.scope.require_approval:
        from audit.engine.reviewing import reviewed

        results |= reviewed(results, request, root, workspace)
    reports = [
        _package_report(package, tuple(results[package, invariant.id] for invariant in invariants)) for package in plan
    ]
    verdict = verdict_of(results.values(), request.scope)
    source, notes = workspace.policy.source, _notes(workspace)
    findings = (finding for result in results.values() for finding in result.findings)
    reviewers = tuple(sorted({owner for found in findings if found.level is Level.REVIEW for owner in found.owners}))
    return Report(
        __version__, request.mode, workspace.as_of, verdict, request.scope, source, tuple(reports), reviewers, notes
    )


def _results(
    tasks: list[Task], request: Request, root: Path, workspace: WorkspaceView
) -> dict[tuple[PackageView, str], Result]:
    # A command may rewrite files, so it runs after they were read. A waiver is idle only if nothing had a use for it.
    reading, running, closing = rounds = tuple(list[tuple[Task, list[Query[Any]]]]() for _ in range(3))
    for task in tasks:
        queries = queries_of(task)
        runs_commands = any(query.service == runs.SERVICE for query in queries)
        (closing if task.invariant.family == "policy" else running if runs_commands else reading).append(
            (task, queries)
        )
    results = {}
    for batch in filter(None, rounds):
        asked = (query for _, queries in batch for query in queries if query not in workspace.answers)
        workspace.answers |= answer_all(asked, Surroundings(root, request.scope.offline), request)
        with request.progress("Checking invariants", len(batch)) as advance:
            for task, _ in batch:
                results[task.package, task.invariant.id] = judge(task)
                advance()
    return results


def _package_report(package: PackageView, results: tuple[Result, ...]) -> PackageReport:
    base = last_release = None
    with suppress(Skipped, Unverified):
        base = package.base_repository.tree.commit
    with suppress(Skipped, Unverified):
        last_release = package.last_release.name if package.last_release else None
    head, verdict = package.repository.references.head, verdict_of(results, package.workspace.scope)
    return PackageReport(package.identity, head, base, last_release, verdict, results, package.candidate)


def _notes(workspace: WorkspaceView) -> tuple[str, ...]:
    notes = [
        f"{path} is not read: the policy lies at the workspace root."
        for repository in workspace.repositories
        for file in repository.tree.under("")
        if file.endswith(paths.POLICY_FILE)
        and paths.basename(path := paths.join(repository.prefix, file)) == paths.POLICY_FILE != path
        and not any(kinds_along(paths.parent(file)))
    ]
    top, origin = workspace.top, workspace.policy.source.origin
    with suppress(Unverified):
        differs = top.tree.blob(paths.POLICY_FILE) != top.trusted.tree.blob(paths.POLICY_FILE)
        if differs and not workspace.policy.given and not origin.endswith("(proposed)"):
            notes.append(f"{paths.POLICY_FILE} differs from the default branch's; its rules count once it is merged.")
    return tuple(notes)
