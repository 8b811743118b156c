"""Runs one invariant on one package and makes a result of what it yields."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from audit import paths
from audit.model import Finding, Level, Refused, Result, Skipped, Status, Unverified, Verdict
from audit.queries import Query
from audit.views import Invariant, PackageView

_STATUS_BY_LEVEL = {Level.REVIEW: Status.REVIEW, Level.WARNING: Status.WARN, Level.DEBT: Status.WARN}


class Task(NamedTuple):
    invariant: Invariant
    package: PackageView
    settings: Mapping[str, Any]

    @property
    def level(self) -> Level:
        return Level(self.settings["level"]) if "level" in self.settings else self.invariant.level

    @property
    def excuse(self) -> str | None:
        """Why it does not run."""
        scope, name = self.package.workspace.scope, self.invariant.id
        if name in scope.skip or (scope.only and name not in scope.only):
            return "not selected"
        if self.level is Level.OFF:
            return "off in the policy"
        return "the root is not a package" if self.package.is_root and not self.invariant.root else None


class Outcome(NamedTuple):
    findings: list[Finding]
    unknown: list[str]
    skipped: str | None


def queries_of(task: Task) -> list[Query[Any]]:
    queries: list[Query[Any]] = []
    if task.invariant.needs and not task.excuse:
        # The check meets the same obstacle, and reports it.
        with suppress(Exception):
            queries.extend(task.invariant.needs(task.package, *task.invariant.arguments(task.settings)))
    return queries


def run(task: Task) -> Outcome:
    findings, unknown, skipped = [], [], None
    try:
        for item in task.invariant.check(task.package, *task.invariant.arguments(task.settings)):
            if isinstance(item, Unverified):
                unknown.append(str(item))
            else:
                findings.append(item)
    except Skipped as reason:
        skipped = str(reason)
    except Unverified as cause:
        unknown.append(str(cause))
    except Refused:
        raise
    except Exception as error:
        if os.environ.get("PACKAGE_AUDIT_DEBUG"):
            raise
        unknown.append(f"the invariant crashed with {type(error).__name__}: {error}; please report this")
    return Outcome(list(dict.fromkeys(findings)), list(dict.fromkeys(unknown)), skipped)


def judge(task: Task) -> Result:
    name, level, doubt = task.invariant.id, task.level, task.package.workspace.policy.doubt
    if excuse := task.excuse:
        return Result(name, level, Status.SKIPPED, excuse)
    outcome = run(task)
    unknown = outcome.unknown or ([doubt] if doubt and not outcome.skipped else [])
    findings = [finding._replace(level=level, fingerprint=fingerprint(task, finding)) for finding in outcome.findings]
    if not findings and not unknown:
        return Result(name, level, Status.SKIPPED if outcome.skipped else Status.PASS, outcome.skipped)
    reason = f"{unknown[0]} (and {len(unknown) - 1} more)" if len(unknown) > 1 else unknown[0] if unknown else None
    return Result(name, level, _status(findings, bool(unknown)), reason, _published(task, findings))


def fingerprint(task: Task, finding: Finding) -> str:
    """Holds neither line nor path. A fault in a file that packages inherit has one fingerprint in all of them."""
    repository = task.package.repository
    holder = repository.owner(finding.path) if finding.path is not None else None
    scope = f"/{repository.prefix}" if finding.shared else (holder or task.package).name
    text = "\0".join((task.invariant.id, scope, finding.subject))
    return hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()[:32]


def _published(task: Task, findings: list[Finding]) -> tuple[Finding, ...]:
    prefix, fix = task.package.repository.prefix, task.invariant.page["Fix"] if findings else ""
    fix = fix[:1].upper() + fix[1:]
    placed = (
        finding._replace(
            path=None if finding.path is None else paths.join(prefix, finding.path) or ".",
            fix=finding.fix or fix,
            context="",
        )
        for finding in findings
    )
    return tuple(sorted(placed, key=lambda finding: (finding.path or "", finding.line or 0, finding.subject)))


def _status(findings: list[Finding], unverified: bool) -> Status:
    levels = {finding.level for finding in findings}
    if Level.ERROR in levels:
        return Status.FAIL
    if unverified:
        return Status.UNVERIFIED
    return next((status for level, status in _STATUS_BY_LEVEL.items() if level in levels), Status.PASS)


def verdict_of(results: Iterable[Result]) -> Verdict:
    statuses = {result.status for result in results if result.level is Level.ERROR or result.status is Status.FAIL}
    if Status.FAIL in statuses:
        return Verdict.FAIL
    return Verdict.INCOMPLETE if Status.UNVERIFIED in statuses else Verdict.PASS
