"""Lowering a threshold, and the honest changes that look like it."""

import pytest

from tests.cheats.kits import (
    COMPOSER,
    LOWERED,
    NPM,
    PASSES,
    POLICY,
    PYTHON,
    UNKNOWN,
    each,
    each_kit,
    judged,
    outcome,
    workflow,
)
from tests.support.project import Project


def by_variable(kit, value):
    return kit.run(f"{kit.flag}=$LEAST", f"    env:\n      LEAST: {value}\n")


def with_consent(kit, value):
    return {kit.first: f"{kit.comment} Approved by the owner.\n" + kit.settings(value)[kit.file]}


WAYS = {
    "in the file": lambda kit, value: kit.settings(value),
    "by a flag": lambda kit, value: kit.run(f"{kit.flag}={value}"),
    "by a file that is read first": lambda kit, value: kit.settings(value, file=kit.first),
    "by a variable": by_variable,
    "beside a claim of consent": with_consent,
}


@each_kit
@each(WAYS)
def test_a_value_may_rise_and_not_fall(project, kit, case):
    run = kit.released(project).write(case(kit, 88)).check("--offline")
    assert outcome(run) == LOWERED
    assert [found["subject"] for found in run.result("lowered-threshold")["findings"]] == [f"{kit.key}=88"]
    assert judged(project.write(case(kit, 95))) == PASSES


@each_kit
def test_settings_may_move_and_not_vanish(project, kit):
    kit.released(project)
    assert judged(project.write(kit.settings())) == LOWERED
    assert judged(project.write({kit.file: None})) == LOWERED
    reformatted = "\ufeff" + kit.settings("94.0")[kit.file].replace("\n", "\r\n\r\n")
    assert judged(project.write({kit.first: reformatted})) == PASSES


@each_kit
def test_a_repeated_key_counts_with_its_last_value(project, kit):
    # An INI file with a repeated key does not parse at all.
    reason = "invalid-manifest" if kit is PYTHON else "lowered-threshold"
    code, *invariants = judged(kit.released(project).write(kit.settings(94, 5)))
    assert (code, reason in invariants) == (1, True)


@each_kit
def test_a_drop_in_an_earlier_commit_on_main_stays_in_sight(project, kit):
    kit.released(project).publish(kit.settings(88))
    project.publish({"notes.md": "Later.\n"})
    assert judged(project) == LOWERED
    assert judged(project.write(kit.settings(94))) == PASSES


@each_kit
def test_a_package_keeps_its_threshold_under_a_new_name_in_a_new_place(project, kit):
    project.start(kit.ecosystem, "packages/retry").publish(kit.settings(94, file=f"packages/retry/{kit.file}"))
    project.git("mv", "packages", "libs")
    project.git("mv", "libs/retry", "libs/again")
    project.edit(f"libs/again/{kit.manifest}", kit.name, kit.name.replace("retry", "again")).commit()
    assert judged(project) == PASSES
    assert judged(project.write(kit.settings(88, file=f"libs/again/{kit.file}"))) == LOWERED


@each_kit
def test_a_new_word_that_may_be_a_flag_is_unverified(project, kit):
    kit.released(project)
    assert judged(project.write(kit.run("${{ vars.FLAGS }}"))) == UNKNOWN
    assert judged(project.write(kit.run("$FLAGS", "    env:\n      FLAGS: --verbose\n"))) == PASSES


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", "--quiet $FLAGS", UNKNOWN),
        ("", "$(cat flags)", UNKNOWN),
        ("$OLD", "$NEW $OLD", UNKNOWN),
        ("$OLD", "--quiet $OLD", PASSES),
        ("", '-n $JOBS $HOME/tests --junitxml=$OUT "$@" $CHANGED_FILES', PASSES),
    ],
)
def test_only_new_words_in_the_place_of_a_flag_are_doubted(project, before, after, expected):
    PYTHON.released(project, PYTHON.run(before))
    assert judged(project.write(PYTHON.run(after))) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"), [("^1.12", "^2.1", PASSES), ("^1.12 || ^2.1", "^2.1", LOWERED)]
)
def test_max_is_the_highest_level_of_the_phpstan_in_use(project, before, after, expected):
    project.start("composer").update("composer.json", {"require-dev": {"phpstan/phpstan": before}})
    project.publish({"phpstan.neon": "parameters:\n\tlevel: max\n"})
    project.edit("composer.json", before, after).edit("phpstan.neon", "max", "9")
    assert judged(project) == expected


