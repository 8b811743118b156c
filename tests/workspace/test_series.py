"""Which series of tags release a package."""

import pytest


def bump(project, *tags, **versions):
    """Give npm packages these versions, and publish the commit under the tags."""
    for name, version in versions.items():
        if not (project.path / name).exists():
            project.start("npm", name, name)
        project.update(f"{name}/package.json", {"version": version})
    project.publish(tags=tags)


def listed(project):
    rows = project.run("list", "--format", "json").json["packages"]
    return {row["path"]: (row["series"], row["last_release"]) for row in rows}


def planned(project, name):
    """The last release, the new tag and the complaints about the version."""
    run = project.release(f"@acme/{name}", "--offline")
    return run.package()["last_release"], run.package()["tag"], run.findings("invalid-version")


def test_bare_tags_belong_to_the_package_that_had_their_versions(project):
    bump(project, "0.4.3", "py==0.4.1", graph="0.4.3", client="0.4.1", extra="0.0.2")
    bump(project, "1.2.10", "py==0.4.2", graph="1.2.10", client="0.4.2")
    bump(project, client="0.4.3")
    assert listed(project) == {
        "client": (["py=={version}"], "py==0.4.2"),
        "extra": ([], None),
        "graph": (["{version}"], "1.2.10"),
    }
    assert planned(project, "client") == ("py==0.4.2", "py==0.4.3", [])
    assert "its manifest had the tag's version at 0.4.2, 0.4.1" in project.run("list").out


def test_lockstep_under_the_name_of_one_package(project):
    bump(project, "agents@0.9.0", "voice@0.2.0", agents="0.9.0", voice="0.2.0", apart="0.1.0")
    bump(project, "agents@1.6.9", agents="1.6.9", voice="1.6.9")
    bump(project, "agents@1.6.10", agents="1.6.10", voice="1.6.10", late="1.6.10")
    assert listed(project)["late"] == (["agents@{version}"], "agents@1.6.10")
    bump(project, agents="1.7.0", voice="1.7.0", late="1.7.0", new="1.7.0")
    assert planned(project, "voice") == ("agents@1.6.10", "agents@1.7.0", [])
    assert planned(project, "new") == (None, "agents@1.7.0", [])
    assert planned(project, "apart") == (None, "apart@0.1.0", [])


def test_package_with_lower_numbers_keeps_step_with_a_named_group(project):
    bump(project, "browser@0.0.7", browser="0.0.7")
    bump(project, "agents@1.4.0", agents="1.4.0", voice="1.4.0", browser="1.4.0")
    bump(project, "agents@1.6.8", agents="1.6.8", voice="1.6.8", browser="0.2.8")
    bump(project, "agents@1.6.9", agents="1.6.9", voice="1.6.9", browser="0.2.9")
    bump(project, "agents@1.6.10", agents="1.6.10", voice="1.6.10", browser="0.2.10")
    bump(project, browser="0.3.0")
    assert planned(project, "browser") == ("agents@1.6.10", "browser@0.3.0", [])


def test_package_without_a_tag_is_left_out_where_each_gets_its_own(project):
    for number in ("1.0.0", "1.1.0"):
        bump(project, f"one@{number}", f"two@{number}", one=number, two=number, three=number)
    assert listed(project)["three"] == ([], None)


@pytest.mark.parametrize(("name", "faults"), [("former", []), ("@acme/next", ["invalid-version 1.0.1"])])
def test_a_renamed_package_may_start_its_numbers_anew(project, monkeypatch, name, faults):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2023-01-01T00:00:00Z")
    project.start("npm", "former", "next").update("former/package.json", {"name": name, "version": "5.0.0"})
    project.publish(tags=["former@5.0.0"])
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-01-01T00:00:00Z")
    project.update("former/package.json", {"name": "@acme/next"})
    bump(project, "@acme/next@1.0.0", former="1.0.0")
    bump(project, former="1.0.1")
    assert planned(project, "next")[2] == faults


def test_policy_form_still_goes_by_evidence(project):
    project.write({"package-audit.toml": '[workspace]\ntag = "ship/{short}+{version}"'})
    for number in ("1.0.0", "1.1.0"):
        bump(project, f"ship/agents+{number}", agents=number, voice=number)
    assert listed(project)["voice"] == (["ship/agents+{version}"], "ship/agents+1.1.0")


def test_equal_numbers_do_not_hand_a_package_its_siblings_tag(project):
    bump(project, "one@1.0.0", "two@1.0.0", one="1.0.0", two="1.0.0")
    bump(project, "one@1.1.0", one="1.1.0", two="1.1.0", three="1.1.0")
    assert planned(project, "two") == ("two@1.0.0", "two@1.1.0", [])
    assert planned(project, "three") == (None, "three@1.1.0", [])


