GUIDE, CI = {"lib/docs/guide.md": "# Guide\n"}, {".github/workflows/ci.yml": "on: push\n"}


def test_settings_are_found_only_among_documents(project):
    project.start("python", "lib").publish()
    manifest = project.read("lib/pyproject.toml")
    samples = [
        (GUIDE | CI | {"lib/mypy.ini": "[mypy]\n", "CHANGELOG.md": "# Log\n"}, [*CI, "lib/mypy.ini"]),
        (GUIDE | {"lib/pyproject.toml": f"{manifest}\n[tool.ruff]\nfix = true\n"}, ["lib/pyproject.toml"]),
        (GUIDE | {"lib/pyproject.toml": manifest.replace("[project]", '[project]\nkeywords = ["a"]')}, []),
        (GUIDE | CI | {"lib/src/more.py": "a = 1\n"}, []),
        (GUIDE | {"mkdocs.yml": "nav: []\n", "docs/nav.json": "{}"}, []),
        (GUIDE | {"lib/tests/fixtures/tsconfig.json": "{}"}, []),
        (CI | {"CHANGELOG.md": "# Log\n"}, []),
        (CI | {"docs/changelog/39.misc.rst": "Fork once.\n"}, []),
        (CI | {"docs/changelog/index.rst": "How to log a change.\n"}, [*CI]),
        (CI, []),
    ]
    for files, expected in samples:
        run = project.write(files).check("--offline", "--all", "--only", "mixed-change")
        assert run.findings() == [f"mixed-change {path} {path}" for path in expected]
        project.git("stash", "--include-untracked")


def test_a_change_that_announces_its_settings_is_not_one_of_documents(project):
    project.start("python", "lib").publish()
    project.commit(GUIDE | CI, "Run CI on each push")
    assert project.check("--offline").findings("mixed-change") == []
    project.git("commit", "--amend", "--message", "docs: explain CI")
    assert project.check("--offline").findings("mixed-change") == [f"mixed-change {path} {path}" for path in CI]


def test_a_title_about_a_formatter_or_the_hooks_announces_their_settings(project):
    hooks = ".pre-commit-config.yaml"
    project.start("python", "lib").publish()
    project.commit(GUIDE | {hooks: "repos: []\n"}, "Start")
    titles = {"pre-commit autoupdate": 0, "Replace prettier": 0, "docs: run prettier": 1, "Commit a guide": 1}
    for title, count in titles.items():
        project.git("commit", "--amend", "--message", title)
        assert project.check("--offline").findings("mixed-change") == [f"mixed-change {hooks} {hooks}"] * count
