"""Whether a coding agent may call its work done."""

import hashlib
from contextlib import suppress

from audit.atomic import write_atomically
from audit.engine.cache import cache_home
from audit.engine.opening import open_workspace
from audit.engine.request import Request
from audit.model import Refused

MOST_REFUSALS = 8


def is_stuck(request: Request, session: str, was_refused: bool) -> bool:
    """Count a refusal, and tell whether one more would only loop: the last changed no file, or there were many."""
    record = cache_home() / "refusals" / _digest(session)
    files = _state_of_files(request)
    try:
        earlier = record.read_bytes().split() if was_refused else []
    except OSError:
        return True
    with suppress(OSError):
        record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(record, b"\n".join([*earlier, files]))
        return files in earlier or len(earlier) >= MOST_REFUSALS
    return was_refused


def _state_of_files(request: Request) -> bytes:
    with suppress(Refused), open_workspace(request) as (_, workspace):
        return _digest([sorted(repository.tree.files.items()) for repository in workspace.repositories]).encode()
    return b"unreadable"


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
