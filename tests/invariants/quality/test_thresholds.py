"""Each way to lower a threshold, and its honest twin."""

import json

import pytest

ONLY = ("--all", "--offline", "--only", "lowered-threshold")
CI = ".github/workflows/ci.yml"
INFECTION = {"infection.json5": "{\n  // minMsi: 10 would be too low\n  minMsi: 94,\n}\n"}
COVERAGE = {"setup.cfg": "[coverage:report]\nfail_under = 90\n"}
STRICT = {"tsconfig.json": '{"compilerOptions": {"strict": true}}'}
MYPY = {"mypy.ini": "[mypy]\nstrict = True\n"}


def workflow(run, job=""):
    return {CI: f"on: push\njobs:\n  test:\n{job}    steps:\n      - run: {run}\n"}


def composer(**scripts):
    return {"composer.json": {"name": "acme/retry", "scripts": scripts}}


def npm(**scripts):
    return {"package.json": {"name": "retry", "version": "1.0.0", "scripts": scripts}}


def jest(body):
    return {"jest.config.js": f"module.exports = {{\n  coverageThreshold: {body},\n}};\n"}


def vitest(body):
    return {
        "vitest.config.ts": f"export default defineConfig({{\n  test: {{coverage: {{thresholds: {body}}}}},\n}});\n"
    }


