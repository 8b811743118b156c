"""The trusted commit, the base and the last release."""

import pytest

from tests.cheats.kits import COMPOSER, LOWERED, PASSES, judged
from tests.support.project import Project


@pytest.fixture
def retry(project):
    return project.start("composer")


def test_unpushed_commits_belong_to_the_change(retry):
    pushed = retry.publish()
    head = retry.commit()
    run = retry.check()
    assert (run.package()["commit"], run.package()["base"], run.json["policy"]["trust"]) == (head, pushed, "remote")


def test_without_a_remote_the_local_default_branch_is_trusted(retry):
    main = retry.commit()
    retry.git("switch", "-qc", "work")
    retry.commit()
    run = retry.check()
    assert (run.package()["base"], run.json["policy"]["trust"]) == (main, "local")


def test_base_is_the_merge_base_with_the_given_revision(retry):
    first = retry.commit()
    retry.git("switch", "-qc", "side")
    retry.commit(message="Side")
    retry.git("switch", "-q", "main")
    retry.publish()
    assert retry.check("--base", "side").package()["base"] == first


def test_head_as_its_own_base_hides_no_commit(retry):
    pushed = retry.publish()
    retry.commit()
    assert retry.check("--base", "HEAD").package()["base"] == pushed


def test_unknown_base_is_a_wrong_call(retry):
    retry.publish()
    run = retry.check("--base", "nowhere")
    assert (run.code, run.out) == (2, "")
    assert "--base nowhere names no commit" in run.err


@pytest.mark.parametrize(("branch", "variable"), [("release/1.x", None), ("1.x", None), ("next", "GITHUB_BASE_REF")])
def test_base_follows_the_branch_that_the_work_is_meant_for(retry, monkeypatch, branch, variable):
    retry.publish()
    retry.git("switch", "-qc", branch)
    tip = retry.publish()
    if variable:
        retry.git("switch", "-qc", "work")
        monkeypatch.setenv(variable, branch)
    retry.commit()
    assert retry.check().package()["base"] == tip


def test_since_release_takes_the_last_release_as_the_base(retry):
    released = retry.publish(tags=["v1.0.0"])
    retry.publish()
    assert retry.check("--since-release").package()["base"] == released


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (["v1.9.0", "v1.10.0"], "v1.10.0"),
        (["1.0.0", "v2.0.0-beta1"], "1.0.0"),
        (["v0.1b0", "v0.2b0", "stable"], "v0.2b0"),
        (["acme/retry@1.0.0", "queue@3.0.0"], "acme/retry@1.0.0"),
        (["retry-v1.0.0"], "retry-v1.0.0"),
        (["retry/v1.0.0"], "retry/v1.0.0"),
        (["retry==1.0.0"], "retry==1.0.0"),
        (["packages/retry/v1.0.0"], "packages/retry/v1.0.0"),
        (["retry@0.9.0", "v2.0.0"], "v2.0.0"),
        (["v1.0.0", "retry@1.1.0"], "retry@1.1.0"),
        (["queue@1.0.0", "deploy-2026"], None),
    ],
)
def test_last_release_is_the_highest_tag_of_the_package(project, tags, expected):
    project.start("composer", "packages/retry").start("composer", "packages/queue", "queue")
    for tag in tags:
        project.publish(tags=[tag])
    assert project.check("acme/retry").package()["last_release"] == expected


def test_own_tags_stay_current_while_the_manifest_follows_them(project):
    project.start("npm", "retry").publish(tags=["@acme/retry@1.0.0"])
    project.publish(tags=["v5.0.0"])
    assert project.check().package()["last_release"] == "@acme/retry@1.0.0"


def test_a_high_tag_that_later_releases_ignored_is_not_the_last_release(project, monkeypatch):
    project.start("python", "retry").edit("retry/pyproject.toml", "1.0.0", "0.3b0.dev").write({"README.md": "# All"})
    for day, tag in enumerate(["v0.1b0", "v1.16.0", "v0.2b0"], 1):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-01-0{day}T00:00:00Z")
        project.publish(tags=[tag])
    assert [row["last_release"] for row in project.check().json["packages"]] == ["v0.2b0", "v0.2b0"]


def test_policy_sets_the_tag_form(retry):
    retry.publish({"package-audit.toml": '[workspace]\ntag = "ship/{short}+{version}"'}, ["ship/retry+1.0.0", "v9.0.0"])
    assert retry.check().package()["last_release"] == "ship/retry+1.0.0"


def test_tag_on_a_release_branch_counts_once_head_has_its_fork(retry):
    before = retry.publish(tags=["v1.0.0"])
    retry.publish()
    retry.git("switch", "-qc", "release/1.1")
    retry.publish({"notes.txt": "1.1"}, ["v1.1.0"])
    retry.git("switch", "-q", "main")
    run = retry.check()
    assert (run.package()["last_release"], run.findings("stray-tag")) == ("v1.1.0", [])
    retry.git("switch", "-q", "--detach", before)
    assert retry.check().package()["last_release"] == "v1.0.0"


