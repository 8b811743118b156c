"""Runs git in a way that the audited repository cannot make it run a program or alter its answers."""

import os
import re
import signal
import subprocess
import threading
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import ExitStack, nullcontext, suppress
from pathlib import Path
from weakref import WeakKeyDictionary, WeakSet

from audit.model import Refused, Unverified
from audit.system import inputs
from audit.system.interrupts import uninterrupted

NETWORK_TIMEOUT = 120
CALL = "git"
"""The name of a call of git in a record of inputs."""
_GRACE_SECONDS = 2

Answer = tuple[int, bytes, bytes]
"""The exit status, output and errors of a call."""

# A hook exports these for its own repository, and they would redirect a call that is meant for another.
_REPOSITORY_VARIABLES = re.compile(
    r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|PREFIX|NAMESPACE|SHALLOW_FILE|QUARANTINE_PATH|\w*OBJECT_DIRECTOR\w+)"
)
_FIXED_VARIABLES = {
    "LC_ALL": "C",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": os.path.join(os.devnull, "none"),
}
_SETTINGS = ("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "log.showSignature=false", "gc.auto=0")

_online_lock = threading.Lock()
_online_calls: "WeakKeyDictionary[threading.Thread, subprocess.Popen[bytes]]" = WeakKeyDictionary()
_cancelled: "WeakSet[threading.Thread]" = WeakSet()


class Answers:
    """What git has said a moment ago, during this command. Each answer stands in for one call."""

    def __init__(self) -> None:
        self.calls: dict[tuple[Path, tuple[str, ...]], Answer] = {}
        self.stamps: dict[bytes, Hashable] = {}
        """The stamp of each index file before the calls."""


class GitFailed(Unverified):
    pass


def decode(data: bytes) -> str:
    """Decode git's output so that `encode` gives back the same bytes, in every locale."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def on_disk(folder: Path, path: str) -> Path:
    return folder / os.fsdecode(encode(path))


def neutral_environment() -> dict[str, str]:
    """This process's variables, without those that tie git to one repository."""
    return {name: value for name, value in os.environ.items() if not _REPOSITORY_VARIABLES.fullmatch(name)}


def cancel_online_calls(threads: Iterable[threading.Thread]) -> None:
    """End the git processes with which other threads wait for a server, and let those threads start no more."""
    with _online_lock:
        _cancelled.update(threads)
        running = [process for thread, process in _online_calls.items() if thread in _cancelled]
    for process in running:
        _end(process)


def _end(process: "subprocess.Popen[bytes]") -> None:
    """End git and its ssh or HTTP helper. SIGTERM comes first, so that git removes its lock files."""
    if process.poll() is None:
        with suppress(OSError, subprocess.TimeoutExpired):
            send = os.killpg if os.getpgid(process.pid) == process.pid else os.kill
            send(process.pid, signal.SIGTERM)
            process.wait(_GRACE_SECONDS)
        process.kill()


def _has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return False
    return True


def as_input(status: int, output: bytes, errors: bytes) -> Hashable:
    return status, inputs.digest(errors if status else output)


class Git:
    """Runs git in one folder. `variables` are extra environment variables, such as a hook's GIT_INDEX_FILE."""

    def __init__(self, folder: Path, variables: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self._is_plain = not variables
        self._environment = {**neutral_environment(), **_FIXED_VARIABLES, **(variables or {})}
        self._ahead: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}
        self.earlier = Answers()

    def ask_ahead(self, *arguments: str) -> None:
        """Start a git command in the background. The next call with the same arguments collects its output."""
        if arguments not in self._ahead and (self.folder, arguments) not in self.earlier.calls:
            self._ahead[arguments] = self.start(arguments)

    def drop(self, *arguments: str) -> None:
        """Cancel a command that `ask_ahead` started."""
        self.earlier.calls.pop((self.folder, arguments), None)
        if process := self._ahead.pop(arguments, None):
            with process:
                process.kill()

    def close(self) -> None:
        for arguments in list(self._ahead):
            self.drop(*arguments)

    def start(self, arguments: Sequence[str], online: bool = False) -> "subprocess.Popen[bytes]":
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        # With no protocol allowed, a partial clone cannot fetch a missing object behind our back.
        environment = self._environment if online else {**self._environment, "GIT_ALLOW_PROTOCOL": ""}
        try:
            return subprocess.Popen(
                [b"git", *map(encode, [*settings, *arguments])],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # In a group of its own git can be ended with its helpers, but ssh could not ask for a passphrase.
                start_new_session=online and not _has_terminal(),
            )
        except OSError as error:
            raise Refused(f"Cannot run git in {self.folder}: {error.strerror}. Is git installed?") from None

    def _start_online(self, arguments: Sequence[str]) -> "subprocess.Popen[bytes]":
        with _online_lock:
            if threading.current_thread() in _cancelled:
                raise GitFailed(f"git {arguments[0]} was cancelled")
            process = _online_calls[threading.current_thread()] = self.start(arguments, online=True)
        return process

    def _run(self, arguments: tuple[str, ...], stdin: str, online: bool, limit: int) -> Answer:
        if not stdin and (answer := self.earlier.calls.pop((self.folder, arguments), None)):
            return answer
        with ExitStack() as stack:
            # A signal in the middle of the start would leave git waiting for its server, with nobody to end it.
            with uninterrupted() if online else nullcontext():
                ahead = self._ahead.pop(arguments, None)
                process = ahead or (self._start_online(arguments) if online else self.start(arguments))
                stack.enter_context(process)
                stack.callback(_end, process)
            try:
                output, errors = process.communicate(encode(stdin), limit if online else None)
            except subprocess.TimeoutExpired:
                raise GitFailed(f"git {arguments[0]} got no answer in {limit} s") from None
        return process.returncode, output, errors

    def answer(self, arguments: tuple[str, ...], stdin: str) -> Answer:
        """The answer to a call that is not recorded."""
        return self._run(arguments, stdin, False, NETWORK_TIMEOUT)

    def __call__(
        self, *arguments: str, stdin: str = "", online: bool = False, limit: int | None = None, recorded: bool = True
    ) -> str:
        """Run git and return its output. An online call gets `limit` seconds, or else the usual time.

        The call is recorded as an input of the run. Turn that off only if the output follows from other inputs, as the
        files of a commit follow from its id.
        """
        if online:
            inputs.spoil()
        status, output, errors = self._run(arguments, stdin, online, limit or NETWORK_TIMEOUT)
        if recorded or status:
            question = (CALL, os.fsencode(self.folder), arguments, stdin) if self._is_plain else inputs.SPOILED
            inputs.note(question, as_input(status, output, errors))
        if status:
            lines = decode(errors).strip().splitlines() or [f"exit status {status}"]
            command = next(word for word in arguments if word != "-c" and "=" not in word)
            cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
            if not online and re.fullmatch(r"fatal: transport '.*' not allowed", cause):
                raise GitFailed("this partial clone lacks objects; run `git fetch --refetch --no-filter`")
            raise GitFailed(f"git {command} failed: {cause.removeprefix('fatal: ')}")
        return decode(output)

    def attempt(self, *arguments: str) -> str | None:
        """The stripped output of a git command, or None if the command fails."""
        try:
            return self(*arguments).strip()
        except GitFailed:
            return None
