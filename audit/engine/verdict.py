"""Turns the findings of an invariant into a result, and results into a verdict."""

from collections.abc import Iterable

from audit.engine.lessons import by_lesson, citing_lessons
from audit.engine.rollout import rolled_out
from audit.engine.state import state_of
from audit.engine.tasks import Task, fingerprint, run
from audit.engine.waivers import waived
from audit.formats import paths
from audit.model import Finding, Level, Result, Scope, Status, Verdict
from audit.system import inputs
from audit.views.owners import owners_of

_STATUS_BY_LEVEL = {Level.REVIEW: Status.REVIEW, Level.WARNING: Status.WARN, Level.DEBT: Status.WARN}


def judge(task: Task) -> Result:
    name, level, workspace = task.invariant.id, task.level, task.package.workspace
    if skip_reason := task.skip_reason:
        return Result(name, level, Status.SKIPPED, skip_reason)
    outcome = run(task)
    if not outcome.unknown:
        state_of(workspace).settled.add((task.package, name))
    if workspace.policy.doubt and not outcome.skipped:
        outcome.unknown.append(workspace.policy.doubt)
    groups = by_lesson(task, outcome.findings)
    level = min((part.level for part, _ in groups), key=list(Level).index)
    left_out = ", and ".join(outcome.left_out) or None
    if not outcome.findings and not outcome.unknown:
        return Result(name, level, Status.SKIPPED if outcome.skipped else Status.PASS, outcome.skipped or left_out)
    findings, unknown = list[Finding](), outcome.unknown
    for part, found in groups:
        rolled = rolled_out(part, outcome._replace(findings=_levelled(part, found), unknown=unknown))
        findings, unknown = findings + rolled.findings, rolled.unknown
    findings, unknown, *_ = waived(task, outcome._replace(findings=findings, unknown=unknown))
    if unknown := list(dict.fromkeys(unknown)):
        inputs.spoil()
    reason = f"{unknown[0]} (and {len(unknown) - 1} more)" if len(unknown) > 1 else unknown[0] if unknown else None
    reason = "; ".join(filter(None, [reason, left_out])) or None
    causes = (*unknown, *outcome.left_out) if len(unknown) > 1 else ()
    return Result(name, level, status_of(findings, bool(unknown)), reason, _published(task, findings), causes)


def _levelled(task: Task, findings: list[Finding]) -> list[Finding]:
    is_graded = task.invariant.graded and "level" not in task.settings
    return [
        finding._replace(level=finding.level if is_graded else task.level, fingerprint=fingerprint(task, finding))
        for finding in findings
    ]


def _published(task: Task, findings: list[Finding]) -> tuple[Finding, ...]:
    prefix, fix = task.package.repository.prefix, task.invariant.page["Fix"] if findings else ""
    fix = fix[:1].upper() + fix[1:]
    placed = (
        finding._replace(
            path=None if finding.path is None else paths.join(prefix, finding.path) or ".",
            context="",
            extent=None,
            owners=owners_of(task.package, finding),
        )
        for finding in (citing_lessons(task, found._replace(fix=found.fix or fix)) for found in findings)
    )
    return tuple(sorted(placed, key=lambda finding: (finding.path or "", finding.line or 0, finding.subject)))


def status_of(findings: Iterable[Finding], unverified: bool) -> Status:
    levels = {finding.level for finding in findings}
    if Level.ERROR in levels:
        return Status.FAIL
    if unverified:
        return Status.UNVERIFIED
    return next((status for level, status in _STATUS_BY_LEVEL.items() if level in levels), Status.PASS)


def verdict_of(results: Iterable[Result], scope: Scope) -> Verdict:
    statuses = {result.status for result in results if result.level in scope.blocking or result.status is Status.FAIL}
    if Status.FAIL in statuses:
        return Verdict.FAIL
    return Verdict.INCOMPLETE if Status.UNVERIFIED in statuses else Verdict.PASS
