"""Which packages `--changed` takes to be affected by a file outside them."""

import pytest


@pytest.mark.parametrize(
    ("path", "reaches_inner"),
    [("outer/Transport.php", False), ("outer/phpstan.neon", True), ("outer/.php-cs-fixer.php", True), ("a.php", True)],
)
def test_a_nested_package_is_affected_by_the_settings_above_it_and_not_by_the_source(project, path, reaches_inner):
    project.start("composer", "outer", "outer").start("composer", "outer/inner", "inner").publish()
    audited = [row["name"] for row in project.write({path: "\n"}).check("--changed", "--offline").json["packages"]]
    assert ("acme/inner" in audited) == reaches_inner


def test_the_root_answers_for_its_last_file_when_that_is_deleted(project):
    project.start("npm", "a", "a").start("npm", "b", "b").publish({".editorconfig": "root = true\n"})
    rows = project.write({".editorconfig": None}).check("--changed", "--offline").json["packages"]
    assert "root" in [row["kind"] for row in rows]
