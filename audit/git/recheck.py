"""Asks the questions in a record of inputs again, to see whether all the answers still hold."""

import os
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from audit.git.objects import MISSING
from audit.git.process import CALL, Git, as_input, decode
from audit.git.untracked import OUTSIDE_GIT
from audit.system.inputs import SPOILED, Record, ask_again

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


def still_holds(record: Record) -> bool:
    """Whether every input of a record has the same answer now."""
    if not is_repeatable(record):
        return False
    # Importing the module makes its probes known.
    import_module("audit.system.disk")
    calls = list(_calls(record))
    # The call that compares files turns off the filters that the config named then, so the config must be the same.
    first = [call for call in calls if call.arguments[0] == "config"]
    rest = [call for call in calls if call.arguments[0] != "config"]
    probes = {question: answer for question, answer in record.items() if question[0] not in (CALL, MISSING)}
    return _all_hold(first, {}) and _all_hold(rest, probes)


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


def _all_hold(calls: Sequence[_Call], probes: Record) -> bool:
    """Git works in the background while this process looks at the disk."""
    with ExitStack() as stack:
        waiting = iter(calls)

        def start(count: int) -> None:
            for call in islice(waiting, count):
                stack.callback(call.git.close)
                call.git.ask_ahead(*call.arguments)

        start(_MOST_AT_ONCE)
        if any(ask_again(question) != answer for question, answer in probes.items()):
            return False
        for call in calls:
            if call.git.answer(call.arguments, call.stdin) != call.answer:
                return False
            start(1)
    return True
