import json
import subprocess
import sys

import pytest

from tests.support.project import PROJECT, Project

BOTH = ("--all", "--offline", "--only", "config-collision,config-overlap")

# The group, what the core and its backend hold, and the keys that clash. None stands for unverified.
SAMPLES = {
    "imports": ("di", r"use A\{B as C}; return [c::CLASS => 1];", r"namespace A; return [B::class => 1];", ["A\\B"]),
    "spellings": ("di", r"return ['A\\B.x' => 1];", r'return array(\A\B::class . ".x" => 1);', ["A\\B.x"]),
    "namesakes": ("di", r"use A\B; return [B::class => 1];", r"use C\B; return [B::class => 1];", []),
    "case": ("di", "return ['a' => 1];", "return ['A' => 1];", []),
    "prose": ("di", "return ['a' => 1];", "$x = ['a' => 1]; return [/* 'a' => 1, */ 'b' => ['a' => 1]];", []),
    "closure": ("di", "return ['a' => 1];", "return ['b' => function () { return ['a' => 1]; }];", []),
    "integers": ("di", "return [1, 5 => 1, '7' => 1];", "return [1, 5 => 2, '7' => 2];", []),
    "flat": ("di", "return ['a' => ['x' => 1]];", "return ['a' => ['y' => 1]];", ["a"]),
    "branches": ("params", "return ['a' => ['x' => 1, 'l' => [1]]];", "return ['a' => ['y' => 1, 'l' => [1]]];", []),
    "leaf": ("params-web", "return ['a' => ['x' => null]];", "return ['a' => ['x' => null]];", ["a => x"]),
    "mixed": ("params", "return ['a' => 1];", "return ['a' => ['x' => 1]];", ["a"]),
    "listeners": ("events", "return [E::class => [fn () => 1]];", "return [E::class => [[L::class, 'on']]];", []),
    "spread": ("di", "return ['a' => 1];", "return [...['a' => 1]];", ["a"]),
    "always": ("di", "return ['a' => 1];", "return getenv('X') ? ['a' => 1] : ['a' => 2, 'b' => 1];", ["a"]),
    "guarded": ("di", "return ['a' => 1];", "if (getenv('X')) { return []; } return ['b' => 1];", []),
    "nothing": ("di", "return [];", "return [strtolower('A') => 1];", []),
    "deep": ("params", "return ['a' => 1];", "return ['b' => [strtolower('A') => 1]];", []),
    "scalar": ("params", "return ['a' => 1];", "return ['a' => getenv('X')];", ["a"]),
    "conditional": ("di", "return ['a' => 1];", "if (getenv('X')) { return []; } return ['a' => 1];", None),
    "computed": ("di", "return ['a' => 1];", "return [strtolower('A') => 1];", None),
    "variable": ("di", "return ['a' => 1];", "$all = []; $all['a'] = 1; return $all;", None),
    "value": ("params", "return ['a' => []];", "return ['a' => getenv('X')];", None),
    "broken": ("di", "return ['a' => 1];", "return ['b' => ", None),
    "abyss": ("params", *["return " + "['a' => " * 500 + "1" + "]" * 500 + ";"] * 2, None),
}

CRASH = r'echo "In Factory.php line 56:\n\n  [TypeError]\n  no such callback\n\nException trace:\n"; exit(1);'


def package(name, groups, needs=(), **more):
    """Each group is the code of its one file."""
    extra = {"config-plugin": {group: f"{group}.php" for group in groups}}
    manifest = {"name": f"acme/{name}", "require": {f"acme/{other}": "*" for other in needs}, "extra": extra}
    files = {f"{name}/{group}.php": f"<?php\n{code}\n" for group, code in groups.items()}
    return files | {f"{name}/composer.json": manifest | more}


def family(core, backend):
    return package("core", core) | package("backend", backend, ["core"])


def keys(*names):
    return {"di": f"return [{', '.join(f'{name!r} => 1' for name in names)}];"}


def test_keys_are_compared_as_the_merge_compares_them(project):
    for name, (group, core, backend, _) in SAMPLES.items():
        project.write(package(f"{name}-core", {group: core}) | package(name, {group: backend}, [f"{name}-core"]))
    project.publish()
    run = project.check("--offline", "--only", "config-collision")
    results = {name: run.result("config-collision", f"acme/{name}") for name in SAMPLES}
    assert {
        name: None if result["status"] == "unverified" else [finding["subject"] for finding in result["findings"]]
        for name, result in results.items()
    } == {name: sample[3] for name, sample in SAMPLES.items()}
    assert results["computed"]["reason"] == "computed/di.php:2 is computed; write the keys out, or add --run"


