"""Runs `check`, or gives the report of the last such run if nothing that it read has changed.

Reusing a report loads no invariant, so this module must import little.
"""

import os
import pickle
from contextlib import suppress
from zlib import crc32

from audit.engine.cache import code_stamp, folder_for, load, store, unpickled
from audit.engine.request import Request
from audit.git.recheck import is_repeatable, still_holds
from audit.model import Report
from audit.system.inputs import digest, recording

_SHELL_VARIABLES = ("_", "OLDPWD", "SHLVL")
"""A shell changes these by itself, and neither this program nor git reads them."""
_REPORTS_PER_FOLDER = 256


def check(request: Request) -> Report:
    scope = request.scope
    if not request.cache or scope.remote or scope.require_approval:
        return _audited(request)
    request = request._replace(as_of=request.day)
    variables = sorted(item for item in os.environ.items() if item[0] not in _SHELL_VARIABLES)
    # The code is stamped before most of it is loaded, so an upgrade during the run cannot pass for the old code.
    terms, file = digest((_options(request), variables, code_stamp())), _file_for(request)
    with suppress(Exception):
        kept_terms, record, pickled = load(file)
        if kept_terms == terms and still_holds(record) and isinstance(report := unpickled(pickled), Report):
            return report
    with recording() as record:
        report = _audited(request)
    if is_repeatable(record):
        store(file, (terms, record, pickle.dumps(report)))
    return report


def _audited(request: Request) -> Report:
    from audit.engine.repositories import open_repositories

    with open_repositories(request) as repositories:
        from audit.engine import plan

        return plan.check(request, repositories)


def _options(request: Request) -> dict[str, object]:
    """The parts of a request that can bear on the report."""
    return {name: value for name, value in request._asdict().items() if name not in ("jobs", "progress")}


def _file_for(request: Request) -> str:
    """Calls that differ only in the day, the base or the description share a file, so files do not pile up."""
    kind = _options(request._replace(as_of=None, base=None, description=None))
    return os.path.join(folder_for(request.start), f"report-{crc32(ascii(kind).encode()) % _REPORTS_PER_FOLDER}")
