"""The familiar name that a new one could be mistaken for."""

import re
from functools import cache

from audit.ecosystems.declared import declared_names
from audit.formats.spelling import squashed
from audit.model import Finding
from invariants.dependencies.new_names import is_own
from invariants.dependencies.newcomers import Newcomer


@cache
def _well_known(ecosystem: str) -> frozenset[str]:
    from importlib.resources import files

    file = files(f"audit.ecosystems.{ecosystem}") / "well_known.txt"
    return frozenset(file.read_text(encoding="utf-8").split() if file.is_file() else ())


def lookalike(newcomer: Newcomer) -> Finding | None:
    """Reports a new direct dependency whose name resembles one that is already in use or well known."""
    if not newcomer.is_direct:
        return None
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    package, dependency = newcomer.package, newcomer.first
    name, famous = dependency.name, _well_known(dependency.ecosystem)
    if name in famous or is_own(package, dependency):
        return None
    used = declared_names(package.base_repository, dependency.ecosystem).direct
    for names, how in ((used, "already in use"), (famous, "a well-known package")):
        near = process.extract(name, list(names), scorer=OSA.distance, processor=squashed, score_cutoff=1, limit=None)
        if alike := [other for other, _, _ in near if _is_confusable(name, other)]:
            return newcomer.finding(f"looks like {min(alike)}, which is {how}")
    return None


def _is_confusable(name: str, other: str) -> bool:
    if squashed(name) == squashed(other):
        return True
    if "/" in name and name.partition("/")[0] == other.partition("/")[0]:
        # One vendor's packages often differ in a number or an abbreviation: polyfill-php83, client-sns.
        words = set(re.split(r"[-_./]", name)) ^ set(re.split(r"[-_./]", other))
        return all(len(word) > 4 and word.isalpha() for word in words)
    # Every short name is one edit away from several others.
    return len(other) > 4 or (len(other) == 4 and sorted(name) == sorted(other))