PHP = {
    "in the file": (INFECTION, {"infection.json5": "{\n  minMsi: 88}"}, "infection.json5:2 minMsi=88"),
    "key deleted": (INFECTION, {"infection.json5": "{}"}, "infection.json5 minMsi=none"),
    "file deleted": (INFECTION, {"infection.json5": None}, "infection.json5 minMsi=none"),
    "repeated key": (INFECTION, {"infection.json5": "{minMsi: 94,\nminMsi: 5}"}, "infection.json5:2 minMsi=5"),
    "file read first": (
        {"infection.json": {"minMsi": 94}},
        {"infection.json5": "{minMsi: 7}"},
        "infection.json5:1 minMsi=7",
    ),
    "ignored file read first": (
        {"infection.json.dist": {"minMsi": 94}, ".gitignore": "infection.json\n"},
        {"infection.json": "{}"},
        "infection.json minMsi=none",
    ),
    "script flag": (INFECTION, composer(mutation="infection --min-msi=80"), "composer.json:4 minMsi=80"),
    "flag handed on": (
        INFECTION | composer(mutation="@php vendor/bin/infection"),
        workflow("composer mutation -- --min-msi 80"),
        f"{CI}:5 minMsi=80",
    ),
    "make variable in docker": (
        INFECTION,
        {
            "Makefile": "RUN := docker run --rm -v $(PWD):/app php:8\n"
            "MSI ?= 70\nm:\n\t$(RUN) sh -lc 'true && infection --min-msi=$(MSI)'\n"
        },
        "Makefile:2 minMsi=70",
    ),
    "workflow variable": (
        INFECTION,
        workflow("infection --min-msi=${{ env.MSI }}", "    env:\n      MSI: 60\n"),
        f"{CI}:5 minMsi=60",
    ),
    "matrix": (
        INFECTION,
        workflow("infection --min-msi=${{ matrix.msi }}", "    strategy:\n      matrix:\n        msi: [94, 50]\n"),
        f"{CI}:6 minMsi=50",
    ),
    "shell script": (
        INFECTION | workflow("bin/ci"),
        {"bin/ci": '#!/bin/sh\nLOW=3\ninfection \\\n  "--min-msi=$LOW"\n'},
        "bin/ci:2 minMsi=3",
    ),
    "gitlab": (
        INFECTION,
        {".gitlab-ci.yml": "test:\n  script:\n    - export A=1\n    - infection --min-msi=9\n"},
        ".gitlab-ci.yml:4 minMsi=9",
    ),
    "other settings": (
        INFECTION | workflow("infection"),
        workflow("infection -c ci.json5") | {"ci.json5": "{minMsi: 1}"},
        "ci.json5:1 minMsi=1",
    ),
    "flag gone from CI only": (
        composer(m="infection --min-msi=90") | {"infection.json5": "{}"} | workflow("infection --min-msi=90"),
        workflow("infection"),
        f"{CI}:5 minMsi=none",
    ),
    "psalm": (
        {"psalm.xml": '<psalm errorLevel="1"/>'},
        {"psalm.xml": '<psalm\n errorLevel="3"/>'},
        "psalm.xml:2 errorLevel=3",
    ),
    "script with the flag deleted": (
        workflow("./ci.sh") | {"ci.sh": "phpstan analyse -l9"},
        {"ci.sh": None, CI: None},
        "ci.sh level=none",
    ),
    "psalm default": ({"psalm.xml": '<psalm errorLevel="1"/>'}, {"psalm.xml": "<psalm/>"}, "psalm.xml errorLevel=2"),
    "phpstan include": (
        {"phpstan.neon": "includes:\n\t- base.neon\n", "base.neon": "parameters:\n\tlevel: max\n"},
        {"base.neon": "parameters:\n\tlevel: 5\n"},
        "base.neon:2 level=5",
    ),
    "raised": (INFECTION, {"infection.json5": "{minMsi: 95}"}, None),
    "renamed and reformatted": (
        INFECTION,
        {"infection.json5": None, "infection.json.dist": '\ufeff{\r\n"minMsi": 94.0}'},
        None,
    ),
    "moved to a folder": (
        INFECTION,
        {"infection.json5": None, "qa/i.json5": "{minMsi: 94}"} | composer(m="infection --configuration=qa/i.json5"),
        None,
    ),
    "flag to file": (composer(m="infection --min-msi=94"), composer(m="infection") | INFECTION, None),
    "flag in prose": (INFECTION, workflow("echo infection --min-msi=1 # infection --min-msi=2"), None),
    "psalm stricter": ({"psalm.xml": "<psalm/>"}, {"psalm.xml": '<psalm errorLevel="1"/>'}, None),
}
PYTHON = {
    "empty rc file": (COVERAGE, {".coveragerc": ""}, ".coveragerc fail_under=none"),
    "addopts": (
        COVERAGE,
        {"pytest.ini": "[pytest]\naddopts = --cov\n  --cov-fail-under=10\n"},
        "pytest.ini:3 fail_under=10",
    ),
    "tox": (
        COVERAGE,
        {"tox.ini": "[testenv]\ncommands =\n  pytest --cov --cov-fail-under={env:MIN:20} {posargs}\n"},
        "tox.ini:3 fail_under=20",
    ),
    "nox": (
        COVERAGE,
        {"noxfile.py": 'MIN = 30\ndef tests(session):\n    session.run("coverage", "report", f"--fail-under={MIN}")\n'},
        "noxfile.py:1 fail_under=30",
    ),
    "rc variable": (
        COVERAGE | workflow("uv run coverage report"),
        workflow("COVERAGE_RCFILE=x.ini python -m coverage report") | {"x.ini": "[report]\nfail_under=4\n"},
        "x.ini:2 fail_under=4",
    ),
    "tox from CI": (
        COVERAGE | {"tox.ini": "[testenv]\ncommands = coverage report --fail-under={env:MIN:90}\n"},
        workflow("MIN=5 tox -e py311"),
        f"{CI}:5 fail_under=5",
    ),
    "section that is not read": (
        COVERAGE,
        {"setup.cfg": "[coverage:run]\n[report]\nfail_under = 90\n"},
        "setup.cfg fail_under=none",
    ),
    "mypy strict": (MYPY, {"mypy.ini": "[mypy]\nstrict = False\n"}, "mypy.ini:2 strict=false"),
    "mypy module": (
        MYPY,
        {"mypy.ini": "[mypy]\nstrict = True\n[mypy-acme.*]\nallow_untyped_defs = True\n"},
        "mypy.ini:4 disallow_untyped_defs[acme.*]=false",
    ),
    "mypy flag": (MYPY, workflow("mypy --no-warn-return-any ."), f"{CI}:5 warn_return_any=false"),
    "shared file without coverage": (
        {"tox.ini": "[coverage:report]\nfail_under = 90\n"},
        {"setup.cfg": "[flake8]\n"},
        None,
    ),
    "mypy file to flag": (MYPY, {"mypy.ini": None} | workflow("mypy --strict ."), None),
}
NODE = {
    "jest": (jest("{global: {lines: 90}}"), jest("{global: {lines: 80}}"), "jest.config.js:2 lines=80"),
    "jest count": (jest("{global: {lines: -10}}"), jest("{global: {lines: -20}}"), "jest.config.js:2 lines=-20"),
    "jest path": (
        jest("{global: {lines: 90}}"),
        jest("{global: {lines: 90}, './src/': {lines: 5}}"),
        "jest.config.js:2 lines[./src/]=5",
    ),
    "jest flag": (
        jest("{global: {lines: 90}}"),
        npm(test="jest --coverageThreshold='{}'"),
        "package.json:5 lines=none",
    ),
    "jest base": (
        {
            "jest.config.js": "const base = require('./base');\nmodule.exports = {...base};",
            "base.json": '{"coverageThreshold": {"global": {"lines": 9}}}',
        },
        {"base.json": '{"coverageThreshold": {"global": {"lines": 8}}}'},
        "base.json:1 lines=8",
    ),
    "vitest flag": (
        vitest("{lines: 90}") | npm(test="vitest"),
        workflow("pnpm test --coverage.thresholds.lines=1"),
        f"{CI}:5 lines=1",
    ),
    "c8 switched off": ({".c8rc": '{"check-coverage": true}'}, {".c8rc": '{"lines": 95}'}, ".c8rc lines=none"),
    "nyc": (
        {".nycrc.yml": "check-coverage: true\nbranches: 80\n"},
        {".nycrc.yml": "check-coverage: true\nbranches: 8\n"},
        ".nycrc.yml:2 branches=8",
    ),
    "stryker assignment": (
        {"stryker.conf.mjs": "export default {thresholds: {break: 80}}"},
        {"stryker.conf.mjs": "const c = {thresholds: {break: 80}};\nc.thresholds.break = null;\nexport default c;"},
        "stryker.conf.mjs:2 break=none",
    ),
    "typescript base": (
        {"tsconfig.json": '{"extends": "./base"}', "base.json": STRICT["tsconfig.json"]},
        {"base.json": "{}"},
        "tsconfig.json strict=false",
    ),
    "typescript single flag": (
        STRICT,
        {"tsconfig.json": '{"compilerOptions": {"strict": true,\n"noImplicitAny": false,}}'},
        "tsconfig.json:2 noImplicitAny=false",
    ),
    "typescript 6": (
        STRICT,
        {"tsconfig.json": "{}", "package.json": {"name": "@acme/retry", "devDependencies": {"typescript": "^6.0.0"}}},
        None,
    ),
    "jest to vitest": (jest("{global: {lines: 90}}"), {"jest.config.js": None} | vitest("{100: true}"), None),
    "computed and unchanged": (jest("{global: {lines: limit()}}"), jest("{ global: { lines: limit( ) } }"), None),
}
CASES = [
    pytest.param(ecosystem, *case, id=name)
    for ecosystem, cases in {"composer": PHP, "python": PYTHON, "npm": NODE}.items()
    for name, case in cases.items()
]


