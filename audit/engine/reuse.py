"""Runs `check`, and reuses those results of the last such run whose inputs are unchanged.

Reusing a whole report loads no invariant, so this module must import little.
"""

import os
import pickle
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING
from zlib import crc32

from audit.engine.cache import code_endings, code_stamp, folder_for, load, store, unpickled
from audit.engine.request import Request
from audit.git.process import Answers
from audit.git.recheck import is_repeatable, recheck
from audit.model import Report
from audit.system.inputs import Record, digest, recording

if TYPE_CHECKING:
    from audit.engine.outcomes import Earlier, Grounds

_SHELL_VARIABLES = ("_", "OLDPWD", "SHLVL")
"""A shell changes these by itself, and neither this program nor git reads them."""
_REPORTS_PER_FOLDER = 256


def check(request: Request) -> Report:
    scope = request.scope
    if not request.cache or scope.remote or scope.require_approval:
        return _audited(request, None, Answers())[0]
    request = request._replace(as_of=request.day)
    variables = sorted(item for item in os.environ.items() if item[0] not in _SHELL_VARIABLES)
    # The code is stamped before most of it is loaded, so an upgrade during the run cannot pass for the old code.
    terms, file = digest((_options(request), variables, code_stamp())), _file_for(request)
    earlier, inherited, answers = None, Record(), Answers()
    with suppress(Exception):
        kept_terms, record, pickled_report, pickled_grounds = load(file)
        now = recheck(record, answers, _import_engine) if kept_terms == terms else None
        if now and isinstance(report := unpickled(pickled_report), Report):
            if not now.edited:
                return report
            if all(path.endswith(code_endings()) for path in now.edited):
                from audit.engine.outcomes import Earlier

                earlier, inherited = Earlier(report, unpickled(pickled_grounds), now.edited), now.record
    with recording() as record:
        # A reused result still rests on what the earlier run read. An answer that changes from here on spoils both.
        record.update(inherited)
        report, grounds = _audited(request, earlier, answers)
    if is_repeatable(record):
        with suppress(RecursionError):
            store(file, (terms, record, pickle.dumps(report), pickle.dumps(grounds)))
    return report


def _import_engine() -> None:
    import_module("audit.engine.plan")


def _audited(request: Request, earlier: "Earlier | None", answers: Answers) -> tuple[Report, "Grounds | None"]:
    from audit.engine.repositories import open_repositories

    with open_repositories(request, answers) as repositories:
        from audit.engine import plan

        return plan.check(request, repositories, earlier)


def _options(request: Request) -> dict[str, object]:
    """The parts of a request that can bear on the report."""
    return {name: value for name, value in request._asdict().items() if name not in ("jobs", "progress")}


def _file_for(request: Request) -> str:
    """Calls that differ only in the day, the base or the description share a file, so files do not pile up."""
    kind = _options(request._replace(as_of=None, base=None, description=None))
    return os.path.join(folder_for(request.start), f"report-{crc32(ascii(kind).encode()) % _REPORTS_PER_FOLDER}")
