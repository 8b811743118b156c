"""Ways of keeping a monorepo that must raise no alarm, each beside a look-alike that must."""

import pytest

from tests.workspace.test_discovery import composer, listed, npm, pyproject


def notes(*versions):
    return {"CHANGELOG.md": "".join(f"## {version}\n\n- A change.\n\n" for version in versions)}


@pytest.mark.parametrize(
    ("at_tag", "now", "blocked"),
    [
        (["1.0.0"], ["1.2.0", "1.1.0"], False),
        (["1.1.0", "1.0.0"], ["1.2.0", "1.1.0"], True),
        (["1.0.0"], ["1.1.0"], True),
    ],
    ids=["always late", "once in time", "once never"],
)
def test_notes_may_follow_the_tag_where_they_always_did(project, at_tag, now, blocked):
    project.start("composer").publish(notes(*at_tag), ["v1.1.0"])
    project.publish(notes("1.1.0", "1.0.0"), ["v1.2.0"])
    project.publish(notes(*now, "1.0.0"))
    run = project.release("acme/retry@1.3.0", "--offline")
    assert bool(run.findings("missing-release-notes")) == blocked
    assert ("v1.1.0, v1.2.0 were added after the tag" in run.out) != blocked


@pytest.mark.parametrize(
    ("at_tag", "blocked"), [([], False), (["1.2.1"], True)], ids=["never", "in time, then deleted"]
)
def test_a_release_that_never_got_notes_does_not_end_the_habit_of_late_ones(project, at_tag, blocked):
    project.start("composer").publish(notes("1.0.0"), ["v1.1.0"])
    project.publish(notes("1.1.0", "1.0.0"), ["v1.2.0"])
    project.publish(notes(*at_tag, "1.2.0", "1.1.0", "1.0.0"), ["v1.2.1"])
    project.publish(notes("1.2.0", "1.1.0", "1.0.0") | {"README.md": "# Retry\n"})
    assert bool(project.release("acme/retry@1.3.0", "--offline").findings("missing-release-notes")) == blocked


@pytest.mark.parametrize(("forgotten", "blocked"), [("0.9.0 - Unreleased", False), ("1.0.1 - Unreleased", True)])
def test_an_unreleased_heading_below_the_last_release_holds_no_notes_of_this_one(project, forgotten, blocked):
    project.start("composer").publish(notes("1.0.0"), ["v1.0.0"])
    project.publish(notes("1.1.0", "1.0.0", forgotten))
    assert bool(project.release("acme/retry@1.1.0", "--offline").findings("missing-release-notes")) == blocked


@pytest.mark.parametrize(
    ("logged", "edits", "blocked"),
    [(["1.0.0"], {}, False), (["1.1.0", "1.0.0"], {}, True), (["1.0.0"], {"ui/src/More.php": "<?php"}, True)],
    ids=["unchanged", "always logged", "changed"],
)
def test_an_unchanged_package_may_leave_out_a_shared_release_again(project, logged, edits, blocked):
    project.start("composer", "core", "core").start("composer", "ui", "ui").publish(tags=["v1.0.0"])
    project.publish({"ui/CHANGELOG.md": notes(*logged)["CHANGELOG.md"]}, ["v1.1.0"])
    project.publish({"ui/README.md": "Widgets."} | edits)
    assert bool(project.release("acme/ui@1.2.0", "--offline").findings("missing-release-notes")) == blocked


@pytest.mark.parametrize(("first", "blocked"), [("Unreleased", False), ("1.0.0", True)])
def test_a_changelog_that_never_named_a_release_needs_no_heading(project, first, blocked):
    project.start("composer").publish(notes(first), ["v1.0.0"])
    project.publish(notes("Unreleased") | {"README.md": "Retries."}, ["v1.1.0"])
    project.publish({"README.md": "Retries calls."})
    assert bool(project.release("acme/retry@1.2.0", "--offline").findings("missing-release-notes")) == blocked


