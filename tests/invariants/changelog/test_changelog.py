import pytest

NOTES = "missing-release-notes"


def log(*titles):
    return "# Changelog\n" + "".join(f"\n## {title}\n\n- An entry.\n" for title in titles)


def subjects(run, invariant, package=None):
    return [finding["subject"] for finding in run.result(invariant, package)["findings"]]


def check(project):
    return project.check("--all", "--offline")


def lockstep(project, ecosystem):
    return project.start(ecosystem, "packages/retry").start(ecosystem, "packages/queue", "queue")


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        (["1.1.0", "1.0.1", "v1.0.1", "1.0.1"], ["1.0.1"]),
        (["1.0.0", "1.1.0"], ["1.0.0"]),
        (["1.9.1 (2026-01-01)", "2.0.0 (2026-02-01)"], ["1.9.1"]),
        (["1.0.1 (2026-02-01)", "1.0.2 (2026-01-01)"], ["1.0.1"]),
        (["1.9.1 (2026-02-01)", "2.0.0 (2026-01-01)", "1.9.0"], []),
        (["1.10.0", "1.10.0-rc.10", "1.10.0-rc.9", "1.9.0"], []),
        (["1.0.0", "1.1.0", "1.2.0"], []),
        (["a 1.0.0", "b 2.0.0", "b 1.0.0"], []),
    ],
)
def test_order_of_headings(project, titles, expected):
    project.start("composer").publish({"CHANGELOG.md": log(*titles)})
    assert subjects(check(project), "disordered-changelog") == expected


@pytest.mark.parametrize(
    ("titles", "tags", "expected"),
    [
        (["1.0.0"], ["v1.0.0", "v1.0.1", "v1.0.2"], ["v1.0.1", "v1.0.2"]),
        (["2.0.0"], ["v1.0.0", "v2.0.0"], []),
        (["1.1.0", "1.0.0"], ["v1.0.0", "v1.1.0-rc.1", "v1.1.0", "v2.0.0-rc.1"], []),
        (["1.1", "1.0"], ["v1.0.0", "v1.0.1", "v1.1.0", "v1.2.0"], ["v1.2.0"]),
    ],
)
def test_tags_without_headings(project, titles, tags, expected):
    project.start("composer").publish({"Changes.md": log(*titles)}, tags)
    assert subjects(check(project), "unlogged-release") == expected


def test_patch_on_a_release_branch_is_logged_there(project):
    project.start("composer").publish({"CHANGELOG.md": log("1.0.0")}, ["v1.0.0"])
    project.git("switch", "--quiet", "--create", "release/1.0")
    project.publish({"CHANGELOG.md": log("1.0.1", "1.0.0")}, ["v1.0.1"])
    project.git("switch", "--quiet", "main")
    assert check(project).result("unlogged-release")["status"] == "pass"


@pytest.mark.parametrize(("files", "status"), [({}, "fail"), ({".changeset/README.md": "Changesets"}, "pass")])
def test_required_unreleased_section(project, files, status):
    policy = "[invariants.misplaced-unreleased]\nrequired = true\n"
    project.start("composer").publish({"CHANGELOG.md": log("1.0.0"), "package-audit.toml": policy, **files})
    assert check(project).result("misplaced-unreleased")["status"] == status


def test_shared_changelog_gives_one_fingerprint_under_the_packages_that_it_covers(project):
    lockstep(project, "npm").start("npm", "packages/other", "other")
    for name, version in (("retry", "3.0.0"), ("queue", "2.0.0"), ("other", "0.4.0")):
        project.update(f"packages/{name}/package.json", {"version": version})
    stale = {"packages/retry/CHANGELOG.md": log("1.0.0")}
    project.publish({"CHANGELOG.md": log("3.0.0", "Unreleased", "2.0.0", "1.1.0"), **stale})
    run = check(project)
    retry, queue, other = (run.result("misplaced-unreleased", f"@acme/{name}") for name in ("retry", "queue", "other"))
    assert [finding["path"] for finding in retry["findings"]] == ["CHANGELOG.md"]
    assert retry["findings"] == queue["findings"]
    assert other["reason"] == "no changelog"


@pytest.mark.parametrize(
    ("text", "version", "status", "message"),
    [
        ("## Unreleased\n### Added\n" + log("1.1.0", "1.0.0"), "1.1.0", "pass", None),
        (log("Version 7.0.0/1.1.0", "1.0.0"), "1.1.0", "pass", None),
        (log("1.0.0"), "1.0.1", "fail", "there is no heading for 1.0.1; the top one is 1.0.0"),
        ("# Changelog\n", "1.1.0", "fail", "there is no heading for 1.1.0"),
        (log("1.2.0", "1.1.0"), "1.1.0", "fail", "the top version heading is 1.2.0, not 1.1.0"),
        ("## 1.1.0\n### Fixed\n- TODO\n<!-- x -->\n## 1.0.0\n- A\n", "1.1.0", "fail", "the section for 1.1.0 is empty"),
        (
            log("1.1.0 - unreleased"),
            "1.1.0",
            "fail",
            'the heading "1.1.0 - unreleased" says that 1.1.0 is not released',
        ),
        (
            log("Unreleased", "1.1.0"),
            "1.1.0",
            "fail",
            'entries remain under "Unreleased", so the notes of 1.1.0 lack them',
        ),
        (log("1.0"), "1.0.1", "skipped", None),
        (log("1.0"), "1.1.0", "fail", "there is no heading for 1.1.0; the top one is 1.0"),
        (log("Unreleased", "1.0.0"), "2.0.0-rc.1", "skipped", None),
        (log("2.0.0-rc.1"), "2.0.0-rc.2", "fail", "there is no heading for 2.0.0-rc.2; the top one is 2.0.0-rc.1"),
        ("# Upgrade guide\n\n## 1.0.0\n\nRename it.\n", "1.1.0", "skipped", None),
        ("See https://forge.example/acme/retry/releases\n", "1.1.0", "skipped", None),
    ],
)
def test_release_notes(project, text, version, status, message):
    project.start("composer").publish(tags=["v1.0.0"])
    project.publish({"CHANGELOG.md": text})
    result = project.release(f"acme/retry@{version}", "--offline").result(NOTES)
    assert (result["status"], [finding["message"] for finding in result["findings"]]) == (
        status,
        [message] * bool(message),
    )


