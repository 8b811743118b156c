"""Every program that a repository's scripts, targets, sessions and CI jobs run, found without running any."""

from audit import paths
from audit.git.snapshot import Snapshot
from audit.model import Unverified
from audit.views.command_walk import Commands, Invocation, Link, Walk
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.views.repository import RepositoryView
from audit.views.script_files import entry_files

__all__ = ["Commands", "Invocation", "Link", "commands_from", "holder", "invocations", "unread", "workplaces"]

_MANIFESTS = ("composer.json", "package.json", "pyproject.toml", "setup.py")


def invocations(package: PackageView, *programs: str) -> list[Invocation]:
    """The runs of these programs that start in the package or around it, and work in the package or around it."""
    return [
        run
        for folder in paths.upwards(package.folder)
        for program in programs
        for run in commands_from(package.repository, folder).by_program.get(program, ())
        if paths.within(package.folder, run.folder) or holder(package.tree, run.folder) == package.folder
    ]


@derived
def workplaces(package: PackageView) -> tuple[tuple[str, str], ...]:
    """The folder that each of its `invocations` starts from and the one that it works in. Many packages share these."""
    return tuple(
        (place, folder)
        for place in paths.upwards(package.folder)
        for folder in _folders_reached(package.repository, place)
        if paths.within(package.folder, folder) or holder(package.tree, folder) == package.folder
    )


@derived
def _folders_reached(repository: RepositoryView, place: str) -> list[str]:
    return sorted({run.folder for runs in commands_from(repository, place).by_program.values() for run in runs})


@derived
def holder(tree: Snapshot, path: str) -> str:
    """The nearest folder with a manifest. Unlike a search for packages, this does not list a whole commit."""
    return next((folder for folder in paths.upwards(path) if tree.find(folder, _MANIFESTS)), "")


def unread(package: PackageView) -> list[Unverified]:
    """Why `invocations` may lack some."""
    return [
        cause for place in paths.upwards(package.folder) for cause in commands_from(package.repository, place).unread
    ]


@derived
def commands_from(repository: RepositoryView, folder: str) -> Commands:
    """All that the scripts of one folder lead to. CI counts as the root's."""
    entries, walks = tuple(entry_files(repository.tree, folder)), _walks(repository.present, folder)
    # Between two releases most commits leave every script as it was.
    for walk in reversed(walks[-3:]):
        if walk.entries == entries and walk.holds_for(repository.tree):
            return walk.found
    walks.append(walk := Walk(repository, entries))
    return walk.start(folder)


@derived
def _walks(present: RepositoryView, folder: str) -> list[Walk]:
    return []
