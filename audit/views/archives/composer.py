"""The archive of a Composer package."""

from audit import paths
from audit.readers.archive_rules import Rule, read_export_rules, rules_of
from audit.readers.values import leaves, strings, table
from audit.views.archives.packing import Archive, selects, sifted, tracked
from audit.views.package import PackageView


def composer_archives(package: PackageView) -> list[Archive]:
    tree, data = package.tree, package.document(package.path("composer.json"), "json").value

    def rules_in(folder: str) -> tuple[Rule, ...]:
        path = paths.join(folder, ".gitattributes")
        return tree.facts(read_export_rules, path) if tree.is_file(path) else ()

    excluded = rules_of(strings(data, "archive", "exclude"))
    files = [path for path in sifted(package, tracked(package), rules_in) if not selects(excluded, path)]
    loaded = leaves([table(data, "autoload").get(kind) for kind in ("psr-4", "psr-0", "classmap", "files")])
    return [Archive("archive", files, [paths.join("", path) for path in (*loaded, *strings(data, "bin"))])]
