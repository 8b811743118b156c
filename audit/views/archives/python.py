"""The wheel and the sdist that Hatch, setuptools, Poetry or Flit builds."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from audit import paths
from audit.model import Skipped
from audit.readers.archive_rules import read_ignore_rules, read_sdist_rules, rules_of
from audit.readers.python_setup import read_setup_call
from audit.readers.values import dig, items, leaves, string, strings, table
from audit.views.archives.packing import Archive, selects, tracked, verdict
from audit.views.package import PackageView


class _Project(NamedTuple):
    package: PackageView
    data: Any
    files: list[str]

    def below(self, globs: list[str]) -> list[str]:
        return [path for path in self.files if paths.covered(path, globs)]

    def module(self, name: str | None = None) -> list[str]:
        """The files of the import package that is named like the project."""
        name = name.replace(".", "/") if name else re.sub(r"[-_.]+", "_", self.package.name).lower()
        return self.below([f"{top}{name}{end}" for top in ("", "src/") for end in ("", ".py")])

    def unignored(self, files: list[str]) -> list[str]:
        tree = self.package.tree
        places = (paths.join(folder, ".gitignore") for folder in paths.upwards(self.package.folder))
        rules = tree.facts(read_ignore_rules, path) if (path := next(filter(tree.is_file, places), None)) else ()
        return [path for path in files if not selects(rules, path)]


def python_archives(package: PackageView) -> list[Archive]:
    path = package.path("pyproject.toml")
    data = package.document(path, "toml").value if package.tree.is_file(path) else {}
    backend = (string(data, "build-system", "build-backend") or "setuptools").partition(".")[0]
    if backend not in _BACKENDS:
        raise Skipped(f"what the build backend {backend} packs is not known")
    wheel, sdist = _BACKENDS[backend](_Project(package, data, tracked(package)))
    points = leaves([dig(data, "project", key) for key in ("scripts", "gui-scripts", "entry-points")])
    points += leaves(dig(data, "tool", "poetry", "scripts"))
    modules = [point.partition(":")[0].strip().replace(".", "/") for point in points]
    needs = [f"{top}{module}{end}" for module in modules for top in ("", "src/") for end in (".py", "/__init__.py")]
    return [Archive("wheel", wheel, needs if wheel else ()), Archive("sdist", sdist, is_source=True)]


def _hatch(project: _Project) -> tuple[list[str], list[str]]:
    build = table(project.data, "tool", "hatch", "build")

    def target(name: str, usual: list[str]) -> list[str]:
        own = build | table(build, "targets", name)
        only = strings(own, "only-include") or strings(own, "packages")
        include, exclude, artifacts = (rules_of(strings(own, key)) for key in ("include", "exclude", "artifacts"))
        files = [path for path in project.files if selects(include, path)] if include else usual
        files = [path for path in (project.below(only) if only else files) if not selects(exclude, path)]
        forced = project.below([*table(own, "force-include")])
        forced += [path for path in files if selects(artifacts, path)]
        return sorted({*(files if own.get("ignore-vcs") else project.unignored(files)), *forced})

    return target("wheel", project.module()), target("sdist", project.files)


def _poetry(project: _Project) -> tuple[list[str], list[str]]:
    own = table(project.data, "tool", "poetry")

    def target(name: str) -> list[str]:
        packages = [
            paths.join(string(entry, "from") or "", string(entry, "include") or "")
            for entry in items(own, "packages")
            if name in (strings(entry, "format") or [name])
        ]
        extra = [
            string(entry) or string(entry, "path") or ""
            for entry in items(own, "include")
            if name in (strings(entry, "format") or ["sdist"])
        ]
        files = project.unignored(project.below(packages) if "packages" in own else project.module())
        return sorted({*files} - {*project.below(strings(own, "exclude"))} | {*project.below(extra)})

    return target("wheel"), target("sdist")


def _flit(project: _Project) -> tuple[list[str], list[str]]:
    own = table(project.data, "tool", "flit")
    wheel = project.module(string(own, "module", "name"))
    extra, excluded = (project.below(strings(own, "sdist", key)) for key in ("include", "exclude"))
    return wheel, sorted({*wheel, *extra} - {*excluded})


def _setuptools(project: _Project) -> tuple[list[str], list[str]]:
    package, own = project.package, _setuptools_settings(project)
    listing = package.path("MANIFEST.in")
    rules = package.tree.facts(read_sdist_rules, listing) if package.tree.is_file(listing) else ()
    by_git = any(re.match(r"setuptools[-_]scm", need) for need in strings(project.data, "build-system", "requires"))
    said = {path: verdict(rules, path) for path in project.files}
    listed = {path for path, taken in said.items() if taken or (by_git and taken is None)}
    folders = _import_packages(project, own)
    modules = [paths.join(string(own, "package-dir", "") or "", f"{name}.py") for name in strings(own, "py-modules")]
    code = {
        path for path in project.files if path in modules or (path.endswith(".py") and paths.parent(path) in folders)
    }
    data = {path for path in listed if not folders.isdisjoint(paths.upwards(path)) and own.get("include-package-data")}
    return sorted(code | data), sorted(code | listed)


def _setuptools_settings(project: _Project) -> dict[str, Any]:
    """Those of `setup.py` and `setup.cfg` too, in the form that `pyproject.toml` gives them."""
    package, own = project.package, dict[str, Any]()
    if package.tree.is_file(path := package.path("setup.cfg")):
        config = package.document(path, "ini").value

        def words(section: str, key: str) -> list[str]:
            return re.findall(r"[^\s,=]+", string(config, section, key) or "")

        names = words("options", "packages")
        find = {key: words("options.packages.find", key) for key in ("where", "include", "exclude")}
        if names:
            searching = names[0] in ("find:", "find_namespace:")
            own["packages"] = {"find": find | {"namespaces": names[0] != "find:"}} if searching else names
        if len(top := words("options", "package_dir")) == 1:
            own["package-dir"] = {"": top[0]}
        own["include-package-data"] = "".join(words("options", "include_package_data")).lower() in ("true", "1")
    if package.tree.is_file(path := package.path("setup.py")):
        own |= {
            key.replace("_", "-"): value for key, value in (package.tree.facts(read_setup_call, path) or {}).items()
        }
    if "project" in project.data:
        own["include-package-data"] = True
    own |= table(project.data, "tool", "setuptools")
    if own.get("packages", ()) is None:
        raise Skipped("setup.py computes its packages")
    return own


def _import_packages(project: _Project, own: dict[str, Any]) -> set[str]:
    top, files = string(own, "package-dir", ""), set(project.files)
    if isinstance(own.get("packages"), list):
        return {paths.join(top or "", name.replace(".", "/")) for name in strings(own, "packages")}
    folders = {folder for path in files for folder in paths.upwards(paths.parent(path))} - {""}
    if "packages" not in own:
        # Automatic discovery takes all of `src`, and in a flat layout passes over tests and other side matter.
        found = [] if "py-modules" in own else project.below([top or "src"]) or project.module()
        return {paths.parent(path) for path in found} - {""}
    find, chosen = table(own, "packages", "find"), set()
    for where in (paths.join("", where) for where in strings(find, "where") or [top or ""]):
        for folder in (folder for folder in folders - {where} if paths.within(folder, where)):
            inner = paths.relative(folder, where)
            steps = [paths.join(where, f"{step}/__init__.py") for step in paths.upwards(inner) if step]
            wanted, unwanted = (
                any(fnmatchcase(inner.replace("/", "."), glob) for glob in globs)
                for globs in (strings(find, "include") or ["*"], strings(find, "exclude"))
            )
            if wanted and not unwanted and "." not in inner and (find.get("namespaces", True) or {*steps} <= files):
                chosen.add(folder)
    return chosen


_BACKENDS: dict[str, Callable[[_Project], tuple[list[str], list[str]]]] = {
    "hatchling": _hatch,
    "setuptools": _setuptools,
    "poetry": _poetry,
    "flit_core": _flit,
}
