from collections.abc import Iterator

from audit.model import Finding, Level, Mode, Unverified
from audit.views.declaration import invariant
from audit.views.package import PackageView
from audit.views.touch import changed_files


@invariant(level=Level.REVIEW, modes=(Mode.CHECK,), root=True, of_change=True)
def changed_gate(package: PackageView) -> Iterator[Finding | Unverified]:
    """Something that checks the code has changed, and the change is not known to be harmless.

    Why: no list of ways to switch a check off is complete. So every difference from the base in a checker's settings,
    flags and variables, or in the scripts and CI jobs that reach it, goes to a person unless it is shown to be
    harmless or stricter. What is shown to be weaker is left to `weakened-gate` and `lowered-threshold`.
    Fix: undo the edit if it was made to get a check to pass. Otherwise tell the reviewer why it is needed.
    Subject: `TOOL:SETTING` for a setting, flag or variable, and `PROGRAM:KEY` for what reaches a command, such as
    `pytest:if`.
    Skipped: outside git.
    Blind to: actions, presets and workflows from outside the repository, and the settings of the git host.
    """
    from invariants.quality.tool_settings.differences import may_matter

    # Code that is no setting matters only as a program that a job runs, and its own package answers for that.
    own = package.change.paths if package is package.repository.root else changed_files(package)
    if not own and not package.change.among(may_matter):
        return
    from invariants.quality.changed_gate.comparison import differences
    from invariants.quality.difference import Outcome

    for found in dict.fromkeys(differences(package)):
        if isinstance(found, Unverified):
            yield found
        elif found.outcome is Outcome.UNKNOWN:
            yield Finding(found.subject, found.message, found.path, found.line)
