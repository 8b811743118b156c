"""Recognises the files that may install packages, and reads their shell steps."""

import re
from collections.abc import Iterator

from audit.ecosystems.catalogue import ECOSYSTEMS, is_manifest
from audit.ecosystems.files import is_sample
from audit.formats import paths
from audit.formats.dockerfile import read_dockerfile
from audit.formats.steps import Step
from audit.formats.text import decode_text
from audit.git.snapshot import Snapshot
from audit.pipelines.files import script_file
from audit.pipelines.runners import FILES
from audit.pipelines.words import fill_make
from audit.views.package import RepositoryView
from audit.workspace.folders import kinds_along

HOOKS = "pre-commit"
_PATTERNS = {
    "github": r"\.github/workflows/[^/]+\.ya?ml|action\.ya?ml",
    "gitlab": r"[^/]*\.gitlab-ci\.ya?ml|\.gitlab/ci/.+\.ya?ml",
    "docker": r"(?i:(?:[^/]+\.)?(?:docker|container)file(?:[.-][^/]+(?<!\.dockerignore)(?<!\.md))?)",
    "make": r"[^/]+\.mk",
    "shell": r"[^/]+\.(?:ba)?sh|(?:\.ci|ci|bin|scripts?|tools|\.husky)/[\w-]+",
    HOOKS: r"\.pre-commit-config\.ya?ml",
}
_KINDS = re.compile("(?:^|/)(?:" + "|".join(f"({pattern})" for pattern in _PATTERNS.values()) + ")$")
_NAMED = {name: [kind for kind in FILES if name in FILES[kind]] for names in FILES.values() for name in names}
PROGRAMS = {program: ecosystem for ecosystem in ECOSYSTEMS.values() for program in ecosystem.installers}
_MENTION = re.compile(rf"\b(?:{'|'.join(PROGRAMS)})(?![a-z])")
_NEVER_RUN = {"vendored", "fixture", "template", "example"}


def kinds_of_file(repository: RepositoryView, path: str) -> list[str]:
    """The kinds of script that a file may hold. A file of an example or a fixture holds none."""
    match = _KINDS.search(path)
    kinds = _NAMED.get(paths.basename(path)) or ([list(_PATTERNS)[(match.lastindex or 1) - 1]] if match else [])
    if not kinds or (owner := repository.owner(path)) is None:
        return []
    folder = paths.parent(paths.relative(path, owner.folder))
    if is_manifest(path):
        return [] if is_sample(folder) else kinds
    # Unlike a manifest there, a script in `tests` or `build` is really run.
    return kinds if _NEVER_RUN.isdisjoint(kinds_along(folder)) or path.startswith((".github/", ".gitlab/")) else []


def mentions_installer(data: bytes) -> bool:
    return bool(_MENTION.search(decode_text(data)))


def steps_in(tree: Snapshot, kind: str, path: str) -> Iterator[Step]:
    """The steps that mention an installer, in their text or in a variable."""
    for step in _all_steps(tree, kind, path) if kind == "make" or tree.facts(mentions_installer, path) else ():
        if any(map(_MENTION.search, (step.text, *(variable.value for variable in step.variables)))):
            yield step


def _all_steps(tree: Snapshot, kind: str, path: str) -> Iterator[Step]:
    if kind == "docker":
        yield from tree.facts(read_dockerfile, path)
        return
    file = script_file(tree, kind, path)
    for step in dict.fromkeys(step for home, script in file.scripts.values() if home == path for step in script.steps):
        yield step._replace(text=fill_make(step.text, file.defaults | file.variables, [])) if kind == "make" else step
