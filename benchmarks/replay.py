"""Audits a repository's latest commits one by one, each against its parent, and prints the findings.

python -m benchmarks.replay CLONE INVARIANT[,INVARIANT] [--commits 200] [--extensions .php] [--policy FILE]
    [--touching REGEX] [--describe]

It reads the commits from git and checks nothing out.
"""

import gc
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from audit.engine.catalogue import catalogue
from audit.engine.request import Request
from audit.engine.selection import everything
from audit.engine.startup import open_workspace
from audit.engine.state import RunState
from audit.engine.tasks import Task, run
from audit.git.process import Git
from audit.git.snapshot import Snapshot
from audit.model import Finding, Scope
from audit.views.package import RepositoryView, WorkspaceView
from audit.views.touch import changed_files
from audit.workspace.references import References


class Replay:
    def __init__(self, workspace: WorkspaceView) -> None:
        self._workspace = workspace
        self.repository = workspace.top.references.repository
        self.git = Git(self.repository.folder, {"GIT_LITERAL_PATHSPECS": "0"})

    def commits(self, count: int, extensions: Sequence[str], touching: str | None = None) -> list[str]:
        """The latest that are no merge and add or edit a file with one of the extensions, the newest first."""
        files = [f"*{extension}" for extension in extensions]
        options = ("--no-merges", "--min-parents=1", "--full-history", "--diff-filter=AM", "--no-patch")
        lines = [f"-G{touching}"] if touching else []
        return self.git("log", *options, *lines, "--format=%H", f"-{count}", "HEAD", "--", *files).split()

    def view(self, commit: str, tree: Snapshot | None = None, description: str | None = None) -> RepositoryView:
        """The repository at a commit, or with `tree` in that commit's place, with the commit's parent as its base."""
        self.repository.forget_snapshots()
        references = References(self.repository, None)
        parent = self.repository.resolve(f"{commit}^")
        vars(references).update(at=commit, base=parent, fork=parent)
        state, snapshots = RunState(), {"": tree or self.repository.snapshot(commit)}
        workspace = self._workspace.renewed(
            references={"": references}, snapshots=snapshots, description=description, run=state
        )
        state.audited = everything(workspace)
        return workspace.top

    def findings(self, view: RepositoryView, invariant: str) -> list[Finding]:
        found = []
        for package in filter(changed_files, everything(view.workspace)):
            settings = view.workspace.policy.settings(package.identity).get(invariant, {})
            outcome = run(Task(catalogue()[invariant], package, settings))
            found += outcome.findings
            for cause in outcome.unknown:
                print(f"  unverified in {package.name}: {cause}")
        return list(dict.fromkeys(found))


@contextmanager
def replaying(clone: Path, policy: Path | None = None) -> Iterator[Replay]:
    # As in the command: nearly all that a run makes is kept.
    gc.set_threshold(1_000_000, 50, 50)
    request = Request(Path.cwd(), root=clone.resolve(), policy=policy, scope=Scope(offline=True))
    with open_workspace(request) as (_, workspace):
        yield Replay(workspace)


def show(commit: str, label: str, finding: Finding) -> None:
    print(f"{commit[:10]} {label} {finding.path}:{finding.line} {finding.message}", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("invariants", type=lambda text: text.split(","))
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--extensions", nargs="*", default=[])
    parser.add_argument("--touching", metavar="REGEX", help="only commits that add or remove a line that matches")
    parser.add_argument("--policy", type=Path)
    parser.add_argument("--describe", action="store_true", help="take each message as the description of its commit")
    arguments = parser.parse_args()
    with replaying(arguments.clone, arguments.policy) as replay:
        for commit in replay.commits(arguments.commits, arguments.extensions, arguments.touching):
            message = replay.git("log", "-1", "--format=%B", commit) if arguments.describe else None
            view = replay.view(commit, description=message)
            for invariant in arguments.invariants:
                for finding in replay.findings(view, invariant):
                    show(commit, invariant, finding)


if __name__ == "__main__":
    main()
