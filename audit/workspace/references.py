"""The trusted commit and the base of a repository."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from audit import paths
from audit.git import history, origin
from audit.git.origin import Advertised
from audit.git.repository import Ref, Repository
from audit.model import Refused, Unverified

_RELEASE_BRANCH = re.compile(
    r"(?:[\w-]+-)?(?:releases?|maintenance|maint|stable|support|lts)(?:/.+|-v?\d.*)"
    r"|v?\d+(?:\.(?:\d+|x))*(?:[-_](?:main|master|maintenance|stable|lts))?|stable"
)
_TARGET_VARIABLES = ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME")


class Trusted(NamedTuple):
    branch: str | None
    commit: str | None
    trust: str
    hidden: str | None = None
    """Why the real trusted commit is out of sight, if it is. `commit` is then a stand-in."""


class References:
    """`at` is the commit under audit where that is not HEAD."""

    def __init__(
        self,
        repository: Repository,
        default_branch: str | None = None,
        release_branches: tuple[str, ...] = (),
        given_base: str | None = None,
    ) -> None:
        self.repository = repository
        self._default_branch, self._release_branches, self._given_base = default_branch, release_branches, given_base
        self._advertised: Advertised | Unverified | None = None
        self.at: str | None = None
        self.pushed: dict[str, str] = {}
        """The branches that go along in the push that is being judged."""

    @property
    def head(self) -> str | None:
        return self.at or self.repository.head

    def consult_remote(self, fetch: bool, offline: bool) -> None:
        """Ask the remote for its refs. This comes before any other question, whose answers it changes."""
        remote = self.repository.remote
        if remote is None or self._advertised is not None:
            return
        try:
            if offline:
                raise Unverified("--offline keeps the remote from being asked; run without it")
            self._advertised = origin.advertised(self.repository, remote)
            if fetch:
                origin.fetch(self.repository, remote)
        except Unverified as error:
            self._advertised = error
        for name in ("branches", "trusted"):
            vars(self).pop(name, None)

    def inherit_remote(self, other: "References") -> None:
        self._advertised = other._advertised

    def require_remote(self) -> None:
        """Raise Unverified if the remote was to be asked and gave no answer."""
        if isinstance(self._advertised, Unverified):
            raise Unverified(str(self._advertised))

    @property
    def reached_remote(self) -> Advertised | None:
        return self._advertised if isinstance(self._advertised, Advertised) else None

    @cached_property
    def branches(self) -> Mapping[str, str]:
        """The remote-tracking branches with their tips or, while nothing was ever fetched, the local ones."""
        refs = self._tracking or self.repository.refs_under("refs/heads/")
        # A tracking ref outlives its branch, and anyone can write one.
        real = self.reached_remote.branches if self.reached_remote and self._tracking else refs
        return {name: ref.commit for name, ref in refs.items() if name != "HEAD" and name in real}

    @property
    def _tracking(self) -> dict[str, Ref]:
        remote = self.repository.remote
        return self.repository.refs_under(f"refs/remotes/{remote}/") if remote else {}

    def is_release_branch(self, name: str) -> bool:
        if self._release_branches:
            return paths.covered(name, self._release_branches)
        return _RELEASE_BRANCH.fullmatch(name) is not None

    @property
    def release_lines(self) -> dict[str, str]:
        """The default branch and the release branches, with their tips."""
        default, branches = self.trusted.branch, {**self.branches, **self.pushed}
        return {name: tip for name, tip in branches.items() if name == default or self.is_release_branch(name)}

    @cached_property
    def trusted(self) -> Trusted:
        repository, remote = self.repository, self.repository.remote
        pointer = (repository.symbolic(f"refs/remotes/{remote}/HEAD") or "").removeprefix(f"refs/remotes/{remote}/")
        announced = self.reached_remote.default_branch if self.reached_remote else None
        names = (announced, pointer, "main", "master", self._default_branch)
        name = next((name for name in names if name in self.branches), None)
        if self._tracking and name:
            return Trusted(name, self.branches[name], "remote")
        fetched = any(ref.startswith("refs/remotes/") for ref in repository.refs) or repository.shallow
        if remote and (fetched or (repository.head and not repository.branch and not name)):
            cure = f"git fetch {remote} '+refs/heads/*:refs/remotes/{remote}/*' && git remote set-head {remote} --auto"
            return Trusted(None, repository.head, "local", f"this clone lacks the default branch; run `{cure}`")
        if name:
            return Trusted(name, self.branches[name], "local")
        return Trusted(repository.branch, repository.head, "local")

    @property
    def unshallow(self) -> str:
        return "this clone is shallow; run `git fetch --unshallow --tags`"

    @cached_property
    def fork(self) -> str | None:
        """Where the work under audit left the branch that it is meant for. None before the first commit."""
        if self.trusted.hidden:
            raise Unverified(self.unshallow if self.repository.shallow else self.trusted.hidden)
        if self.head is None or self.trusted.commit is None:
            return None
        target = next((name for variable in _TARGET_VARIABLES if (name := os.environ.get(variable))), None)
        own = self.repository.branch
        name = target if target in self.branches else own if own and self.is_release_branch(own) else None
        return self._merge_base(self.head, self.branches.get(name or "", self.trusted.commit))

    @cached_property
    def base(self) -> str | None:
        if self._given_base is None or self.head is None:
            return self.fork
        given = self.repository.resolve(self._given_base)
        if given is None and self.repository.shallow:
            raise Unverified(self.unshallow)
        if given is None:
            raise Refused(f"--base {self._given_base} names no commit in {self.repository.folder.name}. Fetch it.")
        base = self._merge_base(self.head, given)
        # With HEAD as its own base, every commit of the branch would drop out of the change.
        return self.fork if base == self.head else base

    def _merge_base(self, head: str, other: str) -> str | None:
        merging = None if self.at else self.repository.merging
        # Given three commits, git finds the base between the first and a merge of the other two.
        merged = self.repository.git.attempt("merge-base", other, head, merging) if merging else None
        base = merged or history.merge_base(self.repository, head, other)
        if base is None and self.repository.shallow:
            raise Unverified(self.unshallow)
        # A branch that shares no history with its target replaces all of it.
        return base or other