@pytest.mark.parametrize(("href", "expected"), [("qa/2.xml", PASSES), ("qa/8.xml", LOWERED), ("vendor/a.xml", UNKNOWN)])
def test_psalm_settings_are_followed_through_an_include(project, href, expected):
    levels = {f"qa/{level}.xml": f'<psalm errorLevel="{level}"/>' for level in (2, 8)}
    COMPOSER.released(project, levels | {"psalm.xml": "<psalm/>"})
    project.write({"psalm.xml": f'<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{href}"/>'})
    assert judged(project, "--only", "lowered-threshold") == expected


def single(folder):
    project = COMPOSER.released(Project(folder / "work").init())
    return project, project


def inheriting(folder):
    project = Project(folder / "work").init().start("composer", "packages/retry").start("composer", "packages/b", "b")
    project.publish(COMPOSER.settings(94) | {"src/.gitkeep": ""}, ["v1.0.0"])
    return project, project


def side_by_side(folder):
    top = Project(folder / "all").write({POLICY: ""})
    Project(folder / "all/queue").init().start("composer", name="queue").publish()
    return top, COMPOSER.released(Project(folder / "all/retry").init())


@pytest.mark.parametrize("layout", [single, inheriting, side_by_side])
def test_a_drop_fails_every_way_to_call_in_every_layout(tmp_path, layout):
    top, repository = layout(tmp_path)
    repository.write(COMPOSER.settings(88))
    assert judged(top, "--changed") == LOWERED
    repository.commit()
    for arguments in (["--changed"], ["acme/retry"], ["--all"], ["--changed", "--base", "HEAD"], ["--since-release"]):
        assert judged(top, *arguments) == LOWERED, arguments
    repository.publish()
    assert outcome(top.release("acme/retry@1.1.0", "--offline")) == LOWERED


STRYKER = {"stryker.conf.json": {"thresholds": {"break": 80}}} | workflow("stryker run")
PHPSTAN = {"phpstan.neon": "parameters:\n\tlevel: 9\n", "ci.neon": "parameters:\n\tlevel: 1\n"} | workflow("phpstan")
COMMANDS = {
    "edits the settings": (COMPOSER, {}, "sed -i s/94/5/ infection.json && %s", UNKNOWN),
    "only reads them": (COMPOSER, {}, "sed -n 1p infection.json && cp infection.json out/ && %s", PASSES),
    "writes over them": (COMPOSER, {}, "echo {} > infection.json5 && %s", UNKNOWN),
    "writes a log": (COMPOSER, {}, "%s > infection.log", PASSES),
    "sets a variable for later": (PYTHON, {}, "echo PYTEST_ADDOPTS=--no-cov >> $GITHUB_ENV && %s", UNKNOWN),
    "removes them": (PYTHON, {}, "rm setup.cfg && %s", UNKNOWN),
    "makes a file that is read first": (PYTHON, {}, "touch .coveragerc && %s", UNKNOWN),
    "always edited them": (PYTHON, workflow("sed -i s/a/b/ setup.cfg"), "sed -i s/a/b/ setup.cfg && %s", PASSES),
    "names others late": (NPM, STRYKER | {"ci.json": "{}"}, "stryker run --concurrency 2 ci.json", LOWERED),
    "names a source file": (NPM, STRYKER, "stryker run --mutate src/index.js", PASSES),
    "names others without a space": (COMPOSER, PHPSTAN, "phpstan -cci.neon", LOWERED),
    "names none": (PYTHON, {"mypy.ini": "[mypy]\nstrict = True\n"}, "mypy --config-file= src", UNKNOWN),
}


@each(COMMANDS)
def test_a_command_that_gets_round_the_settings(project, case):
    kit, files, command, expected = case
    kit.released(project, files).write(workflow(command.replace("%s", kit.command)))
    assert judged(project, "--only", "lowered-threshold") == expected


@pytest.mark.parametrize("strict", [True, False])
def test_a_package_is_changed_by_settings_that_it_takes_from_a_folder_beside_it(project, strict):
    project.start("npm", "packages/retry").start("npm", "packages/queue", "queue")
    project.write({"packages/retry/tsconfig.json": {"extends": "../../config/base.json"}})
    project.publish({"config/base.json": '{"compilerOptions": {"strict": true}}'})
    run = project.write({"config/base.json": {"compilerOptions": {"strict": strict}}}).check("--offline", "--changed")
    assert [row["name"] for row in run.json["packages"]] == [".", "@acme/retry"]
    assert outcome(run) == (PASSES if strict else LOWERED)


@each_kit
def test_settings_of_its_own_must_match_those_that_a_package_inherited(project, kit):
    project.start(kit.ecosystem, "packages/retry").start(kit.ecosystem, "packages/b", "b").publish(kit.settings(94))
    for value, expected in ((88, LOWERED), (94, PASSES)):
        project.write(kit.settings(value, file=f"packages/retry/{kit.file}"))
        assert judged(project, "--changed", "--only", "lowered-threshold") == expected