def test_files_are_found_by_directory_glob_and_reference(project):
    groups = {"di": ["?absent.php", "di/*.php"], "di-web": ["$di", "?web.php"], "di-console": "console.php"}
    extra = {"config-plugin": groups, "config-plugin-options": {"source-directory": "/config/"}}
    project.write(package("core", keys("a", "b", "c", "d")) | package("backend", {}, ["core"], extra=extra))
    for path, key in {"di/a.php": "a", "web.php": "b", "console.php": "c", "di/.d.php": "d", "di/e/d.php": "d"}.items():
        project.write({f"backend/config/{path}": f"\ufeff<?php\r\n\r\nreturn ['{key}' => 1];\r\n"})
    project.publish()
    run = project.check(*BOTH)
    found = run.result("config-collision", "acme/backend")["findings"]
    assert [(one["path"], one["line"], one["message"]) for one in found] == [
        ("backend/config/di/a.php", 3, "a in group di is also defined by acme/core (di.php:2)"),
        ("backend/config/web.php", 3, "b in group di-web is also defined by acme/core (di.php:2)"),
    ]
    assert (run.code, len(run.findings()), run.unverified()) == (1, 2, [])


def test_settings_file_and_class_constants_are_read(project):
    project.write(package("core", keys("a"), autoload={"psr-4": {"Acme\\": "src"}}))
    project.write({"core/src/Keys.php": "<?php namespace Acme; class Keys { const string A = 'a'; const B = 'b'; }"})
    code = {"di": r"use Acme\Keys; return [Keys::A => 1, Keys::B => 1];"}
    project.write(package("backend", code, ["core"], extra={"config-plugin-file": "plan.php"}))
    project.publish({"backend/plan.php": "<?php return ['config-plugin' => ['di' => ['di.php']]];"})
    run = project.check(*BOTH)
    assert (run.findings(), run.unverified()) == (["config-collision backend/di.php:2 a"], [])

    project.write({"backend/plan.php": "<?php return ['config-plugin' => groups()];"})
    assert "backend/plan.php:1 is computed" in project.check(*BOTH).result("config-collision", "acme/backend")["reason"]


def test_missing_file_is_unverified_and_odd_settings_do_not_crash(project):
    project.write(family(keys("a"), keys("b"))).write({"backend/di.php": None})
    for name, groups in {"text": "di.php", "list": [1], "odd": {"di": [None, 3], "x": "$x", "y": "../../*"}}.items():
        project.write(package(name, {}, ["core"], extra={"config-plugin": groups}))
    project.publish()
    reason = project.check(*BOTH).result("config-collision", "acme/backend")["reason"]
    assert reason == "backend/di.php is missing; add it, or correct composer.json"


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({}, "config-overlap"),
        ({"require-dev": {"acme/core": "*"}}, "config-overlap"),
        ({"require": {"ACME/bridge": "*"}}, "config-collision"),
        ({"conflict": {"acme/core": "<2.0"}}, "config-overlap"),
        ({"conflict": {"acme/core": "^2.0"}}, None),
        ({"replace": {"acme/core": "*"}}, None),
        ({"type": "project", "require": {"acme/core": "*"}}, None),
    ],
)
def test_relation_of_the_two_decides_the_invariant(project, more, expected):
    project.write(package("core", keys("a"), version="2.1.0") | package("bridge", {}, ["core"]))
    project.publish(package("redis", keys("a"), **more))
    assert project.check(*BOTH).findings() == ([f"{expected} redis/di.php:2 a"] if expected else [])


def test_package_that_adds_the_key_gets_the_finding(project):
    project.publish(family(keys("a"), keys("b")))
    project.write(package("core", keys("a", "b")))
    assert project.check(*BOTH).findings() == ["config-collision core/di.php:2 b"]
    assert project.check("--changed", *BOTH[1:]).code == 1


def test_policy_names_the_recursive_groups_for_both(project):
    project.write(package("a", {"menu": "return ['top' => ['a' => 1]];"}))
    project.publish(package("b", {"menu": "return ['top' => ['b' => 1]];"}))
    assert project.check(*BOTH).findings() == ["config-overlap b/menu.php:2 top"]
    project.publish({"package-audit.toml": '[invariants.config-collision]\nrecursive = ["menu"]\n'})
    assert project.check(*BOTH).findings() == []


