"""The command line. Each command is a module with `configure(parser)` and `run(arguments)`, imported when called."""

import gc
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from types import ModuleType

from audit.model import Refused
from audit.system.interrupts import Terminated, interruptible
from audit.version import __version__

COMMANDS = {
    "check": "audit packages; the default command",
    "plan": "say what to release, as which version and in which order",
    "release": "judge whether packages may be released, and tag them",
    "list": "show the packages, and why other manifests were left out",
    "explain": "show an invariant's page, or the catalogue",
    "init": "write a first policy, under which old findings do not block",
    "sync": "clone or fetch the repositories that the policy lists",
    "new": "create a package from the templates",
    "fix": "make the safe repairs",
    "approve": "write and sign a waiver, or sign a change of the policy",
    "brief": "print the rules and lessons that apply to a package, for an agent",
    "hook": "install or run the hooks of git and of a coding agent",
    "merge": "join the JSON reports of shards",
    "comment": "put a JSON report on a pull request, and request its reviewers",
    "completion": "print the completion script for a shell",
    "record-tags": "append the release tags to the ledger",
    "demo": "show local, nightly and release checks on a sample workspace",
}

REFUSED, CRASHED, INTERRUPTED, PIPE_CLOSED = 2, 3, 130, 141


def start() -> int:
    """The entry point of a process that runs one command."""
    # Nearly every object lives until the process exits, so garbage collection would only cost time.
    gc.set_threshold(1_000_000, 50, 50)
    with interruptible():
        try:
            status = main()
        except Terminated as stop:
            status = _fail(f"Stopped by {stop.signal.name}.", 128 + stop.signal)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            # Python flushes once more on exit, and would complain again and change the exit code.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
        return status
    except SystemExit as stop:
        return int(stop.code or 0)
    except Refused as refusal:
        return _fail(str(refusal), REFUSED)
    except KeyboardInterrupt:
        return _fail("Interrupted.", INTERRUPTED)
    except BrokenPipeError:
        return PIPE_CLOSED
    except Exception as error:
        if os.environ.get("PACKAGE_AUDIT_DEBUG"):
            raise
        if isinstance(error, OSError):
            return _fail(f"{error.filename or 'Input or output failed'}: {error.strerror or error}.", REFUSED)
        return _fail(f"Crashed with {type(error).__name__}: {error}. PACKAGE_AUDIT_DEBUG=1 shows where.", CRASHED)


def _fail(message: str, status: int) -> int:
    from audit.reports.wording import printable

    # The terminal may be gone, or the disk full.
    with suppress(OSError):
        print(f"package-audit: {printable(message)}", file=sys.stderr)
    return status


def command_named(name: str) -> ModuleType:
    # A module named `list` would hide the builtin in this package.
    return import_module(f"audit.commands.{'list_packages' if name == 'list' else name.replace('-', '_')}")


def _dispatch(words: list[str]) -> int:
    named = bool(words) and words[0] in COMMANDS
    name = words.pop(0) if named else "check"
    command = command_named(name)
    overview = "commands:\n" + "\n".join(f"  {word:14}{purpose}" for word, purpose in COMMANDS.items())
    parser = ArgumentParser(
        prog=f"package-audit {name}" if named else "package-audit",
        description=command.__doc__,
        epilog=None if named else f"{overview}\n\nexit status: 0 pass, 1 fail, 2 wrong call, 3 incomplete",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"package-audit {__version__}")
    command.configure(parser)
    status: int = command.run(parser.parse_intermixed_args(words))
    return status
