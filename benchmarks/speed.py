"""Times `check --all --offline` beside alint, on the corpus and on generated workspaces.

python -m benchmarks.speed CORPUS [peer|siblings|growth|change ...] [--runs 9]

CORPUS holds clones named symfony and babel, and a folder rasuvaeff with one clone for each package. `package-audit` and
`alint` are taken from beside this Python. Commands that are compared take turns, so a busy moment slows them alike.
"""

import os
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.workspaces import generate, git

PROGRAMS = Path(sys.executable).parent
AUDIT = (str(PROGRAMS / "package-audit"), "check", "--offline")
ALINT = (str(PROGRAMS / "alint"), "check", "--config", str(Path(__file__).resolve().with_name("alint.yml")))
SHARED_CHECKS = ("--only", "missing-file,suppression,baseline,misplaced-unreleased")


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""


def cost(command: Sequence[str], folder: Path) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1, 3):
        sys.exit(f"{' '.join(command)} ended with {process.returncode} in {folder}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def compare(title: str, commands: Mapping[str, tuple[Sequence[str], Path]], runs: int) -> None:
    """Prints medians, each also as a multiple of the first. The first round only fills the caches."""
    rounds = [[cost(*call) for call in commands.values()] for _ in range(runs + 1)][1:]
    medians = [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]
    print(title)
    for name, (seconds, megabytes) in zip(commands, medians, strict=True):
        print(f"  {name:28}{seconds:7.3f} s {seconds / medians[0].seconds:6.2f} x {megabytes:6.0f} MB", flush=True)


def beside_alint(folder: Path, runs: int) -> None:
    commands = {
        "alint": ALINT,
        "default, warm": (*AUDIT, "--all"),
        "shared checks, no cache": (*AUDIT, "--all", "--no-cache", *SHARED_CHECKS),
        "default, no cache": (*AUDIT, "--all", "--no-cache"),
    }
    compare(folder.name, {name: (command, folder) for name, command in commands.items()}, runs)


def peer(corpus: Path, scratch: Path, runs: int) -> None:
    for name in ("symfony", "babel"):
        beside_alint(corpus / name, runs)


def siblings(corpus: Path, scratch: Path, runs: int) -> None:
    folder = corpus / "rasuvaeff"
    commands = {
        "python -c pass": (sys.executable, "-c", "pass"),
        "one package, warm": (*AUDIT, "--root", ".", "domain-monitor"),
        "one with DI config, warm": (*AUDIT, "--root", ".", "yii3-settings-db"),
        "all, warm": (*AUDIT, "--root", ".", "--all"),
    }
    compare(folder.name, {name: (command, folder) for name, command in commands.items()}, runs)


def growth(corpus: Path, scratch: Path, runs: int) -> None:
    folders = {count: generate(scratch / f"generated-{count}", count) for count in (500, 5000)}
    beside_alint(folders[500], runs)
    for title, flags in (("warm", ()), ("no cache", ("--no-cache",))):
        commands = {f"{count} packages": ((*AUDIT, "--all", *flags), folder) for count, folder in folders.items()}
        compare(f"generated, {title}", commands, min(runs, 3))


def change(corpus: Path, scratch: Path, runs: int) -> None:
    """Each of the latest commits is audited once, with the cache that a whole audit of its parent left."""
    clone = scratch / "change"
    git(scratch, "clone", "--quiet", "--shared", str(corpus / "symfony"), str(clone))
    commits = git(clone, "log", "--no-merges", "--format=%H", "-25", "--", "*.php").split()
    times = []
    for commit in reversed(commits):
        git(clone, "checkout", "--quiet", "--detach", f"{commit}^")
        git(clone, "update-ref", git(clone, "symbolic-ref", "refs/remotes/origin/HEAD").strip(), "HEAD")
        cost((*AUDIT, "--all"), clone)
        git(clone, "checkout", "--quiet", "--detach", commit)
        times.append(cost((*AUDIT, "--changed"), clone).seconds)
    print(f"{len(times)} commits of symfony: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


def main() -> None:
    parts = {part.__name__: part for part in (peer, siblings, growth, change)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--runs", type=int, default=9)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["PACKAGE_AUDIT_CACHE"] = os.path.join(scratch, "cache")
        for name in arguments.parts:
            parts[name](arguments.corpus.resolve(), Path(scratch), arguments.runs)


if __name__ == "__main__":
    main()
