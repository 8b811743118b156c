"""Asks the questions in a record of inputs again, to see whether the answers still hold but for edited files."""

import os
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from audit.git.objects import MISSING
from audit.git.process import CALL, Answers, Git, as_input, decode
from audit.git.untracked import OUTSIDE_GIT
from audit.system import disk
from audit.system.inputs import SPOILED, Question, Record, ask_again
from audit.system.reads import SHARED, undone_by

_MOST_AT_ONCE = 24

# A record comes from a file, and must not be able to make git write or run anything.
_COMMAND = re.compile(r"rev-parse|config|ls-files|diff-files|for-each-ref|merge-base|cat-file|rev-list|log")
_SETTING = re.compile(r"core\.(trustctime=true|checkStat=default)|filter\.[^=]*\.(clean=|process=|required=false)")
_OPTION = re.compile(
    r"-[1mvz-]|--(is-shallow-repository|show-(object-format|toplevel|prefix)|git-path|verify|quiet|end-of-options|list"
    r"|stage|others|name-only|relative|batch-check|parents|stdin|first-parent|root|walk-reflogs|no-[a-z-]+"
    r"|(exclude|exclude-per-directory|ignore-submodules|date|encoding|max-parents|min-age)=.*|format=(?!.*%G).*)"
)


class _Call(NamedTuple):
    git: Git
    arguments: tuple[str, ...]
    stdin: str
    answer: Hashable


class Rechecked(NamedTuple):
    record: Record
    """The same questions with today's answers."""
    edited: set[str]
    """The files whose content may differ, each relative to its repository."""
    answers: Answers


def is_repeatable(record: Record) -> bool:
    return SPOILED not in record and all(_only_reads(question[2]) for question in record if question[0] == CALL)


def _only_reads(arguments: Sequence[str]) -> bool:
    if arguments[: len(OUTSIDE_GIT)] == OUTSIDE_GIT:
        arguments = arguments[len(OUTSIDE_GIT) :]
    while arguments[0] == "-c" and _SETTING.fullmatch(arguments[1]):
        arguments = arguments[2:]
    if not _COMMAND.fullmatch(arguments[0]) or (arguments[0] == "config" and arguments[1] != "--list"):
        return False
    return all(_OPTION.fullmatch(word) for word in arguments if word.startswith("-"))


def recheck(record: Record, answers: Answers, meanwhile: Callable[[], object]) -> Rechecked | None:
    """Ask every question again. None if an answer differs by more than the content of a repository's files.

    Git's output is added to `answers`, so that an audit need not ask again. Once a file is known to be edited,
    `meanwhile` is called before each wait for git.
    """
    if not is_repeatable(record):
        return None
    calls, now = list(_calls(record)), Rechecked(dict(record), set(), answers)
    # The call that compares files turns off the filters that the config named then, so the config must be the same.
    first = [call for call in calls if call.arguments[0] == "config"]
    rest = [call for call in calls if call.arguments[0] != "config"]
    rest.sort(key=lambda call: "diff-files" not in call.arguments)
    probes = [question for question in record if question[0] not in (CALL, MISSING, SHARED)]
    answers.stamps = {path: disk.stamp(path) for path in disk.stamped_in(record)}
    if not (_all_hold(first, [], now, meanwhile) and _all_hold(rest, probes, now, meanwhile)):
        return None
    shared = (question[1] for question in record if question[0] == SHARED)
    return None if now.edited and any(map(undone_by(now.edited), shared)) else now


def _calls(record: Record) -> Iterator[_Call]:
    """The recorded calls of git, and one call for each repository that asks for all of its missing objects."""
    git_in = cache(lambda folder: Git(Path(os.fsdecode(folder))))
    missing: dict[bytes, list[bytes]] = {}
    for (name, *details), answer in record.items():
        if name == CALL:
            yield _Call(git_in(details[0]), details[1], details[2], answer)
        elif name == MISSING:
            missing.setdefault(details[0], []).append(details[1])
    for folder, names in missing.items():
        answer = as_input(0, b"".join(name + b" missing\n" for name in names), b"")
        yield _Call(git_in(folder), ("cat-file", "--batch-check"), decode(b"\n".join([*names, b""])), answer)


def _all_hold(
    calls: Sequence[_Call], probes: Sequence[Question], now: Rechecked, meanwhile: Callable[[], object]
) -> bool:
    """Git works in the background while this process looks at the disk."""
    with ExitStack() as stack:
        waiting = iter(calls)

        def start(count: int) -> None:
            for call in islice(waiting, count):
                stack.callback(call.git.close)
                call.git.ask_ahead(*call.arguments)

        start(_MOST_AT_ONCE)
        if not all(_probe_holds(question, now) for question in probes):
            return False
        for call in calls:
            if now.edited:
                meanwhile()
            if not _call_holds(call, now):
                return False
            start(1)
    return True


def _probe_holds(question: Question, now: Rechecked) -> bool:
    if (answer := ask_again(question)) == now.record[question]:
        return True
    if question[0] != disk.listed_content.__name__:
        return False
    now.record[question] = answer
    now.edited.add(decode(question[2]))
    return True


def _call_holds(call: _Call, now: Rechecked) -> bool:
    status, output, errors = call.git.answer(call.arguments, call.stdin)
    if not call.stdin:
        now.answers.calls[call.git.folder, call.arguments] = status, output, errors
    if (answer := as_input(status, output, errors)) == call.answer:
        return True
    if status or "diff-files" not in call.arguments:
        return False
    folder = os.fsencode(call.git.folder)
    now.record[CALL, folder, call.arguments, call.stdin] = answer
    return _are_only_edited(folder + b"/", output.split(b"\0")[:-1], now)


def _are_only_edited(root: bytes, touched: list[bytes], now: Rechecked) -> bool:
    """Count as edited the files that git newly reports as touched. False if one was deleted or replaced by a link.

    Git's list would look the same if one were deleted later, and the audit may have no cause to open this repository.
    So the kind of each enters the record here.
    """
    compared = {question[1:3] for question in now.record if question[0] == disk.listed_content.__name__}
    for path in touched:
        if (root, path) not in compared:
            if not disk.keeps_its_kind(now.record, root + path):
                return False
            if disk.kind(root + path, follow=False) == disk.FILE:
                now.edited.add(decode(path))
    return True