def test_groups_keep_their_forms_when_a_member_moves(project):
    bump(project, "v2.9.0", "lab/v0.220.0", core="2.9.0", logs="0.220.0", config="0.220.0")
    bump(project, "v2.10.0", "lab/v0.221.0", core="2.10.0", logs="0.221.0", config="0.221.0")
    project.git("mv", "config", "settings")
    bump(project, settings="0.222.0")
    assert planned(project, "config") == ("lab/v0.221.0", "lab/v0.222.0", [])
    assert listed(project)["core"] == (["v{version}"], "v2.10.0")


def test_the_changelog_of_a_group_needs_only_the_headings_of_its_own_tags(project):
    project.start("npm", "logs", "logs").write({"logs/CHANGELOG.md": "## 0.8.0\n\n- A change.\n"})
    for minor in (8, 9):
        bump(project, f"v2.{minor}.0", f"lab/v0.{minor}.0", core=f"2.{minor}.0", logs=f"0.{minor}.0")
    run = project.check("--all", "--offline", "--only", "unlogged-release")
    assert [finding.split()[-1] for finding in run.findings()] == ["lab/v0.9.0"]


def test_members_that_lag_or_keep_step_stay_with_the_bare_tags(project):
    bump(project, "v8.0.1", core="8.0.1", idle="8.0.1", beta="0.64.0")
    bump(project, "v8.0.2", core="8.0.2", beta="0.65.0")
    bump(project, "v8.0.3", core="8.0.3", beta="0.66.0")
    assert {last for _, last in listed(project).values()} == {"v8.0.3"}


def test_a_member_may_stay_a_prerelease_under_stable_tags(project):
    bump(project, "v1.1.0", core="1.1.0", lab="1.1.0-alpha")
    bump(project, "v1.2.0", core="1.2.0", lab="1.2.0-alpha")
    assert planned(project, "lab") == ("v1.1.0", "v1.2.0", [])
    project.publish({"lab/README.md": "Edited after the release."})
    assert planned(project, "lab")[2] == ["invalid-version 1.2.0-alpha"]
    bump(project, core="1.2.0-alpha")
    assert planned(project, "core")[2] == ["invalid-version 1.2.0-alpha"]


def test_first_tag_of_a_new_form_is_no_first_release(project):
    bump(project, "v1.0.0", retry="1.0.0")
    bump(project, "retry@1.1.0", retry="1.1.0")
    assert planned(project, "retry") == ("v1.0.0", "retry@1.1.0", [])
    assert listed(project)["retry"] == (["retry@{version}", "v{version}"], "retry@1.1.0")


def test_second_tag_of_a_version_does_not_change_the_form(project):
    bump(project, "v1.0.0", retry="1.0.0")
    bump(project, "v1.1.0", "zz-backup-1.1.0", retry="1.1.0")
    bump(project, retry="1.2.0")
    assert planned(project, "retry") == ("v1.1.0", "v1.2.0", [])


@pytest.mark.parametrize("form", ["release/buoy/{}", "ship{}", "{}@stable"])
def test_removed_export_is_found_under_any_form(project, form):
    project.start("npm", "buoy", "buoy").update("buoy/package.json", {"exports": {".": "./a.js", "./b": "./b.js"}})
    project.write({"buoy/a.js": "export const a = 1;\n", "buoy/b.js": "export const b = 1;\n"})
    bump(project, form.format("1.2.0"), buoy="1.2.0")
    project.update("buoy/package.json", {"exports": {".": "./a.js"}})
    bump(project, buoy="1.2.1", other="0.1.0")
    run = project.release("@acme/buoy", "--offline")
    assert (run.package()["tag"], len(run.findings("breaking-change"))) == (form.format("1.2.1"), 1)


def test_new_package_takes_the_form_of_its_sibling(project):
    bump(project, "release/buoy/1.2.0", buoy="1.2.0")
    bump(project, raft="0.1.0")
    assert planned(project, "raft") == (None, "release/raft/0.1.0", [])


def test_changelog_ties_a_series_to_a_package_without_a_version(project):
    project.start("composer", "retry").start("composer", "queue", "queue")
    project.publish({"retry/CHANGELOG.md": "# Changelog\n\n## 1.2.0\n\n- Work.\n"}, ["again/1.2.0"])
    assert listed(project) == {"queue": ([], None), "retry": (["again/{version}"], "again/1.2.0")}


