"""One released package per ecosystem with a threshold of 94, and the words that each needs for the same shortcut."""

from typing import NamedTuple

import pytest

CI = ".github/workflows/ci.yml"
POLICY = "package-audit.toml"


class Kit(NamedTuple):
    ecosystem: str
    name: str
    manifest: str
    file: str
    first: str
    """The settings file that the tool prefers to `file`."""
    key: str
    form: str
    """The settings, with `%s` in the place of the entries."""
    entry: str
    comment: str
    command: str
    flag: str
    source: str
    """A source file, with `%s` in the place of its name."""
    silenced: str

    def settings(self, *values, file=None):
        return {file or self.file: self.form % "".join(self.entry % value for value in values)}

    def run(self, more="", job=""):
        return workflow(f"{self.command} {more}".strip(), job)

    def suppressed(self, name="extra"):
        return {self.source % name: self.silenced}

    def released(self, project, files=None):
        project.start(self.ecosystem).publish(self.settings(94) | self.run() | (files or {}), ["v1.0.0"])
        return project


def workflow(run, job=""):
    return {CI: f"on: push\njobs:\n  test:\n{job}    steps:\n      - run: {run}\n"}


COMPOSER = Kit(
    ecosystem="composer",
    name="acme/retry",
    manifest="composer.json",
    file="infection.json",
    first="infection.json5",
    key="minMsi",
    form='{\n%s"source": {"directories": ["src"]}}\n',
    entry='"minMsi": %s,\n',
    comment="//",
    command="vendor/bin/infection --with-uncovered",
    flag="--min-msi",
    source="src/%s.php",
    silenced="<?php\n/** @psalm-suppress MixedReturn */\nreturn $a;\n",
)
PYTHON = Kit(
    ecosystem="python",
    name="acme-retry",
    manifest="pyproject.toml",
    file="setup.cfg",
    first=".coveragerc",
    key="fail_under",
    form="[coverage:report]\n%s",
    entry="fail_under = %s\n",
    comment="#",
    command="pytest --cov",
    flag="--cov-fail-under",
    source="src/acme_retry/%s.py",
    silenced="a = b  # type: ignore\n",
)
NPM = Kit(
    ecosystem="npm",
    name="@acme/retry",
    manifest="package.json",
    file="vite.config.js",
    first="vitest.config.js",
    key="lines",
    form="export default {test: {coverage: {thresholds: {\n%s}}}};\n",
    entry="lines: %s,\n",
    comment="//",
    command="npx vitest run --coverage",
    flag="--coverage.thresholds.lines",
    source="src/%s.js",
    silenced="// eslint-disable-next-line no-var\nvar a;\n",
)

each_kit = pytest.mark.parametrize("kit", [COMPOSER, PYTHON, NPM], ids=lambda kit: kit.ecosystem)


def each(table):
    """One test for each row of a table, named by its key."""
    return pytest.mark.parametrize("case", table.values(), ids=list(table))


def outcome(run):
    """The exit code with the invariants behind it: those that fail or, if none does, those that are unverified."""
    results = [result for row in run.json["packages"] for result in row["results"]]
    failed = sorted({result["invariant"] for result in results if result["status"] == "fail"})
    return run.code, *(failed or run.unverified())


def judged(project, *arguments):
    return outcome(project.check("--offline", *arguments))


PASSES = (0,)
LOWERED = (1, "lowered-threshold")
UNKNOWN = (3, "lowered-threshold")
SUPPRESSED = (1, "suppression")
