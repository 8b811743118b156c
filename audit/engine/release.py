"""Audits a release: picks the packages and versions, and checks the commit that would be tagged."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from audit.ecosystems.manifest import Manifest
from audit.engine.answers import answer_all
from audit.engine.candidate import is_pending, released_by, stated_version, tag_name
from audit.engine.plan import audit
from audit.engine.request import Request
from audit.engine.selection import find, repository_around, require_packages, select, within_reach
from audit.engine.startup import consult_remotes, open_workspace
from audit.engine.state import state_of
from audit.engine.threads import each
from audit.gates import runs
from audit.git import origin
from audit.model import Refused, Report, Unverified, Verdict
from audit.views.package import PackageView, RepositoryView, WorkspaceView
from audit.workspace.references import References

_MOST_AUDITS = 3


def release(request: Request) -> Report:
    with audited_release(request, tagging=False) as (report, _):
        return report


@contextmanager
def audited_release(request: Request, tagging: bool) -> Iterator[tuple[Report, WorkspaceView]]:
    """Audit a release. Gates can take an hour, so the audit is repeated if a remote has changed in the meantime."""
    request = request._replace(cache=False, as_of=None, scope=request.scope._replace(remote=True, run=True))
    earlier: WorkspaceView | None = None
    for _ in range(_MOST_AUDITS):
        with open_workspace(request) as (root, workspace):
            if request.at is not None:
                workspace = _at_revision(request.at, request, root, workspace)
            if not workspace.policy.doubt:
                require_packages(root, workspace)
            if earlier is None:
                state_of(workspace).candidates = _candidates(request, root, workspace)
            else:
                _resume(request, earlier, workspace)
            report = audit(request, root, workspace, list(workspace.candidates))
            names = {package.identity: tag_name(package) for package in workspace.candidates}
            report = report._replace(packages=tuple(row._replace(tag=names[row.package]) for row in report.packages))
            gated = earlier is None and any(query.service == runs.SERVICE for query in workspace.answers)
            ask_again = report.verdict is Verdict.PASS and (tagging or gated or earlier is not None)
            if not (ask_again and _outdated(request, root, workspace, lookups=gated)):
                yield report, workspace
                return
            earlier = workspace
    raise Refused(f"The remote moved during each of {_MOST_AUDITS} audits, so there is no verdict. Run it again.")


def _outdated(request: Request, root: Path, workspace: WorkspaceView, lookups: bool) -> bool:
    """Whether a git remote or, with `lookups`, a registry or GitHub now answers differently than during the audit."""
    before = {query: answer for query, answer in workspace.answers.items() if query.service != runs.SERVICE}
    if lookups and answer_all(before, request, root) != before:
        return True
    asked = [view.references for view in workspace.repositories if view.references.reached_remote]
    return any(each(_moved, asked, request, "Asking remotes again"))


def _moved(references: References) -> bool:
    """Whether the remote's tags or the branches that releases come from have changed, or may have."""

    def bearing(refs: origin.Advertised) -> origin.Advertised:
        default = references.trusted.branch
        lines = {
            name: tip for name, tip in refs.branches.items() if name == default or references.is_release_branch(name)
        }
        return refs._replace(branches=lines)

    repository, before = references.repository, references.reached_remote
    if before is None or repository.remote is None:
        return False
    try:
        return bearing(origin.advertised(repository, repository.remote)) != bearing(before)
    except Unverified:
        return True


def _resume(request: Request, earlier: WorkspaceView, workspace: WorkspaceView) -> None:
    """Reuse the release candidates and the gate results of an earlier audit of the same commits."""
    packages = {package.identity.path: package for package in workspace.packages}
    state = state_of(workspace)
    for old, version in earlier.candidates.items():
        new = packages.get(old.identity.path)
        if new is None or new.repository.references.head != old.repository.references.head:
            raise Refused(f"{old.name} is no longer at the commit that was audited. Run the release again.")
        state.candidates[new] = version
    consult_remotes(request, dict.fromkeys(package.repository.references for package in workspace.candidates))
    state.answers |= {query: answer for query, answer in earlier.answers.items() if query.service == runs.SERVICE}


def _split(word: str) -> tuple[str, str | None]:
    # The first character of a scoped npm name is an @ too.
    name, at, version = word[1:].rpartition("@")
    return (word[0] + name, version) if at and "/" not in version else (word, None)


def _at_revision(revision: str, request: Request, root: Path, workspace: WorkspaceView) -> WorkspaceView:
    """A new view in which the repositories being released are at a commit. The others stay at their HEAD."""
    moving = list(workspace.repositories)
    if request.pushed_tags:
        moving = [repository_around(request.start, root, workspace)]
    elif len(moving) > 1:
        chosen = select(request._replace(packages=tuple(_split(word)[0] for word in request.packages)), root, workspace)
        moving = list(dict.fromkeys(package.repository for package in chosen if not package.is_root))
    consult_remotes(request, [repository.references for repository in moving])
    for repository in moving:
        references = repository.references
        references.pushed = dict(request.pushed_branches)
        references.at = references.repository.resolve(revision)
        if references.at is None:
            raise Refused(f"--at {revision} names no commit in {references.repository.folder.name}. Fetch it.")
    return workspace.renewed()


def _released_as(name: str, start: Path, root: Path, workspace: WorkspaceView) -> list[PackageView]:
    """The packages that a name stands for. A root that replaces the packages below it ships them, so they come too."""
    try:
        named = find(name, start, root, workspace)
        wholes = [(package.repository, package.manifest) for package in named if package.manifest]
    except Refused:
        # A root with no code of its own is no package, and stands for its parts alone.
        roots = ((one, found.manifest) for one in workspace.repositories for found in one.decisions)
        named, wholes = [], [(one, manifest) for one, manifest in roots if manifest.name == name]
        if not _parts(wholes):
            raise
    return [*named, *_parts(wholes)]


def _parts(wholes: list[tuple[RepositoryView, Manifest]]) -> list[PackageView]:
    roots = ((repository, manifest) for repository, manifest in wholes if not manifest.folder and not manifest.private)
    return [package for repository, root in roots for package in repository.packages if package.name in root.replaces]


def _candidates(request: Request, root: Path, workspace: WorkspaceView) -> dict[PackageView, str | None]:
    if request.pushed_tags:
        return dict(released_by(repository_around(request.start, root, workspace), request.pushed_tags))
    wanted: dict[PackageView, str | None] = {}
    for name, version in map(_split, request.packages):
        wanted |= dict.fromkeys(_released_as(name, request.start, root, workspace), version)
    if not request.packages:
        found = workspace.packages if request.pending else select(request, root, workspace)
        wanted = dict.fromkeys(package for package in found if not package.is_root)
        if len(wanted) > 1 and not request.pending:
            raise Refused("Name the packages to release, as NAME or NAME@VERSION, or use --pending.")
    wanted = {package: wanted[package] for package in within_reach(list(wanted), request, root, workspace)}
    consult_remotes(request, dict.fromkeys(package.repository.references for package in wanted))
    if request.pending:
        return {package: stated_version(package) for package in wanted if is_pending(package)}
    return {
        package: stated_version(package) if given is None else given.removeprefix("v")
        for package, given in wanted.items()
    }
