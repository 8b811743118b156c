import pytest

POLICY = "package-audit.toml"
OLD = "retry/src/old.py"
DEBT = "import os  # noqa: F401\n\n\ndef first():\n    return 1\n"


def rollout(project, enforce, invariant="suppression"):
    project.start("python", "retry").start("python", "queue", "queue")
    project.publish({POLICY: f'[invariants.{invariant}]\nenforce = "{enforce}"\n', OLD: DEBT}, ["v0.9.0"])
    return project


def levels(run, invariant="suppression"):
    results = (result for row in run.json["packages"] for result in row["results"] if result["invariant"] == invariant)
    return sorted(
        f"{found['level']} {found['path']}:{found['line']}" for result in results for found in result["findings"]
    )


@pytest.mark.parametrize(
    ("files", "level"),
    [
        ({}, "debt"),
        ({"retry/README.md": "# Retry, explained\n", "retry/docs/usage.rst": "Usage\n"}, "debt"),
        ({"queue/src/new.py": "x = 1\n"}, "debt"),
        ({"retry/src/new.py": "x = 1\n"}, "error"),
        ({"retry/docs/conf.py": "x = 1\n"}, "error"),
        ({"retry/src/acme_retry/__init__.py": None}, "error"),
    ],
)
def test_touched_makes_debt_due_with_a_change_beyond_docs(project, files, level):
    run = rollout(project, "touched").write(files).check()
    assert (run.code, levels(run)) == (int(level == "error"), [f"{level} {OLD}:1"])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({OLD: f"# Moved down.\n{DEBT}".replace("noqa: F401", "noqa:F401")}, [f"debt {OLD}:2"]),
        ({OLD: None, "retry/src/moved.py": DEBT}, ["debt retry/src/moved.py:1"]),
        ({OLD: f"import re  # noqa: F401\n{DEBT}"}, [f"debt {OLD}:2", f"error {OLD}:1"]),
        ({"retry/src/a.py": "import re  # noqa: F401\n"}, [f"debt {OLD}:1", "error retry/src/a.py:1"]),
        ({OLD: "import re  # noqa: F401\nimport io  # noqa: F401\n"}, [f"debt {OLD}:1", f"error {OLD}:2"]),
        ({OLD: DEBT.replace("noqa: F401", "noqa")}, [f"error {OLD}:1"]),
        ({OLD: None, "queue/src/old.py": DEBT}, ["error queue/src/old.py:1"]),
    ],
)
def test_new_makes_due_what_the_base_does_not_have(project, files, expected):
    assert levels(rollout(project, "new").write(files).check()) == expected


def test_debt_stays_debt_in_a_package_that_was_renamed_and_moved(project):
    rollout(project, "new").git("mv", "retry", "again")
    run = project.edit("again/pyproject.toml", "acme-retry", "acme-again").check()
    assert (run.code, levels(run)) == (0, ["debt again/src/old.py:1"])


def test_in_a_release_new_means_since_the_last_one(project):
    rollout(project, "new").publish({"retry/src/a.py": "import re  # noqa: F401\n"})
    assert project.check().code == 0
    assert levels(project.release("retry", "--offline")) == [f"debt {OLD}:1", "error retry/src/a.py:1"]


def test_drop_that_main_has_already_is_debt_and_a_further_one_is_not(project):
    rollout(project, "new", "lowered-threshold").publish(
        {OLD: None, "retry/.coveragerc": "[report]\nfail_under = 90\n"}, ["v0.9.1"]
    )
    project.edit("retry/.coveragerc", "90", "80").publish()
    project.write({"retry/src/new.py": "x = 1\n"})
    assert levels(project.check(), "lowered-threshold") == ["debt retry/.coveragerc:2"]
    assert levels(project.release("retry", "--offline"), "lowered-threshold") == ["error retry/.coveragerc:2"]
    assert project.edit("retry/.coveragerc", "80", "79").check().code == 1


