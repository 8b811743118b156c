"""Runs an audit: schedules the invariants for the selected packages, and builds the report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from audit.engine.advice import adviser
from audit.engine.catalogue import catalogue, require_known
from audit.engine.outcomes import Earlier, Grounds, grounds_of, standing
from audit.engine.report import report_of, seen_from
from audit.engine.repositories import Repositories
from audit.engine.request import Request
from audit.engine.selection import repository_around, select
from audit.engine.shards import digest_of, order_of, share, waiver_users
from audit.engine.startup import consult_remotes, view_of
from audit.engine.state import state_of
from audit.engine.tasks import Task, queries_of, tasks_of
from audit.engine.verdict import judge, verdict_of
from audit.engine.workers import Work, check_packages
from audit.gates import runs
from audit.model import Level, PackageReport, Report, Result, Status
from audit.remote.queries import Query
from audit.views.declaration import Phase
from audit.views.doubted_tags import start_ledger_search
from audit.views.package import PackageView, WorkspaceView


def check(request: Request, repositories: Repositories, earlier: Earlier | None) -> tuple[Report, Grounds | None]:
    """The report, and what its results rest on if a later run can reuse them."""
    require_known((*request.scope.only, *request.scope.skip))
    root, workspace = repositories.root, view_of(request, repositories)
    if request.changed:
        consult_remotes(request, [repository.references for repository in workspace.repositories])
    packages = select(request, root, workspace)
    consult_remotes(request, dict.fromkeys(package.repository.references for package in packages))
    if not (earlier or request.scope.only) and any(package.repository is workspace.top for package in packages):
        start_ledger_search(workspace.top)
    report = audit(request, root, workspace, packages, earlier)
    if _is_nightly(request):
        from audit.engine.release_plan import release_plan

        report = report._replace(plan=release_plan(workspace))
    folder = request.this_repository and repository_around(request.start, root, workspace).prefix
    if folder:
        return seen_from(folder, report), None
    return report, grounds_of(workspace) if request.cache else None


def _is_nightly(request: Request) -> bool:
    """Whether the report gets a release plan. Of several shards only the first makes it, and `merge` keeps that."""
    is_first = (request.scope.shard or "1/").startswith("1/")
    return request.all and request.since_release and is_first and not request.scope.only


def audit(
    request: Request, root: Path, workspace: WorkspaceView, packages: list[PackageView], earlier: Earlier | None = None
) -> Report:
    invariants = [invariant for invariant in catalogue().values() if request.mode in invariant.modes]
    everyone = sorted(packages, key=lambda package: order_of(package.identity))
    state = state_of(workspace)
    state.audited = everyone
    advise = adviser(request, root, workspace)
    own = share(everyone, request.scope.shard)
    kept, tasks = standing(earlier, workspace, own), list[Task]()
    for package in own:
        tasks += tasks_of(package, [invariant for invariant in invariants if invariant.id not in kept[package].results])
    for package, names in waiver_users(own, everyone):
        tasks += tasks_of(package, [invariant for invariant in invariants if invariant.id in names])
    bare_rows, results = _results_of(tasks, {package: kept[package].row for package in own}, request, root, workspace)
    if request.scope.require_approval:
        from audit.engine.approvals import reviewed

        results |= reviewed(results, request, root, workspace)
    # Most results are alike, and one object for each kind makes the report quick to store and to load.
    alike: dict[Result, Result] = {}
    results = {key: result if result.findings else alike.setdefault(result, result) for key, result in results.items()}
    rows = []
    for package in own:
        in_order = tuple(kept[package].results.get(one.id) or results[package, one.id] for one in invariants)
        rows.append(bare_rows[package]._replace(results=in_order, verdict=verdict_of(in_order, request.scope)))
    pairs = ((package, result) for package, row in zip(own, rows, strict=True) for result in row.results)
    adoptable = workspace.policy.absent and any(_has_old_error(*pair) for pair in pairs if pair[1].findings)
    report = report_of(workspace, tuple(rows), invariants)
    return report._replace(state=digest_of(everyone), advice=advise(), adoptable=adoptable)


def _results_of(
    tasks: list[Task],
    rows: Mapping[PackageView, PackageReport | None],
    request: Request,
    root: Path,
    workspace: WorkspaceView,
) -> tuple[dict[PackageView, PackageReport], dict[tuple[PackageView, str], Result]]:
    """Each package's row without results, unless it is given, and the result of each task."""
    state, groups = state_of(workspace), {package: Work(row, []) for package, row in rows.items()}
    (reading, asked), *later = _rounds(tasks)
    state.ask(asked, request, root)
    for task in reading:
        groups.setdefault(task.package, Work(None, [])).tasks.append(task)
    checked = check_packages(groups, request, workspace)
    results = {(package, result.invariant): result for package in checked for result in checked[package].results}
    for package in checked:
        state.reads.setdefault(package, {}).update(checked[package].reads)
    for batch, asked in later:
        state.ask(asked, request, root)
        results.update(((task.package, task.invariant.id), judge(task)) for task in batch)
    return {package: checked[package].row for package in checked}, results


def _has_old_error(package: PackageView, result: Result) -> bool:
    """Whether a result holds debt, or would under `enforce = "new"`."""
    invariant = catalogue()[result.invariant]
    if result.status is Status.FAIL and invariant.can_be_debt and package.workspace.policy.enforce != "new":
        (task,) = tasks_of(package, [invariant])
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