@pytest.mark.parametrize("tag", ["ship/1.2.0", "SHIP_1_2_0"])
def test_earlier_release_with_unclaimed_tags_is_unverified_until_cured(project, tag):
    project.start("composer").publish(tags=[tag])
    project.publish({"CHANGELOG.md": "# Changelog\n\n## 1.2.1\n\n- Fix.\n\n## 1.2.0\n\n- Work.\n"})
    run = project.release("--offline")
    assert "breaking-change" in run.unverified()
    assert f"tags such as {tag} belong to no package" in run.result("invalid-version")["reason"]
    project.git("tag", "acme/retry@1.2.0", f"{tag}^{{}}")
    project.publish()
    assert project.release("--offline").package()["last_release"] == "acme/retry@1.2.0"


def test_tags_of_a_removed_package_leave_a_first_release_alone(project):
    bump(project, "gone@3.0.0", gone="3.0.0", retry="0.1.0")
    project.write({"gone": None})
    bump(project, retry="0.2.0")
    assert project.release("--offline").result("breaking-change")["status"] == "skipped"


@pytest.mark.parametrize(("earlier", "faults"), [("next.0", 0), ("alpha.2", 1), ("rc.0", 1)])
def test_prerelease_channels_are_separate(project, earlier, faults):
    bump(project, f"v1.3.0-{earlier}", retry=f"1.3.0-{earlier}")
    bump(project, retry="1.3.0-alpha.1")
    assert len(planned(project, "retry")[2]) == faults


def test_moved_tag_stays_with_the_package_that_it_released(project):
    bump(project, "py==0.4.1", client="0.4.1", graph="2.0.0")
    assert project.run("record-tags").code == 0
    bump(project, client="0.5.0")
    project.git("tag", "--force", "py==0.4.1")
    assert project.check("@acme/client").findings("moved-tag") == ["moved-tag py==0.4.1"]


def test_stray_tag_is_dropped_once_a_later_release_supersedes_it(project):
    bump(project, retry="1.0.0")
    project.git("switch", "-qc", "feature")
    bump(project, "v1.0.1", retry="1.0.1")
    project.git("switch", "-q", "main")
    assert project.check().findings("stray-tag") == ["stray-tag v1.0.1"]
    bump(project, "v1.0.2", retry="1.0.2")
    assert project.check().findings("stray-tag") == []


def test_a_name_may_follow_the_number(project):
    bump(project, "v1.0.0", "v1.0.0-rc.1-to-json", core="1.0.0", **{"to-json": "1.0.0-rc.1"})
    bump(project, "v1.1.0", core="1.1.0")
    bump(project, "v1.0.0-to-json", **{"to-json": "1.0.0"})
    bump(project, **{"to-json": "1.1.0"})
    assert planned(project, "to-json") == ("v1.0.0-to-json", "v1.1.0-to-json", [])
    assert listed(project)["core"] == (["v{version}"], "v1.1.0")


def test_a_prerelease_may_be_named_like_a_package(project):
    bump(project, "v2.0.0-react", core="2.0.0-react", react="2.0.0-react")
    assert listed(project)["core"] == listed(project)["react"] == (["v{version}"], "v2.0.0-react")


@pytest.mark.parametrize(
    ("logged", "expected"),
    [
        (["4.6.0", "4.5.0"], ("5.0.0", "acme/http@4.7.0", [])),
        (["5.0.0", "4.5.0"], ("4.0.0", "4.7.0", ["invalid-version 4.7.0"])),
    ],
    ids=["own numbers", "lockstep"],
)
def test_split_packages_may_have_numbers_of_their_own(project, logged, expected):
    project.start("composer", "http", "http").start("composer", "cache", "cache")
    for tag, numbers in (("4.0.0", ["4.0.0"]), ("5.0.0", logged)):
        notes = "".join(f"## {number}\n\n- A change.\n\n" for number in numbers)
        project.publish({"http/CHANGELOG.md": notes, "cache/CHANGELOG.md": notes}, [tag])
    project.publish({"http/README.md": "Sends requests."})
    run = project.release("acme/http@4.7.0", "--offline")
    assert (run.package()["last_release"], run.package()["tag"], run.findings("invalid-version")) == expected


@pytest.mark.parametrize(("first", "last"), [("0.3.0", "v2.4.0"), ("0.4.0", None)])
def test_a_package_whose_number_seldom_rises_is_released_under_the_bare_tags(project, first, last):
    for minor, own in enumerate([first, "0.4.0", "0.4.0", "0.4.0", "0.4.0"]):
        bump(project, f"v2.{minor}.0", core=f"2.{minor}.0", client=own)
    bump(project, client="0.4.1")
    assert planned(project, "client") == (last, "@acme/client@0.4.1", [])
