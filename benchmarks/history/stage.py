"""A temporary clone with a bare remote, which can be set back to any day of a repository's history."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import audit
from benchmarks.history.releases import Tag

_RELEASE_FOLDERS = ("release", "maintenance", "stable", "support")


class ReplayError(Exception):
    """Git or the auditor gave no answer."""


class Stage:
    def __init__(self, source: Path, scratch: Path) -> None:
        self._source, self._remote, self._clone = source, scratch / "remote.git", scratch / "work" / source.name
        # The variables of a CI job or of git would point the auditor at another change.
        # With nothing but git on the PATH, none of the project's code can run.
        (scratch / "bin").mkdir()
        (scratch / "bin/git").symlink_to(shutil.which("git") or "git")
        self._environment = {
            "PATH": str(scratch / "bin"),
            "HOME": str(scratch),
            "PYTHONPATH": str(Path(audit.__file__).parents[1]),
        }
        self._git(scratch, "clone", "--shared", "--bare", str(source), str(self._remote))
        branches = self._git(
            source, "for-each-ref", "--format=%(objectname) %(refname:lstrip=3)", "refs/remotes/origin"
        )
        tips = {f"refs/heads/{name}": tip for tip, name in map(str.split, branches.splitlines()) if name != "HEAD"}
        self._head = self._git(source, "rev-parse", "HEAD").strip()
        self._default = self._git(source, "branch", "--show-current").strip() or "main"
        # Git has no room for `release/replayed` beside a branch called `release`.
        taken = {self._default, *(name.removeprefix("refs/heads/") for name in tips)}
        self._release_branch = next((name for name in _RELEASE_FOLDERS if name not in taken), "release") + "/replayed"
        self._git(self._remote, "symbolic-ref", "HEAD", f"refs/heads/{self._default}")
        self._set(self._remote, tips | {f"refs/heads/{self._default}": self._head})
        self._git(scratch, "clone", "--shared", "--no-checkout", str(self._remote), str(self._clone))
        self._past_tips = set(self._git(source, "rev-list", "--first-parent", self._head).split())
        self.tags: list[Tag] = []
        self._objects: dict[str, str] = {}
        form = "--format=%(refname:lstrip=2) %(objectname) %(*objectname) %(creatordate:unix)"
        for line in self._git(self._remote, "for-each-ref", form, "refs/tags").splitlines():
            name, target, peeled, created = line.split(" ")
            self.tags.append(Tag(name, peeled or target, int(created or 0)))
            self._objects[name] = target
        self._present = set(self._objects)

    def commits(self, count: int) -> list[tuple[str, int, str]]:
        """The latest commits of the default branch, each with its time and subject. A merge stands for its branch."""
        options = ("--first-parent", "--min-parents=1", f"--max-count={count}", "--format=%H %ct %s")
        rows = (line.split(" ", 2) for line in self._git(self._clone, "log", *options, self._head).split("\n") if line)
        return [(commit, int(time), subject) for commit, time, subject in rows]

    def rewind(self, commit: str, time: int, proposed: bool) -> None:
        """Check out a commit before it was tagged: as the tip of its branch, or `proposed` on top of that."""
        later = set(self._git(self._source, "tag", "--contains", commit).split())
        kept = {tag.name for tag in self.tags if tag.created <= time} - later
        tags = {f"refs/tags/{name}": self._objects[name] if name in kept else None for name in kept ^ self._present}
        self._present = kept
        tip = f"{commit}^" if proposed else commit
        branch, tips = self._default, {self._default: tip}
        if commit not in self._past_tips:
            # A backport was the tip of a release branch, even if that was merged into the default branch later.
            then = self._git(self._clone, "rev-list", "--max-count=1", "--first-parent", f"--until={time}", self._head)
            branch, tips = self._release_branch, {self._default: then.strip(), self._release_branch: tip}
        branches = {self._release_branch: None, **tips}
        self._set(self._remote, tags | {f"refs/heads/{name}": at for name, at in branches.items()})
        self._set(self._clone, tags | {f"refs/remotes/origin/{name}": at for name, at in branches.items()})
        self._leave_out_absent_files(commit)
        self._git(self._clone, "checkout", "--force", "-B", "proposed-change" if proposed else branch, commit)

    def audit(self, *arguments: str) -> dict[str, Any]:
        """The JSON that a command of the auditor prints."""
        command = [sys.executable, "-P", "-m", "audit", *arguments, "--offline", "--jobs=1", "--format=json"]
        done = subprocess.run(command, cwd=self._clone, env=self._environment, capture_output=True, check=False)
        if not done.stdout:
            raise ReplayError(done.stderr.decode(errors="replace").strip())
        return dict(json.loads(done.stdout))

    def _leave_out_absent_files(self, commit: str) -> None:
        """A partial clone lacks some blobs, and a checkout would fail on them."""
        objects = self._git(self._clone, "rev-list", "--objects", "--missing=print", f"{commit}^{{tree}}")
        if absent := set(re.findall(r"^\?(\w+)", objects, re.MULTILINE)):
            files = re.findall(r" (\w+)\t([^\0]*)\0", self._git(self._clone, "ls-tree", "-rz", commit))
            escaped = (re.sub(r"[*?\[\\]", r"\\\g<0>", path) for blob, path in files if blob in absent)
            patterns = self._clone / ".git/info/sparse-checkout"
            patterns.parent.mkdir(exist_ok=True)
            patterns.write_text("/*\n" + "".join(f"!/{path}\n" for path in escaped), encoding="utf-8")
            self._git(self._clone, "config", "core.sparseCheckout", "true")

    def _set(self, repository: Path, refs: Mapping[str, str | None]) -> None:
        lines = (f"update {name} {value}\n" if value else f"delete {name}\n" for name, value in refs.items())
        self._git(repository, "update-ref", "--stdin", given="".join(lines))

    def _git(self, folder: Path, *arguments: str, given: str = "") -> str:
        command = ["git", "-C", str(folder), *arguments]
        done = subprocess.run(command, env=self._environment, input=given.encode(), capture_output=True, check=False)
        if done.returncode:
            raise ReplayError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout.decode(errors="replace")
