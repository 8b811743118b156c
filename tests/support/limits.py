"""Input past each stated limit, and the command under a memory cap."""

import os
import resource
import tempfile
import time
import zlib
from collections.abc import Callable
from typing import NamedTuple

from tests.support.registry import Reply

MB = 1 << 20
MEMORY = 1024 * MB
TOO_DEEP = "nests past the limit of 200 levels"
CHECK = ("check", "--all", "--no-cache", "--offline", "--verbose")
ONLINE = tuple(word for word in CHECK if word != "--offline")
_JOBS = "jobs: {test: {steps: [{run: pytest --cov-fail-under=90}]}}\n"
_NEEDS_MS = '{"name": "@acme/retry", "version": "1.0.0", "license": "MIT", "dependencies": {"ms": "^2.0.0"}}'


class Excess(NamedTuple):
    """`content` is written to `path`, where a number is a size. The output must name `path` and `cause`."""

    start: str
    path: str
    content: int | Callable[[], str]
    cause: str
    before: str | None = None
    arguments: tuple[str, ...] = CHECK


class Outcome(NamedTuple):
    code: int
    text: str
    cpu: float
    wall: float
    megabytes: float


def _aliases():
    levels = (f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]\n" for level in range(1, 30))
    return "a0: &a0 [pytest]\n" + "".join(levels) + "env: {A: *a29}\n" + _JOBS


def _merges():
    return "a0: &a0 {k0: 1}\n" + "".join(f"a{n}: &a{n} {{<<: *a{n - 1}, k{n}: 1}}\n" for n in range(1, 20_000))


def _entities():
    levels = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 12))
    return f'<!DOCTYPE psalm [<!ENTITY e0 "ha">{levels}]><psalm errorLevel="&e11;"/>'


def _nested_source():
    return "// eslint-disable-next-line\n" + _lists("a = ")(4 * MB)


def _nested_late():
    return "[project]\n" + "".join(f'k{n} = "value"\n' for n in range(60_000)) + _lists("a = ")(201)


