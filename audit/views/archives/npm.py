"""The tarball that `npm pack` makes."""

import re
from typing import Any

from audit import paths
from audit.readers.archive_rules import Rule, read_ignore_rules, rules_of
from audit.readers.values import dig, leaves, strings, table
from audit.views.archives.packing import Archive, selects, sifted, tracked
from audit.views.package import PackageView

_ALWAYS = r"(?i)package\.json|(?:readme|copying|licen[cs]e)(?:\.[^/]*[^~$/])?"
_NEVER = r"node_modules/.*|(?:.*/)?\.npmrc|package-lock\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb"
_LITTER = ".npmignore .gitignore .svn .hg CVS npm-debug.log .*.swp .DS_Store ._* *.orig"
# Other conditions, such as `source`, are for tools that work inside the repository.
_CONDITIONS = ("import", "require", "default", "node", "browser", "types", "module")


def npm_archives(package: PackageView) -> list[Archive]:
    tree, data = package.tree, package.document(package.path("package.json"), "json").value
    data = table(data) | table(data, "publishConfig")
    if "directory" in data:
        # What is published is a folder that the build fills.
        return []
    listed, litter = isinstance(data.get("files"), list), rules_of(_LITTER.split())

    def rules_in(folder: str) -> tuple[Rule, ...]:
        places = (paths.join(folder, name) for name in (".npmignore", ".gitignore"))
        path = next(filter(tree.is_file, places), None)
        overruled = listed and paths.within(package.folder, folder)
        own = tree.facts(read_ignore_rules, path) if path and not overruled else ()
        return (*litter, *own) if folder == package.folder else own

    everything = [path for path in tracked(package) if not re.fullmatch(_NEVER, path)]
    entries = [_rule(entry) for entry in strings(data, "files")]
    chosen = [path for path in everything if not listed or selects(entries, path)]
    starts = [paths.join("", path) for path in leaves([data.get(key) for key in ("main", "bin")])]
    kept = {*sifted(package, chosen, rules_in), *starts, *strings(data, "browser")}
    kept |= {rule.glob for rule in entries} & {*chosen}
    files = [path for path in everything if path in kept or re.fullmatch(_ALWAYS, path)]
    needs = [*starts, *_exported(data.get("exports")), *leaves([dig(data, key) for key in ("module", "types")])]
    return [Archive("tarball", files, [paths.join("", path) for path in needs])]


def _rule(entry: str) -> Rule:
    if entry.startswith("!"):
        return rules_of([entry.replace("!./", "!/", 1)])[0]
    return Rule(paths.join("", entry.lstrip("/")) or "*", False, True)


def _exported(exports: Any) -> list[str]:
    if not isinstance(exports, dict):
        return leaves(exports)
    public = (value for key, value in exports.items() if key.startswith(".") or key in _CONDITIONS)
    return [path for value in public for path in _exported(value)]
