"""A package is held against both ends of its constraint on a sibling, in each ecosystem."""

import json

import pytest

from tests.support.family import FAMILIES, Family

ID = "incompatible-sibling"
ONLY = ("--only", ID, "--offline")


@pytest.fixture(params=FAMILIES)
def family(request, project):
    return Family(project, request.param).released_twice()


def _findings(run, family):
    return run.result(ID, family.name("db"))["findings"]


def test_a_name_that_the_lowest_version_lacks_names_the_right_constraint(family):
    family.dependent("1", "uses-new")
    (finding,) = _findings(family.project.check("--all", *ONLY), family)
    assert finding["level"] == "review"
    assert "allows 1.0.0, which lacks" in finding["message"]
    assert finding["message"].endswith("Cache")
    assert f"Require {family.name('core')} {family.constraint('2')}," in finding["fix"]

    family.dependent("2", "uses-new")
    assert _findings(family.project.check("--all", *ONLY), family) == []


def test_a_method_that_the_highest_version_requires_blocks_the_release(family):
    family.dependent("1-2", "implements-old")
    family.project.publish()
    run = family.project.release(f"{family.name('db')}@1.1.0", "--offline")
    (finding,) = _findings(run, family)
    assert (run.code, finding["level"]) == (1, "error")
    assert "allows 2.0.0, which requires" in finding["message"]
    assert "DbStore does not implement it" in finding["message"]
    assert f"Require {family.name('core')} {family.constraint('1')}," in finding["fix"]

    family.dependent("1-2", "implements-new")
    assert _findings(family.project.check("--all", *ONLY), family) == []


def test_a_name_that_is_checked_for_first_is_optional(family):
    family.dependent("1", "probes-new")
    assert _findings(family.project.check("--all", *ONLY), family) == []


@pytest.mark.parametrize("ecosystem", FAMILIES)
def test_packages_that_are_released_together_count_at_their_new_versions(project, ecosystem):
    family = Family(project, ecosystem)
    family.core("2.0.0").dependent("2", "implements-old")
    project.publish()
    run = project.release(f"{family.name('core')}@2.0.0", f"{family.name('db')}@1.1.0", "--offline")
    (finding,) = _findings(run, family)
    assert "allows 2.0.0, which requires" in finding["message"]


def test_a_member_is_followed_through_a_typed_property(project):
    Family(project, "composer").released_twice().dependent("1-2", "implements-new")
    code = "final class Purge {\n function __construct(private Store $s) {}\n function run() { $this->s->clear(); } }"
    project.write({"db/src/Purge.php": f"<?php\nnamespace Acme\\Db;\nuse Acme\\Core\\Store;\n{code}"})
    assert project.check("--all", *ONLY).findings() == [f"{ID} db/src/Purge.php:6 acme/core Acme\\Core\\Store::clear()"]


def test_a_call_of_a_parent_constructor_needs_one_in_the_lowest_version(project):
    def files(name, needs, **classes):
        space = f"Acme\\{name.title()}"
        manifest = {"name": f"acme/{name}", "require": needs, "autoload": {"psr-4": {f"{space}\\": "src"}}}
        code = {f"{name}/src/{short}.php": f"<?php\nnamespace {space};\n{text}\n" for short, text in classes.items()}
        return code | {f"{name}/composer.json": json.dumps(manifest)}

    made, calls = "{ function __construct() {} }", "{ function __construct() { parent::__construct(); } }"
    project.publish(files("core", {}, Old=f"class Old {made}", Late="class Late {}"), ["v1.0.0"])
    project.publish(files("core", {}, Late=f"class Late {made}"), ["v1.1.0"])
    late = "use Acme\\Core\\Late;\n"
    users = {
        "Fine": f"use Acme\\Core\\Old as Late; class Fine extends Late {calls}",
        "Direct": f"{late}class Direct extends Late {calls}",
        "Bare": f"{late}class Bare extends Late {{}}",
        "Deeper": f"{late}class Deeper extends Bare {calls}",
        "Heir": f"{late}class Heir extends Fine {calls}",
    }
    run = project.write(files("db", {"acme/core": "^1.0"}, **users)).check("--all", *ONLY)
    assert [finding["path"] for finding in run.result(ID, "acme/db")["findings"]] == [
        "db/src/Deeper.php",
        "db/src/Direct.php",
    ]


def test_a_level_in_the_policy_holds_for_a_release_too(project):
    family = Family(project, "npm").released_twice().dependent("1", "uses-new")
    project.publish({"package-audit.toml": f'[invariants.{ID}]\nlevel = "warning"\n'})
    run = project.release("@acme/db@1.1.0", "--offline")
    assert [finding["level"] for finding in _findings(run, family)] == ["warning"]


@pytest.mark.parametrize(("module", "lacking"), [("old", []), ("new", ["acme-core acme.new"])])
def test_a_namespace_needs_no_init_file(project, module, lacking):
    manifest = '[project]\nname = "acme-{}"\nversion = "{}"\ndependencies = [{}]\n'.format
    first = {"core/pyproject.toml": manifest("core", "1.0.0", ""), "core/src/acme/old.py": "x = 1\n"}
    project.publish(first, ["acme-core@1.0.0"])
    second = {"core/pyproject.toml": manifest("core", "1.1.0", ""), "core/src/acme/new.py": "x = 1\n"}
    project.publish(second | {"core/src/acme/__init__.pyi": ""}, ["acme-core@1.1.0"])
    user = {
        "db/pyproject.toml": manifest("db", "1.0.0", '"acme-core>=1"'),
        "db/src/db.py": f"import acme.old\nfrom acme.{module} import x\n",
    }
    findings = project.write(user).check("--all", *ONLY).result(ID, "acme-db")["findings"]
    assert [finding["subject"] for finding in findings] == lacking


@pytest.mark.parametrize(("requirement", "count"), [('f"{core}=={{version()}}"', 0), ('"{core}"', 1)])
def test_a_constraint_that_setup_py_computes_does_not_allow_every_version(project, requirement, count):
    family = Family(project, "python").released_twice().dependent("1", "uses-new")
    required = requirement.format(core=family.name("core"))
    script = f'from setuptools import setup\nsetup(name="{family.name("db")}", install_requires=[{required}])\n'
    project.write({"db/pyproject.toml": "[build-system]\n", "db/setup.py": script})
    assert len(_findings(project.check("--all", *ONLY), family)) == count


@pytest.mark.parametrize(("hook", "count"), [("custom", 0), ("fancy-pypi-readme", 1)])
def test_a_build_hook_may_add_the_constraint(project, hook, count):
    family = Family(project, "python").released_twice().dependent("1", "uses-new")
    manifest = f'[project]\nname = "{family.name("db")}"\ndependencies = ["{family.name("core")}"]\n'
    project.write({"db/pyproject.toml": f"{manifest}[tool.hatch.metadata.hooks.{hook}]\n"})
    assert len(_findings(project.check("--all", *ONLY), family)) == count