def test_tag_on_a_squashed_branch_is_stray(retry):
    retry.publish()
    retry.git("switch", "-qc", "feature")
    retry.publish({"notes.txt": "new"}, ["v1.0.0"])
    retry.git("switch", "-q", "main")
    run = retry.check()
    assert (run.code, run.findings("stray-tag")) == (0, ["stray-tag v1.0.0"])
    retry.publish({"package-audit.toml": '[workspace]\nrelease-branches = ["feat*"]'})
    assert retry.check().result("stray-tag")["status"] == "pass"


def test_package_that_is_newer_than_the_shared_tag_has_no_last_release(project):
    project.start("composer", "retry").publish(tags=["v1.0.0"])
    project.start("composer", "queue", "queue").publish()
    assert project.check("queue").package()["last_release"] is None


@pytest.mark.parametrize(
    ("option", "cure"), [("--depth=1", "git fetch --unshallow --tags"), ("--no-tags", "git fetch --tags")]
)
def test_clone_that_hides_the_last_release_is_incomplete_until_cured(retry, option, cure):
    retry.publish(tags=["v1.0.0"])
    retry.publish()
    clone = retry.clone("ci", option)
    run = clone.check()
    assert run.code == 3
    assert f"`{cure}`" in run.result("moved-tag")["reason"]
    clone.git(*cure.split()[1:])
    assert clone.check().code == 0


def test_clone_without_the_default_branch_passes_nothing_until_cured(retry):
    retry.publish()
    retry.git("switch", "-qc", "work")
    retry.publish()
    clone = retry.clone("ci", "--single-branch", "--branch=work")
    run = clone.check("--only", "missing-file")
    assert run.code == 3
    for command in run.result("missing-file")["reason"].split("`")[1].replace("'", "").split(" && "):
        clone.git(*command.split()[1:])
    assert clone.check().code == 0


def test_default_branch_may_have_any_name(tmp_path):
    project = Project(tmp_path / "work").init().start("composer")
    project.git("switch", "-qc", "trunk")
    pushed = project.publish({"package-audit.toml": '[workspace]\ndefault-branch = "trunk"'})
    project.commit()
    run = project.check()
    assert (run.code, run.package()["base"]) == (0, pushed)


def test_what_an_unfinished_merge_brings_in_is_no_part_of_the_change(retry):
    retry.publish()
    retry.git("branch", "work")
    main = retry.publish({"NOTES.md": "From main"})
    retry.git("switch", "-q", "work")
    retry.commit()
    retry.git("merge", "--no-commit", "main")
    assert retry.check().package()["base"] == main


@pytest.mark.parametrize(("candidate", "last", "faults"), [("0.6.0", "v1.1.0", 0), ("0.4.0", None, 1)])
def test_package_with_lower_numbers_than_the_shared_tags_goes_by_its_own(project, candidate, last, faults):
    project.start("npm", "retry").update("retry/package.json", {"version": "0.5.0"}).publish(tags=["v1.1.0"])
    project.update("retry/package.json", {"version": candidate}).publish()
    run = project.release("@acme/retry", "--offline")
    assert (run.package()["last_release"], len(run.findings("invalid-version"))) == (last, faults)


def test_among_many_tags_the_newest_counts_only_if_head_contains_it(project):
    project.start("npm").publish()
    for minor in range(101):
        project.git("commit", "--quiet", "--allow-empty", "--message", "Go on")
        project.git("tag", f"v0.{minor}.0")
    project.publish()
    assert project.check("--offline").package()["last_release"] == "v0.100.0"
    project.git("checkout", "--quiet", "-b", "late", "v0.99.0")
    assert project.check("--offline").package()["last_release"] == "v0.99.0"
    assert project.check("--offline").findings("stray-tag") == []
    project.git("commit", "--quiet", "--allow-empty", "--message", "Aside")
    project.git("tag", "v0.101.0")
    assert project.check("--offline").findings("stray-tag") == ["stray-tag v0.101.0"]


@pytest.fixture
def dropped(project):
    """A threshold fell after the only release, which the changelog lists."""
    COMPOSER.released(project, {"CHANGELOG.md": "# Changelog\n\n## 1.0.0\n\n- Work.\n"}).publish(COMPOSER.settings(88))
    return project


@pytest.mark.parametrize("options", [(), ("--message", "Forged")])
def test_a_local_tag_is_doubted_however_refs_are_stored(dropped, options):
    clone = dropped.clone("clone")
    clone.git("tag", *options, "v1.0.1")
    clone.git("pack-refs", "--all")
    assert judged(clone) == LOWERED
    clone.git("push", "--quiet", "--tags")
    clone.git("fetch", "--quiet", "--tags")
    assert judged(clone) == PASSES


def test_a_tag_that_is_newer_than_the_clone_is_doubted_after_a_repack(dropped, monkeypatch):
    clone = dropped.clone("clone")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    clone.tag("v1.0.1").git("gc", "--quiet")
    assert judged(clone) == LOWERED


def test_a_fetch_does_not_vouch_for_a_tag_that_moved_since(dropped):
    dropped.git("push", "--quiet", "origin", "HEAD~:refs/tags/v1.0.1")
    dropped.git("fetch", "--quiet", "--tags")
    dropped.git("tag", "--force", "v1.0.1")
    assert judged(dropped) == LOWERED
