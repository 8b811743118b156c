"""The refs and snapshots of one repository. Each answer from git is cached."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from audit.git.commit import CommitSnapshot
from audit.git.index import Index, staged_index
from audit.git.memo import Memo
from audit.git.objects import MissingObject, Objects, OversizedObject
from audit.git.process import Git, GitFailed, encode, on_disk
from audit.git.snapshot import FILE_LIMIT, EmptySnapshot, Snapshot
from audit.git.tracked import Tracked
from audit.git.untracked import LIST_UNTRACKED
from audit.git.worktree import Worktree
from audit.model import Refused
from audit.system import disk

_REF_FORMAT = "%(refname)%00%(objectname)%00%(objecttype)%00%(*objectname)%00%(*objecttype)%00%(creatordate:unix)"
_LIST_REFS = (
    "for-each-ref",
    f"--format={_REF_FORMAT}%00%(symref)%00%(HEAD)",
    "refs/heads",
    "refs/remotes",
    "refs/tags",
)


class Ref(NamedTuple):
    commit: str
    created: int


class Location(NamedTuple):
    top: Path
    subfolder: str
    index_file: Path
    shallow: bool
    algorithm: str


def locate(git: Git) -> Location | None:
    """The top folder, index file and hash algorithm of the repository around a folder. None outside git."""
    questions = ("--is-shallow-repository", "--show-object-format", "--show-toplevel", "--show-prefix")
    try:
        shallow, algorithm, top, subfolder, index = git("rev-parse", *questions, "--git-path", "index").split("\n")[:5]
    except GitFailed as error:
        if "dubious ownership" in str(error):
            raise Refused(
                f"{git.folder} belongs to another user. If you trust it, add it to git's safe.directory setting."
            ) from None
        if "not a git repository (or any" in str(error):
            return None
        if "must be run in a work tree" in str(error):
            raise Refused(
                f"{git.folder} is a bare repository or lies inside .git, and has no files to audit. Run in a checkout."
            ) from None
        raise Refused(f"Cannot read the repository at {git.folder}: {error}.") from None
    return Location(
        on_disk(git.folder, top), subfolder.rstrip("/"), on_disk(git.folder, index), shallow == "true", algorithm
    )


class Repository:
    """A git repository, a folder inside one, or a plain folder, which has files but no history."""

    def __init__(self, folder: Path, memo: Memo, staged: bool = False) -> None:
        self.folder, self.memo = folder, memo
        self.git = Git(folder, staged_index() if staged else None)
        self._present = Index if staged else Worktree
        self._objects = Objects(self.git)
        self._snapshots: dict[str | None, Snapshot] = {None: EmptySnapshot(memo)}

    @cached_property
    def location(self) -> Location | None:
        return locate(self.git)

    @property
    def versioned(self) -> bool:
        return self.location is not None

    @property
    def shallow(self) -> bool:
        return self.location is not None and self.location.shallow

    @cached_property
    def _listed_refs(self) -> list[list[str]]:
        if not self.versioned:
            return []
        return [line.split("\0") for line in self.git(*_LIST_REFS).split("\n") if line]

    @cached_property
    def refs(self) -> Mapping[str, Ref]:
        """Branches and tags by their full names, each peeled to its commit."""
        refs = {}
        for name, target, kind, peeled, peeled_kind, created, *_ in self._listed_refs:
            commit = target if kind == "commit" else peeled if peeled_kind == "commit" else None
            if commit := commit or (self.resolve(name) if peeled_kind == "tag" else None):
                refs[name] = Ref(commit, int(created or 0))
        return refs

    def refs_under(self, prefix: str) -> dict[str, Ref]:
        return {name.removeprefix(prefix): ref for name, ref in self.refs.items() if name.startswith(prefix)}

    def symbolic(self, name: str) -> str | None:
        return next((fields[6] for fields in self._listed_refs if fields[0] == name and fields[6]), None)

    @cached_property
    def branch(self) -> str | None:
        """The checked-out branch, or None when HEAD is detached or has no commit."""
        return next((fields[0].removeprefix("refs/heads/") for fields in self._listed_refs if fields[7] == "*"), None)

    @cached_property
    def head(self) -> str | None:
        return self.refs[f"refs/heads/{self.branch}"].commit if self.branch else self.resolve("HEAD")

    @cached_property
    def merging(self) -> str | None:
        """The commit that an unfinished merge brings in."""
        underway = self.location is not None and disk.exists(self.location.index_file.with_name("MERGE_HEAD"))
        return self.resolve("MERGE_HEAD") if underway else None

    @cached_property
    def config(self) -> Mapping[str, str]:
        entries = self.git("config", "--list", "-z").split("\0") if self.versioned else []
        return {key: value for key, _, value in (entry.partition("\n") for entry in entries)}

    @cached_property
    def remote(self) -> str | None:
        """`origin`, or else the first remote."""
        names = sorted(key[7:-4] for key in self.config if key.startswith("remote.") and key.endswith(".url"))
        return "origin" if "origin" in names else next(iter(names), None)

    def resolve(self, revision: str) -> str | None:
        if not self.versioned:
            return None
        return self.git.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    @cached_property
    def worktree(self) -> Worktree:
        """The files on disk or, for a commit hook, those that are staged."""
        algorithm = self.location.algorithm if self.location else "sha1"
        return self._present(self.git, self._objects, self.memo, self._tracked, algorithm)

    @cached_property
    def _tracked(self) -> Tracked | None:
        if self.location is None or self._present is Index:
            return None
        self.git.ask_ahead(*LIST_UNTRACKED)
        return Tracked(self.git, self.location.index_file, self.config)

    def look_ahead(self) -> None:
        """Start listing the files and the refs in the background, since every audit needs them."""
        if self._tracked and "_listed_refs" not in vars(self):
            self.git.ask_ahead(*_LIST_REFS)

    def snapshot(self, commit: str | None) -> Snapshot:
        """The files of a commit. None gives an empty snapshot."""
        if commit is not None and commit not in self._snapshots:
            subfolder = self.location.subfolder if self.location else ""
            tracked = vars(self).get("_tracked")
            self._snapshots[commit] = CommitSnapshot(self.git, self._objects, self.memo, commit, subfolder, tracked)
        return self._snapshots[commit]

    def file_at(self, commit: str, path: str) -> bytes | None:
        """One file of a commit, without the cost of listing the others. None if it is absent or too large."""
        with suppress(MissingObject, OversizedObject):
            return self._objects.read(encode(f"{commit}:./{path}"), FILE_LIMIT)[1]
        return None

    def forget_snapshots(self) -> None:
        self._snapshots = {None: self._snapshots[None]}

    def forget_refs(self) -> None:
        self.git.drop(*_LIST_REFS)
        for name in ("_listed_refs", "refs"):
            vars(self).pop(name, None)

    def stop_processes(self) -> None:
        """End the background git processes. They start again when needed."""
        self.git.close()
        self._objects.close()

    def close(self) -> None:
        self.stop_processes()
        self.memo.save()
