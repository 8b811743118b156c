import pytest

SECRET = {".env": "API_TOKEN=a81f0c2d9e\n"}


def subjects(project, files):
    project.commit(files)
    result = project.release(".@1.0.0", "--offline").result("leaky-archive")
    assert result["status"] in ("pass", "warn")
    return sorted(finding["subject"] for finding in result["findings"])


@pytest.mark.parametrize(
    "rules",
    [
        "",
        "/tests export-ignore",
        "tests/ export-ignore\r\n",
        "tests/** export-ignore",
        "./tests export-ignore",
        "# tests export-ignore",
        '"tests" export-ignore',
        "{tests,docs} export-ignore",
        "tests export-ignore\ntests -export-ignore",
        "tests export-ignore\ntests/unit -export-ignore",
        "[attr]dev export-ignore\ntests dev",
    ],
)
def test_attributes_are_read_as_git_archive_reads_them(project, tmp_path, rules):
    found = subjects(project.start("composer"), {"tests/unit/ATest.php": "<?php\n", ".gitattributes": rules})
    project.git("archive", "--output", str(tmp_path / "out.tar"), "HEAD")
    assert found == ["tests"] * (b"ATest.php" in (tmp_path / "out.tar").read_bytes())


def test_composer_leaks_and_gaps(project):
    project.start("composer").update("composer.json", {"archive": {"exclude": ["/tests"]}, "bin": ["bin/run"]})
    files = dict.fromkeys(["tests/A.php", "src/Test/BaseTest.php", "bin/run", ".github/workflows/a.yml"], "\n")
    files |= {".gitattributes": "bin export-ignore", ".env.local": "TOKEN=${TOKEN}\nDEBUG=1\n"}
    assert subjects(project, files | SECRET) == [".env", ".github", "bin/run"]


@pytest.mark.parametrize(
    ("keys", "files", "expected"),
    [
        ({}, {".npmrc": "_authToken=a81f0c2d9e"}, ["test"]),
        ({}, {".npmignore": "test"}, []),
        ({"files": ["src"]}, {"src/a.test.js": "", "src/b.test.js": ""}, ["src/**/*.test.js"]),
        ({"files": ["src", "!*.test.js"]}, {"src/a.test.js": ""}, []),
        ({"files": ["src", "test"]}, {".npmignore": "test"}, ["test"]),
        ({"files": ["dist"], "exports": {".": "./dist/a.js", "./b": "./src/b.js"}}, {"src/b.js": ""}, ["src/b.js"]),
        ({"files": ["dist"], "exports": {"source": "./src/b.js"}}, {"src/b.js": ""}, []),
    ],
)
def test_npm(project, keys, files, expected):
    assert subjects(project.start("npm").update("package.json", keys), {"test/a.js": ""} | files) == expected


@pytest.mark.parametrize(
    ("backend", "settings", "expected"),
    [
        ("hatchling.build", "", [".env"]),
        ("hatchling.build", '[tool.hatch.build]\ninclude = ["*.py"]', ["tests"]),
        ("setuptools.build_meta", "", []),
        ("setuptools.build_meta", "[tool.setuptools.packages.find]", ["tests"]),
        ("setuptools.build_meta", '[tool.setuptools.packages.find]\nexclude = ["tests*"]', []),
        ("poetry.core.masonry.api", '[tool.poetry]\ninclude = ["tests", ".env"]', [".env"]),
        ("poetry.core.masonry.api", '[tool.poetry]\npackages = [{ include = "tests" }]', ["tests"]),
        ("flit_core.buildapi", '[project.scripts]\nretry = "cli:main"', ["cli.py"]),
    ],
)
def test_python(project, backend, settings, expected):
    text = f'{project.start("python").read("pyproject.toml")}[build-system]\nbuild-backend = "{backend}"\n{settings}\n'
    assert subjects(project, {"pyproject.toml": text, "tests/test_a.py": "", "cli.py": ""} | SECRET) == expected
