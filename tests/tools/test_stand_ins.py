"""Commits between two releases share their commands, without hiding a value that one of them had."""

import pytest

CI = ".github/workflows/ci.yml"


def workflow(run, job=""):
    return {CI: f"on: push\njobs:\n  test:\n{job}    steps:\n      - run: {run}\n"}


def release_after(project, *states):
    """Releases one of two packages after each state, with an edit that bears on no checker in between."""
    project.start("python", "libs/a", "a").start("python", "libs/b", "b").commit({"libs/a/src/a/extra.py": ""})
    for number, files in enumerate(states):
        project.commit(files)
        project.commit({".github/workflows/stale.yml": f"on: push\njobs: {{a{number}: {{steps: [uses: a/b@v1]}}}}\n"})
    project.publish()
    return project.release("acme-a@1.0.0", "--offline")


FLOOR = "pytest --cov --cov-fail-under"
WAYS = {
    "flag": lambda value: workflow(f"{FLOOR}={value}"),
    "next line": lambda value: workflow(f">\n          {FLOOR}\n          {value}"),
    "variable": lambda value: workflow(f"{FLOOR}=$MIN", f"    env:\n      MIN: {value}\n"),
    "matrix": lambda value: workflow(
        FLOOR + "=${{ matrix.min }}", f"    strategy:\n      matrix:\n        min:\n          - {value}\n"
    ),
    "argument": lambda value: workflow(f"sh ci/cover.sh {value}") | {"ci/cover.sh": f"{FLOOR}=$1\n"},
    "settings": lambda value: (
        workflow("pytest --cov --cov-config=ci.ini") | {"ci.ini": f"[report]\nfail_under={value}"}
    ),
    "called target": lambda value: (
        workflow(f"make at{value}") | {"Makefile": "".join(f"at{one}:\n\t{FLOOR}={one}\n" for one in (80, 85, 90))}
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_threshold_that_came_and_went_is_remembered(project, way):
    run = release_after(project, *map(WAYS[way], (80, 90, 85)))
    (finding,) = run.result("lowered-threshold", "acme-a")["findings"]
    assert finding["message"].startswith("fail_under fell from 90 to 85 since ")


def test_a_threshold_that_only_rose_passes(project):
    assert release_after(project, *map(WAYS["variable"], (80, 85, 90))).findings("lowered-threshold") == []


@pytest.mark.parametrize("wider", ["mypy libs", "mypy libs/a libs/b"])
def test_a_wider_check_that_came_and_went_is_remembered(project, wider):
    narrow = workflow("mypy libs/a/src/a/__init__.py libs/b")
    run = release_after(project, narrow, workflow(wider), narrow)
    assert [one["subject"].partition("=")[0] for one in run.result("weakened-gate", "acme-a")["findings"]] == [
        "mypy:paths"
    ]


def test_each_cell_of_a_matrix_that_gives_tox_other_options_is_followed(project):
    def job(last):
        matrix = f"    strategy:\n      matrix:\n        py: [a, b]\n        min: [90, {last}]\n"
        label = "      CELL: ${{ matrix.py }}-${{ matrix.min }}\n"
        return workflow("tox -f ${{ matrix.py }}", matrix + "    env:\n" + label + "      MIN: ${{ matrix.min }}\n")

    project.start("python").publish(job(95) | {"tox.ini": f"[testenv]\ncommands = {FLOOR}={{env:MIN}}\n"})
    run = project.write(job(50)).check("--all", "--offline", "--only", "lowered-threshold")
    assert [finding.split()[-1] for finding in run.findings()] == ["fail_under=90"]
