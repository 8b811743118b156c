"""Opens a workspace: its repositories, the policy that judges them, and the views."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from audit.engine.catalogue import catalogue
from audit.engine.repositories import Repositories, open_repositories
from audit.engine.request import Request, silently
from audit.engine.state import RunState
from audit.engine.threads import each
from audit.formats.paths import POLICY_FILE
from audit.git.repository import Repository
from audit.git.snapshot import Snapshot
from audit.model import Mode, Unverified
from audit.policy.repositories import repositories_in
from audit.policy.settings import Policy
from audit.policy.trust import only_proposes_policy, policy_from, policy_in
from audit.system import disk
from audit.views.package import RepositoryView, WorkspaceView
from audit.workspace.default_branch import named_in
from audit.workspace.layout import child_repositories, holds_repository, names_parent
from audit.workspace.references import References

_MOST_AT_ONCE = 4
_MOST_NAMED = 3


@contextmanager
def open_workspace(request: Request) -> Iterator[tuple[Path, WorkspaceView]]:
    """The root folder and the view of the workspace. Raises Refused if the workspace cannot be read."""
    with open_repositories(request) as repositories:
        yield repositories.root, view_of(request, repositories)


def view_of(request: Request, workspace: Repositories) -> WorkspaceView:
    # Git lists the files while the invariants are imported.
    invariants, (root, opened) = catalogue(), workspace
    top = opened("")
    discovered = child_repositories(root, top.worktree.repositories)

    def children_under(policy: Policy) -> dict[str, Repository]:
        listed = (folder for folder in repositories_in(policy.data) if holds_repository(root, folder))
        return {prefix: opened(prefix) for prefix in sorted({*discovered, *listed})}

    judges_push, suggested = request.mode is Mode.CHECK, _proposed_default_branch(top)
    first = References(top, suggested_branch=suggested, judges_push=judges_push)
    consult_remotes(request, [first])
    policy = _policy(request, first, children_under)
    repositories = {"": top} | children_under(policy)
    policy = policy._replace(doubt=policy.doubt or _missing_part(policy, repositories))
    bases = _given_bases(request, repositories)
    if policy.absent and request.changed and not request.packages:
        # Nobody has agreed to rules for the old code yet, so a change answers only for what it brings.
        policy = policy._replace(enforce="new")

    def references_of(prefix: str) -> References:
        # The policy was read from the top repository's default branch, so it cannot name another branch there.
        default = policy.workspace_text("default-branch") if prefix or policy.given else first.trusted.branch
        references = References(
            repositories[prefix],
            default,
            policy.workspace_list("release-branches"),
            bases.get(prefix),
            suggested_branch=first.trusted.branch if prefix else suggested,
            judges_push=judges_push,
        )
        if not prefix:
            references.inherit_remote(first)
        return references

    return WorkspaceView(
        policy,
        request.mode,
        request.day,
        request.scope,
        request.since_release or request.mode is Mode.RELEASE,
        request.description,
        invariants,
        {prefix: references_of(prefix) for prefix in repositories},
        RunState(),
        partial(_open_all, request),
        only_change=request.changed and not request.packages,
    )


def _missing_part(policy: Policy, repositories: dict[str, Repository]) -> str | None:
    """What this folder lacks of its workspace, and the cure."""
    files = repositories[""].worktree
    if policy.absent and names_parent(files):
        cure = "clone the parent that its workflow names and run `package-audit sync` there, or give --policy"
        return f"this repository belongs to a workspace whose policy is not here; {cure}"
    # Where the root has no policy of its own, --policy brings the parent's to a lone child.
    if policy.given and not files.is_file(POLICY_FILE):
        return None
    if not (absent := sorted(repositories_in(policy.data).keys() - repositories.keys())):
        return None
    more = f" and {len(absent) - _MOST_NAMED} more" if len(absent) > _MOST_NAMED else ""
    return f"the workspace lacks {', '.join(absent[:_MOST_NAMED])}{more} of its repositories; run `package-audit sync`"


def _given_bases(request: Request, repositories: dict[str, Repository]) -> dict[str, str]:
    """The repositories that `--base` applies to. Their branches need not have the same names."""
    if request.base is None:
        return {}
    start = disk.real(request.start)
    own = max((prefix for prefix, one in repositories.items() if start.is_relative_to(one.folder)), default="")
    if request.this_repository or len(repositories) == 1:
        return {own: request.base}
    having = [prefix for prefix, one in repositories.items() if one.resolve(request.base) or one.shallow]
    return dict.fromkeys(having or repositories, request.base)


def _open_all(request: Request, repositories: Sequence[RepositoryView]) -> None:
    def read(view: RepositoryView) -> Snapshot:
        view.references.repository.look_ahead()
        return view.tree

    # Reading one repository keeps four git processes busy.
    jobs = min(request.jobs or _MOST_AT_ONCE, _MOST_AT_ONCE)
    closed = [view for view in repositories if not view.is_open]
    # No progress bar: a terminal shows one at a time, and another may be on screen.
    each(read, closed, request._replace(jobs=jobs, progress=silently), "Reading repositories")


def consult_remotes(request: Request, repositories: Iterable[References]) -> None:
    releasing = request.mode is Mode.RELEASE
    if releasing or request.scope.remote:
        offline = request.scope.offline
        each(
            lambda references: references.consult_remote(releasing, offline),
            list(repositories),
            request,
            "Asking remotes",
        )


def _proposed_default_branch(repository: Repository) -> str | None:
    """The default branch that the policy on disk names. It is only a hint, since the change may have edited it."""
    with suppress(Unverified):
        if repository.worktree.is_file(POLICY_FILE):
            return repository.worktree.facts(named_in, POLICY_FILE)
    return None


def _policy(request: Request, references: References, children: Callable[[Policy], dict[str, Repository]]) -> Policy:
    repository, trusted = references.repository, references.trusted
    if request.policy is not None:
        return policy_from(request.start / request.policy, str(request.policy))
    if trusted.commit is None:
        return policy_in(repository.worktree, "local")
    if trusted.hidden:
        doubt = f"the trusted policy cannot be read: {trusted.hidden}"
        return policy_in(repository.snapshot(trusted.commit), "local")._replace(doubt=doubt)
    if request.mode is Mode.CHECK:
        # Merging a broken policy would stop every later run, so it is refused even before it is in force.
        policy_in(repository.worktree, "local")
    with suppress(Unverified):
        proposing = request.mode is Mode.CHECK
        if proposing and only_proposes_policy(repository.snapshot(references.fork), repository.worktree):
            proposed = policy_in(repository.worktree, trusted.trust)
            # Work in a child repository would ride along under rules that nobody has agreed to.
            if not _hold_work(children(proposed).values(), references):
                origin = f"{proposed.source.origin} (proposed)"
                return proposed._replace(source=proposed.source._replace(origin=origin))
    return policy_in(repository.snapshot(trusted.commit), trusted.trust)


def _hold_work(children: Iterable[Repository], parent: References) -> bool:
    """Whether a child has files that differ from where it left its default branch. Raises Unverified if unknown."""
    default = named_in(parent.repository.file_at(parent.trusted.commit or "HEAD", POLICY_FILE) or b"")
    for child in children:
        fork = References(child, default, suggested_branch=parent.trusted.branch, judges_push=True).fork
        if child.snapshot(fork).differences(child.worktree):
            return True
        child.stop_processes()
    return False
