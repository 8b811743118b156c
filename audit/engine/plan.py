"""Runs an audit: schedules the invariants for the selected packages, and builds the report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from audit.engine.advice import adviser
from audit.engine.catalogue import catalogue, require_known
from audit.engine.report import report_of, seen_from
from audit.engine.repositories import Repositories
from audit.engine.request import Request
from audit.engine.selection import repository_around, select
from audit.engine.shards import digest_of, order_of, share, waiver_users
from audit.engine.startup import consult_remotes, view_of
from audit.engine.state import state_of
from audit.engine.tasks import Task, queries_of, tasks_of
from audit.engine.verdict import judge, verdict_of
from audit.engine.workers import check_packages
from audit.gates import runs
from audit.model import Level, Report, Result, Status
from audit.remote.queries import Query
from audit.views.declaration import Phase
from audit.views.doubted_tags import start_ledger_search
from audit.views.package import PackageView, WorkspaceView


def check(request: Request, repositories: Repositories) -> Report:
    require_known((*request.scope.only, *request.scope.skip))
    root, workspace = repositories.root, view_of(request, repositories)
    if request.changed:
        consult_remotes(request, [repository.references for repository in workspace.repositories])
    packages = select(request, root, workspace)
    consult_remotes(request, dict.fromkeys(package.repository.references for package in packages))
    if not request.scope.only and any(package.repository is workspace.top for package in packages):
        start_ledger_search(workspace.top)
    report = audit(request, root, workspace, packages)
    if _is_nightly(request):
        from audit.engine.release_plan import release_plan

        report = report._replace(plan=release_plan(workspace))
    folder = request.this_repository and repository_around(request.start, root, workspace).prefix
    return seen_from(folder, report) if folder else report


def _is_nightly(request: Request) -> bool:
    """Whether the report gets a release plan. Of several shards only the first makes it, and `merge` keeps that."""
    is_first = (request.scope.shard or "1/").startswith("1/")
    return request.all and request.since_release and is_first and not request.scope.only


def audit(request: Request, root: Path, workspace: WorkspaceView, packages: list[PackageView]) -> Report:
    invariants = [invariant for invariant in catalogue().values() if request.mode in invariant.modes]
    everyone = sorted(packages, key=lambda package: order_of(package.identity))
    state = state_of(workspace)
    state.audited = everyone
    advise = adviser(request, root, workspace)
    own = share(everyone, request.scope.shard)
    tasks = [task for package in own for task in tasks_of(package, invariants)]
    for package, names in waiver_users(own, everyone):
        tasks += tasks_of(package, [invariant for invariant in invariants if invariant.id in names])
    results: dict[tuple[PackageView, str], Result] = {}
    (reading, asked), *later = _rounds(tasks)
    state.ask(asked, request, root)
    bare_rows = {}
    for package, (row, found) in check_packages(reading, request, workspace).items():
        bare_rows[package] = row
        results.update(((package, result.invariant), result) for result in found)
    for batch, asked in later:
        state.ask(asked, request, root)
        results.update(((task.package, task.invariant.id), judge(task)) for task in batch)
    if request.scope.require_approval:
        from audit.engine.approvals import reviewed

        results |= reviewed(results, request, root, workspace)
    rows = []
    for package in own:
        in_order = tuple(results[package, invariant.id] for invariant in invariants)
        rows.append(bare_rows[package]._replace(results=in_order, verdict=verdict_of(in_order, request.scope)))
    adoptable = workspace.policy.absent and any(_has_old_error(task, results) for task in tasks)
    report = report_of(workspace, tuple(rows), invariants)
    return report._replace(state=digest_of(everyone), advice=advise(), adoptable=adoptable)


def _has_old_error(task: Task, results: Mapping[tuple[PackageView, str], Result]) -> bool:
    """Whether the task found debt, or would under `enforce = "new"`."""
    result = results[task.package, task.invariant.id]
    if result.status is Status.FAIL and task.invariant.can_be_debt and task.package.workspace.policy.enforce != "new":
        result = judge(task._replace(settings={**task.settings, "enforce": "new"}))
    return any(finding.level is Level.DEBT for finding in result.findings)


def _rounds(tasks: list[Task]) -> list[tuple[list[Task], list[Query[Any]]]]:
    # Three rounds: checks that only read, then checks whose commands may rewrite files, then those of Phase.LAST.
    reading, running, closing = rounds = [(list[Task](), list[Query[Any]]()) for _ in range(3)]
    for task in tasks:
        queries = queries_of(task)
        runs_commands = any(query.service == runs.SERVICE for query in queries)
        batch, asked = closing if task.invariant.phase is Phase.LAST else running if runs_commands else reading
        batch.append(task)
        asked += queries
    return rounds
