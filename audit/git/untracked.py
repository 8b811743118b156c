"""The files that git does not track, and that no committed ignore file covers."""

import os

from audit.git.process import Git, decode

# Only committed ignore files count, since `.git/info/exclude` can hide anything. These patterns stand in for
# the personal ignore file that most people have.
_PERSONAL = (
    "node_modules/ /vendor/ .venv/ venv/ site-packages/ __pycache__/ .tox/ .nox/ .*_cache/ *.egg-info/ "
    ".idea/ .vscode/ .direnv/ .history/ .DS_Store *.swp *~ *.orig"
)
LIST_UNTRACKED = (
    *("ls-files", "-z", "--others", "--exclude-per-directory=.gitignore"),
    *(f"--exclude={pattern}" for pattern in _PERSONAL.split()),
)
_EMPTY_REPOSITORY = decode(os.fsencode(os.path.join(os.path.dirname(os.path.abspath(__file__)), "empty")))
OUTSIDE_GIT = ("-c", "core.precomposeUnicode=true", f"--git-dir={_EMPTY_REPOSITORY}", "--work-tree=.")
"""Git lists files only for a repository, so a plain folder borrows an empty one that comes with this program."""


def untracked(git: Git, versioned: bool) -> list[str]:
    """The untracked files. A nested repository appears as one path that ends in a slash."""
    return git(*(() if versioned else OUTSIDE_GIT), *LIST_UNTRACKED).split("\0")[:-1]
