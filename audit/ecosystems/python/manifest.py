"""Python packages, declared in `pyproject.toml` (standard or Poetry), `setup.cfg` or `setup.py`."""

import re
from typing import Any

from audit.ecosystems.manifest import Manifest, Manifests, Members, anchored
from audit.ecosystems.python import canonical
from audit.ecosystems.python.setup_script import read_setup_call, read_version, read_version_sources
from audit.formats import paths
from audit.formats.documents import read_document
from audit.formats.text import decode_text
from audit.formats.values import dig, items, leaves, string, strings, table
from audit.formats.versions import parse_version
from audit.git.snapshot import Snapshot
from audit.workspace.folders import is_side_matter, kind_of

_SHIPPING_KEYS = (
    ("hatch", "build", "targets", "wheel", "packages"),
    ("hatch", "build", "targets", "wheel", "include"),
    ("hatch", "build", "targets", "wheel", "only-include"),
    ("hatch", "build", "packages"),
    ("setuptools", "package-dir"),
    ("pdm", "build", "includes"),
)


def _describe(tree: Snapshot, folder: str) -> Manifest | None:
    path = paths.join(folder, "pyproject.toml")
    data = tree.facts(read_document, path, "toml").value if tree.is_file(path) else {}
    tools = table(data, "tool")
    project = table(tools, "poetry") | table(data, "project")
    if "name" not in project and (legacy := _setuptools_metadata(tree, folder)):
        path, project = legacy
    elif not project:
        return None
    name = string(project, "name")
    version = string(project, "version") or _dynamic_version(tree, folder, data) or _scripted_version(tree, folder)
    classifiers = [line.strip().lower() for line in "\n".join(strings(project, "classifiers")).split("\n")]
    virtual = dig(tools, "uv", "package") is False or dig(tools, "poetry", "package-mode") is False
    private = virtual or name is None or any(line.startswith("private ::") for line in classifiers)
    built = "build-system" in data or not path.endswith(".toml")
    return Manifest(
        ecosystem="python",
        path=path,
        name=name,
        version=version,
        private=private,
        ships=anchored(folder, _shipped(name, project, tools)),
        needs=tuple(re.findall(r"(?m)^\s*([\w.-]+)", "\n".join(strings(project, "dependencies")))),
        licensed="license" in project or any(line.startswith("license ::") for line in classifiers),
        set_up_to_publish=any(line.startswith("development status ::") for line in classifiers),
        umbrella="it is private" if private else None if built else "it has no build system",
        only_installs=virtual or not (built or any(file.endswith(".py") for file in tree.under(folder))),
    )


def _setuptools_metadata(tree: Snapshot, folder: str) -> tuple[str, dict[str, Any]] | None:
    config, script = paths.join(folder, "setup.cfg"), paths.join(folder, "setup.py")
    metadata = table(tree.facts(read_document, config, "ini").value, "metadata") if tree.is_file(config) else {}
    if "name" in metadata:
        kind, _, source = metadata.get("version", "").partition(":")
        version = _version_from(tree, folder, {kind: source.strip()}) if source else kind
        return config, metadata | {"version": version}
    arguments = tree.facts(read_setup_call, script) if tree.is_file(script) else None
    if arguments is None:
        return None
    # If the name is computed, the folder's name is the best guess.
    return script, arguments | {"name": arguments.get("name") or paths.basename(folder) or "."}


def _dynamic_version(tree: Snapshot, folder: str, data: dict[str, Any]) -> str | None:
    tools = table(data, "tool")
    if (string(data, "build-system", "build-backend") or "").startswith("flit_core."):
        module = string(tools, "flit", "module", "name") or (string(data, "project", "name") or "").replace("-", "_")
        return _version_from(tree, folder, {"attr": f"{module}.__version__"})
    path = string(tools, "hatch", "version", "path") or string(tools, "pdm", "version", "path")
    return _version_from(tree, folder, {"file": path} if path else table(tools, "setuptools", "dynamic", "version"))


def _scripted_version(tree: Snapshot, folder: str) -> str | None:
    """The version that `setup.py` reads from a file, if the files that it may mean agree on one."""
    script = paths.join(folder, "setup.py")
    endings = tuple(f"/{name}" for name in tree.facts(read_version_sources, script)) if tree.is_file(script) else ()
    named = (paths.relative(path, folder) for path in (tree.under(folder) if endings else ()))
    files = [name for name in named if f"/{name}".endswith(endings) and not is_side_matter(paths.parent(name))]
    versions = {_version_from(tree, folder, {"file": name}) for name in files} - {None}
    version = versions.pop() if len(versions) == 1 else None
    return version if parse_version(version or "") else None


def _version_from(tree: Snapshot, folder: str, source: dict[str, Any]) -> str | None:
    module = (string(source, "attr") or "").rpartition(".")[0].replace(".", "/")
    modules = [f"{top}{module}{end}" for top in ("", "src/") for end in (".py", "/__init__.py")] if module else []
    for name in [*strings(source, "file"), *modules]:
        if tree.is_file(path := paths.join(folder, name)):
            text = "" if name.endswith(".py") else decode_text(tree.read(path))
            plain = re.fullmatch(r"\W*?v?(\d[\w.+!-]*)\s*", text, re.ASCII)
            return plain[1] if plain else tree.facts(read_version, path) or _imported_version(tree, path)
    return None


def _imported_version(tree: Snapshot, path: str) -> str | None:
    """The version that an `__init__.py` takes from a module beside it."""
    found = re.search(r"(?m)^from [\w.]*\.(\w+) import (?:\([^()]*|.*)\b__version__\b", decode_text(tree.read(path)))
    source = paths.join(paths.parent(path), f"{found[1]}.py") if found else None
    return tree.facts(read_version, source) if source and tree.is_file(source) else None


def _shipped(name: str | None, project: dict[str, Any], tools: dict[str, Any]) -> list[str]:
    modules = [canonical(name or "src").replace("-", "_"), *strings(project, "packages")]
    modules += strings(tools, "setuptools", "packages")
    poetry = [
        f"{string(entry, 'from') or '.'}/{included}"
        for entry in items(tools, "poetry", "packages")
        if (included := string(entry, "include"))
    ]
    forced = table(tools, "hatch", "build", "targets", "wheel", "force-include")
    configured = leaves([dig(tools, *keys) for keys in _SHIPPING_KEYS])
    return ["src", *(module.replace(".", "/") for module in modules), *poetry, *forced, *configured]


def _members(tree: Snapshot, folder: str) -> Members | None:
    path = paths.join(folder, "pyproject.toml")
    tools = table(tree.facts(read_document, path, "toml").value, "tool") if tree.is_file(path) else {}
    workspace = table(tools, "uv", "workspace") or table(tools, "rye", "workspace")
    globs = [*strings(workspace, "members"), *(f"!{glob}" for glob in strings(workspace, "exclude"))]
    return Members(path, anchored(folder, globs)) if globs else None


def _import_packages(tree: Snapshot, manifest: Manifest) -> list[str]:
    folders = [paths.join(manifest.folder, name) for name in tree.listing(manifest.folder).folders if not kind_of(name)]
    return [folder for folder in folders if any(path.endswith("/__init__.py") for path in tree.under(folder))]


PART = Manifests(_describe, _members, implied_folders=_import_packages)
