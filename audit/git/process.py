"""Starting git so that nothing in the audited repository runs a program or changes an answer."""

import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from audit.model import Refused, Unverified

NETWORK_TIMEOUT = 120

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


class GitFailed(Unverified):
    pass


def decode(data: bytes) -> str:
    """Text that turns back into the same bytes, in every locale."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def on_disk(folder: Path, path: str) -> Path:
    return folder / os.fsdecode(encode(path))


def neutral_environment() -> dict[str, str]:
    """This process's variables, without those that tie git to one repository."""
    return {name: value for name, value in os.environ.items() if not _REPOSITORY_VARIABLES.fullmatch(name)}


class Git:
    """Runs git in one folder. `variables` are those that a hook must keep, such as its index."""

    def __init__(self, folder: Path, variables: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self._environment = {**neutral_environment(), **_FIXED_VARIABLES, **(variables or {})}
        self._ahead: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}

    def ask_ahead(self, *arguments: str) -> None:
        """Let git work on a question meanwhile. The next call with these arguments collects the answer."""
        if arguments not in self._ahead:
            self._ahead[arguments] = self.start(arguments)

    def drop(self, *arguments: str) -> None:
        """Do without an answer that was asked ahead."""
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
            )
        except OSError as error:
            raise Refused(f"Cannot run git in {self.folder}: {error.strerror}. Is git installed?") from None

    def __call__(self, *arguments: str, stdin: str = "", online: bool = False) -> str:
        with self._ahead.pop(arguments, None) or self.start(arguments, online) as process:
            try:
                output, errors = process.communicate(encode(stdin), NETWORK_TIMEOUT if online else None)
            except subprocess.TimeoutExpired:
                raise GitFailed(f"git {arguments[0]} got no answer in {NETWORK_TIMEOUT} s") from None
            finally:
                process.kill()
        if process.returncode:
            lines = decode(errors).strip().splitlines() or [f"exit status {process.returncode}"]
            command = next(word for word in arguments if word != "-c" and "=" not in word)
            cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
            if not online and re.fullmatch(r"fatal: transport '.*' not allowed", cause):
                raise GitFailed("this partial clone lacks objects; run `git fetch --refetch --no-filter`")
            raise GitFailed(f"git {command} failed: {cause.removeprefix('fatal: ')}")
        return decode(output)

    def attempt(self, *arguments: str) -> str | None:
        """The stripped output, or None for a question that git answers by failing."""
        try:
            return self(*arguments).strip()
        except GitFailed:
            return None