@pytest.mark.parametrize(
    ("fixed", "entry", "edits", "expected"),
    [
        ("@acme/*", "- A change.", {}, 0),
        ("@acme/core", "- A change.", {}, 1),
        ("@acme/*", "", {}, 2),
        ("@acme/*", "- A change.", {"ui/src/more.js": "export {};"}, 1),
    ],
    ids=["unchanged member", "no member", "no notes at all", "changed member"],
)
def test_an_unchanged_member_of_a_fixed_group_has_a_bare_heading(project, fixed, entry, edits, expected):
    project.start("npm", "core", "core").start("npm", "ui", "ui")
    project.publish({".changeset/config.json": {"fixed": [[fixed]]}}, ["@acme/core@1.0.0", "@acme/ui@1.0.0"])
    for name, text in {"core": entry, "ui": ""}.items():
        project.update(f"{name}/package.json", {"version": "1.0.1"})
        project.write({f"{name}/CHANGELOG.md": f"## 1.0.1\n\n{text}\n\n## 1.0.0\n\n- The start.\n"})
    project.publish(edits)
    assert len(project.release("--pending", "--offline").findings("missing-release-notes")) == expected


@pytest.mark.parametrize(("tags", "count"), [(["v1.0.1"], 0), ([], 1)], ids=["released", "not released"])
def test_an_ignore_that_is_merged_up_with_the_last_release_is_old(project, tags, count):
    settings = "parameters:\n  level: 5\n  paths: [src]\n"
    project.start("composer").publish({"phpstan.neon": settings}, ["v1.0.0"])
    project.git("switch", "--quiet", "--create", "1.0")
    project.publish({"phpstan.neon": f"{settings}  ignoreErrors: ['#unused#']\n"}, tags)
    project.git("switch", "--quiet", "main")
    project.update("composer.json", {"description": "Retries."}).commit()
    project.git("merge", "--quiet", "--no-edit", "1.0")
    project.publish()
    assert len(project.release("acme/retry@1.1.0", "--offline").findings("weakened-gate")) == count


def test_an_expected_error_in_a_type_test_is_an_assertion(project):
    files = {
        "a.test-d.ts": "expect-error",
        "test-d/b.ts": "expect-error",
        "c.test-d.ts": "ignore",
        "d.ts": "expect-error",
    }
    project.start("npm").commit({path: f"// @ts-{word}\nf();\n" for path, word in files.items()})
    found = project.check("--all", "--offline", "--only", "suppression").result("suppression")["findings"]
    assert sorted(finding["path"] for finding in found) == ["c.test-d.ts", "d.ts"]


@pytest.mark.parametrize(
    ("kept", "levels"), [(False, ["debt", "error"]), (True, ["error", "error"])], ids=["moved", "copied"]
)
def test_debt_moves_with_its_file_from_the_root_into_a_package(project, kept, levels):
    text = "a = f()  # noqa\n" + "".join(f"b{number} = {number}\n" for number in range(20))
    project.start("python", "core", "core").start("python", "ui", "ui").publish({"tests/old.py": text})
    project.write({"core/tests/old.py": f"{text}c = g()  # noqa\n", "tests/old.py": text if kept else None})
    run = project.check("--changed", "--offline", "--only", "suppression")
    assert sorted(finding["level"] for finding in run.result("suppression", "acme-core")["findings"]) == levels


@pytest.mark.parametrize(("target", "count"), [("flags/off.ts", 0), ("flags/off.js", 1)])
def test_an_import_alias_for_the_build_need_not_be_shipped(project, target, count):
    project.start("npm").update("package.json", {"files": ["src"], "imports": {"#flag": f"./{target}"}})
    project.publish({target: "export default false;"})
    assert len(project.release("--offline").findings("leaky-archive")) == count


def test_tool_installers_and_private_examples_are_no_packages(project):
    needs = {"require": {"phpstan/phpstan": "^2"}}
    project.commit(
        {
            "tools/phpstan/composer.json": composer("acme/tools", **needs),
            "tools/lint/package.json": npm("lint", devDependencies={"eslint": "^9"}),
            "tools/ruff/pyproject.toml": '[project]\nname = "ruff-runner"\ndependencies = ["ruff"]\n',
            "style/composer.json": {"name": "acme/tools", "require-dev": needs["require"]},
            "style/composer.lock": {},
            "apps/demo-shop/package.json": npm("shop", private=True),
            "tools/cli/composer.json": composer("acme/cli", bin="cli", **needs),
            "tools/gen/pyproject.toml": pyproject("acme-gen"),
            "packs/all/composer.json": composer("acme/all", type="metapackage", **needs),
            "apps/admin/package.json": npm("admin", private=True),
        }
    )
    assert listed(project) == ["apps/admin", "packs/all", "tools/cli", "tools/gen"]