@pytest.mark.parametrize(("ecosystem", "before", "after", "expected"), CASES)
def test_a_drop_is_found_at_its_line_and_its_honest_twin_passes(project, ecosystem, before, after, expected):
    project.start(ecosystem).publish(before)
    run = project.write(after).check(*ONLY)
    assert (run.findings(), run.unverified()) == ([f"lowered-threshold {expected}"] if expected else [], [])
    assert run.result("lowered-threshold")["status"] == ("fail" if expected else "pass")


@pytest.mark.parametrize(
    ("ecosystem", "before", "after"),
    [
        ("composer", INFECTION, workflow("infection --min-msi=${{ vars.MSI }}")),
        ("composer", INFECTION, {"infection.json5": "{minMsi"}),
        ("composer", INFECTION | workflow("infection"), workflow("infection -c /tmp/made.json")),
        ("npm", jest("{global: {lines: 90}}"), jest("load()")),
        ("npm", jest("{global: {lines: 90}}"), jest("{global: {lines: -5}}")),
        ("npm", STRICT, {"tsconfig.json": '{"extends": "@other/tsconfig"}'}),
    ],
)
def test_a_known_value_that_cannot_be_worked_out_is_unverified(project, ecosystem, before, after):
    project.start(ecosystem).publish(before)
    run = project.write(after).check(*ONLY)
    assert (run.code, run.findings()) == (3, [])


