"""Tells whether a directive may silence nothing: no checker runs its rules, or none looks at its file."""

import re
from contextlib import suppress

from audit.formats import paths
from audit.model import Unverified
from audit.tools.catalogue import tool_named
from audit.tools.index import summaries
from audit.tools.settings import nearest_settings
from audit.tools.strictness import Role
from audit.tools.terms import OPERANDS
from audit.views.derived import derived
from audit.views.package import PackageView, RepositoryView
from audit.workspace.folders import kinds_along
from invariants.quality.suppression.reader import Suppression


def is_idle(repository: RepositoryView, path: str, found: Suppression) -> bool:
    """Judged by today's settings even at the base, so that selecting a rule does not make its old directives new."""
    codes = frozenset(re.findall(r"\b[A-Z]+\d+\b", found.directive))
    return bool(codes) and _runs_none(repository.present, paths.parent(path), found.tools, codes)


@derived
def _runs_none(repository: RepositoryView, folder: str, tools: tuple[str, ...], codes: frozenset[str]) -> bool:
    name, *others = tools
    if name not in summaries() or not (in_group := tool_named(name).strictness.in_group):
        return False
    with suppress(Unverified):
        if not (settings := nearest_settings(repository.tree, name, folder)):
            return False
        from invariants.quality.tool_settings.facts import settings_facts
        from invariants.quality.tool_settings.uses import runs_of

        def may_select(group: str, among: frozenset[str]) -> bool:
            # A family of rules may go by two prefixes, as `TC` and `TCH` do.
            return any(in_group(group, code) or (group[:2] == code[:2] and group[:2].isalpha()) for code in among)

        written = settings_facts(repository, name, settings)
        # Without `select` the tool's defaults hold, and they change with its version.
        if all(fact.key != "select" for fact in written):
            return False
        # A code that the file itself ignores is off whatever it selects, but a flag can still turn it on.
        own = (fact for fact in written if fact.path == settings and not fact.scope)
        left = codes - {fact.value for fact in own if fact.key in ("ignore", "extend-ignore")}
        if any(fact.computed or (fact.key.endswith("select") and may_select(fact.value, left)) for fact in written):
            return False
        if any(nearest_settings(repository.tree, other, folder) or runs_of(repository, other) for other in others):
            return False
        told = (fact for use in runs_of(repository, name) if paths.within(folder, use.folder) for fact in use.facts)
        return not any(
            (fact.computed and not (fact.key == OPERANDS and re.fullmatch(r"[\w./-]+", fact.value)))
            or fact.key in ("isolated", "config")
            or (fact.key.endswith("select") and may_select(fact.value, left if fact in written else codes))
            for fact in told
        )
    return False


@derived
def is_excluded(package: PackageView, path: str, tools: tuple[str, ...]) -> bool:
    """Whether one of these tools has settings, and every way in which they are run names the file as left out.

    For a test it is enough that each way names only other files, as no shipped code imports it.
    """
    known = [name for name in tools if name in summaries()]
    with suppress(Unverified):
        if not any(nearest_settings(package.tree, name, package.folder) for name in known):
            return False
        from invariants.quality.weakened_gate.measure import obstacle
        from invariants.quality.weakened_gate.setups import setups

        uses = ((tool, setup) for tool in map(tool_named, known) for setup in setups(package, tool, package))
        causes = [obstacle(package, tool, setup, path) for tool, setup in uses]
        is_test = "test" in kinds_along(paths.parent(paths.relative(path, package.folder)))
        roles = (Role.EXCLUDE, Role.INCLUDE) if is_test else (Role.EXCLUDE,)
        return bool(causes) and all(any(entry.role in roles and entry.key for entry in entries) for entries in causes)
    return False