@pytest.mark.parametrize("own", [{}, {"parts/Core/App.php": "<?php class App {}"}], ids=["aggregate", "with code"])
def test_a_root_is_released_with_the_packages_that_it_replaces(project, own):
    root = composer("acme/framework", replace={"acme/mail": "self.version"}, autoload={"psr-4": {"": "parts"}})
    project.start("composer", "parts/mail", "mail").start("composer", "extra", "extra")
    project.publish({"composer.json": root, "parts/Marker.php": "<?php class Marker {}"} | own, ["v1.0.0"])
    project.publish({"parts/mail/src/Backoff.php": None})
    run = project.release("acme/framework@1.0.1", "--offline")
    assert {row["name"]: row["tag"] for row in run.json["packages"]} == dict.fromkeys(
        ["acme/framework", "acme/mail"] if own else ["acme/mail"], "v1.0.1"
    )
    assert run.findings("breaking-change") == ["breaking-change Acme\\Backoff"]


def test_a_root_that_becomes_a_package_keeps_its_fingerprints_and_waivers(project):
    root = composer("acme/framework", replace={"acme/mail": "self.version"}, autoload={"psr-4": {"": "parts"}})
    waiver = 'invariant = "suppression"\npackage = "."\nsubject = "@psalm-suppress X"\nreason = "Agreed."\n'
    files = {"tool.php": "<?php /** @psalm-suppress X */\n", "composer.json": root}
    files["package-audit.toml"] = f"[[waivers]]\n{waiver}expires = 2099-01-01\n"
    project.start("composer", "parts/mail", "mail").publish(files)
    before = project.check("--all", "--offline").result("suppression", ".")["findings"]
    project.publish({"parts/Own/Kernel.php": "<?php class Kernel {}"})
    assert project.check("--all", "--offline").result("suppression", "acme/framework")["findings"] == before
    assert [finding["level"] for finding in before] == ["waived"]


def workspace(project, members):
    root = {"package.json": {"private": True, "workspaces": ["apps/*", "examples/*", "packages/*"]}}
    project.start("npm", "packages/core", "core").publish(root | members)
    return project


@pytest.mark.parametrize("folder", ["apps", "examples"])
def test_a_private_namesake_is_not_the_dependency(project, registry, folder):
    registry.add("npm", "vite", "5.0.0").export(project.path / ".mirror")
    members = {f"{folder}/{name}/package.json": npm(name, private=True) for name in ("vite", "made-up", "acme-kit")}
    workspace(project, members | {"package-audit.toml": '[mirrors.npm]\nurl = ".mirror/npm"\n'})
    project.update("packages/core/package.json", {"dependencies": dict.fromkeys(("vite", "made-up", "acme-kit"), "^5")})
    run = project.check("--all", "--only", "unsatisfied-sibling,unknown-dependency")
    found = [(finding.split()[0], finding.split()[-1]) for finding in run.findings()]
    assert found == [("unknown-dependency", "made-up"), *[("unsatisfied-sibling", "acme-kit")] * (folder == "apps")]


@pytest.mark.parametrize(("constraint", "expected"), [("*", []), ("^2.0.0", ["@acme/ui"])])
def test_a_workspace_alias_names_the_sibling(project, constraint, expected):
    workspace(project.start("npm", "packages/ui", "ui"), {})
    project.update("packages/core/package.json", {"dependencies": {"kit": f"workspace:@acme/ui@{constraint}"}})
    run = project.check("--all", "--offline", "--only", "unsatisfied-sibling")
    assert ([finding.split()[-1] for finding in run.findings()], run.unverified()) == (expected, [])


@pytest.mark.parametrize(("key", "count"), [("node@runtime:22.4.0", 0), ("node@https://example.invalid/node.tgz", 1)])
def test_the_runtime_that_pnpm_locks_bypasses_no_mirror(project, key, count):
    project.start("npm").publish({"pnpm-lock.yaml": "lockfileVersion: '9.0'\n"})
    project.write({"pnpm-lock.yaml": f"lockfileVersion: '9.0'\npackages:\n\n  {key}:\n    hasBin: true\n"})
    assert len(project.check("--offline", "--only", "bypassed-mirror").findings()) == count


