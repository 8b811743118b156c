import pytest

PHP = "<?php\n/** @psalm-suppress all */\n"
JS = "// @ts-ignore\n"


def _audit(project):
    return project.check("--all", "--offline", "--only", "suppression")


def _files(project):
    return [finding.split()[1].partition(":")[0] for finding in _audit(project).findings()]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("tests/RetryTest.php", PHP),
        ("src/Fixtures/A.php", PHP),
        ("src/vendor/A.PHP", PHP),
        ("src/A.php", f"<?php /* @generated */ {'f();' * 50_000} /** @psalm-suppress all */"),
        ("bin/tool", f"#!/usr/bin/env php\n{PHP}"),
        ("assets/app.cts", JS),
    ],
    ids=lambda value: value[:20],
)
def test_code_is_audited_whatever_its_folder_header_or_shape(project, path, content):
    project.start("composer").publish()
    project.write({path: content})
    assert (_audit(project).code, _files(project)) == (1, [path])


def test_fixtures_and_the_code_of_others_are_left_alone(project):
    aside = ["tests/Fixtures/A.php", "third_party/A.php", "templates/app/A.php", "tests/apps/blog/A.php"]
    manifests = {f"{folder}/composer.json": {"name": "acme/app"} for folder in ("templates/app", "tests/apps/blog")}
    project.start("composer").publish(dict.fromkeys(aside, PHP) | manifests | {"src/chart.min.js": JS, "A.md": PHP})
    assert (_audit(project).code, _files(project)) == (0, [])


def test_a_package_that_autoloads_everything_withholds_only_its_tests(project):
    autoload = {"psr-4": {"Acme\\": ""}, "exclude-from-classmap": ["/Tests/", "/Fixtures/"]}
    project.start("composer").update("composer.json", {"autoload": autoload})
    project.publish({"Tests/Fixtures/A.php": PHP, "Fixtures/A.php": PHP})
    assert _files(project) == ["Fixtures/A.php"]


def test_a_bundle_that_npm_ships_is_audited(project):
    project.start("npm").update("package.json", {"exports": {"./*": "./*"}})
    project.publish({"src/a.min.js": JS, "test/fixtures/a.js": JS})
    assert _files(project) == ["src/a.min.js"]


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("folder", ["fixtures", "shared"])
def test_code_shipped_from_outside_the_folder_counts_for_the_package_alone(project, folder, linked):
    project.start("composer", "packages/retry").write({f"{folder}/A.php": PHP})
    if linked:
        (project.path / "packages/retry/lib").symlink_to(f"../../{folder}")
    autoload = {"classmap": ["lib" if linked else f"../../{folder}"]}
    project.update("packages/retry/composer.json", {"autoload": autoload}).publish()
    assert _files(project) == [f"{folder}/A.php"]
    assert _audit(project).result("suppression")["status"] == "fail"


@pytest.mark.parametrize(("option", "left"), [('tools = ["psalm"]', "src/A.php"), ('exclude = ["src"]', "a.js")])
def test_options_narrow_the_check(project, option, left):
    policy = f"[invariants.suppression]\n{option}\n"
    project.start("composer").publish({"src/A.php": PHP, "a.js": JS, "package-audit.toml": policy})
    assert _files(project) == [left]


def test_an_oversized_file_is_unverified_and_the_rest_is_audited(project):
    project.start("composer").publish()
    project.write({"src/Big.php": " " * (11 << 20), "program": b"\0" * (11 << 20), "src/C.php": PHP})
    assert _files(project) == ["src/C.php"]
    reason = _audit(project).result("suppression")["reason"]
    assert reason == "src/Big.php is over the limit of 10 MB and was not read; split it or shrink it"


@pytest.mark.parametrize("command", ["check", "release"])
def test_a_link_in_shipped_code_brings_its_target_along(project, command):
    project.start("composer").write({"tests/fixtures/A.php": PHP, "tests/fixtures/B.php": PHP})
    (project.path / "src/A.php").symlink_to("../tests/fixtures/A.php")
    project.publish()
    run = project.release("acme/retry@1.0.0", "--offline") if command == "release" else _audit(project)
    assert run.findings("suppression") == ["suppression tests/fixtures/A.php:2 @psalm-suppress all"]


