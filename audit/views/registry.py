"""Which registry speaks for a name, and the query for what it lists."""

from collections.abc import Iterator
from typing import Any

from audit import paths
from audit.git.snapshot import Snapshot
from audit.listings import USUAL_REGISTRY, Listing, Lookup, Release
from audit.queries import Query
from audit.readers import registry_settings
from audit.readers.dependencies.requirements import read_indexes
from audit.readers.documents import Syntax, read_document
from audit.views.package import PackageView
from audit.workspace.ecosystems import ECOSYSTEMS

__all__ = ["Listing", "Release", "listing_query"]


def listing_query(
    package: PackageView, ecosystem: str, name: str, *, branches: bool = False, index: str | None = None
) -> Query[Listing]:
    """Asks the policy's mirror or, without one, the registries that the trusted commit names for this package.

    `branches` asks for Composer's branches instead of its releases. `index` names the Python index to prefer.
    """
    name = ECOSYSTEMS[ecosystem].canonical(name)
    mirror = package.workspace.policy.section("mirrors", ecosystem)
    registries = (mirror["url"],) if mirror else _trusted_registries(package, ecosystem, name, index)
    return Query("registry", Lookup(ecosystem, name, registries, mirror.get("dates"), branches))


def _trusted_registries(package: PackageView, ecosystem: str, name: str, index: str | None) -> tuple[str, ...]:
    tree = package.repository.trusted.tree
    for folder in paths.upwards(package.folder):
        for urls in _named_in(tree, folder, ecosystem, name, index):
            if urls != (USUAL_REGISTRY,):
                return tuple(_anchored(paths.join(package.repository.prefix, folder), url) for url in urls)
    return (USUAL_REGISTRY,)


def _named_in(tree: Snapshot, folder: str, ecosystem: str, name: str, index: str | None) -> Iterator[tuple[str, ...]]:
    def settings(file: str, syntax: Syntax) -> Any:
        path = paths.join(folder, file)
        return tree.facts(read_document, path, syntax).value if tree.is_file(path) else None

    if ecosystem == "composer":
        yield registry_settings.composer_registries(settings("composer.json", "json"), name)
    elif ecosystem == "python":
        yield registry_settings.uv_registries(settings("uv.toml", "toml"))
        yield registry_settings.pyproject_registries(settings("pyproject.toml", "toml"), index)
        if tree.is_file(requirements := paths.join(folder, "requirements.txt")):
            yield tree.facts(read_indexes, requirements)
    else:
        npmrc = paths.join(folder, ".npmrc")
        own = tree.facts(registry_settings.read_npmrc, npmrc) if tree.is_file(npmrc) else {}
        yarn = registry_settings.yarn_settings(settings(".yarnrc.yml", "yaml"))
        yield (registry_settings.npm_registry(own | yarn, name),)


def _anchored(folder: str, url: str) -> str:
    return url if not url or "://" in url else paths.join(folder, url) or "."
