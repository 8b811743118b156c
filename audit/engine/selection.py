"""Selects the packages to audit from the command's arguments and the current folder."""

import os
from contextlib import suppress
from pathlib import Path

from audit.ecosystems.catalogue import ECOSYSTEMS, MANIFEST_NAMES, is_manifest
from audit.engine.affected import is_affected
from audit.engine.catalogue import catalogue
from audit.engine.request import Request
from audit.engine.tasks import tasks_of
from audit.formats import paths
from audit.formats.spelling import did_you_mean
from audit.git.process import decode
from audit.model import Refused, Skipped, Unverified
from audit.system import disk
from audit.views.departures import departures
from audit.views.package import PackageView, RepositoryView, WorkspaceView
from audit.workspace.tags import short_name


def require_packages(root: Path, workspace: WorkspaceView) -> None:
    if not any(repository.packages for repository in workspace.repositories):
        if doubt := workspace.policy.doubt:
            raise Refused(f"No package in {root}: {doubt}.")
        left = sum(len(repository.decisions) for repository in workspace.repositories)
        hint = "`package-audit list` says why each manifest was left out" if left else "Name the workspace with --root"
        raise Refused(f"No package in {root}: looked for {', '.join(MANIFEST_NAMES)}. {hint}.")


def everything(workspace: WorkspaceView) -> list[PackageView]:
    """All packages, plus the root of each repository that has or had files outside packages, or lost a package."""
    views = []
    for repository in workspace.repositories:
        root = repository.root
        if root.is_root and (root.files or _lost_packages(root) or _lost_files(root)):
            views.append(root)
        views += repository.packages
    return views


def _lost_packages(root: PackageView) -> bool:
    with suppress(Skipped, Unverified):
        return bool(departures(root))
    return False


def _lost_files(root: PackageView) -> bool:
    with suppress(Skipped, Unverified):
        return any(root.base_repository.owner(path) is root.base for path in root.change.removed)
    return False


def select(request: Request, root: Path, workspace: WorkspaceView) -> list[PackageView]:
    """The packages that `check` audits."""
    if request.packages:
        chosen = [view for word in request.packages for view in find(word, request.start, root, workspace)]
    else:
        here = _relative(request.start, root)
        chosen = _around(here, workspace) if here and not (request.all or request.changed) else []
    if not (chosen := list(dict.fromkeys(chosen))):
        workspace.preload(workspace.repositories)
        if not workspace.policy.doubt:
            require_packages(root, workspace)
        chosen = everything(workspace)
    _require_invariants(request, chosen)
    chosen = within_reach(chosen, request, root, workspace)
    # A proposed policy bears on every package, in whichever repository.
    return [view for view in chosen if _changed(view)] if request.changed and not workspace.policy.proposed else chosen


def within_reach(views: list[PackageView], request: Request, root: Path, workspace: WorkspaceView) -> list[PackageView]:
    """The packages that are left when the request is for one repository only."""
    if not (request.staged or request.this_repository):
        return views
    own = repository_around(request.start, root, workspace)
    others = [view for view in views if view.repository is not own]
    if others and request.packages and request.this_repository:
        raise Refused(f"{others[0].name} is in another repository, which --this-repository leaves out.")
    return [view for view in views if view.repository is own]


def _require_invariants(request: Request, packages: list[PackageView]) -> None:
    """Refuse an `--only` or a `--skip` that leaves nothing to run, since the empty audit would pass."""
    only, skip = request.scope.only, request.scope.skip
    if not only and not skip:
        return
    for name in only:
        if request.mode not in catalogue()[name].modes:
            raise Refused(f"{name} judges a release, and `check` never runs it. Use `package-audit release`.")
    left = [catalogue()[name] for name in only or catalogue() if name not in skip]
    if not (left := [invariant for invariant in left if request.mode in invariant.modes]):
        raise Refused("--skip leaves no invariant to run.")
    if all(task.skip_reason for package in packages for task in tasks_of(package, left)):
        names = ", ".join(invariant.id for invariant in left)
        raise Refused(f"Nothing would run: the policy has {names} off for these packages. Set a `level` there.")


def find(word: str, start: Path, root: Path, workspace: WorkspaceView) -> list[PackageView]:
    """The packages that a name, a short name or a folder stands for."""
    named = [package for ecosystem in ECOSYSTEMS for package in workspace.named(ecosystem, word)]
    if named:
        return named
    places = [_relative(place, root) for place in (start / word, root / word) if disk.exists(place)]
    for place in [*places, paths.join("", word)]:
        if place is None:
            continue
        near = (
            one for one in workspace.repositories if paths.within(place, one.prefix) or paths.within(one.prefix, place)
        )
        below = [package for repository in near for package in _below(place, repository)]
        exact = [package for package in below if package.identity.path == (place or ".")]
        if found := exact or below or (_around(place, workspace) if place in places else []):
            return found
    short = [
        package
        for package in workspace.packages
        if word.lower() in (short_name(package.name).lower(), paths.basename(package.identity.path).lower())
    ]
    if len(short) > 1:
        raise Refused(f"{word} could mean {' or '.join(package.name for package in short[:5])}. Give the full name.")
    if not short:
        require_packages(root, workspace)
        raise Refused(_unknown(word, places, workspace))
    return short


def _unknown(word: str, places: list[str | None], workspace: WorkspaceView) -> str:
    for repository in workspace.repositories:
        for manifest, _, reason in repository.decisions:
            if manifest.name == word or paths.join(repository.prefix, manifest.folder) in places:
                return f"{word} is not audited as a package ({reason}). The policy's workspace.include can add it."
    if None in places:
        return f"{word} lies outside the workspace. Run from inside it, or name its workspace with --root."
    hint = did_you_mean(word, (package.name for package in workspace.packages), "`package-audit list` shows them.")
    return f"There is no package {word}.{hint}"


def _relative(place: Path, root: Path) -> str | None:
    real = disk.real(place)
    if not real.is_relative_to(root):
        return None
    return paths.join("", decode(os.fsencode(real.relative_to(root).as_posix())))


def repository_around(start: Path, root: Path, workspace: WorkspaceView) -> RepositoryView:
    return repository_at(_relative(start, root) or "", workspace)


def repository_at(place: str, workspace: WorkspaceView) -> RepositoryView:
    return max(
        (repository for repository in workspace.repositories if paths.within(place, repository.prefix)),
        key=lambda repository: len(repository.prefix),
    )


def _around(place: str, workspace: WorkspaceView) -> list[PackageView]:
    repository = repository_at(place, workspace)
    owner = repository.owner("" if place == repository.prefix else paths.relative(place, repository.prefix))
    if owner is None or owner.is_root:
        return _below(place, repository)
    return [package for package in repository.packages if package.folder == owner.folder]


def _below(place: str, repository: RepositoryView) -> list[PackageView]:
    return [package for package in repository.packages if paths.within(package.identity.path, place)]


def _changed(package: PackageView) -> bool:
    """Whether the package's files or inherited settings changed. If that cannot be determined, it counts as changed."""
    with suppress(Skipped, Unverified):
        return is_affected(package) or _answers_for_departure(package)
    return True


def _answers_for_departure(package: PackageView) -> bool:
    """Whether this is the root and a package was removed, which the root reports whoever now owns the files."""
    if package is not package.repository.root:
        return False
    return bool(package.change.among(is_manifest)) and _lost_packages(package)