def _nested(start, path, before, text, **others):
    """One level too many, and as many as fit below the limit of size."""
    size = len(text(2)) - len(text(1))
    return {
        f"{levels} levels": Excess(start, path, lambda levels=levels: text(levels), TOO_DEEP, before, **others)
        for levels in (201, 9 * MB // size)
    }


def _lists(head, tail=""):
    return lambda levels: head + "[" * levels + "]" * levels + tail


_WORKFLOW, _POLICY = ".github/workflows/ci.yml", "package-audit.toml"
_WITH_POLICY = (*CHECK, "--policy", "policy.toml")
_MERGE = ("merge", "report.json")
_NESTED = {
    "JSON": _nested("npm", "package.json", None, _lists('{"name": "@acme/retry", "a": ', "}")),
    "JSON5": _nested("composer", "infection.json5", "{minMsi: 90}", _lists("{minMsi: 90, a: ", "}")),
    "YAML": _nested("python", _WORKFLOW, _JOBS, _lists("jobs: ")),
    "YAML block": _nested("python", _WORKFLOW, _JOBS, lambda levels: "jobs:\n" + "- " * levels + "a"),
    "TOML": _nested("python", "pyproject.toml", None, _lists('[project]\nname = "acme-retry"\na = ')),
    "TOML key": _nested("python", "pyproject.toml", None, lambda levels: "[project]\n" + "a." * levels + "a = 1"),
    "TOML table": _nested("python", "pyproject.toml", None, lambda levels: "[project]\n[" + "a." * levels + "a]"),
    "XML": _nested("composer", "psalm.xml", '<psalm errorLevel="1"/>', lambda levels: "<a>" * levels + "</a>" * levels),
    "NEON": _nested("composer", "phpstan.neon", "parameters:\n  level: 8", _lists("parameters: ")),
    "NEON block": _nested("composer", "phpstan.neon", "parameters:\n  level: 8", lambda levels: "- " * levels + "a"),
    "JS settings": _nested("npm", "jest.config.js", "module.exports = {}", _lists("module.exports = {a: ", "}")),
    "lock file": _nested("npm", "package-lock.json", "{}", _lists('{"packages": ', "}")),
    "policy": _nested("python", "policy.toml", None, _lists("a = "), arguments=_WITH_POLICY),
    "stored report": _nested("python", "report.json", None, _lists('{"schema": 1, "a": ', "}"), arguments=_MERGE),
}
_FILE, _LOCK = (10 * MB + 1, "limit of 10 MB"), (200 * MB + 1, "limit of 200 MB")
EXCESSES = {
    "large manifest": Excess("composer", "composer.json", *_FILE),
    "large settings": Excess("composer", "infection.json5", *_FILE),
    "large source": Excess("python", "src/large.py", *_FILE),
    "large changelog": Excess("python", "CHANGELOG.md", *_FILE),
    "large requirements": Excess("python", "requirements.txt", *_FILE),
    "large lock file": Excess("npm", "package-lock.json", *_LOCK),
    "huge lock file": Excess("npm", "package-lock.json", 2048 * MB, _LOCK[1]),
    "large policy": Excess("python", _POLICY, *_FILE),
    "large --policy": Excess("python", "policy.toml", *_FILE, arguments=_WITH_POLICY),
    "large --description": Excess("python", "claim.md", *_FILE, arguments=(*CHECK, "--description", "claim.md")),
    "large stored report": Excess("python", "report.json", *_LOCK, arguments=_MERGE),
    "YAML aliases": Excess("python", _WORKFLOW, _aliases, "aliases", _JOBS),
    "YAML merges": Excess("python", _WORKFLOW, _merges, "aliases", _JOBS),
    "nested source": Excess("npm", "src/index.js", _nested_source, "limit of 10000 levels"),
    "TOML, nested after 1 MB": Excess("python", "pyproject.toml", _nested_late, TOO_DEEP),
    "XML entities": Excess("composer", "psalm.xml", _entities, "declares the entity", '<psalm errorLevel="1"/>'),
    **{f"{kind}, {size}": excess for kind, sizes in _NESTED.items() for size, excess in sizes.items()},
}


def _packed():
    packer = zlib.compressobj(1, wbits=31)
    return Reply(body=b"".join([*(packer.compress(b" " * MB) for _ in range(210)), packer.flush()]), headers=_GZIP)


_GZIP = (("Content-Encoding", "gzip"),)
ANSWERS = {
    "large answer": (lambda: Reply(headers=(("Content-Length", _LOCK[0]),)), _LOCK[1]),
    "large answer, gzip": (_packed, _LOCK[1]),
    "nested answer": (lambda: Reply(body="[" * MB + "]" * MB), TOO_DEEP),
}


def exceed_file(project, excess):
    project.start(excess.start).publish({excess.path: excess.before} if excess.before else {})
    is_size = isinstance(excess.content, int)
    project.write({excess.path: "" if is_size else excess.content()})
    if is_size:
        os.truncate(project.path / excess.path, excess.content)
    return capped(project, excess.arguments)


def exceed_answer(project, registry, reply):
    project.start("npm").publish({_POLICY: registry.policy()})
    registry.fail(reply)
    return capped(project.write({"package.json": _NEEDS_MS}), ONLINE)


def capped(project, arguments):
    """The times and the peak of memory include those of git."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    start = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = project.spawn(*arguments, stdout=output, stderr=output, preexec_fn=cap)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode, wall = os.waitstatus_to_exitcode(status), time.perf_counter() - start
        output.seek(0)
        text = output.read().decode()
    return Outcome(process.returncode, text, usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def refusal(outcome, name, cause):
    """The line that names the input and the limit, or "" if there is none or the run passed or crashed."""
    lines = outcome.text.splitlines() if outcome.code in (1, 2, 3) and "Traceback" not in outcome.text else ()
    return next((" ".join(line.split()) for line in lines if name in line and cause in line), "")
