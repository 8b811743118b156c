"""Finds CI and tool settings in a change that otherwise edits only documentation."""

import re
from collections.abc import Iterator
from contextlib import suppress

from audit.ecosystems.catalogue import ECOSYSTEMS
from audit.formats import paths
from audit.formats.documents import read_document
from audit.formats.values import table
from audit.languages.syntax import dialect_of
from audit.model import Malformed
from audit.policy.trust import is_document
from audit.tools.index import summaries
from audit.views.change import ChangeView
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.views.touch import changed_files
from audit.workspace.folders import kinds_along
from invariants.change.description import Description
from invariants.change.whole import commit_messages

_CI = (
    r"(?:.*/)?(?:\.github/(?:workflows|actions|scripts)/.+|\.(?:ci|circleci|buildkite|husky|woodpecker|gitlab/ci)/.+|"
    r"\.?(?:gitlab-ci|travis|appveyor|drone|cirrus|azure-pipelines|bitbucket-pipelines)\.ya?ml|jenkinsfile)"
)
_NAMED_AFTER_TOOLS = "|".join(
    tool.name
    for tool in summaries().values()
    if any(file.lstrip(".").startswith(f"{tool.name}.") and not dialect_of(file) for file in tool.files)
)
_TOOLS = (
    rf"\.?(?:{_NAMED_AFTER_TOOLS}|rector|php-cs-fixer|php_cs|tox|noxfile|flake8|"
    r"pylintrc|coveragerc|pyrightconfig|pre-commit-config|codecov|eslint|eslintrc|eslintignore|prettier|prettierrc|"
    r"prettierignore|tsconfig|jsconfig|vitest|mocharc|nycrc|c8rc|npmrc|yarnrc|renovate|dependabot|"
    r"clang-tidy|clang-format|cmakepresets|editorconfig|makefile|justfile|codeowners|zizmor)"
    r"(?:(?:[.-](?:base|build|test|baseline|dist))*(?:\.(?:json[5c]?|ya?ml|toml|ini|xml|neon|cfg))?(?:\.dist)?|"
    r"(?:\.\w+)?\.conf(?:ig)?\.\w+)|\.\w+rc\.c?js|(?:\.php-cs-fixer(?:\.dist)?|rector)\.php|noxfile\.py"
)
# These files fit in any change: changelogs and their fragments, the documentation site's settings, and the policy.
_NEUTRAL = (
    r"(?:.*/)?(?:(?:change(?:s|log)|history|news|upgrad(?:e|ing))(?:[-_][\d.x]+)?(?:\.\w+)?|(?:\.changeset|changelog\.d)/.+|"
    r"(?:change(?:s|log)|news(?:fragments)?)/[+\d][^/]*|"
    r"mkdocs\.ya?ml|\.readthedocs\.ya?ml|\.?cspell\.json|package-audit\.(?:toml|lock))"
)
_MAIN_MANIFESTS = {ecosystem.manifests[0]: ecosystem for ecosystem in ECOSYSTEMS.values() if ecosystem.tool_keys}


def unannounced_settings(package: PackageView) -> Iterator[tuple[str, str]]:
    """The path and kind ("CI" or "tool") of each settings file in the package that changed unannounced."""
    settings = _settings(package.change)
    if (own := [path for path in changed_files(package) if path in settings]) and not _is_announced(package, settings):
        yield from ((path, settings[path]) for path in own)


def _is_announced(package: PackageView, settings: dict[str, str]) -> bool:
    """Whether the description, or the commit messages if there is none, say that the settings change."""
    description = package.workspace.description
    texts = [description] if description else [message for _, message in commit_messages(package)]
    names = [paths.basename(path).lstrip(".").partition(".")[0].removesuffix("-config") for path in settings]
    names += ["CI", "workflow", "pipeline", "github actions"] if "CI" in settings.values() else []
    others = (said for said in map(Description, texts) if not said.claims_documents)
    return any(said.announces_sweep or any(map(said.covers, names)) for said in others)


@derived
def _settings(change: ChangeView) -> dict[str, str]:
    if not change.among(is_document):
        return {}
    kinds = {}
    for path in change.paths:
        if (kind := _kind(change, path)) is None:
            return {}
        kinds[path] = kind
    settings = {path: kind for path, kind in kinds.items() if kind not in ("document", "neutral")}
    return settings if "document" in kinds.values() else {}


def _kind(change: ChangeView, path: str) -> str | None:
    """Classifies a changed file as "document", "CI", "tool" or "neutral". None for code and any other file."""
    name, kinds = paths.basename(path), kinds_along(paths.parent(path))
    if {"fixture", "vendored"} & {*kinds}:
        return None
    if re.fullmatch(_NEUTRAL, path, re.IGNORECASE):
        return "neutral"
    if is_document(path):
        # Markdown among the workflows is a prompt or a template, or describes them.
        return "neutral" if re.fullmatch(rf"{_CI}|(?:.*/)?\.github/.*template.*", path, re.IGNORECASE) else "document"
    if re.fullmatch(_CI, path, re.IGNORECASE):
        return "CI"
    if "documentation" in kinds[:1] and not dialect_of(path):
        return "neutral"
    return "tool" if re.fullmatch(_TOOLS, name, re.IGNORECASE) or _only_tools(change, path) else None


def _only_tools(change: ChangeView, path: str) -> bool:
    """Whether a manifest changed in the tables of tools, and nowhere else."""
    ecosystem = _MAIN_MANIFESTS.get(paths.basename(path))
    if not ecosystem or not (change.old.is_file(path) and change.new.is_file(path)):
        return False
    with suppress(Malformed):
        sides = (tree.facts(read_document, path, ecosystem.manifest_syntax) for tree in (change.old, change.new))
        old, new = (table(side.value) for side in sides)
        return set() < {key for key in (*old, *new) if old.get(key) != new.get(key)} <= {*ecosystem.tool_keys}
    return False
