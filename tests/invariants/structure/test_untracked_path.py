import pytest

ONLY = ("--all", "--offline", "--only", "untracked-path")
SUITE = "<phpunit><testsuites><testsuite><directory>{}</directory></testsuite></testsuites></phpunit>"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("composer.json", '{"name": "a/b", "autoload": {"psr-4": {"A\\\\": "gone/"}}}'),
        ("composer.json", '{"name": "a/b", "autoload-dev": {"classmap": ["src", "./gone"]}}'),
        ("psalm.xml", '<psalm><projectFiles><directory name="gone"/></projectFiles></psalm>'),
        ("phpstan.neon", "parameters: {paths: [src, %currentWorkingDirectory%/gone]}"),
        ("infection.json5", "{source: {directories: ['gone']}}"),
        ("testo.php", "<?php new Suite(location: new Finder(include: ['src', 'gone'], exclude: ['x']));"),
        ("rector.php", "<?php $c->withPaths([__DIR__ . '/src', /* 'x', */ __DIR__ . '/gone',]);"),
        (".php-cs-fixer.php", "<?php $finder->in(__DIR__.'/gone')->exclude('x');"),
        ("mypy.ini", "[DEFAULT]\n[mypy]\nfiles = src, gone"),
        ("tsconfig.json", '{"extends": "./gone"}'),
    ],
)
def test_needed_path_must_be_in_git(project, name, text):
    project.start("composer").write({name: text})
    assert project.check(*ONLY).findings() == [f"untracked-path {name}:{len(text.splitlines())} gone"]
    assert project.write({"gone/.gitkeep": ""}).check(*ONLY).code == 0


@pytest.mark.parametrize(
    "files",
    [
        {"composer.json": '{"name": "a/b", "autoload-dev": {"psr-4": {"A\\\\": "tests/"}}}'},
        {"composer.json": '{"name": "a/b", "autoload": {"psr-4": {"A\\\\": ["src", "gone"], "B\\\\": ""}}}'},
        {"phpunit.xml": SUITE.format("modules/*/tests")},
        {"phpunit.xml": SUITE.format("../elsewhere")},
        {"phpunit.xml": SUITE.format("gone"), ".gitignore": "phpunit.xml"},
        {"psalm.xml": '<p><projectFiles allowMissingFiles="true"><file name="gone"/></projectFiles></p>'},
        {"phpstan.neon": "includes: [vendor/a/b.neon, %rootDir%/c.neon, build/d.neon]"},
        {"rector.php": "<?php $c->withPaths([__DIR__ . '/gone' . $suffix]);"},
        {"pytest.ini": "[pytest]\ntestpaths = gone"},
        {"tsconfig.json": '{"extends": ["@acme/base", "./base", "./.nuxt/tsconfig.json"]}', "base.json": "{}"},
        {"tsconfig.json": '{"files": ["env.d.ts"]}', ".gitignore": "*.d.ts"},
    ],
)
def test_path_that_is_optional_or_made_later_passes(project, files):
    assert project.start("composer").write(files).check(*ONLY).result("untracked-path")["status"] == "pass"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "git has no file there"),
        ({".gitignore": "/a/bench/\n", "a/bench/A.php": "<?php"}, ".gitignore keeps it out of git"),
    ],
)
def test_working_copy_and_clone_give_the_same_finding(project, files, cause):
    (project.path / "a/bench").mkdir(parents=True)
    project.start("composer", "a").publish({"a/phpunit.xml": SUITE.format("bench"), **files})
    here = project.check(*ONLY).result("untracked-path")
    assert [finding["message"] for finding in here["findings"]] == [f"phpunit.xml needs bench, but {cause}"]
    assert project.clone("fresh").check(*ONLY).result("untracked-path") == here


def test_path_in_a_submodule_passes(project):
    commit = project.start("composer").commit({"phpunit.xml": SUITE.format("spec/cases")})
    project.git("update-index", "--add", "--cacheinfo", f"160000,{commit},spec")
    assert project.check(*ONLY).result("untracked-path")["status"] == "pass"


@pytest.mark.parametrize("path", ["src/Cache", "build/suite", ".github/suite"])
def test_name_that_only_resembles_an_output_is_reported(project, path):
    project.start("composer").write({"phpunit.xml": SUITE.format(path), "build/a.sh": "make", ".github/a.md": "A"})
    assert project.check(*ONLY).findings() == [f"untracked-path phpunit.xml:1 {path}"]


def test_absent_readme_is_reported_once(project):
    project.start("python").edit("pyproject.toml", "license", 'readme = "README.md"\nlicense')
    assert project.write({"README.md": None}).check("--offline").findings() == ["missing-file . README*"]
    renamed = project.write({"README.rst": "Retry"}).check("--offline")
    assert renamed.findings() == ["untracked-path pyproject.toml:4 README.md"]


@pytest.mark.parametrize(("version", "count"), [('version = "1.0"', 0), ('dynamic = ["version"]', 1)])
def test_version_file_is_needed_only_for_a_dynamic_version(project, version, count):
    project.write({"pyproject.toml": f'[project]\nname = "a"\n{version}\n[tool.hatch.version]\npath = "gone.py"\n'})
    assert len(project.check(*ONLY).findings()) == count


@pytest.mark.parametrize(
    ("command", "level"),
    [
        ("vendor/bin/pest", "warning"),
        ("phpunit -c phpunit.xml", "warning"),
        ("echo nothing", "error"),
        ("phpunit && phpunit -c a", "error"),
        ("phpunit && cd a && phpunit", "error"),
        ("phpunit; for d in $PACKAGES; do phpunit -c $d/phpunit.xml; done", "error"),
        ("phpunit; for d in $PACKAGES; do (cd $d && phpunit); done", "error"),
    ],
)
def test_settings_that_every_run_does_without_only_warn(project, command, level):
    workflow = f"on: push\njobs:\n  test:\n    steps:\n      - run: {command}\n"
    files = {
        "a/phpunit.xml": SUITE.format("gone"),
        "phpunit.xml": SUITE.format("a"),
        ".github/workflows/ci.yml": workflow,
    }
    (finding,) = project.start("composer", "a").write(files).check(*ONLY).result("untracked-path")["findings"]
    assert finding["level"] == level