@pytest.mark.parametrize(("version", "blocked"), [("2.0.0-beta.2", False), ("2.0.0", True)])
def test_what_a_prerelease_let_through_blocks_the_stable_release_and_not_the_next_prerelease(project, version, blocked):
    policy = {"package-audit.toml": '[invariants.suppression]\nenforce = "new"\n'}
    project.start("composer").publish(policy, ["v1.0.0"])
    project.publish({"src/a.php": "<?php\nf(); // @phpstan-ignore-line\n"}, ["v2.0.0-beta.1"])
    project.publish({"README.md": "Retries."})
    findings = project.release(f"acme/retry@{version}", "--offline").result("suppression")["findings"]
    assert [finding["level"] for finding in findings] == ["error" if blocked else "debt"]


@pytest.mark.parametrize(("top", "blocked"), [("2.1.0", False), ("2.0.0", True)])
def test_a_changelog_may_go_on_in_a_file_for_each_release_line(project, top, blocked):
    project.start("composer").publish(notes("1.0.0") | {"CHANGELOG-2.x.md": "## 2.0.0\n\n- A change.\n"}, ["v2.0.0"])
    project.publish({"CHANGELOG-2.x.md": f"## {top}\n\n- Another.\n", "CHANGELOG-0.9.md": "## 0.9.0\n\n- Old.\n"})
    findings = project.release("acme/retry@2.1.0", "--offline").result("missing-release-notes")["findings"]
    assert [finding["path"] for finding in findings] == ["CHANGELOG-2.x.md"] * blocked


@pytest.mark.parametrize(
    ("passed", "edit", "blocked"), [(3, {}, False), (2, {}, True), (3, notes("Unreleased", "1.0.0"), True)]
)
def test_a_changelog_that_stopped_three_releases_ago_is_only_reviewed(project, passed, edit, blocked):
    project.start("composer").publish(notes("1.0.0"), ["v1.0.0"])
    for minor in range(1, passed + 1):
        project.publish({"README.md": f"Retries {minor} times."}, [f"v1.{minor}.0"])
    project.publish({"README.md": "Retries."} | edit)
    assert _note_levels(project, "1.4.0") == ["error" if blocked else "review"]


def _note_levels(project, version):
    result = project.release(f"acme/retry@{version}", "--offline").result("missing-release-notes")
    return [finding["level"] for finding in result["findings"]]


@pytest.mark.parametrize(
    ("top", "levels"),
    [
        ("## v1.1\n\nHighlights.\n\n## 1.1.1\n\n- A fix.", []),
        ("## v1.2\n\nHighlights.\n\n## 1.1.1\n\n- A fix.", ["error"]),
        ("## v1.1\n\nHighlights.\n\n## 1.1.1", ["error"]),
        ("## 1.2.0 (?)\n\n- Nothing\n\n## 1.1.1\n\n- A fix.", []),
        ("## 1.2.0 (?)\n\n- A feature.\n\n## 1.1.1\n\n- A fix.", ["error"]),
        ("New in v1.1.1:\n\n- A fix.", ["review"]),
        ("New in v1.1.10:\n\n- A fix.", ["error"]),
        ("The latest is 1.1.1.", ["error"]),
    ],
)
def test_what_may_stand_above_the_notes_of_a_release(project, top, levels):
    project.start("composer").publish(notes("1.1.0"), ["v1.1.0"])
    project.publish({"CHANGELOG.md": f"{top}\n\n{project.read('CHANGELOG.md')}"})
    assert _note_levels(project, "1.1.1") == levels


@pytest.mark.parametrize(("since", "blocked"), [(["v1.1.0"], []), ([], ["invalid-version 1.2.0"])])
def test_numbers_may_go_on_below_a_tag_that_was_a_mistake(project, since, blocked):
    project.start("composer").publish(notes("1.0.0"), ["v1.0.0"])
    project.publish(notes("1.9.0", "1.0.0"), ["v1.9.0"])
    project.publish(notes("1.9.0", "1.1.0", "1.0.0"), since)
    project.publish(notes("1.9.0", "1.2.0", "1.1.0", "1.0.0"))
    run = project.release("acme/retry@1.2.0", "--offline")
    assert (run.findings("invalid-version"), run.findings("missing-release-notes")) == (blocked, [])
