"""From chosen packages to the report."""

from pathlib import Path
from typing import Any

from audit import runs
from audit.engine.advising import adviser
from audit.engine.answers import answer_all
from audit.engine.catalogue import catalogue, require_known
from audit.engine.judging import judge
from audit.engine.opening import consult_remotes, open_workspace
from audit.engine.reporting import package_report, report_of
from audit.engine.request import Request
from audit.engine.selection import select
from audit.engine.shards import bearing_on, order_of, share, state_of
from audit.engine.tasks import Task, queries_of
from audit.model import Report, Result
from audit.queries import Query, Surroundings
from audit.views import Invariant, PackageView, WorkspaceView


def check(request: Request) -> Report:
    require_known((*request.scope.only, *request.scope.skip))
    with open_workspace(request) as (root, workspace):
        if request.changed:
            consult_remotes(request, [repository.references for repository in workspace.repositories])
        packages = select(request, root, workspace)
        consult_remotes(request, dict.fromkeys(package.repository.references for package in packages))
        return audit(request, root, workspace, packages)


def audit(request: Request, root: Path, workspace: WorkspaceView, packages: list[PackageView]) -> Report:
    invariants = [invariant for invariant in catalogue().values() if request.mode in invariant.modes]
    everyone = sorted(packages, key=lambda package: order_of(package.identity))
    workspace.audited = everyone
    advise = adviser(request, root, workspace)
    own = share(everyone, request.scope.shard)
    tasks = [task for package in own for task in _tasks(package, invariants)]
    for package, names in bearing_on(own, everyone):
        tasks += _tasks(package, [invariant for invariant in invariants if invariant.id in names])
    results = _results(tasks, request, root, workspace)
    if request.scope.require_approval:
        from audit.engine.reviewing import reviewed

        results |= reviewed(results, request, root, workspace)
    rows = tuple(
        package_report(package, tuple(results[package, invariant.id] for invariant in invariants), request)
        for package in own
    )
    return report_of(workspace, rows, invariants)._replace(state=state_of(everyone), advice=advise())


def _tasks(package: PackageView, invariants: list[Invariant]) -> list[Task]:
    settings = package.workspace.policy.settings(package.identity)
    return [Task(invariant, package, settings.get(invariant.id, {})) for invariant in invariants]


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
