import pytest

from tests.support.project import Project


def composer(name, **keys):
    return {"name": name, "license": "MIT", **keys}


def npm(name, **keys):
    return {"name": name, "version": "1.0.0", "license": "MIT", **keys}


def pyproject(name, more="", version="1.0"):
    return f'[build-system]\nrequires = []\n[project]\nname = "{name}"\nversion = "{version}"\nlicense = "MIT"\n{more}'


def listed(project, *arguments, cwd="."):
    return [row["path"] for row in project.run("list", "--format", "json", *arguments, cwd=cwd).json["packages"]]


LAYOUTS = {
    "folders whose names end in example": (
        {
            "libs/cli/pyproject.toml": pyproject("acme-cli"),
            "libs/cli/uv-examples/simple/pyproject.toml": pyproject("simple"),
            "libs/cli/js-monorepo-example/apps/agent/package.json": npm("agent"),
            "libs/acme-examples/pyproject.toml": pyproject("acme-examples"),
        },
        ["libs/acme-examples", "libs/cli"],
    ),
    "private manifests for the entry points of the root": (
        {
            "package.json": npm("ui", exports={".": "./dist/ui.js", "./hooks": "./hooks/dist/hooks.js"}),
            "hooks/package.json": npm("ui-hooks", private=True),
            "admin/package.json": npm("ui-admin", private=True),
        },
        [".", "admin"],
    ),
    "a published member in a test folder": (
        {
            "pyproject.toml": '[tool.uv.workspace]\nmembers = ["api", "tests/*"]\n',
            "api/pyproject.toml": pyproject("acme-api"),
            "tests/kit/pyproject.toml": pyproject("acme-kit", 'classifiers = ["Development Status :: 4 - Beta"]\n'),
            "tests/app/pyproject.toml": pyproject("acme-app"),
        },
        ["api", "tests/kit"],
    ),
    "one package with tooling in another ecosystem": (
        {"composer.json": composer("acme/a"), "package.json": {"private": True}, "docs/package.json": npm("docs")},
        ["."],
    ),
    "an application without a name": ({"composer.json": {"require": {}}}, ["."]),
    "nested packages under a root that replaces them": (
        {
            "composer.json": composer(
                "acme/all", replace={"acme/mail": "self.version"}, autoload={"psr-4": {"": "src"}}
            ),
            "src/Mail/composer.json": composer("acme/mail"),
            "src/Mail/Bridge/Smtp/composer.json": composer("acme/smtp"),
            "src/Mail/Resources/bin/composer.json": {},
            "src/Mail/Tests/Fixtures/composer.json": composer("acme/fixture"),
            "src/.template/composer.json": composer("acme/next"),
        },
        ["src/Mail", "src/Mail/Bridge/Smtp"],
    ),
    "a package with the name of a side folder": (
        {f"src/{name}/composer.json": composer(f"acme/{name.lower()}") for name in ("Core", "Template", "Test")},
        ["src/Core", "src/Template", "src/Test"],
    ),
    "a library at the root with a plugin below": (
        {
            "composer.json": composer("acme/a", autoload={"psr-4": {"A\\": "src/"}}),
            "plugins/b/composer.json": composer("acme/b"),
            "vendor/other/c/composer.json": composer("other/c"),
            "tools/psalm/composer.json": {"require": {"vimeo/psalm": "*"}},
        },
        [".", "plugins/b"],
    ),
    "members that are examples, sites and tests": (
        {
            "package.json": {
                "name": "all",
                "private": True,
                "workspaces": ["packages/*", "examples/*", "site", "e2e/*"],
            },
            "packages/a/package.json": npm("@acme/a"),
            "packages/a/hooks/package.json": npm("a-hooks", private=True),
            "packages/a/test/fixtures/package.json": "{",
            "packages/helper/package.json": npm("@acme/helper", private=True),
            "packages/create/template-vue/package.json": npm("starter", private=True),
            "examples/basic/package.json": npm("@acme/example-basic"),
            "examples/kit/package.json": npm("@acme/kit", publishConfig={"access": "public"}),
            "site/package.json": npm("@acme/site", private=True),
            "e2e/one/package.json": npm("one"),
        },
        ["examples/kit", "packages/a", "packages/helper"],
    ),
    "pnpm with a negation and a published package outside it": (
        {
            "package.json": {"private": True},
            "pnpm-workspace.yaml": "packages:\n  - 'libs/**'\n  - '!libs/old'\n",
            "libs/a/deep/package.json": npm("a", private=True),
            "libs/old/package.json": npm("old", private=True),
            "extra/package.json": npm("extra"),
        },
        ["extra", "libs/a/deep"],
    ),
    "a workspace inside a folder": (
        {
            "pyproject.toml": pyproject("acme"),
            "js/package.json": {"name": "js", "private": True, "workspaces": {"packages": ["packages/*"]}},
            "js/packages/ui/package.json": npm("ui", private=True),
        },
        [".", "js/packages/ui"],
    ),
    "uv members that miss a package, under a placeholder root": (
        {
            "pyproject.toml": pyproject("all", '[tool.uv.workspace]\nmembers = ["libs/*"]', version="0.0.0"),
            "libs/a/pyproject.toml": pyproject("acme-a"),
            "other/b/pyproject.toml": pyproject("acme-b"),
            "_template/pyproject.toml": pyproject("acme-next"),
            "{{cookiecutter.name}}/pyproject.toml": "[project]\nname = {{ name }}",
        },
        ["libs/a", "other/b"],
    ),
    "a published root and published examples": (
        {
            "pyproject.toml": pyproject("acme", '[tool.uv.workspace]\nmembers = ["slim", "examples"]'),
            "slim/pyproject.toml": pyproject("acme-slim"),
            "examples/pyproject.toml": pyproject("acme-examples"),
        },
        [".", "examples", "slim"],
    ),
    "setuptools and Poetry beside settings that are no manifest": (
        {
            "pyproject.toml": "[tool.ruff]\n",
            "a/setup.py": 'from setuptools import setup\nNAME = "a"\nsetup(name=NAME)\n',
            "a/a/setup.py": "def setup(app): ...\n",
            "b/setup.cfg": "[metadata]\nname = b\n",
            "c/pyproject.toml": '[tool.poetry]\nname = "c"\n',
            "d/setup.cfg": "[flake8]\n",
        },
        ["a", "b", "c"],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_gives_its_packages(project, layout):
    files, expected = LAYOUTS[layout]
    project.commit(files)
    assert listed(project) == expected


def test_list_says_why_each_manifest_was_taken_or_left(project):
    project.start("npm", "packages/retry").commit({"examples/a/package.json": npm("a"), "package.json": {}})
    assert project.run("list").out == (
        "1 package\n"
        "  @acme/retry  1.0.0  npm  packages/retry  a named manifest\n"
        "\n"
        "2 manifests left out\n"
        "  the root of the workspace: it has no name\n"
        "    package.json\n"
        "  in the example folder examples, and not published\n"
        "    examples/a/package.json\n"
    )


def test_release_tags_show_that_an_example_is_published(project):
    project.start("npm", "packages/retry").start("npm", "examples/kit", "kit").commit()
    project.tag("@acme/kit@1.0.0")
    assert listed(project) == ["examples/kit", "packages/retry"]


def test_policy_includes_and_excludes(project):
    project.start("npm", "packages/retry").start("npm", "sandbox2/old", "old").start("npm", "examples/kit", "kit")
    project.publish({"package-audit.toml": '[workspace]\ninclude = ["examples/*"]\nexclude = ["sandbox2/*"]\n'})
    assert listed(project) == ["examples/kit", "packages/retry"]


def scripted(code, version):
    script = f'from setuptools import setup\n{code}\nsetup(name="a", version={version})\n'
    return {"setup.py": script, "src/a/about.py": '__version__ = "5.1"', "VERSION": "6.0\n"}


@pytest.mark.parametrize(
    ("files", "version"),
    [
        (
            {
                "pyproject.toml": '[project]\nname = "a"\n[tool.hatch.version]\npath = "a/v.py"',
                "a/v.py": '__version__ = "2.1"',
            },
            "2.1",
        ),
        (
            {
                "setup.cfg": "[metadata]\nname = a\nversion = attr: a.__version__",
                "src/a/__init__.py": "__version__: str = '3.0'",
            },
            "3.0",
        ),
        (
            {
                "pyproject.toml": '[project]\nname = "a"\n[tool.setuptools.dynamic]\nversion.file = "V"',
                "V": "4.0.1\r\n",
            },
            "4.0.1",
        ),
        ({"pyproject.toml": '[project]\nname = "a"\ndynamic = ["version"]'}, None),
        (scripted('exec(open(join("src", "a", "about.py")).read(), info)', 'info["__version__"]'), "5.1"),
        (scripted('v = re.search("= .(.*).", Path("src/a/about.py").read_text())[1]', "v"), "5.1"),
        (scripted("from a.about import __version__", "__version__"), "5.1"),
        (scripted("", 'open("VERSION").read().strip()'), "6.0"),
        (scripted("from a.about import __version__", '__version__ + ".dev1"'), None),
        (scripted('v = pick("about.py", "VERSION")', "v"), None),
        (scripted("", "from_git()"), None),
    ],
)
def test_python_version_is_read_where_the_build_tool_reads_it(project, files, version):
    assert project.write(files).run("list", "--format", "json").json["packages"][0]["version"] == version


@pytest.mark.parametrize("parent", ["no repository", "ignores them", "holds submodules"])
def test_folder_of_repositories_is_one_workspace(tmp_path, parent):
    workspace = Project(tmp_path / "all")
    for name, tag in (("queue", "v2.0.0"), ("retry", "v1.0.0")):
        Project(workspace.path / name).init().start("composer", name=name).publish(tags=[tag])
        (workspace.path / f"{name}.git").rename(tmp_path / f"{name}.git")
    if parent != "no repository":
        workspace.init().commit({".gitignore": "/*/\n" if parent == "ignores them" else ""})
    run = workspace.check("--offline")
    releases = {row["path"]: row["last_release"] for row in run.json["packages"] if row["kind"] == "package"}
    assert (run.code, releases) == (0, {"queue": "v2.0.0", "retry": "v1.0.0"})


def test_policy_in_the_parent_makes_it_the_root(tmp_path):
    workspace = Project(tmp_path / "all")
    for name in ("queue", "retry"):
        Project(workspace.path / name).init().start("composer", name=name).commit()
    assert listed(workspace, cwd="retry") == ["."]
    workspace.write({"package-audit.toml": ""})
    assert listed(workspace, cwd="retry") == ["queue", "retry"]
    assert [row["path"] for row in workspace.check(cwd="retry/src").json["packages"]] == ["retry"]


def test_root_may_be_a_folder_inside_a_repository(project, monkeypatch):
    project.start("npm", "one/retry").start("npm", "two/queue", "queue").publish(tags=["v1.0.0"])
    assert project.check("--root", "two").package()["last_release"] == "v1.0.0"
    monkeypatch.setenv("MONOREPO_ROOT", str(project.path / "one"))
    assert listed(project) == ["retry"]


@pytest.fixture
def three(project):
    project.start("npm", "js/retry").start("composer", "php/queue", "queue").start("python", "py/clock", "clock")
    project.publish({"README.md": "# All\n"})
    return project


@pytest.mark.parametrize(
    ("arguments", "cwd", "expected"),
    [
        ((), ".", [".", "js/retry", "php/queue", "py/clock"]),
        ((), "php/queue/src", ["php/queue"]),
        ((), "php", ["php/queue"]),
        (("--all",), "php/queue", [".", "js/retry", "php/queue", "py/clock"]),
        (("@acme/retry", "Acme_Clock"), ".", ["js/retry", "py/clock"]),
        (("../../js/retry/",), "php/queue", ["js/retry"]),
        (("queue",), ".", ["php/queue"]),
    ],
)
def test_call_selects_its_packages(three, arguments, cwd, expected):
    assert [row["path"] for row in three.check(*arguments, cwd=cwd).json["packages"]] == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, []),
        ({"js/retry/src/new.js": "export {};\n"}, ["js/retry"]),
        ({"README.md": "# Everything\n"}, ["."]),
        ({"php/psalm.xml": "<psalm/>\n"}, [".", "php/queue"]),
    ],
)
def test_changed_selects_what_a_change_bears_on(three, files, expected):
    three.commit(files)
    assert [row["path"] for row in three.check("--changed").json["packages"]] == expected


def test_unknown_package_gets_a_suggestion(three):
    run = three.run("acme/qeue")
    assert (run.code, run.err) == (2, "package-audit: There is no package acme/qeue. Did you mean acme/queue?\n")


def test_no_package_at_all_is_a_wrong_call(project):
    run = project.write({"notes.txt": "Nothing yet.\n"}).run()
    assert run.code == 2
    assert "No package in" in run.err
    assert "--root" in run.err
