"""Checks a package against the lowest and the highest version that it allows for each sibling."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from audit.ecosystems.constraints import satisfies
from audit.ecosystems.dependencies import Dependency, Source
from audit.ecosystems.published import published_dependencies
from audit.languages.sibling_uses import Mismatch, sibling_uses_of
from audit.model import Finding, Mode, Skipped, Unverified
from audit.views.package import PackageView
from invariants.dependencies.incompatible_sibling.versions import (
    Release,
    allowed,
    mismatches_at,
    releases_of,
    required_siblings,
    right_constraint,
    state_at,
)
from invariants.dependencies.unsatisfied_sibling.siblings import effective_constraint


def incompatibilities(package: PackageView) -> Iterator[Finding | Unverified]:
    if package.identity.private:
        raise Skipped("a private package is installed with the working copies of its siblings")
    package.repository.require_git()
    try:
        siblings = required_siblings(package)
    except Unverified as cause:
        raise Skipped(f"its dependencies are not known: {cause}") from None
    if siblings and sibling_uses_of(package) is None:
        raise Skipped(f"the API of {package.identity.ecosystem} packages is not read")
    reported = set[str]()
    for dependency, sibling in siblings:
        if sibling.repository.references.repository.versioned:
            sibling.repository.releases.require_history()
        # unsatisfied-sibling reports a constraint that does not parse.
        with suppress(Unverified):
            for finding in _findings(package, dependency, sibling):
                if finding.subject not in reported:
                    reported.add(finding.subject)
                    yield finding


def _findings(package: PackageView, dependency: Dependency, sibling: PackageView) -> Iterator[Finding]:
    if dependency.computed:
        return
    releasing = package.workspace.mode is Mode.RELEASE
    constraint = effective_constraint(package, dependency, sibling, releasing)
    if constraint is None and dependency.source is Source.REGISTRY and dependency.constraint in ("", "*"):
        constraint = ""
    inside = allowed(sibling, constraint, None) if constraint is not None else []
    for release in dict.fromkeys([*inside[:1], *inside[-1:]]):
        found = mismatches_at(package, sibling, release)
        if not found or (not releasing and _is_raised_on_release(package, dependency, sibling)):
            continue
        fix = _fix(package, sibling, constraint or "", release)
        for mismatch in found:
            subject = " ".join(filter(None, (sibling.name, mismatch.name, mismatch.implementer)))
            wanted = f"{sibling.name} {constraint}".rstrip()
            message = f"{wanted} allows {release.number}, {_clause(mismatch)}"
            yield Finding(subject, message, mismatch.path, mismatch.line, fix)


def _clause(mismatch: Mismatch) -> str:
    if mismatch.implementer:
        return f"which requires {mismatch.name}, and {mismatch.implementer} does not implement it"
    return f"which lacks {mismatch.name}"


def _fix(package: PackageView, sibling: PackageView, constraint: str, release: Release) -> str:
    otherwise = f"make the code work with {release.number}"
    if right := right_constraint(package, sibling, constraint):
        return f"Require {sibling.name} {right}, or {otherwise}."
    if mismatches_at(package, sibling, release._replace(commit=None)) == []:
        return f"Release {sibling.name} first or in the same call and require that version, or {otherwise}."
    return f"No release of {sibling.name} fits all of the code, so {otherwise}."


def _is_raised_on_release(package: PackageView, dependency: Dependency, sibling: PackageView) -> bool:
    """Whether the project raises this constraint with each release of the sibling, as it did with the last two."""
    if sibling.repository is not package.repository.present:
        return False
    stable = [one for one in releases_of(sibling, None) if one.commit]
    lowest = allowed(sibling, dependency.constraint, None)[:1]
    upto = [one for one in stable if lowest and one <= lowest[0]][-3:]
    for before, release in pairwise(upto):
        then = package.at(release.commit or "") if state_at(sibling, release) else None
        written = [one for one in published_dependencies(then) if one.name == dependency.name] if then else []
        if any(satisfies(one.ecosystem, before.number, one.constraint or ">=0") for one in written):
            return False
    is_current = bool(sibling.last_release and lowest and lowest[0].version >= sibling.last_release.version)
    return len(upto) == 3 and is_current
