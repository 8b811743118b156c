"""Runs one command in a process group of its own, so that nothing it starts outlives it."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

_KEPT_BYTES = 1 << 16
_GRACE_SECONDS = 2


def execute(
    words: Sequence[bytes],
    folder: Path,
    variables: Mapping[str, str],
    stdin: bytes,
    timeout: float,
    answers: bool = False,
) -> tuple[int | None, bytes]:
    """The exit status, or None after a timeout, and the end of the output. Raises OSError if it cannot start."""
    # Files, because a pipe would stay open for as long as any child that inherited it.
    with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as aside:
        given.write(stdin)
        given.seek(0)
        status, errors = None, aside if answers else output
        with ExitStack() as stack, suppress(subprocess.TimeoutExpired):
            with _uninterrupted():
                process = subprocess.Popen(
                    words, cwd=folder, env=variables, stdin=given, stdout=output, stderr=errors, start_new_session=True
                )
                stack.callback(_end, process)
            status = process.wait(timeout)
        if answers and status != 0:
            aside.seek(max(0, aside.seek(0, os.SEEK_END) - _KEPT_BYTES))
            output.seek(0, os.SEEK_END)
            output.write(aside.read())
        output.seek(max(0, output.seek(0, os.SEEK_END) - _KEPT_BYTES))
        return status, output.read(_KEPT_BYTES)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Puts Ctrl-C off. One that came while a process starts would leave it running, with nobody to end it."""
    in_main = threading.current_thread() is threading.main_thread()
    if not in_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pressed = []
    signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt


def _end(process: "subprocess.Popen[bytes]") -> None:
    # The polite signal comes first, since a container client passes it on and cannot pass on a kill.
    try:
        with suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(_GRACE_SECONDS)
    finally:
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
