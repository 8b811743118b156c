"""Claude Code's Stop hook. Exit status 2 keeps the agent working, and stderr tells the agent why."""

import hashlib
import json
import os
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from audit.commands.options import request_from
from audit.commands.terminal import emit
from audit.engine.cache import cache_home
from audit.engine.request import Request
from audit.engine.reuse import check
from audit.engine.startup import open_workspace
from audit.git.process import Git
from audit.git.repository import locate
from audit.model import Refused, Unverified, Verdict
from audit.reports import Style, render
from audit.reports.agent import new_concerns
from audit.reports.wording import printable
from audit.system.atomic import write_atomically

BLOCK = 2
MOST_REFUSALS = 8
_REMEMBERED_TREES = 100


def serve(arguments: Namespace) -> int:
    event, request = _event(), request_from(arguments)
    request = request._replace(
        start=_start(event, request.start),
        changed=True,
        scope=request.scope._replace(run=True),
        thresholds=False,
    )
    session, was_refused = str(event.get("session_id")), event.get("stop_hook_active") is True
    report, blocks = _audit(request)
    if not report:
        return 0
    files = _state_of_files(request)
    if not blocks:
        # Reviews and warnings never halt a session, however often the agent edits and meets them again.
        if not _is_first_sight(request.start, files) or _is_stuck(files, f"reviews of {session}", was_refused):
            return 0
    elif _is_stuck(files, session, was_refused):
        emit(json.dumps({"continue": False, "stopReason": f"The work is not done.\n{report}"}) + "\n")
        return 0
    sys.stderr.write(report)
    return BLOCK


def _event() -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if not sys.stdin.isatty() and isinstance(event := json.loads(sys.stdin.buffer.read()), dict):
            return event
    return {}


def _start(event: dict[str, Any], current: Path) -> Path:
    """The folder to audit. `CLAUDE_PROJECT_DIR` is where the session began; the event's `cwd` follows the agent."""
    named, project = event.get("cwd"), os.environ.get("CLAUDE_PROJECT_DIR")
    cwd = current / named if isinstance(named, str) and os.path.isdir(named) else current
    return _checkout_in_use(Path(project), cwd) if project else cwd


def _audit(request: Request) -> tuple[str, bool]:
    """What to tell the agent, if anything, and whether that blocks."""
    try:
        report = check(request)
    except Refused as refusal:
        return f"package-audit: {printable(str(refusal))}\n", True
    blocks = report.verdict is not Verdict.PASS
    return render(report, "agent", Style()) if blocks or new_concerns(report) else "", blocks


def _checkout_in_use(project: Path, cwd: Path) -> Path:
    """The project's folder in the worktree or clone of it that holds `cwd`.

    For any other `cwd` it is `project`, so that a `cd` neither escapes the audit nor runs another project's gates.
    """
    with suppress(Refused, Unverified):
        home = locate(Git(project))
        top, cwd = (home.top if home else project).resolve(), cwd.resolve()
        for folder in (cwd, *cwd.parents):
            if folder == top:
                break
            if os.path.exists(folder / ".git") and _is_copy(folder, top):
                counterpart = folder / (home.subfolder if home else "")
                return counterpart if os.path.isdir(counterpart) else folder
    return project


def _is_copy(checkout: Path, top: Path) -> bool:
    """Whether `checkout` is a worktree of the repository at `top` or of a nested one, or another clone of `top`."""
    shared, origin = _git_folder(checkout, "--git-common-dir"), _origin(checkout)
    is_linked = shared != _git_folder(checkout, "--git-dir")
    return (
        shared == _git_folder(top, "--git-common-dir")
        or (is_linked and shared.is_relative_to(top))
        or (bool(origin) and origin in (_origin(top), str(top)))
    )


def _git_folder(checkout: Path, flag: str) -> Path:
    return (checkout / (Git(checkout).attempt("rev-parse", flag) or ".git").strip()).resolve()


def _origin(checkout: Path) -> str:
    return (Git(checkout).attempt("config", "remote.origin.url") or "").strip()


def _is_first_sight(start: Path, files: bytes) -> bool:
    """Record that the reviews of these files were handed back. False if they had been before, in any session."""
    record, earlier = cache_home() / "reviews" / _digest(start.resolve()), []
    with suppress(OSError):
        earlier = record.read_bytes().split()
    with suppress(OSError):
        record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(record, b"\n".join([*earlier[-_REMEMBERED_TREES:], files]))
    return files not in earlier


def _is_stuck(files: bytes, session: str, was_refused: bool) -> bool:
    """Record that the agent was kept from stopping. True if it changed no file since then, or was kept too often."""
    record = cache_home() / "refusals" / _digest(session)
    try:
        earlier = record.read_bytes().split() if was_refused else []
    except FileNotFoundError:
        # Another hook, or the other kind of refusal, may have sent the agent back.
        earlier = []
    except OSError:
        return True
    with suppress(OSError):
        record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(record, b"\n".join([*earlier, files]))
        return files in earlier or len(earlier) >= MOST_REFUSALS
    return was_refused


def _state_of_files(request: Request) -> bytes:
    with suppress(Refused), open_workspace(request) as (_, workspace):
        trees = [repository.tree for repository in workspace.repositories]
        return _digest([[(path, tree.identity(path)) for path in tree.under("")] for tree in trees]).encode()
    return b"unreadable"


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]
