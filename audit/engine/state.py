"""The state that builds up during a run. The engine changes it, and views only read it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from audit.engine.answers import answer_all
from audit.engine.request import Request
from audit.policy.consent import Waiver
from audit.remote.queries import Absent, Found, Query, Unreachable
from audit.system.reads import Reads
from audit.views.package import PackageView, WorkspaceView

ROW = ""
"""Stands in for an invariant's id, for the part of a package's row that is no result."""


class RunState:
    def __init__(self) -> None:
        self.audited: list[PackageView] = []
        self.candidates: dict[PackageView, str | None] = {}
        self.answers: dict[Query[Any], Found[Any] | Absent | Unreachable] = {}
        self.settled: set[tuple[PackageView, str]] = set()
        """Each package and invariant id whose check has run and left nothing unverified."""
        self.used_waivers: set[Waiver] = set()
        self.reads: dict[PackageView, dict[str, Reads]] = {}
        """The code files that each invariant has read for a package."""

    def ask(self, queries: Iterable[Query[Any]], request: Request, root: Path) -> None:
        """Get and keep the answers to the queries that have none yet."""
        if unanswered := [query for query in queries if query not in self.answers]:
            self.answers |= answer_all(unanswered, request, root)

    def is_unused(self, waiver: Waiver, package: PackageView) -> bool:
        """Whether the waiver's invariant has been fully checked on the package, and no finding matched the waiver."""
        return (package, waiver.invariant) in self.settled and waiver not in self.used_waivers


def state_of(workspace: WorkspaceView) -> RunState:
    """The writable state of the run that a workspace was opened for."""
    assert isinstance(workspace.run, RunState)
    return workspace.run
