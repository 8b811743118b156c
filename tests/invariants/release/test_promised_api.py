"""Which part of a package `breaking-change` holds it to: what is published, and what the policy names."""

import pytest

from tests.invariants.release.test_breaking_change import compared, judged, messages
from tests.invariants.release.test_breaking_change_scripts import assert_breaks, released

MAIN, EXTRA = {".": "./src/index.js"}, {".": "./src/index.js", "./extra": "./src/extra.js"}
DUAL = {"import": "./dist/index.js", "require": "./dist/cjs/index.js"}


def manifest(version, fields):
    return {"package.json": {"name": "@acme/retry", "version": version, "type": "module", **fields}}


def published(exports):
    return {"exports": EXTRA, "publishConfig": {"exports": exports}}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (published(EXTRA), published(MAIN), "@acme/retry/extra was removed"),
        (published(MAIN), {"exports": MAIN}, None),
        ({"exports": DUAL}, {"exports": {"import": "./dist/index.js"}}, "loaded with require"),
        ({"exports": DUAL}, {"exports": "./dist/index.js"}, "loaded with require"),
        ({"exports": DUAL}, {"exports": {"require": "./dist/index.cjs"}}, "loaded with import"),
        ({"main": "dist/index.cjs"}, {"exports": {"import": "./dist/index.js"}}, "loaded with require"),
        ({"exports": DUAL}, {"exports": {".": {"import": "./dist/index.js", "default": "./dist/index.cjs"}}}, None),
        ({"exports": "./dist/index.js"}, {"exports": {"node": {"import": "./dist/index.js"}}}, None),
    ],
)
def test_entry_points_are_judged_as_users_load_them(project, old, new, expected):
    project.start("npm").publish(manifest("1.0.0", old) | {"src/extra.js": "export const a = 1;"}, ["v1.0.0"])
    project.publish(manifest("1.1.0", new))
    assert_breaks(project.release("--offline").result("breaking-change"), expected)


def policy(*modules):
    return {"package-audit.toml": f"[invariants.breaking-change]\npublic-modules = {list(modules)}\n"}


@pytest.mark.parametrize(
    ("module", "status", "subjects"),
    [
        ("acme_retry.plugin", "fail", ["acme_retry.plugin.spec.f"]),
        ("acme_retry.__init__", "pass", []),
        ("acme_retry.plugins", "unverified", []),
    ],
)
def test_an_application_promises_only_the_modules_that_the_policy_names(project, module, status, subjects):
    files = ("src/acme_retry/plugin/spec.py", "src/acme_retry/run.py")
    result = released(
        project, "python", dict.fromkeys(files, "def f(): ...") | policy(module), dict.fromkeys(files, "")
    )
    assert (result["status"], [finding["subject"] for finding in result["findings"]]) == (status, subjects)


@pytest.mark.parametrize(
    ("script", "files", "subjects"),
    [
        ("acme_retry.cli:main", {}, []),
        ("acme_retry.client:main", {}, ["acme_retry.cli.run.f"]),
        (
            "acme_retry.cli:main",
            {"src/acme_retry/cli/run.py": "__all__ = ['f']\ndef f(): ..."},
            ["acme_retry.cli.run.f"],
        ),
    ],
    ids=["command line", "no script starts it", "declared public"],
)
def test_the_code_behind_a_console_script_is_no_api(project, script, files, subjects):
    settings = project.start("python").read("pyproject.toml") + f'\n[project.scripts]\nretry = "{script}"\n'
    project.publish({"pyproject.toml": settings, "src/acme_retry/cli/run.py": "def f(): ..."} | files, ["v1.0.0"])
    project.publish({"pyproject.toml": settings.replace("1.0.0", "1.1.0"), "src/acme_retry/cli/run.py": ""})
    assert [one["subject"] for one in project.release("--offline").result("breaking-change")["findings"]] == subjects


def test_late_optional_php_parameters_are_passed_by_name(project):
    def pair(ahead, last):
        start = "function f(" + "".join(f"int $p{number} = 0, " for number in range(ahead))
        return start + "?int $z = null){}", f"{start}string $new = '', {last} $z = 0){{}}"

    assert messages(compared(project, [pair(10, "?int"), pair(9, "?int"), pair(10, "int")])) == [
        "N1\\Acme\\f() moved the parameter $z from position 10 to 11",
        "N2\\Acme\\f() changed the type of $z from int|null to int",
    ]


def test_the_policy_names_php_namespaces(project):
    files = {f"src/{name}/A.php": f"<?php namespace Acme\\{name}; class A {{}}" for name in ("Api", "ApiClient")}
    settings = "[invariants.breaking-change]\npublic-modules = ['Acme\\Api']\n"
    project.start("composer").publish(files | {"package-audit.toml": settings}, ["v1.0.0"])
    assert messages(judged(project.write(dict.fromkeys(files)))) == ["Acme\\Api\\A was removed"]


def test_the_policy_names_npm_entry_points(project):
    files = ("src/index.js", "src/extra.js")
    before = manifest("1.0.0", {"exports": EXTRA}) | dict.fromkeys(files, "export const a = 1;") | policy("./extra")
    result = released(project, "npm", before, dict.fromkeys(files, "export {};"))
    assert_breaks(result, "@acme/retry/extra no longer exports a")


def test_naming_the_first_public_module_loosens_the_policy(project):
    project.start("python").publish(policy())
    result = project.write(policy("acme_retry.plugin")).check("--offline", "--only", "changed-policy")
    assert "adds acme_retry.plugin to breaking-change.public-modules" in result.out


@pytest.mark.parametrize(("place", "expected"), [(2, "A() takes c at another position"), (5, None)])
def test_only_the_first_fields_of_a_dataclass_are_passed_by_position(project, place, expected):
    def module(names):
        return {
            "src/acme_retry/__init__.py": "@dataclass\nclass A:\n" + "".join(f" {name}: int = 0\n" for name in names)
        }

    names = "abcdefg"
    assert_breaks(released(project, "python", module(names), module(f"{names[:place]}z{names[place:]}")), expected)


@pytest.mark.parametrize(
    ("subpath", "files", "level"),
    [
        ("./internal-options", {}, "review"),
        ("./unstable", {}, "review"),
        ("./internalize", {}, "error"),
        ("./internal", policy("./internal"), "error"),
    ],
)
def test_an_entry_point_that_is_called_internal_is_only_reviewed(project, subpath, files, level):
    old = manifest("1.0.0", {"exports": MAIN | {subpath: "./src/extra.js"}})
    project.start("npm").publish(old | files | {"src/extra.js": "export const a = 1;"}, ["v1.0.0"])
    project.publish(manifest("1.1.0", {"exports": MAIN}))
    assert [one["level"] for one in project.release("--offline").result("breaking-change")["findings"]] == [level]


@pytest.mark.parametrize(("name", "level"), [("@acme/again", "review"), ("@acme/retry", "error")])
def test_a_package_under_a_new_name_breaks_nobody_for_certain(project, name, level):
    project.start("npm").publish(manifest("1.0.0", {"exports": EXTRA}) | {"src/extra.js": "export {};"}, ["v1.0.0"])
    project.publish(manifest("1.1.0", {"name": name, "exports": MAIN}))
    assert [one["level"] for one in project.release("--offline").result("breaking-change")["findings"]] == [level]
