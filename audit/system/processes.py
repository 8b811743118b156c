"""Shares work between forked child processes, which inherit everything that this process has already read."""

import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial
from typing import TypeVar

from audit.system.interrupts import uninterrupted

T = TypeVar("T")
Summary = TypeVar("Summary")

_MOST_BATCHES = 256
"""A batch of items is claimed by reading its number, one byte, from a pipe."""


def can_fork() -> bool:
    # A lock that another thread holds would stay locked in the child.
    return hasattr(os, "fork") and threading.active_count() == 1


def in_workers(
    work: Callable[[int], T],
    items: Sequence[int],
    workers: int,
    summarise: Callable[[], Summary],
    progress: AbstractContextManager[Callable[[], None]],
) -> tuple[dict[int, T], list[Summary]]:
    """Run `work` on each item. Returns the results by item, and the value of `summarise` in each child process.

    This process counts as one of the workers. The results of a child that failed are missing.
    """
    import tempfile

    size = -(-len(items) // _MOST_BATCHES)
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    with ExitStack() as stack:
        # Neighbouring items share much of their work, so each process starts on a stretch of its own.
        queues = []
        for worker in range(workers):
            queue, filler = os.pipe()
            stack.callback(os.close, queue)
            os.write(filler, bytes(range(len(batches) * worker // workers, len(batches) * (worker + 1) // workers)))
            os.close(filler)
            queues.append(queue)

        def claimed(worker: int) -> Iterator[int]:
            for queue in (*queues[worker:], *queues[:worker]):
                while number := os.read(queue, 1):
                    yield from batches[number[0]]

        # A child is killed without notice, so its temporary files go into a folder that this process removes.
        scratch = None
        with suppress(OSError):
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="package-audit-"))

        def produce(worker: int) -> bytes:
            tempfile.tempdir = scratch
            return pickle.dumps(({item: work(item) for item in claimed(worker)}, summarise()))

        outlets = []
        # The children never leave this block, so a signal cannot make one run the parent's cleanup.
        with suppress(OSError), uninterrupted():
            for worker in range(1, workers):
                child, outlet = _fork(partial(produce, worker))
                stack.callback(_end, child)
                outlets.append(stack.enter_context(open(outlet, "rb")))
        results, summaries, shown = {}, [], 0
        with progress as advance:
            for item in claimed(0):
                results[item] = work(item)
                # The other processes are taken to be as fast.
                while shown < min(len(results) * workers, len(items)):
                    shown += 1
                    advance()
        for stream in outlets:
            with suppress(EOFError, pickle.UnpicklingError):
                found, summary = pickle.loads(stream.read())
                results |= found
                summaries.append(summary)
        return results, summaries


def _fork(produce: Callable[[], bytes]) -> tuple[int, int]:
    """Fork a child that runs `produce`. Returns its process id and the pipe from which to read its output."""
    outlet, inlet = os.pipe()
    try:
        child = os.fork()
    except OSError:
        os.close(outlet)
        os.close(inlet)
        raise
    if child:
        os.close(inlet)
        return child, outlet
    try:
        os.close(outlet)
        with open(inlet, "wb") as stream:
            stream.write(produce())
    finally:
        # Exit at once, so that the parent's cleanup handlers do not run twice.
        os._exit(0)


def _end(child: int) -> None:
    with suppress(ProcessLookupError, ChildProcessError):
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
