"""The frozen values that an audit produces, and the ways in which a check can decline to answer.

Values are named tuples throughout the project: they cost a fifth of a dataclass at import, which every run pays.
"""

from datetime import date
from enum import StrEnum
from typing import NamedTuple

NOT_SELECTED = "not selected"
"""The reason of a result that `--only` or `--skip` left out."""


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
    """One fault. An invariant gives the fields up to `detail`, and the engine fills in the rest."""

    subject: str
    """What a waiver names and the fingerprint is made of, so it holds no line number."""
    message: str
    path: str | None = None
    """Relative to the repository as an invariant gives it, and to the workspace root in a report."""
    line: int | None = None
    fix: str = ""
    """Defaults to the Fix line of the invariant's docstring."""
    shared: bool = False
    """The fault lies in the repository itself, as a tag does, so all packages that report it share a fingerprint."""
    context: str = ""
    """Nearby text, which tells the new finding from the old ones with the same fingerprint."""
    weight: int = 1
    """How many faults it stands for."""
    detail: tuple[str, ...] = ()
    """Lines to show below the message, such as the end of a command's output."""
    level: Level = Level.ERROR
    fingerprint: str = ""
    owners: tuple[str, ...] = ()


class Result(NamedTuple):
    """What one invariant says about one package. `level` is the one that the policy sets."""

    invariant: str
    level: Level
    status: Status
    reason: str | None = None
    findings: tuple[Finding, ...] = ()


class Bar(NamedTuple):
    """An effective threshold of a package, beside the policy's floor for it."""

    tool: str
    name: str
    value: str
    path: str
    floor: str | None = None
    margin: float | None = None
    """How much stricter than the floor it is. Below it, this is negative."""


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
    """An invariant, as far as a reader of the report needs to know it."""

    id: str
    family: str
    summary: str
    why: str
    blind_to: str


class Grant(NamedTuple):
    """A waiver in the policy."""

    invariant: str
    package: str
    subject: str
    reason: str
    expires: date
    signed: bool


class Advice(NamedTuple):
    """What the policy's advice command said. It has no bearing on any verdict."""

    command: str
    lines: tuple[str, ...] = ()
    """The answer or, after a failure, the end of the output."""
    failure: str | None = None
    left_out: tuple[str, ...] = ()
    """Changed files that were too large to be shown to it."""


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
    """A digest of the commits and the packages that the call meant, which all shards of one audit have in common."""
    advice: Advice | None = None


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
