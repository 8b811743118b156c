"""The manual's commands run, its policies are valid, and its links lead somewhere."""

import re
import shlex
import shutil
import tomllib

import pytest

from tests.support.project import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
STAND_INS = {"OWNER/REPO@REV": "acme/package-audit@v1", "--at v1.5.0": "--at HEAD"}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    cells = re.findall(r"(?m)\| `(package-audit[^`]*)` \|$", page.read_text(encoding="utf-8"))
    return [line for line in (*lines, *cells) if line.startswith("package-audit")]


@pytest.fixture
def sample(project):
    """The sample workspace, with a lowered threshold to approve and a lesson to brief on."""
    shutil.copytree(PROJECT / "fixtures/monorepo", project.path, dirs_exist_ok=True)
    lessons = (PROJECT / "examples/simulation-lessons.toml").read_text(encoding="utf-8")
    policy = project.read("package-audit.toml") + lessons
    project.publish({"package-audit.toml": policy}, ["retry@1.4.0", "slug@0.3.0", "duration@2.1.0"])
    return project.edit("packages/retry/infection.json5", "94", "88")


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands_are_accepted_in_their_order(sample, page):
    with_mirrors = sample.read("package-audit.toml")
    for line in commands(page):
        for shown, real in STAND_INS.items():
            line = line.replace(shown, real)
        words = shlex.split(line, comments=True)[1:]
        if first_time := words[:1] == ["init"] and "--ci" not in words:
            sample.publish({"package-audit.toml": None})
        run = sample.run(*words, *["--yes"] * (words[:1] == ["approve"]))
        assert (line, run.code in (0, 1, 3), run.err) == (line, True, "")
        if first_time:
            sample.publish({"package-audit.toml": with_mirrors})


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")], ids=lambda page: page.name)
def test_policies_are_valid(project, page):
    project.start("npm").commit()
    policies = [block for block in blocks(page, "toml") if "tags" not in tomllib.loads(block)]
    for policy in policies:
        run = project.write({"../policy.toml": policy}).run("list", "--policy", "../policy.toml")
        assert (policy, run.code, run.err) == (policy, 0, "")


def test_the_python_example_runs(sample):
    (code,) = blocks(PROJECT / "docs/reports.md", "python")
    names = {}
    exec(code.replace("path/to/workspace", str(sample.path)), names)
    assert names["failed"] == ["lowered-threshold"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    dead = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        titles = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor and target.exists() else []
        anchors = {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}
        dead += [f"{path}#{anchor}"] * (not target.exists() or (bool(anchor) and anchor not in anchors))
    assert dead == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\(docs/([\w-]+\.md)\)", PAGES[0].read_text(encoding="utf-8")))
    assert listed == {page.name for page in PAGES[1:]}