def test_forgotten_own_changelog_is_not_excused_by_the_shared_one(project):
    lockstep(project, "composer").publish({"packages/retry/CHANGELOG.md": log("1.0.0")}, ["v1.0.0"])
    project.publish({"CHANGELOG.md": log("1.1.0", "1.0.0")})
    run = project.release("acme/retry@1.1.0", "acme/queue@1.1.0", "--offline")
    assert [run.result(NOTES, name)["status"] for name in ("acme/retry", "acme/queue")] == ["fail", "pass"]


def test_package_in_a_lockstep_may_list_only_the_series_that_changed_it(project):
    lockstep(project, "composer").publish({"packages/retry/CHANGELOG.md": log("1.0")}, ["v1.0.0", "v1.1.0"])
    project.publish()
    run = project.release("acme/retry@1.1.1", "--offline")
    assert [run.result(name)["status"] for name in (NOTES, "unlogged-release")] == ["skipped", "skipped"]


def test_pending_changeset_is_named(project):
    changesets = {
        ".changeset/a.md": '---\n"@acme/other": patch\n---\n',
        ".changeset/b.md": '---\n"@acme/retry": minor\n---\n',
    }
    project.start("npm").publish({"CHANGELOG.md": log("1.0.0"), **changesets})
    (finding,) = project.release("@acme/retry@1.1.0", "--offline").result(NOTES)["findings"]
    assert finding["message"].endswith("entries wait in .changeset/b.md")


@pytest.mark.parametrize(
    ("stated", "title", "tag", "expected"),
    [
        ("1.3.0", "1.2.0", "v1.1.0", "1.3.0"),
        (None, "v1.2.0", "v1.1.0", "1.2.0"),
        ("0.0.0-development", "1.2.0-RC1", "v1.1.0", "1.2.0-RC1"),
        (None, "Version 1.44.0/0.65b0", "v0.64b0", "0.65b0"),
        (None, "Version 1.44.0/0.65b0", "v1.43.0", "1.44.0"),
    ],
)
def test_candidate_is_the_manifests_version_or_the_top_heading(project, stated, title, tag, expected):
    project.start("composer").update("composer.json", {"version": stated} if stated else {}).publish(tags=[tag])
    project.publish({"CHANGELOG.md": log("Unreleased", title)})
    assert subjects(project.release("--offline"), NOTES) == [expected]


@pytest.mark.parametrize(("earlier", "is_blocked"), [("1.0.3", False), ("1.0.2", True)])
def test_a_changelog_above_a_package_is_not_its_own_for_one_equal_number(project, earlier, is_blocked):
    def client(version):
        return {"packages/client/package.json": {"name": "client", "version": version}}

    notes = "".join(f"## {version}\n\n- A change.\n\n" for version in ("1.1.0", "1.0.2", "1.0.0"))
    root = {"package.json": {"private": True, "workspaces": ["packages/*"]}, "CHANGELOG.md": notes}
    project.publish(root | client(earlier), [f"client@{earlier}"])
    project.publish(client("1.1.0"), ["client@1.1.0"])
    project.publish(client("1.2.0"))
    assert bool(project.release("client", "--offline").findings("missing-release-notes")) == is_blocked


@pytest.mark.parametrize(
    ("versions", "is_blocked"),
    [
        (["2.9.0", "2.10.0", "3.0.0"], False),
        ([None, None, "5.0.1"], False),
        (["5.1.0", "5.2.0", "5.3.0"], True),
        (["5.1.0", "5.2.0", "6.0.0"], True),
        ([None, None, "5.3.0"], True),
    ],
    ids=["own numbers", "new with its own", "lockstep", "new major", "new in lockstep"],
)
def test_a_shared_changelog_needs_no_heading_for_a_packages_own_numbers(project, versions, is_blocked):
    notes = "".join(f"## {version}\n\n- A change.\n\n" for version in ("5.2.0", "5.1.0", "3.0.0", "2.10.0"))
    project.write({"package.json": {"private": True, "workspaces": ["packages/*"]}, "CHANGELOG.md": notes})
    for main, own, tags in zip(["5.1.0", "5.2.0", "5.3.0"], versions, [["v5.1.0"], ["v5.2.0"], []], strict=True):
        numbers = {"main": main, "ui": own}
        project.publish(
            {f"packages/{name}/package.json": {"name": name, "version": one} for name, one in numbers.items() if one},
            tags,
        )
    assert bool(project.release("ui", "--offline").findings("missing-release-notes")) == is_blocked
