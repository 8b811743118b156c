"""Downgrades errors to debt under `enforce = "new"` or `"touched"`. Old errors are found by checking the base."""

from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import suppress

from audit.engine.affected import is_affected
from audit.engine.tasks import Outcome, Task, fingerprint, holder_of, run, tasks_of
from audit.formats import paths
from audit.model import Finding, Level, Skipped, Unverified
from audit.views.change import ChangeView
from audit.views.declaration import Phase
from audit.views.derived import derived
from audit.views.doubted_tags import untagged_release
from audit.views.package import PackageView
from audit.views.touch import changed_files, is_substantial


def rolled_out(task: Task, outcome: Outcome) -> Outcome:
    if task.level is not Level.ERROR or task.invariant.graded:
        outcome = outcome._replace(findings=_with_new_marked(task, outcome.findings))
    enforce = task.settings.get("enforce", task.package.workspace.policy.enforce)
    is_due = enforce == "always" or (enforce == "new" and not task.invariant.can_be_debt)
    if is_due or task.level is not Level.ERROR or not outcome.findings:
        return outcome
    try:
        debts = (_untouched if enforce == "touched" else _old)(task, outcome.findings)
    except Skipped:
        return outcome
    except Unverified as cause:
        debts, outcome = set(range(len(outcome.findings))), outcome._replace(unknown=[*outcome.unknown, str(cause)])
    return outcome._replace(findings=_as_debt(_with_growth(task, outcome.findings, debts), debts))


def _with_growth(task: Task, findings: list[Finding], debts: set[int]) -> list[Finding]:
    """Says of an error that counts several problems, as a baseline does, how many more they are than at the base."""
    growth = Counter[str]()
    counts_several = any(found.weight > 1 for at, found in enumerate(findings) if at not in debts)
    with suppress(Skipped, Unverified):
        if counts_several and (base := task.package.base):
            for found in run(task._replace(package=base)).findings:
                growth[_carried(task, base, found)] -= found.weight
    known = set(growth)
    for found in findings:
        growth[found.fingerprint] += found.weight
    return [
        found._replace(message=f"{found.message}, {more} more than before")
        if at not in debts and found.fingerprint in known and 0 < (more := growth[found.fingerprint]) < found.weight
        else found
        for at, found in enumerate(findings)
    ]


def _as_debt(findings: list[Finding], debts: set[int]) -> list[Finding]:
    return [found._replace(level=Level.DEBT) if at in debts else found for at, found in enumerate(findings)]


def _with_new_marked(task: Task, findings: list[Finding]) -> list[Finding]:
    """Sets `is_new` on the reviews and warnings that the base did not have. Under `--changed` old reviews are debt."""
    if all(finding.level is Level.ERROR for finding in findings):
        return findings
    try:
        if task.invariant.can_be_debt and task.invariant.phase is Phase.MAIN:
            old = _old(task, findings)
            if task.package.workspace.only_change and task.settings.get("enforce") != "always":
                findings = _as_debt(findings, {at for at in old if findings[at].level is Level.REVIEW})
        else:
            others = enumerate(() if task.invariant.of_change else findings)
            old = {at for at, finding in others if not _is_changed(task, finding)}
    except (Skipped, Unverified):
        return findings
    return [finding._replace(is_new=at not in old) for at, finding in enumerate(findings)]


def _is_changed(task: Task, finding: Finding) -> bool:
    """Whether a finding's file differs from the base. A file that git ignores always counts as changed."""
    package, path = task.package, finding.path
    if path is None or paths.escapes(path):
        return False
    if package.tree.is_file(path):
        return package.tree.blob(path) != package.base_repository.tree.blob(path)
    return package.tree.find(paths.parent(path), [paths.basename(path)]) is not None


def _untouched(task: Task, findings: list[Finding]) -> set[int]:
    if any(map(is_substantial, changed_files(task.package))):
        return set()
    return {
        at for at, found in enumerate(findings) if not (is_substantial(found.path or "") and _is_changed(task, found))
    }


