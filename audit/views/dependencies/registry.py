"""Which registry speaks for a name, and the query for what it lists."""

from collections.abc import Iterator
from typing import Any

from audit import paths
from audit.git.snapshot import Snapshot
from audit.listings import USUAL_REGISTRY, Listing as Listing, Lookup, Release as Release
from audit.queries import Query
from audit.readers import registry_settings
from audit.readers.dependencies.requirements import read_indexes
from audit.readers.dependencies.vcpkg import address_of, registry_for
from audit.readers.documents import Syntax, read_document
from audit.views.dependencies.native import vcpkg_configuration
from audit.views.package import PackageView
from audit.workspace.ecosystems import ECOSYSTEMS


def listing_query(
    package: PackageView, ecosystem: str, name: str, *, branches: bool = False, index: str | None = None
) -> Query[Listing]:
    """Asks the policy's mirror or, without one, the registries that the trusted commit names for this package.

    `branches` asks for Composer's branches instead of its releases. `index` names the Python index to prefer.
    """
    name = ECOSYSTEMS[ecosystem].canonical(name)
    mirror = package.workspace.policy.section("mirrors", ecosystem)
    lookup = Lookup(ecosystem, name, dates=mirror.get("dates"), branches=branches)
    return Query(
        "registry", lookup._replace(registries=(mirror["url"],)) if mirror else _trusted(package, lookup, index)
    )


def _trusted(package: PackageView, lookup: Lookup, index: str | None) -> Lookup:
    tree = package.repository.trusted.tree
    for folder in paths.upwards(package.folder):
        choices = [(urls, False) for urls in _named_in(tree, folder, lookup.ecosystem, lookup.name, index)]
        if lookup.ecosystem == "python" and tree.is_file(requirements := paths.join(folder, "requirements.txt")):
            choices.append((tree.facts(read_indexes, requirements), True))
        for urls, pooled in choices:
            if urls != (USUAL_REGISTRY,):
                home = paths.join(package.repository.prefix, folder)
                general = lookup.ecosystem == "npm" and urls in _named_in(tree, folder, "npm", "", None)
                anchored = tuple(_anchored(home, url) for url in urls)
                return lookup._replace(registries=anchored, pooled=pooled, yields_to_scope=general)
    return lookup


def _named_in(tree: Snapshot, folder: str, ecosystem: str, name: str, index: str | None) -> Iterator[tuple[str, ...]]:
    def settings(file: str, syntax: Syntax) -> Any:
        path = paths.join(folder, file)
        return tree.facts(read_document, path, syntax).value if tree.is_file(path) else None

    if ecosystem == "composer":
        yield registry_settings.composer_registries(settings("composer.json", "json"), name)
    elif ecosystem == "python":
        yield registry_settings.uv_registries(settings("uv.toml", "toml"))
        yield registry_settings.pyproject_registries(settings("pyproject.toml", "toml"), index)
    elif ecosystem == "vcpkg":
        yield (address_of(registry_for(vcpkg_configuration(tree, folder), name)),)
    elif ecosystem == "npm":
        npmrc = paths.join(folder, ".npmrc")
        own = tree.facts(registry_settings.read_npmrc, npmrc) if tree.is_file(npmrc) else {}
        yarn = registry_settings.yarn_settings(settings(".yarnrc.yml", "yaml"))
        yield (registry_settings.npm_registry(own | yarn, name),)


def _anchored(folder: str, url: str) -> str:
    return url if not url or "://" in url else paths.join(folder, url) or "."
