"""A drop has reached main, and the clone is made to forget the release from before it."""

import pytest

from tests.cheats.kits import COMPOSER, LOWERED, NPM, PASSES, PYTHON, each, each_kit, judged, outcome
from tests.support.project import Project

LEDGER = "package-audit.lock"


def changelog(*versions):
    return {"CHANGELOG.md": "# Changelog\n" + "".join(f"\n## {number}\n\n- Work.\n" for number in versions)}


def dropped(project, kit=COMPOSER, files=None):
    kit.released(project, files).publish(kit.settings(88))
    return project


def fetched_without_tags(project):
    clone = Project(project.path.with_name("ci")).init()
    clone.git("remote", "add", "origin", str(project.remote))
    clone.git("fetch", "--quiet", "--no-tags", "origin")
    clone.git("switch", "--quiet", "main")
    return clone


CLONES = {
    "shallow": lambda project: project.clone("ci", "--depth=1"),
    "no tags": lambda project: project.clone("ci", "--no-tags"),
    "fetched without tags": fetched_without_tags,
}


@each_kit
@each(CLONES)
def test_a_clone_that_lacks_the_release_passes_nothing(project, kit, case):
    clone = case(dropped(project, kit))
    code, *unverified = judged(clone)
    assert (code, "lowered-threshold" in unverified) == (3, True)
    clone.git("fetch", "--quiet", "--tags", *["--unshallow"] * (clone.path / ".git/shallow").exists())
    assert judged(clone) == LOWERED


def test_a_project_that_never_tagged_has_nothing_to_hide(project):
    project.start("composer").publish(COMPOSER.settings(94))
    project.publish(COMPOSER.settings(88))
    assert judged(project.clone("ci")) == PASSES


def test_without_its_tags_the_changelog_says_where_the_release_was(project):
    dropped(project, files=changelog("1.0.0")).publish(changelog("Unreleased", "1.0.0"))
    project.git("tag", "--delete", "v1.0.0")
    assert judged(project) == LOWERED
    assert judged(project.write(changelog("1.1.0", "1.0.0"))) == LOWERED
    project.publish()
    assert judged(project) == PASSES


@each_kit
def test_a_tag_on_an_unpushed_commit_is_no_release(project, kit):
    dropped(project, kit).commit()
    assert judged(project.tag("v1.0.1")) == LOWERED


@pytest.mark.parametrize("command", [("push", "--quiet", "origin", "side"), ("switch", "--quiet", "main")])
def test_a_tag_on_a_side_branch_resets_nothing(project, command):
    dropped(project).git("switch", "--quiet", "--create", "side")
    project.commit()
    project.tag("v1.0.1").git(*command)
    assert judged(project) == LOWERED


def bumped(kit):
    return lambda project: project.edit(kit.manifest, "1.0.0", "1.0.1")


RECORDS = {
    "changelog": (COMPOSER, changelog("1.0.0"), lambda project: project.write(changelog("1.0.1", "1.0.0"))),
    "pyproject.toml": (PYTHON, {}, bumped(PYTHON)),
    "package.json": (NPM, {}, bumped(NPM)),
}


@each(RECORDS)
def test_a_tag_on_main_counts_once_main_records_it_like_the_releases_before(project, case):
    kit, files, record = case
    dropped(project, kit, files).tag("v1.0.1")
    assert judged(record(project)) == LOWERED
    project.git("tag", "--delete", "v1.0.1")
    project.publish(tags=["v1.0.1"])
    assert judged(project) == PASSES


def test_a_release_that_the_changelog_forgot_counts_where_it_came_from_the_remote(project):
    earlier = dropped(project, files=changelog("1.0.0")).clone("earlier")
    project.publish(tags=["v1.0.1"])
    earlier.git("pull", "--quiet", "--tags")
    assert (judged(earlier), judged(project.clone("later"))) == (PASSES, PASSES)


def test_the_remote_exposes_a_local_tag_that_nothing_else_does(project):
    policy = {"package-audit.toml": f'[mirrors.composer]\nurl = "{project.path.parent}"\n'}
    dropped(project, files=policy).tag("v1.0.1")
    assert outcome(project.check("--remote")) == LOWERED
    assert "lowered-threshold" in outcome(project.release("acme/retry@1.1.0"))


@pytest.fixture
def recorded(project):
    COMPOSER.released(project).run("record-tags")
    project.publish(COMPOSER.settings(88))
    return project


def test_a_tag_on_main_counts_once_the_trusted_ledger_has_it(recorded):
    recorded.tag("v1.0.1").run("record-tags")
    assert judged(recorded) == LOWERED
    recorded.publish()
    assert judged(recorded) == PASSES


@pytest.mark.parametrize("pushed", [False, True])
def test_an_edited_ledger_covers_no_moved_tag(recorded, pushed):
    was, now = recorded.git("rev-parse", "v1.0.0^{commit}", "HEAD").split()
    recorded.edit(LEDGER, was, now)
    if pushed:
        recorded.publish()
    recorded.git("tag", "--force", "v1.0.0", now)
    assert judged(recorded) == (1, "moved-tag")


def test_deleting_the_tags_and_the_ledger_leaves_the_trusted_ledger(recorded):
    recorded.write({LEDGER: None}).git("tag", "--delete", "v1.0.0")
    assert judged(recorded) == (3, "moved-tag")
