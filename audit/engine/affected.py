"""Whether a change affects a package, through its own files or through settings that it inherits."""

from audit.formats import paths
from audit.languages.syntax import dialect_of
from audit.pipelines.invocations import invocations
from audit.policy.trust import is_document
from audit.tools.programs import checker_programs
from audit.tools.thresholds.readings import deciding_files, matters
from audit.views.change import ChangeView
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from audit.views.touch import changed_files


def is_affected(package: PackageView) -> bool:
    """Whether the package's files changed, or a file that it ships, or settings that it may inherit."""
    if changed_files(package):
        return True
    outside = [
        glob for glob in (package.manifest.ships if package.manifest else ()) if not paths.within(glob, package.folder)
    ]
    return (
        any(
            _has_changed_settings(package.repository, package.change, folder)
            for folder in paths.upwards(package.folder)
        )
        or any(paths.covered(path, outside) for path in (package.change.paths if outside else ()))
        or _borrows_settings(package)
    )


def _borrows_settings(package: PackageView) -> bool:
    """Whether a changed file outside the package sets its thresholds or runs its checkers, now or at the base."""
    if not (changed := _possible_settings(package.change)):
        return False
    for state in filter(None, (package, package.base)):
        scripts = (link.path for run in invocations(state, *checker_programs()) for link in run.via)
        if not changed.isdisjoint(deciding_files(state)) or not changed.isdisjoint(scripts):
            return True
    return False


@derived
def _possible_settings(change: ChangeView) -> set[str]:
    return {path for path in change.among(matters) if not is_document(path)}


@derived
def _has_changed_settings(repository: RepositoryView, change: ChangeView, folder: str) -> bool:
    """Whether a file changed that may configure the packages in and below a folder. CI and scripts count as the top."""
    changed = [path for path in change.directly_in(folder) if not _is_automation(path)]
    if folder and repository.inventory.by_folder.get(folder):
        # A package's own source configures none of those that are nested in it.
        changed = [path for path in changed if matters(path) or not dialect_of(path) or "/." in path]
    return not all(map(is_document, changed if folder else [*changed, *change.among(_is_automation)]))


def _is_automation(path: str) -> bool:
    return path.startswith((".github/", ".ci/", ".gitlab/", "scripts/", "bin/"))