def test_workspace_without_the_plugin_loads_nothing(project):
    project.start("composer").publish()
    code = f"import sys; from audit.commands import main; main(['check', '--run', *{BOTH}]); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(PROJECT)!r}); {code}"],
        cwd=project.path,
        capture_output=True,
        text=True,
        check=True,
    )
    folder = "audit.ecosystems.composer.config_merging."
    assert [word for word in done.stdout.split() if word.startswith(folder)] == [f"{folder}settings"]


@pytest.fixture
def merger(tmp_path, monkeypatch):
    """Composer's own settings, with the stand-in for yiisoft/config as all that there is to install."""
    path = {"type": "path", "url": str(PROJECT / "tests" / "support" / "merger"), "options": {"symlink": False}}
    settings = tmp_path / ".composer" / "config.json"
    settings.parent.mkdir()
    repositories = {"merger": path, "packagist.org": False}
    settings.write_text(json.dumps({"repositories": repositories, "config": {"secure-http": False}}))
    monkeypatch.setenv("COMPOSER_HOME", str(settings.parent))


@pytest.mark.usefixtures("merger")
@pytest.mark.needs("php", "composer")
def test_run_finds_every_computed_key_across_repositories(tmp_path):
    params = "return ['core' => [strtolower('X') => 'b']];"
    files = package("core", keys("a", "b", "c") | {"params": "return ['core' => ['x' => 'b']];"})
    di = "return ['a' => 1, $params['core']['x'] => 1, strtolower('C') => 1, strtolower('D') => 1];"
    files |= package("backend", {"di": di, "params": params}, require={"acme/core": "^7.0"})
    workspace = Project(tmp_path / "all").write(files)
    for name in ("core", "backend"):
        Project(workspace.path / name).init().commit()
    run = workspace.check("--run", *BOTH)
    assert run.unverified() == []
    assert run.findings() == [
        "config-collision backend/di.php b",
        "config-collision backend/di.php c",
        "config-collision backend/di.php:2 a",
        "config-collision backend/params.php core => x",
    ]
    assert Project(workspace.path / "backend").git("status", "--porcelain", "--ignored") == ""


@pytest.mark.usefixtures("merger")
@pytest.mark.needs("php", "composer")
def test_run_settles_a_doubt_in_the_package_that_has_it(project):
    project.publish(family({"di": "return [strtolower('A') => 1];"}, keys("b")) | package("other", keys("a")))
    assert project.check(*BOTH).unverified() == ["config-collision", "config-overlap"]
    run = project.check("acme/core", "--run", *BOTH[1:])
    assert (run.code, run.findings(), run.unverified()) == (0, ["config-overlap core/di.php a"], [])


@pytest.mark.usefixtures("merger")
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (package("backend", {"di": "return nowhere();"}, ["core"]), "building di threw Call to undefined function"),
        (package("backend", keys("b"), ["core", "absent"]), "acme/absent"),
        ({"package-audit.toml": '[invariants.config-collision]\ncomposer = ["absent"]\n'}, "it exited with 127"),
        (
            {"package-audit.toml": f"[invariants.config-collision]\ncomposer = ['php', '-r', '{CRASH}', '--']\n"},
            "it exited with 1: no such callback",
        ),
    ],
)
@pytest.mark.needs("php", "composer")
def test_merge_that_fails_is_unverified(project, files, cause):
    project.publish(family(keys("a"), keys("b")) | files)
    result = project.check("--run", *BOTH).result("config-collision", "acme/backend")
    assert (result["status"], result["findings"]) == ("unverified", [])
    assert cause in result["reason"]


@pytest.mark.usefixtures("merger")
@pytest.mark.needs("php", "composer")
def test_the_merge_installs_from_a_mirror_on_disk_and_asks_no_server_offline(project, registry):
    helper = {"name": "acme/helper", "version": "1.0.0", "type": "metapackage"}
    project.write({"../mirror/packages.json": {"metadata-url": "/served/p2/%package%.json"}})
    project.write({"../mirror/p2/acme/helper.json": {"packages": {"acme/helper": [helper]}}})
    project.publish(family(keys("a"), keys("b")) | package("backend", keys("b"), ["core", "helper"]))

    def result(url):
        project.write({"../policy.toml": f'[mirrors.composer]\nurl = "{url}"\n'})
        return project.check("--run", "--policy", "../policy.toml", *BOTH).result("config-collision", "acme/backend")

    assert result("../mirror")["status"] == "pass"
    assert (
        "Composer needs a registry, which --offline keeps it from asking" in result(registry.url("composer"))["reason"]
    )
    assert not registry.requests
