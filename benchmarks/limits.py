"""Runs the command on input past each stated limit, with 1 GB of address space. Each must be refused within 2 s.

Run it as `python -m benchmarks.limits [WORD...]`, where the words choose rows. It goes by CPU seconds.
"""

import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.limits import ANSWERS, EXCESSES, exceed_answer, exceed_file, refusal
from tests.support.project import Project
from tests.support.registry import Registry

MOST_SECONDS = 2


def measure(project, row):
    if excess := EXCESSES.get(row):
        outcome = exceed_file(project, excess)
        return outcome, refusal(outcome, excess.path, excess.cause)
    reply, cause = ANSWERS[row]
    with closing(Registry()) as registry:
        outcome = exceed_answer(project, registry, reply())
    return outcome, refusal(outcome, "127.0.0.1", cause)


def main(words):
    os.environ["PACKAGE_AUDIT_DEBUG"] = "1"
    for role in ("AUTHOR", "COMMITTER"):
        os.environ.update({f"GIT_{role}_NAME": "Benchmark", f"GIT_{role}_EMAIL": "benchmark@example.invalid"})
    rows = [row for row in (*EXCESSES, *ANSWERS) if not words or any(word in row for word in words)]
    missed = 0
    print(f"{'input':32} {'CPU s':>6} {'wall s':>6} {'MB':>5} exit  message")
    for row in rows:
        with tempfile.TemporaryDirectory() as folder:
            outcome, message = measure(Project(Path(folder) / "work").init(), row)
        missed += not message or outcome.cpu > MOST_SECONDS
        message = message or f"NOT REFUSED: {' '.join(outcome.text.split())[-200:]}"
        figures = f"{outcome.cpu:6.2f} {outcome.wall:6.2f} {outcome.megabytes:5.0f} {outcome.code:4}"
        print(f"{row:32} {figures}  {message}", flush=True)
    print(f"{len(rows) - missed} of {len(rows)} were refused by name within {MOST_SECONDS} CPU seconds.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
