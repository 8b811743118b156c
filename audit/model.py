"""The immutable values that an audit produces, and the exceptions with which a check declines to answer.

Values are named tuples throughout the project: they cost a fifth of a dataclass at import, which every run pays.
"""

from datetime import date
from enum import StrEnum
from typing import Any, NamedTuple

NOT_SELECTED = "not selected"
"""The reason of a result that `--only` or `--skip` left out."""
NOT_A_PACKAGE = "the root is not a package"
"""The reason of a root's result for an invariant that only packages have."""
UNSET = "none"
"""The value of a threshold that is not set."""


class Level(StrEnum):
    ERROR = "error"
    REVIEW = "review"
    WARNING = "warning"
    DEBT = "debt"
    WAIVED = "waived"
    OFF = "off"


class Status(StrEnum):
    FAIL = "fail"
    UNVERIFIED = "unverified"
    REVIEW = "review"
    WARN = "warn"
    PASS = "pass"
    SKIPPED = "skipped"


class Verdict(StrEnum):
    FAIL = "fail"
    INCOMPLETE = "incomplete"
    PASS = "pass"


class Mode(StrEnum):
    CHECK = "check"
    RELEASE = "release"


class Package(NamedTuple):
    """A package, or with kind "root" the files of a repository that belong to none."""

    kind: str
    name: str
    path: str
    ecosystem: str | None
    version: str | None
    private: bool


class Finding(NamedTuple):
    """One problem that an invariant found. The invariant sets the fields up to `degree`, and the engine the rest."""

    subject: str
    """A stable label for the problem, without a line number. Waivers and the fingerprint refer to it."""
    message: str
    path: str | None = None
    """Relative to the repository as an invariant gives it, and to the workspace root in a report."""
    line: int | None = None
    fix: str = ""
    """Defaults to the Fix line of the invariant's docstring."""
    shared: bool = False
    """True for a problem of the whole repository, such as a moved tag. All packages then report one fingerprint."""
    context: str = ""
    """Nearby source text, used to tell a new finding from old ones that have the same fingerprint."""
    weight: int = 1
    """The number of problems that this finding counts as."""
    detail: tuple[str, ...] = ()
    """Lines to show below the message, such as the end of a command's output."""
    degree: float | None = None
    """For a problem that can grow, such as a low threshold, a number that is higher the worse it is."""
    level: Level = Level.ERROR
    fingerprint: str = ""
    owners: tuple[str, ...] = ()
    is_new: bool = False
    """For a review or a warning, whether the change brought it."""
    extent: Any = None
    """What the invariant's `successors` needs to know of the problem. It is in no report."""


class Result(NamedTuple):
    """The outcome of one invariant on one package. `level` is the level that the policy sets for the invariant."""

    invariant: str
    level: Level
    status: Status
    reason: str | None = None
    findings: tuple[Finding, ...] = ()
    causes: tuple[str, ...] = ()
    """Every cause, if there are several and `reason` names only the first."""


class Bar(NamedTuple):
    """A threshold in force for a package, such as minimum coverage, with the lowest value that the policy allows."""

    tool: str
    name: str
    value: str
    path: str
    floor: str | None = None
    margin: float | None = None
    """How much stricter than the floor the value is. Negative if it is weaker."""
    cause: str | None = None
    """Why the value cannot be read."""


class PackageReport(NamedTuple):
    package: Package
    commit: str | None
    base: str | None
    last_release: str | None
    verdict: Verdict
    results: tuple[Result, ...]
    candidate: str | None = None
    tag: str | None = None
    thresholds: tuple[Bar, ...] = ()


class Scope(NamedTuple):
    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    shard: str | None = None
    run: bool = False
    remote: bool = False
    offline: bool = False
    require_approval: bool = False

    @property
    def blocking(self) -> tuple[Level, ...]:
        return (Level.ERROR, Level.REVIEW) if self.require_approval else (Level.ERROR,)


class PolicyOrigin(NamedTuple):
    origin: str
    digest: str
    trust: str


class Rule(NamedTuple):
    """The description of an invariant that a report includes."""

    id: str
    family: str
    summary: str
    why: str
    blind_to: str
    of_change: bool = False
    """Whether it looks only at what changed since the base."""


class Grant(NamedTuple):
    """A waiver from the policy, as a report lists it."""

    invariant: str
    package: str
    subject: str
    reason: str
    expires: date
    signed: bool


class Advice(NamedTuple):
    """The output of the policy's advice command. It never affects a verdict."""

    command: str
    lines: tuple[str, ...] = ()
    """The command's answer or, if it failed, the last lines of its output."""
    failure: str | None = None
    left_out: tuple[str, ...] = ()
    """Changed files that were too large to send to the command."""


class PlannedRelease(NamedTuple):
    name: str
    path: str
    from_: str | None
    """The version of the last release. None before the first."""
    to: str
    bump: str
    """The number that goes up (major, minor or patch), or else `prerelease` or `first`."""
    reasons: tuple[str, ...]
    after: tuple[str, ...]
    """The names of the planned releases that this one requires."""


class LeftBehind(NamedTuple):
    """A package whose constraint accepts the last release of a sibling, and not the planned one."""

    name: str
    path: str
    dependency: str
    constraint: str
    to: str


class Doubt(NamedTuple):
    """A package whose release may be missing from a plan, or may need a higher version."""

    name: str
    path: str
    cause: str


class ReleasePlan(NamedTuple):
    releases: tuple[PlannedRelease, ...]
    """In release order."""
    left_behind: tuple[LeftBehind, ...] = ()
    unverified: tuple[Doubt, ...] = ()


class Report(NamedTuple):
    tool: str
    mode: Mode
    as_of: date
    verdict: Verdict
    scope: Scope
    policy: PolicyOrigin
    packages: tuple[PackageReport, ...]
    reviewers: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    invariants: tuple[Rule, ...] = ()
    waivers: tuple[Grant, ...] = ()
    state: str = ""
    """A hash of the selected packages and their commits. It is equal in all shards of one audit."""
    advice: Advice | None = None
    adoptable: bool = False
    """Whether there is no policy, and there are old errors that a first one would set aside."""
    plan: ReleasePlan | None = None
    """What to release next. Only a full audit with `--all --since-release` works it out."""


class Refused(Exception):
    """The call, the policy or the workspace is wrong, so nothing was audited. The text gives cause and cure."""


class Skipped(Exception):
    """The check does not apply here. The text gives the reason."""


class Unverified(Exception):
    """The check could not be made. The text gives the cause and a cure."""


class Malformed(Unverified):
    """A file does not parse. Readers raise it without a path, and the snapshot adds that."""

    def __init__(self, cause: str, line: int | None = None, path: str | None = None) -> None:
        super().__init__(cause, line, path)
        self.cause, self.line, self.path = cause, line, path

    def __str__(self) -> str:
        place = f"{self.path or 'the file'}{f':{self.line}' if self.line else ''}"
        return f"{place} does not parse ({self.cause}); repair it"