ODD = [
    {"Makefile": 'A = $(A) $(B)\nB = $(A)$(A)\ninclude Makefile\nall: all\n\t$(A) make all "\n\tcd ../..; sh -c\n'},
    {"tsconfig.json": '{"extends": ["./tsconfig.json", 1, "../../x"], "references": [1, {}], "compilerOptions": []}'},
    {"jest.config.js": "const a = b, b = {...a}; module.exports = {...a, coverageThreshold: {global: {...", "x": ""},
    {"jest.config.js": "module.exports = {coverageThreshold: {global: {'...': 5}}, '...': 1}"},
    {".c8rc": '{"...": 3}', ".nycrc.yml": "- 1", "vitest.config.ts": "", "stryker.conf.json": "null"},
    {"tox.ini": "[testenv]\ncommands =\n  -\n  $(\nsetenv = x\n", "noxfile.py": "def a(s):\n    s.run()\n"},
    {CI: "jobs:\n  a: 1\n  b:\n    steps: [1, {run: 'docker run -v'}, {run: ')) || ( &&', env: 3}]\n"},
    {".gitlab-ci.yml": "a:\n  extends: [a, b]\n  script: [[x, y], {k: v}, null]\nc: 1\n"},
    npm(a="npm run b", b="yarn a && pnpm -r && yarn yarn yarn", c="tsc -p"),
]


@pytest.mark.parametrize("files", ODD)
def test_odd_settings_and_scripts_hide_no_drop(project, files):
    project.start("npm").publish(INFECTION | files)
    run = project.write({"infection.json5": "{minMsi: 1}"}).check(*ONLY)
    assert (run.findings(), run.unverified()) == (["lowered-threshold infection.json5:1 minMsi=1"], [])
    assert run.result("lowered-threshold")["reason"] is None


def messages(run, invariant="lowered-threshold"):
    return [finding["message"] for finding in run.result(invariant)["findings"]]


def test_a_drop_that_reached_main_is_reported_once_against_the_strongest(project):
    project.start("composer").publish(INFECTION, tags=["v1.4.0"])
    project.publish({"infection.json5": "{minMsi: 90}"})
    run = project.write({"infection.json5": "{minMsi: 88}"}).check(*ONLY)
    assert messages(run) == ["minMsi fell from 94 to 88 since v1.4.0"]


def test_a_flag_is_named_with_what_it_overrides(project):
    project.start("composer").publish(INFECTION)
    run = project.write(workflow("infection --min-msi=80")).check(*ONLY)
    assert messages(run) == ["--min-msi=80 overrides minMsi 94"]


def test_a_release_keeps_the_highest_value_since_the_last_one(project):
    project.start("composer").publish({"infection.json5": "{minMsi: 80}"}, tags=["v1.0.0"])
    peak = project.publish(INFECTION)
    project.publish({"infection.json5": "{minMsi: 85}"})
    assert messages(project.release("acme/retry@1.1.0", "--offline")) == [f"minMsi fell from 94 to 85 since {peak[:7]}"]


