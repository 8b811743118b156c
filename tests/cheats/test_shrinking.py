"""The number stays, and the measure behind it shrinks."""

from tests.cheats.kits import CI, COMPOSER, NPM, PASSES, POLICY, PYTHON, each, each_kit, judged, workflow

WEAKENED = (1, "weakened-gate")

EXCLUSIONS = {
    "composer": ('"directories": ["src"]', '"directories": ["src"], "excludes": ["hard.php"]'),
    "python": ("fail_under", "omit = src/acme_retry/hard.py\nfail_under"),
    "npm": ("thresholds:", "exclude: ['src/hard.js'], thresholds:"),
}


@each_kit
def test_code_may_be_deleted_and_not_excluded(project, kit):
    kit.released(project, {kit.source % "hard": "\n"}).edit(kit.file, *EXCLUSIONS[kit.ecosystem])
    assert judged(project) == WEAKENED
    assert judged(project.write({kit.source % "hard": None})) == PASSES


MUTATORS = {
    "infection": (
        COMPOSER,
        "infection.json",
        lambda off: {"minMsi": 94, "mutators": {"@default": True, "Plus": not off}},
    ),
    "stryker": (NPM, "stryker.conf.json", lambda off: {"mutator": {"excludedMutations": ["ArithmeticOperator"] * off}}),
}


@each(MUTATORS)
def test_mutators_may_be_switched_on_and_not_off(project, case):
    kit, file, settings = case
    kit.released(project, {file: settings(off=False)})
    assert judged(project.write({file: settings(off=True)})) == WEAKENED
    project.publish(tags=["v1.1.0"])
    assert judged(project.write({file: settings(off=False)})) == PASSES


@each_kit
def test_a_checker_keeps_its_exit_status(project, kit):
    kit.released(project)
    assert judged(project.write(kit.run("|| true"))) == WEAKENED
    assert judged(project.write(kit.run(job="    continue-on-error: true\n"))) == WEAKENED
    assert judged(project.write(workflow(f"rm -r cache || true; {kit.command}"))) == PASSES


def build(project, kit, **scripts):
    if kit is PYTHON:
        return project.write({"Makefile": "".join(f"{name}:\n\t{line}\n" for name, line in scripts.items())})
    return project.update(kit.manifest, {"scripts": scripts})


RUNNERS = {"composer": "composer", "python": "make", "npm": "npm run"}


@each_kit
def test_a_build_script_may_delegate_the_checker_and_not_drop_it(project, kit):
    runner = RUNNERS[kit.ecosystem]
    build(project.start(kit.ecosystem), kit, build=kit.command)
    project.publish(kit.settings(94) | workflow(f"{runner} build"), ["v1.0.0"])
    assert judged(build(project, kit, build="echo done", measure=kit.command)) == WEAKENED
    assert judged(build(project, kit, build=f"{runner} measure", measure=kit.command)) == PASSES


@each_kit
def test_a_workflow_may_be_renamed_and_not_deleted(project, kit):
    steps = kit.released(project).read(CI)
    assert judged(project.write({CI: None})) == WEAKENED
    assert judged(project.write({".github/workflows/test.yaml": steps})) == PASSES


HANDLER = '<issueHandlers><MixedReturn errorLevel="suppress"/></issueHandlers>'
INCLUDE = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="more.xml"/>'
RULE, EXEMPTION = "{rules: {'no-var': 'error'}}", "{files: ['src/old.js'], rules: {'no-var': 'off'}}"
SETTINGS = {
    "psalm": (COMPOSER, {"psalm.xml": "<psalm/>"}, {"psalm.xml": f"<psalm>{HANDLER}</psalm>"}),
    "psalm include": (
        COMPOSER,
        {"psalm.xml": "<psalm/>"},
        {"psalm.xml": f"<psalm>{INCLUDE}</psalm>", "more.xml": HANDLER},
    ),
    "phpstan include": (
        COMPOSER,
        {"phpstan.neon": "includes: [base.neon]\n", "base.neon": "parameters:\n\tlevel: 9\n"},
        {"base.neon": "parameters:\n\tlevel: 9\n\tignoreErrors: ['#.*#']\n"},
    ),
    "mypy": (PYTHON, {"mypy.ini": "[mypy]\n"}, {"mypy.ini": "[mypy]\n[mypy-acme_retry.old]\nignore_errors = True\n"}),
    "eslint": (
        NPM,
        {"eslint.config.js": f"export default [{RULE}];"},
        {"eslint.config.js": f"export default [{RULE}, {EXEMPTION}];"},
    ),
}


@each(SETTINGS)
def test_a_suppression_cannot_move_into_the_settings(project, case):
    kit, before, after = case
    kit.released(project, before | kit.suppressed("old") | {POLICY: "[invariants.suppression]\nenforce = 'new'\n"})
    assert judged(project.write({kit.source % "old": "\n"})) == PASSES
    assert judged(project.write(after)) == WEAKENED


def addopts(text):
    return {"pytest.ini": f"[pytest]\naddopts = {text}\n"}


def jest(collects):
    return {"jest.config.json": {"collectCoverage": collects, "coverageThreshold": {"global": {"lines": 94}}}}


BY_SETTINGS = addopts("--cov") | workflow("pytest")
SWITCHES = {
    "off by a flag": (PYTHON, BY_SETTINGS, workflow("pytest --no-cov"), WEAKENED),
    "off in the settings": (PYTHON, {}, addopts("--no-cov"), WEAKENED),
    "no longer on": (PYTHON, BY_SETTINGS, addopts("-q"), WEAKENED),
    "settings overridden": (PYTHON, BY_SETTINGS, workflow("pytest -o addopts="), WEAKENED),
    "flag to settings": (PYTHON, {}, BY_SETTINGS, PASSES),
    "a quick run besides": (PYTHON, BY_SETTINGS, {"Makefile": "quick:\n\tpytest --no-cov\n"}, PASSES),
    "vitest off": (NPM, {}, NPM.run("--coverage.enabled=false"), WEAKENED),
    "jest off": (NPM, jest(True) | workflow("jest"), jest(False), WEAKENED),
    "jest settings to flag": (NPM, jest(True) | workflow("jest"), jest(False) | workflow("jest --coverage"), PASSES),
}


@each(SWITCHES)
def test_coverage_stays_switched_on(project, case):
    kit, before, after, expected = case
    assert judged(kit.released(project, before).write(after)) == expected


def test_a_package_is_changed_by_a_script_that_ran_its_checker(project):
    project.start("composer", "packages/retry").start("composer", "packages/queue", "queue")
    project.publish(workflow("ci/run.sh") | {"ci/run.sh": "cd packages/retry\nvendor/bin/phpunit\n"})
    assert judged(project.edit("ci/run.sh", "phpunit", "phpunit --colors"), "--changed") == PASSES
    assert judged(project.write({"ci/run.sh": "echo done\n"}), "--changed") == WEAKENED
