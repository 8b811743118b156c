"""One invariant on one package: whether it runs, what it needs, and what it yields."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from audit.formats import paths
from audit.model import NOT_A_PACKAGE, NOT_SELECTED, Finding, Level, Refused, Skipped, Unverified
from audit.remote.queries import Query
from audit.system import inputs
from audit.views.declaration import Invariant
from audit.views.package import PackageView


class Task(NamedTuple):
    invariant: Invariant
    package: PackageView
    settings: Mapping[str, Any]

    @property
    def level(self) -> Level:
        given = self.settings.get("level")
        return Level(given) if given else self.invariant.level_in(self.package.workspace.mode)

    @property
    def skip_reason(self) -> str | None:
        """Why the invariant does not run on this package, or None if it runs."""
        scope, name = self.package.workspace.scope, self.invariant.id
        if name in scope.skip or (scope.only and name not in scope.only):
            return NOT_SELECTED
        if self.level is Level.OFF:
            return "off in the policy"
        return NOT_A_PACKAGE if self.package.is_root and not self.invariant.root else None


class Outcome(NamedTuple):
    findings: list[Finding]
    unknown: list[str]
    skipped: str | None
    left_out: tuple[str, ...] = ()


def tasks_of(package: PackageView, invariants: list[Invariant]) -> list[Task]:
    settings = package.workspace.policy.settings(package.identity)
    return [Task(invariant, package, settings.get(invariant.id, {})) for invariant in invariants]


def queries_of(task: Task) -> list[Query[Any]]:
    queries: list[Query[Any]] = []
    if task.invariant.needs and not task.skip_reason:
        # The check itself will fail in the same way, and report the cause.
        with suppress(Exception):
            queries.extend(task.invariant.needs(task.package, *task.invariant.arguments(task.settings)))
    return queries


def run(task: Task) -> Outcome:
    findings, unknown, skipped, left_out = [], [], None, []
    try:
        for item in task.invariant.check(task.package, *task.invariant.arguments(task.settings)):
            if isinstance(item, Unverified):
                unknown.append(str(item))
            elif isinstance(item, Skipped):
                left_out.append(str(item))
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
    if unknown:
        # The cause may pass without a trace in the inputs.
        inputs.spoil()
    return Outcome(list(dict.fromkeys(findings)), list(dict.fromkeys(unknown)), skipped, tuple(left_out))


def holder_of(package: PackageView, finding: Finding) -> PackageView:
    """The package that a finding is charged to: this one, or the package or root whose settings it inherits."""
    if finding.path is not None and paths.escapes(finding.path):
        return package.workspace.top.root
    if finding.shared:
        return package.repository.root
    holder = None if finding.path is None else package.repository.owner(finding.path)
    return package if holder is None or holder.folder == package.folder else holder


def _name_in_fingerprints(package: PackageView) -> str:
    """A root that replaces the packages below it goes by its path, whether or not it is a package itself."""
    replaces = package.manifest and package.manifest.replaces and not package.folder
    return package.identity.path if replaces and len(package.repository.packages) > 1 else package.name


def fingerprint(task: Task, finding: Finding) -> str:
    """A finding's id, independent of line and path. A problem that several packages inherit has the same id in all."""
    holder = holder_of(task.package, finding)
    first = holder.repository.owner(holder.folder) or holder
    # Two packages in one folder share its files, and so the faults in them.
    name = _name_in_fingerprints(first if finding.path is not None else holder)
    text = "\0".join((task.invariant.id, name, finding.subject))
    return hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()[:32]