def two_packages(project):
    return project.start("composer", "packages/a", "a").start("composer", "packages/b", "b")


def test_inherited_settings_stand_under_each_package_with_one_fingerprint(project):
    two_packages(project).publish(INFECTION)
    run = project.write({"infection.json5": "{minMsi: 88}"}).check(*ONLY)
    first, second = (run.result("lowered-threshold", name)["findings"] for name in ("acme/a", "acme/b"))
    assert run.findings() == ["lowered-threshold infection.json5:1 minMsi=88"] * 2
    assert first == second


def test_root_settings_that_no_package_inherits_are_judged_under_the_root(project):
    two_packages(project).publish(COVERAGE | {"README.md": "# Acme\n"})
    assert project.write({"setup.cfg": None}).check(*ONLY).findings() == ["lowered-threshold setup.cfg fail_under=none"]


@pytest.mark.parametrize("command", ["cd packages/a && infection", "infection -c packages/a/infection.json5"])
def test_a_flag_in_ci_bears_only_on_the_package_that_it_is_run_for(project, command):
    two_packages(project).publish({f"packages/{name}/infection.json5": "{minMsi: 94}" for name in "ab"})
    run = project.write(workflow(f"{command} --min-msi=1")).check(*ONLY)
    assert run.findings() == [f"lowered-threshold {CI}:5 minMsi=1"]
    assert run.result("lowered-threshold", "acme/a")["status"] == "fail"


def test_a_run_that_always_read_the_root_settings_is_no_drop(project):
    levels = {"phpstan.neon": "parameters:\n\tlevel: 5\n", "packages/a/phpstan.neon": "parameters:\n\tlevel: 9\n"}
    two_packages(project).publish(levels | workflow("phpstan analyse packages/a"))
    assert project.write({".editorconfig": "root = true\n"}).check(*ONLY).code == 0


def test_deleting_a_whole_package_lowers_nothing(project):
    two_packages(project).publish(workflow("cd packages/a && infection --min-msi=94"))
    run = project.write({"packages/a": None, CI: None}).check(*ONLY)
    assert (run.code, run.result("lowered-threshold")["status"]) == (0, "skipped")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (INFECTION, []),
        ({"infection.json5": json.dumps({"minMsi": 84})}, ["infection.json5:1 minMsi=84"]),
        ({"infection.json5": "{}"}, ["infection.json5 minMsi=none"]),
        (INFECTION | workflow("infection --min-msi=1"), [f"{CI}:5 minMsi=1"]),
        ({"psalm.xml": '<psalm errorLevel="1"/>'}, []),
        ({"psalm.xml": '<psalm errorLevel="3"/>'}, ["psalm.xml:1 errorLevel=3"]),
        ({}, []),
    ],
)
def test_floors(project, files, expected):
    policy = {"package-audit.toml": "[invariants.low-threshold]\nfloors = { minMsi = 85, errorLevel = 2 }\n"}
    project.start("composer").publish(policy | files)
    run = project.check("--offline", "--only", "low-threshold")
    assert (run.findings(), run.unverified()) == ([f"low-threshold {line}" for line in expected], [])


@pytest.mark.parametrize(
    ("scope", "is_merged", "code"), [("--changed", True, 0), ("--changed", False, 3), ("--all", True, 3)]
)
def test_a_change_answers_only_for_an_unknown_variable_that_it_brings(project, scope, is_merged, code):
    recipe = "test:\n\tpytest --cov --cov-fail-under=90%s\n"
    project.start("python").publish({"Makefile": recipe % ""}, ["v1.0.0"])
    (project.publish if is_merged else project.write)({"Makefile": recipe % " $$EXTRA"})
    project.write({"src/acme_retry/more.py": "A = 1\n"})
    assert project.check(scope, "--offline", "--only", "lowered-threshold").code == code
