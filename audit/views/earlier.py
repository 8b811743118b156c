"""The earlier states of a package that its thresholds, checks and changelog are compared with."""

from collections.abc import Callable, Iterator

from audit.ecosystems.catalogue import describe
from audit.formats import paths
from audit.git import history
from audit.model import Mode, Unverified
from audit.views.doubted_tags import surer_release, untagged_release
from audit.views.package import PackageView
from audit.workspace.folders import kinds_along

PathFilter = Callable[[str], bool]


def earlier_states(package: PackageView, matters: PathFilter) -> Iterator[tuple[str, PackageView] | Unverified]:
    """The package at its last release and at its base, oldest first, each with a label for messages.

    A release also gets each first-parent commit since the last release that changed a path that `matters`.
    A state that this clone lacks is yielded as an Unverified.
    """
    package.repository.require_git()
    present = package.repository is package.repository.present
    if not present and package.workspace.since_release:
        return
    seen = {package}
    # The base is compared with the last release too, which is how a rollout tells an old drop from a new one.
    for commits in (_release_commits(package, matters), _base_commits(package) if present else ()):
        try:
            for label, commit in commits:
                if (state := package.at(commit)) and state not in seen:
                    seen.add(state)
                    yield label, state
        except Unverified as unknown:
            yield unknown


def _base_commits(package: PackageView) -> Iterator[tuple[str, str]]:
    if package.workspace.mode is Mode.CHECK:
        references = package.repository.references
        # `--base` may widen the comparison, but the branch point always counts.
        yield from ((commit[:7], commit) for commit in (references.base, references.fork) if commit)


def _release_commits(package: PackageView, matters: PathFilter) -> Iterator[tuple[str, str]]:
    tag, references, mode = package.last_release, package.repository.references, package.workspace.mode
    today = package.within(package.repository.present)
    if today and mode is Mode.CHECK and (surer := surer_release(today)):
        yield surer
    if last := (tag.name, tag.commit) if tag else untagged_release(package):
        yield last
    if mode is Mode.RELEASE and references.head:
        steps = history.first_parent_steps(references.repository, last[1] if last else None, references.head)
        relevant = (step for step in steps if any(matters(path) and _may_use(package, path) for path in step.paths))
        commits = _with_package(package, [step.commit for step in relevant])
        yield from ((commit[:7], commit) for commit in reversed(commits))


def _may_use(package: PackageView, path: str) -> bool:
    """Whether a file may hold the package's settings: it is no fixture, not vendored, and not in a sibling package."""
    owner = package.repository.owner(path)
    if owner is None or not paths.within(package.folder, owner.folder):
        return False
    return {"fixture", "vendored"}.isdisjoint(kinds_along(paths.parent(paths.relative(path, package.folder))))


def _with_package(package: PackageView, commits: list[str]) -> list[str]:
    """The commits in which the package exists, of a list that runs from new to old.

    Past the first commit without it, only its own folder is checked, since searching for moved files is slow.
    """
    if package.manifest is None:
        return commits
    count = next((count for count, commit in enumerate(commits) if package.at(commit) is None), len(commits))
    place = (package.manifest.ecosystem, package.folder)
    return commits[:count] + [old for old in commits[count:] if describe(package.repository.at(old).tree, *place)]
