"""Which Python breaks are only reviews, because the last release shows the name to be internal."""

import pytest

TOP, CORE, AID = (f"src/acme_retry/{name}.py" for name in ("__init__", "core", "aid"))
CODE = {TOP: "", CORE: "def a(): ...\ndef b(): ...\ndef c(): ...\n", AID: "def f(): ...\ndef g(): ...\n"}
REFERENCE = {"docs/api.md": "".join(f"::: acme_retry.core.{name}\n" for name in "abc")}
PLUGIN = '\n[project.entry-points."host.backends"]\nretry = "acme_retry.core:a"\n'
COMMAND = '\n[project.scripts]\nretry = "acme_retry:main"\n'
PICKS = "from .aid import g\n__all__ = ['g']\n"


def _levels(project, before, change, manifest=""):
    project.start("python").write({"pyproject.toml": project.read("pyproject.toml") + manifest})
    version = project.check("--all", "--only", "missing-file").package()["version"]
    project.publish(CODE | before, [f"v{version}"])
    following = f"{version[:-1]}{int(version[-1]) + 1}"
    project.edit("pyproject.toml", version, following).publish(change)
    result = project.release(f"acme-retry@{following}", "--offline").result("breaking-change")
    return [finding["level"] for finding in result["findings"]]


@pytest.mark.parametrize(
    ("before", "manifest", "level"),
    [
        ({}, "", "error"),
        (REFERENCE, "", "review"),
        ({"docs/api.rst": ".. automodule:: acme_retry.core\n"}, "", "review"),
        ({"docs/api.md": "::: acme_retry.core.a\n"}, "", "error"),
        ({"docs/api.md": "::: acme_retry\n::: acme_retry.core\n"}, "", "error"),
        (REFERENCE | {"docs/a.rst": ".. currentmodule:: acme_retry.aid\n.. autofunction:: f\n"}, "", "error"),
        (REFERENCE | {"mkdocs.yml": "plugins: [gen-files]\n"}, "", "error"),
        (REFERENCE | {"README.md": "from acme_retry.aid import f\n"}, "", "error"),
        (REFERENCE | {TOP: "from .aid import f as f\n"}, "", "error"),
        (REFERENCE | {"package-audit.toml": 'invariants.breaking-change.public-modules = ["*.aid"]\n'}, "", "error"),
        ({}, PLUGIN, "review"),
        ({TOP: "def run(): ...\n"}, PLUGIN, "error"),
        ({TOP: "from . import core\n"}, PLUGIN, "error"),
        ({TOP: "from . import core\n"}, PLUGIN.replace(".core:a", ""), "review"),
        ({TOP: "__all__ = ['__version__', 'main']\ndef main(): ...\n"}, COMMAND, "review"),
        ({TOP: "__all__ = ['run', 'main']\ndef main(): ...\ndef run(): ...\n"}, COMMAND, "error"),
        ({TOP: "def main(): ...\n"}, COMMAND, "error"),
        ({TOP: PICKS}, "", "review"),
        ({TOP: PICKS, AID: "class f: ...\ndef g() -> f: ...\n"}, "", "error"),
        ({TOP: "from . import core\n__all__ = ['core']\n"}, "", "review"),
        ({TOP: "from .core import a\n__all__ = ['a']\n"}, "", "error"),
    ],
)
def test_evidence_at_the_last_release_decides(project, before, manifest, level):
    assert set(_levels(project, before, {AID: "def g(): ...\n"}, manifest)) == {level}


def test_a_change_cannot_make_its_own_api_internal(project):
    assert _levels(project, {}, REFERENCE | {TOP: PICKS, AID: "def g(): ...\n"}) == ["error"]


@pytest.mark.parametrize(("top", "level"), [("", "review"), (PICKS, "error")])
def test_a_removed_module_is_internal_if_all_its_names_are(project, top, level):
    assert _levels(project, REFERENCE | {TOP: top}, {TOP: "", AID: None}) == [level]


@pytest.mark.parametrize(("source", "level"), [("other", "review"), ("aid", "error")])
def test_a_name_may_move_if_its_documented_name_still_leads_to_it(project, source, level):
    before = REFERENCE | {TOP: "from .aid import f as f\n", "docs/f.md": "::: acme_retry.f\n"}
    change = {
        TOP: f"from .{source} import f as f\n",
        AID: "def g(): ...\n",
        "src/acme_retry/other.py": "def f(): ...\n",
    }
    assert _levels(project, before, change) == [level]


@pytest.mark.parametrize(("page", "level"), [("", "review"), ("::: acme_retry.aid._f\n", "error")])
def test_an_underscore_outweighs_all_unless_the_name_is_documented(project, page, level):
    before = {AID: "__all__ = ['_f']\ndef _f(): ...\n", "docs/api.md": page}
    assert _levels(project, before, {AID: "__all__ = []\n"}) == [level]


@pytest.mark.parametrize(("top", "level"), [("", "review"), ("from .aid import g as g\n", "error")])
def test_a_package_that_is_named_as_a_command_and_exports_nothing_is_an_application(project, top, level):
    before = {"src/acme_cli/__init__.py": top, "src/acme_cli/aid.py": "__all__ = ['f', 'g']\n" + CODE[AID]}
    command = COMMAND.replace("acme_retry:main", "acme_cli.aid:g")
    assert _levels(project, before, {"src/acme_cli/aid.py": "def g(): ...\n"}, command) == [level]


@pytest.mark.parametrize(
    ("old", "new", "level"),
    [
        ("a=list[int]", "a: list[int]", "review"),
        ("a=list[int]", "a: type[object]", "error"),
        ("a: list[int] = []", "a: list[int]", "error"),
        ("b, *, a=list[int]", "*, a: list[int]", "error"),
    ],
)
def test_a_default_that_becomes_the_annotation_is_a_review(project, old, new, level):
    assert _levels(project, {AID: f"def f({old}): ...\n"}, {AID: f"def f({new}): ...\n"}) == [level]


@pytest.mark.parametrize(
    ("module", "files", "level"),
    [
        ("a/b/c", {TOP: PICKS}, "review"),
        ("a/c", {TOP: PICKS}, "error"),
        ("a/b/c", {}, "error"),
        ("a/b/c", {TOP: PICKS, "README.md": "from acme_retry.a.b.c import f\n"}, "error"),
    ],
)
def test_a_module_deep_below_an_all_is_probably_internal(project, module, files, level):
    path = f"src/acme_retry/{module}.py"
    assert _levels(project, files | {path: CODE[AID]}, {path: "def g(): ...\n"}) == [level]


@pytest.mark.parametrize(("module", "name", "level"), [("internal", "f", "review"), ("more", "internal", "error")])
def test_a_module_that_is_called_internal_is_only_reviewed(project, module, name, level):
    path = f"src/acme_retry/{module}.py"
    assert _levels(project, {path: f"def {name}(): ...\n"}, {path: "def g(): ...\n"}) == [level]
