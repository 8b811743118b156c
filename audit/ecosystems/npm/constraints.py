"""npm's version numbers, ranges and dist-tags."""

import re
from functools import lru_cache
from typing import Any

from audit.ecosystems.constraints import Constraints


@lru_cache(maxsize=64)
def _range(constraint: str) -> Any:
    from nodesemver import make_range

    return make_range(constraint, loose=True)


def meets(version: str, constraint: str) -> bool:
    from nodesemver import make_semver

    allowed = _range(constraint)
    try:
        return bool(allowed.test(make_semver(version, loose=True)))
    except ValueError:
        return False


def _expected_form(number: str) -> str | None:
    import semver

    return None if semver.Version.is_valid(number) else "a semantic version such as 1.2.3"


PART = Constraints(
    meets,
    _expected_form,
    is_label=re.compile(r"(?![vV]\d|[xX](?:\.|$))[A-Za-z][\w.-]*").fullmatch,
    names_no_version=re.compile(r"(?![vV]\d)[A-Za-z]").match,
)