def _old(task: Task, findings: list[Finding]) -> set[int]:
    package = task.package
    if not is_affected(package) and not any(_is_changed(task, finding) for finding in findings):
        return set(range(len(findings)))
    before = _moved_in(task, findings)
    untagged = untagged_release(package)
    if base := package.at(untagged[1]) if untagged else package.base:
        own = (found for found in run(task._replace(package=base)).findings if not _has_moved_out(package, base, found))
        before += [found._replace(fingerprint=_carried(task, base, found)) for found in own]
    budget = Counter[str]()
    for finding in before:
        budget[finding.fingerprint] += finding.weight
    old: set[int] = set()
    # Match the findings most like an old one first, so that those left over as errors are really the new ones.
    for likeness in _LIKENESSES:
        known = Counter(map(likeness, before))
        for at, finding in enumerate(findings):
            if at not in old and known[likeness(finding)] > 0 and budget[finding.fingerprint] >= finding.weight:
                known[likeness(finding)] -= 1
                budget[finding.fingerprint] -= finding.weight
                old.add(at)
    if task.invariant.successors and len(old) < len(findings) and budget.total():
        added = [finding for at, finding in enumerate(findings) if at not in old]
        restated = set(task.invariant.successors(_gone(before, findings, budget), added))
        old |= {at for at, finding in enumerate(findings) if finding in restated}
    return old


def _gone(before: list[Finding], findings: list[Finding], unmatched: Counter[str]) -> list[Finding]:
    """As many of the base's findings as are unmatched for each fingerprint: those least like one of today."""
    likeness, gone = _LIKENESSES[0], []
    today, unpaired = Counter(map(likeness, findings)), list[Finding]()
    for finding in before:
        today[likeness(finding)] -= 1
        if today[likeness(finding)] < 0:
            unpaired.append(finding)
    contexts = set(map(_LIKENESSES[1], findings))
    for finding in sorted(unpaired, key=lambda one: _LIKENESSES[1](one) in contexts):
        if unmatched[finding.fingerprint] > 0:
            unmatched[finding.fingerprint] -= 1
            gone.append(finding)
    return gone


def _moved_in(task: Task, findings: list[Finding]) -> list[Finding]:
    """The base's findings in the files that came from the root or went to it, if the same settings held for them."""
    package, then = task.package, task.package.base_repository
    held = {path for found in findings if (path := found.path) and package.tree.is_file(path)}
    added = {path for path in held if not then.tree.is_file(path)}
    if not added or task.invariant.of_change or not task.invariant.root:
        return []
    moves = {old: new for old, new in _moves(package.change).items() if new in added}
    moved: list[Finding] = []
    for origin in dict.fromkeys(filter(None, map(then.owner, moves))):
        earlier = tasks_of(origin, [task.invariant])[0]
        is_other = package.base is None or package.base.folder != origin.folder
        if is_other and not (origin.folder and package.folder) and earlier.settings == task.settings:
            own = (found for found in run(earlier).findings if holder_of(origin, found) is origin)
            moved += [found._replace(path=moves[found.path]) for found in own if found.path in moves]
    return [found._replace(fingerprint=fingerprint(task, found)) for found in moved]


def _has_moved_out(package: PackageView, base: PackageView, finding: Finding) -> bool:
    """Whether a finding at the base went with its file to the root or from it, and so is no longer this package's."""
    path = finding.path
    if (
        path is None
        or holder_of(base, finding) is not base
        or package.tree.is_file(path)
        or not base.tree.is_file(path)
    ):
        return False
    heir = package.repository.owner(new) if (new := _moves(package.change).get(path)) else None
    return heir is not None and heir.folder != package.folder and not (heir.folder and base.folder)


@derived
def _moves(change: ChangeView) -> dict[str, str]:
    """The new path of each moved file. One that was rewritten too is known by a name that no other such file has."""
    moves = {old: new for new, old in change.renamed.items()}
    removed = [path for path in change.removed if path not in moves]
    added = {paths.basename(path): path for path in change.added if path not in change.renamed}
    counts = Counter(paths.basename(path) for path in (*removed, *change.added) if path not in change.renamed)
    return moves | {
        path: added[name] for path in removed if (name := paths.basename(path)) in added and counts[name] == 2
    }


def _carried(task: Task, base: PackageView, finding: Finding) -> str:
    """The fingerprint that a finding at the base would have today, even if its package was renamed or moved."""
    is_own = finding.path is not None and holder_of(base, finding) is base
    return fingerprint(task, finding._replace(path=task.package.folder) if is_own else finding)


_LIKENESSES: tuple[Callable[[Finding], Hashable], ...] = (
    lambda finding: (finding.fingerprint, finding.path, finding.context),
    lambda finding: (finding.fingerprint, finding.context),
    lambda finding: (finding.fingerprint, finding.path),
    lambda finding: finding.fingerprint,
)