@pytest.mark.parametrize(("entries", "code"), [(1, 0), (2, 0), (3, 1)])
def test_baseline_may_shrink_and_not_grow(project, entries, code):
    def baseline(size):
        errors = f"<MixedReturn>{'<code>$a</code>' * size}</MixedReturn>"
        return f'<files psalm-version="6"><file src="src/Backoff.php">{errors}</file></files>'

    project.start("composer").publish({POLICY: '[invariants.baseline]\nenforce = "new"', "known.xml": baseline(2)})
    run = project.write({"known.xml": baseline(entries)}).check()
    (finding,) = run.result("baseline")["findings"]
    assert (run.code, finding["message"].endswith("from psalm, 1 more than before")) == (code, bool(code))


@pytest.mark.parametrize("enforce", ["new", "touched"])
def test_hidden_base_is_incomplete(project, enforce):
    rollout(project, enforce).git("switch", "-qc", "work")
    project.publish({"retry/src/a.py": "import re  # noqa\n"})
    assert project.clone("ci", "--depth=1", "--branch=work").check("--only", "suppression").code == 3


@pytest.mark.parametrize(
    ("setting", "flag", "old"),
    [("", "--changed", "debt"), ("", "--all", "review"), ('enforce = "always"', "--changed", "review")],
)
def test_a_change_is_reviewed_only_for_what_it_brings(project, setting, flag, old):
    policy = f'[invariants.suppression]\nlevel = "review"\n{setting}\n'
    project.start("python", "retry").publish({POLICY: policy, OLD: DEBT})
    run = project.write({"retry/src/z.py": "x = 1  # nosec\n"}).check(flag, "--only", "suppression")
    assert levels(run) == [f"{old} {OLD}:1", "review retry/src/z.py:1"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"tests/old.py": DEBT}, ["debt tests/old.py:1"]),
        ({"tests/old.py": "import re  # noqa: F401\n"}, ["debt tests/old.py:1"]),
        ({"tests/other.py": "import re  # noqa: F401\n"}, ["error tests/other.py:1"]),
        (
            {"tests/old.py": DEBT, "retry/a.py": "import re  # noqa: F401\n"},
            ["debt tests/old.py:1", "error retry/a.py:1"],
        ),
    ],
)
def test_debt_goes_to_the_root_with_its_file_and_leaves_no_credit_behind(project, files, expected):
    assert levels(rollout(project, "new").write({OLD: None} | files).check("--only", "suppression")) == expected


def test_debt_leaves_a_root_that_is_a_package_with_its_file(project):
    rollout(project, "new").start("python", name="top").publish({"tests/top.py": DEBT})
    run = project.write({"tests/top.py": None, "queue/tests/top.py": DEBT}).check("--all", "--only", "suppression")
    assert levels(run) == ["debt queue/tests/top.py:1", f"debt {OLD}:1"]


def floor(percent):
    return {".coveragerc": f"[report]\nfail_under = {percent}\n"}


@pytest.mark.parametrize(("together", "old", "highest"), [(False, "debt", 90), (True, "error", 95)])
def test_without_tags_the_changelog_tells_what_was_released(project, together, old, highest):
    first, both = "## 0.9.0\n\n- Start.\n", "## 1.0.0\n\n- More.\n\n## 0.9.0\n\n- Start.\n"
    policy = {POLICY: '[invariants.suppression]\nenforce = "new"\n'}
    project.start("python").publish(policy | floor(95))
    project.publish(floor(90) | {"src/old.py": DEBT, "CHANGELOG.md": both if together else first})
    project.publish(floor(80) | {"src/a.py": "import re  # noqa: F401\n", "CHANGELOG.md": both})
    run = project.release("acme-retry", "--offline")
    assert levels(run) == sorted(["error src/a.py:1", f"{old} src/old.py:1"])
    assert f"from {highest} to 80" in run.result("lowered-threshold")["findings"][0]["message"]