def test_what_lies_beside_an_entry_point_is_shipped(project):
    project.start("npm").update("package.json", {"main": "lib/index.js"})
    project.publish({"lib/fixtures/a.js": JS, "test/unit/package.json": {"type": "module"}, "test/unit/a.js": JS})
    assert _files(project) == ["lib/fixtures/a.js", "test/unit/a.js"]


def test_an_import_package_is_shipped_under_any_name(project):
    files = ["acme/core/__init__.py", "acme/core/fixtures/a.py", "tests/fixtures/__init__.py"]
    project.start("python").publish(dict.fromkeys(files, "x = 1  # noqa\n"))
    assert _files(project) == files[:2]


SELECT = '[lint]\nselect = ["E", "F", "B", "TCH"]\n'


@pytest.mark.parametrize(
    ("comment", "files", "is_error"),
    [
        ("noqa: BLE001", {}, False),
        ("noqa: BLE001", {"Makefile": "lint:\n\truff check .\n"}, False),
        ("noqa: BLE001, F401", {}, True),
        ("noqa: F401", {"ruff.toml": f'{SELECT}ignore = ["F401"]\n', "Makefile": "a:\n\truff check --fix .\n"}, False),
        ("noqa: F401", {"ruff.toml": f'{SELECT}per-file-ignores = {{"x.py" = ["F401"]}}\n'}, True),
        (
            "noqa: F401",
            {"ruff.toml": f'{SELECT}ignore = ["F401"]\n', "Makefile": "a:\n\truff check --select F\n"},
            True,
        ),
        ("noqa: TC001", {}, True),
        ("noqa", {}, True),
        ("noqa: BLE001", {"ruff.toml": "line-length = 100\n"}, True),
        ("noqa: BLE001", {"ruff.toml": f'{SELECT}extend-select = ["ALL"]\n'}, True),
        ("noqa: BLE001", {"Makefile": "lint:\n\truff check --extend-select BLE .\n"}, True),
        ("noqa: BLE001", {"Makefile": "lint:\n\truff check --config 'lint.select=[\"BLE\"]' .\n"}, True),
        ("noqa: BLE001", {"Makefile": "lint:\n\truff check $RULES .\n"}, True),
        ("noqa: BLE001", {".flake8": "[flake8]\n"}, True),
    ],
)
def test_a_noqa_for_rules_that_nothing_runs_silences_nothing(project, comment, files, is_error):
    project.start("python").write({"ruff.toml": SELECT, "src/a.py": f"import os  # {comment}\n"} | files)
    assert _files(project) == ["src/a.py"] * is_error


def test_selecting_a_rule_does_not_make_its_old_noqa_new(project):
    project.start("python").publish({"ruff.toml": SELECT, "src/a.py": "import os  # noqa: BLE001\n"})
    project.write({"ruff.toml": SELECT.replace('"B"', '"B", "BLE"')})
    assert project.check("--changed", "--offline", "--only", "suppression").code == 0


@pytest.mark.parametrize(
    ("files", "level"),
    [
        ({}, "review"),
        ({"Makefile": "types:\n\tmypy .\n"}, "review"),
        ({"mypy.ini": "[mypy]\nexclude = ^docs/\n"}, "error"),
        ({"pyrightconfig.json": "{}"}, "error"),
        ({"mypy.ini": "[mypy]\nfiles = src\n"}, "review"),
        ({"mypy.ini": "[mypy]\nfiles = src, tests\n"}, "error"),
        ({"Makefile": "types:\n\tmypy .\n\tmypy --config-file other.ini tests\n", "other.ini": "[mypy]\n"}, "error"),
    ],
)
def test_a_directive_in_a_file_that_its_tools_exclude_is_a_review(project, files, level):
    settings = {"mypy.ini": "[mypy]\nexclude = ^tests/\n", "tests/test_a.py": "a = f()  # type: ignore\n"}
    run = _audit(project.start("python").write(settings | files))
    assert [finding["level"] for finding in run.result("suppression")["findings"]] == [level]
