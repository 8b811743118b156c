"""Checks many packages, in several processes when there are enough packages to gain from that."""

import os
from collections.abc import Hashable, Mapping
from typing import NamedTuple

from audit.engine.cache import Cache, Updates
from audit.engine.report import row_without_results
from audit.engine.request import Request
from audit.engine.state import ROW, state_of
from audit.engine.tasks import Task, queries_of
from audit.engine.verdict import judge
from audit.model import PackageReport, Result
from audit.policy.consent import Waiver
from audit.system import inputs
from audit.system.processes import can_fork, in_workers
from audit.system.reads import Reads, apart
from audit.views.package import PackageView, WorkspaceView

_PACKAGES_PER_WORKER = 5
_MOST_WORKERS = 8


class Work(NamedTuple):
    """What is left to do for a package. `row` is given if an earlier run's still holds."""

    row: PackageReport | None
    tasks: list[Task]


class PackageResults(NamedTuple):
    row: PackageReport
    results: list[Result]
    reads: dict[str, Reads]


class _WorkerSummary(NamedTuple):
    """A worker's additions to the run state, the cache and the inputs. Packages and repositories go by index."""

    settled: list[tuple[int, str]]
    used_waivers: set[Waiver]
    facts: dict[int, dict[str, Updates]]
    noted: list[tuple[inputs.Question, Hashable]]


def check_packages(
    groups: Mapping[PackageView, Work], request: Request, workspace: WorkspaceView
) -> dict[PackageView, PackageResults]:
    packages, state = list(groups), state_of(workspace)
    repositories = [view.references.repository for view in workspace.repositories]
    caches = {at: repository.memo for at, repository in enumerate(repositories) if isinstance(repository.memo, Cache)}

    def work(at: int) -> PackageResults:
        return _check(packages[at], groups[packages[at]], request)

    def summarise() -> _WorkerSummary:
        position = {package: at for at, package in enumerate(packages)}
        settled = [(position[package], name) for package, name in state.settled]
        facts = {at: cache.updates() for at, cache in caches.items()}
        return _WorkerSummary(settled, state.used_waivers, facts, inputs.noted_so_far())

    done: dict[int, PackageResults] = {}
    if (workers := _workers(request, sum(work.row is None for work in groups.values()))) > 1:
        # Check one package before forking, so that all workers inherit the facts that packages share.
        last = len(packages) - 1
        done[last] = work(last)
        for repository in repositories:
            repository.stop_processes()
        shared, summaries = in_workers(
            work, range(last), workers, summarise, request.progress("Checking packages", last)
        )
        done |= shared
        for settled, waivers, facts, noted in summaries:
            for question, answer in noted:
                inputs.note(question, answer)
            state.settled.update((packages[at], name) for at, name in settled)
            state.used_waivers |= waivers
            for at, updates in facts.items():
                caches[at].merge(updates)
    # The packages of a worker that failed are checked here, where the error can be raised.
    left = [at for at in range(len(packages)) if at not in done]
    with request.progress("Checking packages", len(left)) as advance:
        for at in left:
            done[at] = work(at)
            advance()
    return {package: done[at] for at, package in enumerate(packages)}


def _check(package: PackageView, work: Work, request: Request) -> PackageResults:
    judged = [apart(_judge, task) for task in work.tasks]
    row, of_row = (work.row, None) if work.row else apart(row_without_results, package, request)
    reads = {result.invariant: found for result, found in judged if found} | ({ROW: of_row} if of_row else {})
    return PackageResults(row, [result for result, _ in judged], reads)


def _judge(task: Task) -> Result:
    # A result that is reused stands for having no queries too, so what decides those is part of its reads.
    queries_of(task)
    return judge(task)


def _workers(request: Request, packages: int) -> int:
    if not can_fork():
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(request.jobs or cores, _MOST_WORKERS, packages // _PACKAGES_PER_WORKER)
