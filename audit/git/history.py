"""Queries on the commit graph. They take commit ids, so their answers can be cached."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from audit.git.process import encode
from audit.git.repository import Repository


class Step(NamedTuple):
    """A commit of a first-parent line, with the paths that it changed."""

    commit: str
    paths: tuple[str, ...]


def _key(*words: str) -> str:
    return hashlib.sha256(encode("\0".join(words))).hexdigest()


def _ask(repository: Repository, *arguments: str, stdin: str = "") -> str:
    # Deepening a shallow clone changes the answers, so those are not kept.
    table = repository.memo.table("history")
    key = _key(*arguments, stdin)
    try:
        answer: str = table.get(key)
    except KeyError:
        answer = repository.git(*arguments, stdin=stdin, recorded=repository.shallow)
        if not repository.shallow:
            table.put(key, answer)
    return answer


def merge_base(repository: Repository, one: str, other: str) -> str | None:
    return one if one == other else repository.git.attempt("merge-base", one, other)


def outside(repository: Repository, tips: Iterable[str], others: Iterable[str]) -> dict[str, list[str]]:
    """The commits that `tips` reach and `others` do not, each with its parents."""
    excluded = set(others)
    wanted = sorted(set(tips) - excluded)
    if not wanted:
        return {}
    revisions = "".join(f"{revision}\n" for revision in [*wanted, *(f"^{commit}" for commit in sorted(excluded))])
    lines = _ask(repository, "rev-list", "--parents", "--stdin", stdin=revisions).splitlines()
    return {commit: parents for commit, *parents in map(str.split, lines)}


def _first_parent_log(since: str | None, until: str, only: Iterable[str]) -> tuple[str, ...]:
    options = ("--first-parent", "-m", "--root", "--name-only", "--no-renames", "--no-follow", "--relative", "-z")
    revisions = [until, f"^{since}"] if since else [until]
    return "log", *options, "--format=%x00%x01%H", *revisions, "--", *only


def start_first_parent_steps(repository: Repository, until: str, *only: str) -> None:
    """Start git on what `first_parent_steps` will ask about the whole line, unless the answer is known."""
    arguments = _first_parent_log(None, until, only)
    try:
        repository.memo.table("history").get(_key(*arguments, ""))
    except KeyError:
        repository.git.ask_ahead(*arguments)


def first_parent_steps(repository: Repository, since: str | None, until: str, *only: str) -> list[Step]:
    """The first-parent commits after `since` up to `until`, newest first; with `only`, those that touch such a path."""
    log = _ask(repository, *_first_parent_log(since, until, only))
    steps = []
    for record in log.split("\0\x01")[1:]:
        commit, _, changed = record.partition("\0")
        steps.append(Step(commit, tuple(filter(None, changed.removeprefix("\n").split("\0")))))
    return steps


def messages(repository: Repository, since: str | None, until: str) -> list[tuple[str, str]]:
    """The commits after `since` up to `until`, each with its message, newest first."""
    revisions = [until, f"^{since}"] if since else [until]
    log = _ask(repository, "log", "-z", "--no-notes", "--encoding=UTF-8", "--format=%H %B", *revisions, "--")
    return [(commit, message) for commit, _, message in (one.partition(" ") for one in log.split("\0")) if commit]


def parents(repository: Repository, commit: str) -> list[str]:
    return _ask(repository, "rev-list", "--parents", "-1", commit).split()[1:]


def first_commit(repository: Repository, commit: str) -> str:
    return _ask(repository, "rev-list", "--first-parent", "--max-parents=0", commit).strip()


def commit_at(repository: Repository, tip: str, timestamp: int) -> str | None:
    """The commit that a branch was at, at a given time, going by the dates of its first-parent commits."""
    return _ask(repository, "rev-list", "-1", "--first-parent", f"--min-age={timestamp}", tip).strip() or None


def last_move(repository: Repository, ref: str) -> str:
    """The reflog message of a ref's latest update, or an empty string."""
    return repository.git.attempt("log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%gs", ref, "--") or ""


def absent(repository: Repository, commits: Iterable[str]) -> set[str]:
    """The given commit ids that this clone does not have."""
    wanted = set(commits)
    if not wanted:
        return wanted
    lines = repository.git("cat-file", "--batch-check", stdin="".join(f"{commit}\n" for commit in wanted))
    return wanted - {line.split()[0] for line in lines.splitlines() if line.split()[1] == "commit"}


def contains(repository: Repository, tips: Iterable[str], commit: str) -> bool:
    return commit not in outside(repository, [commit], tips)
