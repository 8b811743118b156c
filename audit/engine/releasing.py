"""The pre-release check: which versions are meant, the audit of their commit, and the tags."""

from pathlib import Path

from audit.engine.auditing import audit
from audit.engine.opening import consult_remotes, open_workspace
from audit.engine.request import Request
from audit.engine.selection import find, repository_around, require_packages, select
from audit.git.tagging import create_tags, delete_tags
from audit.model import Refused, Report, Unverified, Verdict
from audit.views import PackageView, RepositoryView, WorkspaceView
from audit.views.release.candidate import is_pending, released_by, stated_version, tag_name


def release(request: Request, tag: bool = False) -> Report:
    request = request._replace(cache=False, as_of=None, scope=request.scope._replace(remote=True, run=True))
    with open_workspace(request) as (root, workspace):
        if request.at is not None:
            _go_to(request.at, request, root, workspace)
        require_packages(root, workspace)
        workspace.candidates = _candidates(request, root, workspace)
        report = audit(request, root, workspace, list(workspace.candidates))
        names = {package.identity: tag_name(package) for package in workspace.candidates}
        report = report._replace(packages=tuple(row._replace(tag=names[row.package]) for row in report.packages))
        if tag and report.verdict is Verdict.PASS:
            return report._replace(notes=(*report.notes, *_tag(list(workspace.candidates))))
        return report


def _split(word: str) -> tuple[str, str | None]:
    # The first character of a scoped npm name is an @ too.
    name, at, version = word[1:].rpartition("@")
    return (word[0] + name, version) if at and "/" not in version else (word, None)


def _go_to(revision: str, request: Request, root: Path, workspace: WorkspaceView) -> None:
    """Move the repositories that are being released to a commit. The others stay at their HEAD."""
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
        moved = RepositoryView(workspace, repository.prefix, references, references.repository.snapshot(references.at))
        workspace.replace(repository, moved)


def _candidates(request: Request, root: Path, workspace: WorkspaceView) -> dict[PackageView, str | None]:
    if request.pushed_tags:
        return dict(released_by(repository_around(request.start, root, workspace), request.pushed_tags))
    wanted: dict[PackageView, str | None] = {}
    for name, version in map(_split, request.packages):
        wanted |= dict.fromkeys(find(name, request.start, root, workspace), version)
    if not request.packages:
        found = workspace.packages if request.pending else select(request, root, workspace)
        wanted = dict.fromkeys(package for package in found if not package.is_root)
        if len(wanted) > 1 and not request.pending:
            raise Refused("Name the packages to release, as NAME or NAME@VERSION, or use --pending.")
    consult_remotes(request, dict.fromkeys(package.repository.references for package in wanted))
    if request.pending:
        return {package: stated_version(package) for package in wanted if is_pending(package)}
    return {
        package: stated_version(package) if given is None else given.removeprefix("v")
        for package, given in wanted.items()
    }


def _tag(packages: list[PackageView]) -> list[str]:
    """Create all the tags or none, and say how to push them."""
    wanted: dict[RepositoryView, dict[str, list[str]]] = {}
    for package in packages:
        if (name := tag_name(package)) and name not in package.repository.releases.local_tags:
            wanted.setdefault(package.repository, {}).setdefault(name, []).append(f"{package.name} {package.candidate}")
    done: list[RepositoryView] = []
    try:
        for repository, tags in wanted.items():
            messages = {name: "\n".join(released) for name, released in tags.items()}
            create_tags(repository.references.repository, repository.references.head or "HEAD", messages)
            done.append(repository)
    except BaseException as error:
        for repository in done:
            delete_tags(repository.references.repository, wanted[repository])
        if isinstance(error, Unverified):
            raise Refused(f"No tag was created: {error}.") from None
        raise
    return [_how_to_push(repository, list(tags)) for repository, tags in wanted.items()]


def _how_to_push(repository: RepositoryView, names: list[str]) -> str:
    remote, folder = repository.references.repository.remote, f"-C {repository.prefix} " if repository.prefix else ""
    push = f" Publish with `git {folder}push --atomic {remote} {' '.join(names)}`." if remote else ""
    return f"Tagged {', '.join(names)}.{push}"
