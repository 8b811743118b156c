from collections.abc import Iterator
from typing import NamedTuple

from audit import paths
from audit.model import Finding, Level, Skipped
from audit.views import PackageView, invariant
from audit.views.required_files import licence_places, readme_places, shortfall


class Options(NamedTuple):
    files: tuple[str, ...] | None = None


@invariant(level=Level.ERROR, options=Options)
def missing_file(package: PackageView, options: Options) -> Iterator[Finding]:
    """A required file or folder is absent, blank or ignored by git.

    Why: users get the package without it. White space and comments are no content.
    Fix: write the file and commit it.
    Subject: the policy's entry; by default `README*` or `LICENSE*`.
    Skipped: for a private package, unless the policy lists files.
    Options: `files` lists what every package must have in its own folder, such as `"README.md"`, `"LICENSE*"` or
    `"tests/"`. Without it, a README is required, and a licence in the package or a folder around it.
    Blind to: what the files say, and the letter case of their names.
    """
    if options.files is not None:
        required = {entry: [(package.folder, entry)] for entry in options.files}
    elif package.identity.private:
        raise Skipped("a private package needs no README or licence")
    else:
        required = {"README*": readme_places(package), "LICENSE*": licence_places(package)}
    for entry, places in required.items():
        if miss := shortfall(package.tree, places):
            path, problem = miss
            name = {"README*": "README", "LICENSE*": "licence file"}.get(entry, entry)
            message = f"{paths.relative(path, package.folder)} {problem}" if path else f"there is no {name}"
            yield Finding(entry, message, path or package.folder)
