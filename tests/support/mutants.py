"""The sample projects for mutation tools.

`basket-stryker.json` is what `stryker run` of StrykerJS 9.6.1 with its tap runner wrote in a copy of `basket/`. It
holds the sample's source, so it has to be made anew whenever that changes. Only `projectRoot` was edited. `meter-
mutmut/` is part of the `mutants/` that mutmut 3.10.0 wrote for `meter/`.
"""

import shutil

from tests.support.project import PROJECT

SAMPLES = PROJECT / "fixtures" / "mutants"


def lay(project, sample, folder="."):
    shutil.copytree(SAMPLES / sample, project.path / folder, dirs_exist_ok=True)
    return project


def publish_other(project, *edits, files=None):
    """Publish a base that differs by some `(path, today, then)`, and go back to today's files."""
    today = {path: project.read(path) for path, _, _ in edits}
    for edit in edits:
        project.edit(*edit)
    project.publish(files)
    return project.write(today)
