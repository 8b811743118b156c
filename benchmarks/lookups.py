"""Times the whole command on a lock file with 500 new names, against a loopback mirror that takes 50 ms per answer.

Run it as `python -m benchmarks.lookups`.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.project import Project
from tests.support.registry import Registry

NAMES, LATENCY, RUNS = 500, 0.05, 3


class SlowRegistry(Registry):
    def reply_to(self, path):
        time.sleep(LATENCY)
        return super().reply_to(path)


def measure(project, registry):
    registry.requests.clear()
    start = time.perf_counter()
    with project.spawn("check", "--all", "--no-cache") as process:
        output = b"".join(process.communicate())
    seconds = time.perf_counter() - start
    if process.returncode or len(registry.requests) != NAMES:
        sys.exit(f"Exit code {process.returncode} after {len(registry.requests)} requests:\n{output.decode()}")
    return seconds


def main():
    registry, names = SlowRegistry(), [f"package-{number}" for number in range(NAMES)]
    for name in names:
        registry.add("npm", name, *(f"1.{minor}.0" for minor in range(20)))
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder) / "work").init()
        project.git("config", "user.name", "Benchmark")
        project.git("config", "user.email", "benchmark@example.invalid")
        project.start("npm").publish({"package-audit.toml": registry.policy()})
        entries = {f"node_modules/{name}": {"version": "1.19.0"} for name in names}
        project.write({"package-lock.json": {"lockfileVersion": 3, "packages": entries}})
        times = [measure(project, registry) for _ in range(RUNS)]
    registry.close()
    sys.stdout.write(f"median {statistics.median(times):.1f} s of {', '.join(f'{each:.1f}' for each in times)}\n")


if __name__ == "__main__":
    main()
