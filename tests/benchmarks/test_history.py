import subprocess
import sys

import pytest

from benchmarks.history.releases import Tag, released, releases_among
from tests.support.project import PROJECT


@pytest.mark.parametrize(
    ("tags", "versions", "expected"),
    [
        (["v1.2.0"], {"core": None, "cli": "0.0.0"}, ["cli@1.2.0", "core@1.2.0"]),
        (["1.2.0"], {"core": "1.2.0", "sdk": None}, ["core@1.2.0"]),
        (["1.2.0"], {"js": "1.2.0", "sdk": None}, ["js@1.2.0", "sdk@1.2.0"]),
        (["sdk==0.4.3"], {"core": None, "acme-sdk": None}, ["acme-sdk@0.4.3"]),
        (["core@1.7.0"], {"core": "1.7.0", "plugin": "1.7.0", "old": "0.1.0"}, ["core@1.7.0", "plugin@1.7.0"]),
        (["core@3.0.1"], {"core": "3.0.1", "earlier": "3.0.1"}, ["core@3.0.1"]),
        (["v0.5.0a1"], {"js": "0.5.0-a1"}, ["js@0.5.0-a1"]),
        (["v1.1.0-i18n"], {"core": "1.1.0", "i18n": "1.1.0"}, ["i18n@1.1.0"]),
        (["v2.1.0", "labs/v0.9.0"], {"core": "2.1.0", "trial": "0.9.0"}, ["core@2.1.0", "trial@0.9.0"]),
    ],
)
def test_tags_release_the_packages_with_their_version_or_name(tags, versions, expected):
    release = [Tag(name, "b", 2) for name in tags]
    packages = [
        {
            "name": name,
            "path": name,
            "version": number,
            "private": False,
            "ecosystem": "npm" if name == "js" else "composer",
        }
        for name, number in versions.items()
    ]
    assert released(release, packages, [*release, Tag("earlier@3.0.1", "a", 1), Tag("v1.1.0", "a", 1)]) == expected


def test_a_nightly_snapshot_is_no_release():
    release = Tag("v9.7.5", "a", 1)
    assert releases_among([release, Tag("v0.0.0-nightly-3254bf9", "b", 2)]) == [[release]]


def test_a_replay_blocks_what_was_new_on_its_day_and_sets_old_debt_aside(project):
    project.start("python").publish({"src/old.py": "a = f()  # noqa\n"}, ["v0.9.0"])
    project.publish({"src/new.py": "b = g()  # type: ignore\n"}, ["v1.0.0"])
    project.publish({"src/clean.py": "c = 1\n"})
    command = [sys.executable, "-m", "benchmarks.history", project.path, "--releases=1", "--commits=2"]
    out = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=True).stdout
    assert "blocked      release v1.0.0 (1 package, after v0.9.0)" in out
    assert (out.count("src/new.py:1"), out.count("src/old.py")) == (2, 0)
    assert out.endswith("2 commits: 1 clear, 1 blocked, 0 unverified, 0 not replayed\n")


@pytest.mark.parametrize("merged_up", [False, True])
def test_a_backport_is_replayed_on_a_release_branch(project, monkeypatch, merged_up):
    first = project.start("composer").publish(tags=["v1.0.0"])
    project.publish({"README.md": "Retries calls."}, ["v1.1.0"])
    project.git("update-ref", "refs/remotes/origin/release", first)
    project.git("switch", "--quiet", "--detach", first)
    project.commit({"README.md": "Retries."})
    project.tag("v1.0.1").git("switch", "--quiet", "main")
    if merged_up:
        monkeypatch.setenv("GIT_COMMITTER_DATE", "2099-01-01T00:00:00Z")
        project.git("merge", "--quiet", "--strategy=ours", "--no-edit", "v1.0.1")
    command = [sys.executable, "-m", "benchmarks.history", project.path, "--tag=v1.0.1", "--commits=0"]
    out = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=True).stdout
    assert "clear        release v1.0.1 (1 package, after v1.0.0)" in out


def test_a_bare_tag_releases_the_packages_whose_own_numbers_moved(project):
    def manifests(**versions):
        return {f"packages/{name}/package.json": {"name": name, "version": one} for name, one in versions.items()}

    root = {"package.json": {"private": True, "workspaces": ["packages/*"]}}
    project.publish(root | manifests(main="5.0.0", ui="3.0.0", still="1.0.0", own="1.0.0"), ["v5.0.0", "own@1.0.0"])
    project.publish(manifests(conventions="1.43.0"), ["semconv/v1.43.0"])
    project.publish(manifests(main="5.1.0", ui="3.1.0", new="0.1.0", own="1.1.0"), ["v5.1.0"])
    command = [sys.executable, "-m", "benchmarks.history", project.path, "--tag=v5.1.0", "--commits=0"]
    out = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, check=True).stdout
    assert "release v5.1.0 (3 packages, " in out
