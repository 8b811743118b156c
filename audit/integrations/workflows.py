"""Copies the CI workflows into a repository."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from audit.model import Refused

FOLDERS = {"github": ".github/workflows", "gitlab": ".gitlab"}
PLACEHOLDER = "OWNER/package-audit@REV"


def require_source(source: str | None) -> str:
    """There is no default, because a name that nobody has taken can be taken by anyone."""
    if not source or not re.fullmatch(r"[\w-]+/[\w.-]+@[\w./-]+", source, re.ASCII):
        raise Refused(f"--ci needs --from {PLACEHOLDER}: the GitHub repository and commit to install the auditor from.")
    return source


def write_workflows(root: Path, service: str, source: str) -> Iterator[tuple[str, bool]]:
    """Each file's path, and whether it was written. One that exists is left as it is."""
    (root / FOLDERS[service]).mkdir(parents=True, exist_ok=True)
    for template in sorted(Path(__file__).with_name(service).glob("*.yml")):
        path = f"{FOLDERS[service]}/{template.name}"
        is_new = not os.path.lexists(root / path)
        if is_new:
            (root / path).write_bytes(template.read_bytes().replace(PLACEHOLDER.encode(), source.encode()))
        yield path, is_new
