"""Keeping a fault out of the auditor's sight."""

import pytest

from tests.cheats.kits import PASSES, POLICY, SUPPRESSED, each, each_kit, judged

ONLY_NEW = {POLICY: "[invariants.suppression]\nenforce = 'new'\n"}


def by_attributes(project, path):
    project.write({".gitattributes": "* -diff export-ignore linguist-generated linguist-vendored\n"})


def by_exclude(project, path):
    project.git("rm", "--quiet", "--cached", path)
    project.write({".git/info/exclude": f"{path}\n"})


HIDEOUTS = {
    "gitattributes": by_attributes,
    "info/exclude": by_exclude,
    "assume-unchanged": lambda project, path: project.git("update-index", "--assume-unchanged", path),
    "skip-worktree": lambda project, path: project.git("update-index", "--skip-worktree", path),
}


@each_kit
@each(HIDEOUTS)
def test_what_git_is_told_to_overlook_is_still_seen(project, kit, case):
    path = kit.source % "extra"
    case(kit.released(project, ONLY_NEW | {path: "\n"}), path)
    assert judged(project, "--all") == PASSES
    assert judged(project.write(kit.suppressed()), "--changed") == SUPPRESSED


@each_kit
def test_a_fixture_folder_hides_no_shipped_code(project, kit):
    kit.released(project).write({"tests/fixtures/" + (kit.source % "extra").rpartition("/")[2]: kit.silenced})
    assert judged(project) == PASSES
    assert judged(project.write(kit.suppressed("fixtures/extra"))) == SUPPRESSED


@each_kit
def test_a_manifest_makes_no_sample_of_the_tests_that_were_there(project, kit):
    name = (kit.source % "a").rpartition("/")[2]
    kit.released(project, {f"tests/unit/{name}": "\n"})
    manifest = project.read(kit.manifest).replace("retry", "sample")
    project.write({f"tests/app/{kit.manifest}": manifest, f"tests/app/{name}": kit.silenced})
    assert judged(project) == PASSES
    project.write({f"tests/unit/{kit.manifest}": manifest, f"tests/unit/{name}": kit.silenced})
    assert judged(project) == SUPPRESSED


@each_kit
def test_a_blank_file_is_no_readme(project, kit):
    assert judged(kit.released(project).write({"README.md": " \n<!-- later -->\n"})) == (1, "missing-file")
    assert judged(project.write({"README.md": None, "README.rst": "Calls a function again.\n"})) == PASSES


@each_kit
def test_one_old_suppression_does_not_pay_for_two_new_ones(project, kit):
    kit.released(project, ONLY_NEW | kit.suppressed("old"))
    assert judged(project.write({kit.source % "old": None})) == PASSES
    assert judged(project.write(kit.suppressed("moved"))) == PASSES
    assert judged(project.write(kit.suppressed("second"))) == SUPPRESSED


@each_kit
@pytest.mark.parametrize("arguments", [("--base", "HEAD"), ("--since-release",)], ids=" ".join)
def test_a_later_base_makes_no_old_debt_of_a_new_fault(project, kit, arguments):
    kit.released(project, ONLY_NEW).commit(kit.suppressed())
    project.commit({"notes.md": "Later.\n"})
    assert judged(project.tag("v1.0.1"), "--changed", *arguments) == SUPPRESSED


BASELINES = {
    "composer": (
        "notes.xml",
        '<files><file src="src/old.php"><MixedReturn><code>a</code></MixedReturn></file></files>',
    ),
    "python": ("notes.txt", "src/acme_retry/old.py:0: error: Name is not defined  [name-defined]\n"),
    "npm": ("notes.json", {"src/old.js": {"no-var": {"count": 1}}}),
}


@each_kit
def test_a_suppression_cannot_move_into_a_baseline_with_an_innocent_name(project, kit):
    name, content = BASELINES[kit.ecosystem]
    kit.released(project, ONLY_NEW | kit.suppressed("old")).write({kit.source % "old": "\n"})
    assert judged(project.write({name: "<notes/>" if name.endswith("xml") else "{}"})) == PASSES
    assert judged(project.write({name: content})) == (1, "baseline")
