"""After an edit to code, only the results that read the file are worked out again."""

import random
from contextlib import chdir
from pathlib import Path

import pytest

from audit.engine.catalogue import catalogue
from audit.engine.request import Request
from audit.engine.selection import everything
from audit.engine.startup import open_workspace
from audit.engine.tasks import tasks_of
from audit.engine.verdict import judge
from audit.model import Mode, Scope
from audit.system.reads import apart, undone_by

CALL = ("--all", "--offline", "--as-of", "2026-03-01")
PHP_BASE = "<?php\n\nnamespace Acme\\Retry;\n\nclass Base\n{{\n    public function {}(): void {{}}\n}}\n"
PHP_USER = "<?php\n\nnamespace Acme\\Queue;\n\nuse Acme\\Retry\\Base;\n\nfunction run(Base $base) {{ $base->{}(); }}\n"
# Each file starts with the first of its texts. Most findings need two files, often in different packages.
TEXTS = {
    "php/retry/src/Base.php": [PHP_BASE.format(name) for name in ("wait", "pause", "stop")],
    "php/queue/src/run.php": [PHP_USER.format(name) for name in ("wait", "pause")],
    "py/retry/src/acme_retry/waits.py": ["def wait(): ...\n", "def pause(): ...\n", "def wait(): ...  # noqa\n"],
    "py/queue/src/acme_queue/run.py": [f"from acme_retry.waits import {name}\n" for name in ("wait", "pause")],
    "py/queue/tests/test_run.py": [f"def test_sum():\n    {body}\n" for body in ("assert sum([1]) == 1", "sum([1])")],
    "py/queue/noxfile.py": [
        f"import nox\n\n\n@nox.session\ndef test(session):\n    session.run('pytest', '--cov-fail-under={floor}')\n"
        for floor in (90, 80)
    ],
    "js/retry/src/index.js": [f"export const {name} = 1;\n" for name in ("wait", "pause")],
    "js/queue/src/index.js": [f'export {{ {name} }} from "@acme/retry";\n' for name in ("wait", "pause")],
}


@pytest.fixture
def siblings(project):
    for ecosystem, folder in (("composer", "php"), ("python", "py"), ("npm", "js")):
        project.start(ecosystem, f"{folder}/retry", "retry").start(ecosystem, f"{folder}/queue", "queue")
    for name in ("retry", "queue"):
        project.update(f"php/{name}/composer.json", {"autoload": {"psr-4": {f"Acme\\{name.title()}\\": "src/"}}})
    project.update("php/queue/composer.json", {"require": {"acme/retry": "^1.0"}})
    project.update("js/queue/package.json", {"dependencies": {"@acme/retry": "^1.0.0"}})
    project.edit("py/queue/pyproject.toml", "[project]\n", '[project]\ndependencies = ["acme-retry>=1.0"]\n')
    project.publish({path: texts[0] for path, texts in TEXTS.items()}, ["v1.0.0"])
    return project


def test_after_each_random_edit_to_code_the_report_equals_one_made_without_the_cache(siblings):
    chance, seen = random.Random(15), set()
    siblings.check(*CALL)
    for step in range(30):
        for path in chance.sample(sorted(TEXTS), chance.choice((1, 1, 2))):
            siblings.write({path: chance.choice([text for text in TEXTS[path] if text != siblings.read(path)])})
        cached = siblings.check(*CALL)
        assert (cached.unverified(), cached.json) == ([], siblings.check(*CALL, "--no-cache").json), step
        seen.update(finding.split()[0] for finding in cached.findings())
    assert seen >= {"changed-api", "incompatible-sibling", "lowered-threshold", "suppression", "unknown-name"}


def modules_after(project, files):
    """The modules that an audit of these edits has to import."""
    options = {"environment": {"PYTHONVERBOSE": "1"}}
    project.spawn("check", *CALL, **options).communicate()
    return project.write(files).spawn("check", *CALL, **options).communicate()[1].decode()


def test_an_edit_to_code_leaves_the_results_of_other_packages_alone(siblings):
    path = "js/retry/src/index.js"
    assert "audit.languages.php.sibling_uses" not in modules_after(siblings, {path: TEXTS[path][1]})
    assert "audit.languages.php.sibling_uses" in modules_after(siblings, {"js/retry/README.md": "Other.\n"})


def test_an_edit_to_the_file_that_states_a_version_is_noticed(project):
    project.start("python").edit("pyproject.toml", 'version = "1.0.0"', 'dynamic = ["version"]')
    settings = project.read("pyproject.toml") + '[tool.hatch.version]\npath = "src/acme_retry/__init__.py"\n'
    project.commit({"pyproject.toml": settings, "src/acme_retry/__init__.py": '__version__ = "1.0.0"\n'})
    assert project.check(*CALL).package()["version"] == "1.0.0"
    assert project.edit("src/acme_retry/__init__.py", "1.0.0", "1.1.0").check(*CALL).package()["version"] == "1.1.0"


def test_a_waiver_becomes_stale_when_an_edit_removes_its_finding(project):
    waiver = "[[waivers]]\ninvariant = 'suppression'\npackage = 'acme-retry'\nsubject = 'noqa'\nreason = 'Kept.'\n"
    project.start("python", "retry").start("python", "queue", "queue")
    project.publish({"package-audit.toml": f"{waiver}expires = 2026-04-01\n", "retry/src/a.py": "import os  # noqa\n"})
    project.check(*CALL)
    assert project.write({"queue/src/acme_queue/__init__.py": "\n"}).check(*CALL).findings("stale-waiver") == []
    assert project.write({"retry/src/a.py": "import os\n"}).check(*CALL).findings("stale-waiver")


@pytest.mark.parametrize("replacement", ["nothing", "link"])
def test_a_code_file_that_is_no_longer_one_is_no_mere_edit(siblings, replacement):
    siblings.check(*CALL)
    (file := siblings.path / "py/retry/src/acme_retry/waits.py").unlink()
    if replacement == "link":
        file.symlink_to("__init__.py")
    cached = siblings.check(*CALL)
    assert cached.findings("unknown-name")
    assert cached.json == siblings.check(*CALL, "--no-cache").json


def reads_by_task(step):
    """For each invariant and package, the files that it rests on when the tasks run in this direction."""
    with open_workspace(Request(Path.cwd(), scope=Scope(offline=True))) as (_, workspace):
        workspace.run.audited = everything(workspace)
        invariants = [invariant for invariant in catalogue().values() if Mode.CHECK in invariant.modes]
        tasks = [task for package in workspace.audited for task in tasks_of(package, invariants)]
        reads = {(task.package.identity.path, task.invariant.id): apart(judge, task)[1] for task in tasks[::step]}
    return {(*task, path) for path in TEXTS for task in reads if reads[task] and undone_by([path])(reads[task])}


def test_what_a_result_rests_on_does_not_depend_on_which_ran_first(siblings):
    siblings.publish({"package-audit.toml": 'extends = "strict"\n'})
    siblings.write({path: texts[1] for path, texts in TEXTS.items()})
    with chdir(siblings.path):
        forwards = reads_by_task(1)
        assert ("js/queue", "incompatible-sibling", "js/queue/src/index.js") in forwards
        assert forwards == reads_by_task(-1)
