"""The text report states once what several packages share."""

ONLY = ("check", "--all", "--offline", "--only", "untracked-path")


def test_a_shared_finding_is_listed_under_the_first_package(project):
    project.start("composer", "a", "a").start("composer", "b", "b").write(
        {"phpunit.xml": '<phpunit bootstrap="gone.php"/>'}
    )
    verbose = project.run(*ONLY, "--verbose").out
    assert (verbose.count("needs gone.php"), verbose.count("1 finding listed under (root)")) == (1, 2)
    assert project.run(*ONLY).out.count("needs gone.php") == 1
    assert len(project.check(*ONLY[1:]).findings()) == 3


def test_a_version_that_no_package_may_take_is_one_line(project):
    project.start("composer", "a", "a").start("composer", "b", "b").publish(tags=["v2.0.0"])
    project.publish({"a/src/New.php": "<?php\n"})
    out = project.run("release", "acme/a@1.5.0", "acme/b@1.5.0", "--offline").out
    assert (out.count("is not above the last release"), out.count("2 packages  ")) == (1, 1)
