"""Every ecosystem, found by its folder, and the reading of a manifest of any of them."""

import re
from contextlib import suppress

from audit.ecosystems.interface import Ecosystem
from audit.ecosystems.manifest import Manifest, Manifests
from audit.formats import paths
from audit.formats.text import decode_text
from audit.git.snapshot import Snapshot
from audit.model import Malformed, Unverified
from audit.system.parts import folders_of

ECOSYSTEMS: dict[str, Ecosystem] = {one.ECOSYSTEM.name: one.ECOSYSTEM for one in folders_of("audit.ecosystems")}
MANIFEST_NAMES = {name: ecosystem.name for ecosystem in ECOSYSTEMS.values() for name in ecosystem.manifests}
"""The ecosystem of each manifest, by file name."""

_NAME_IN_BROKEN_FILE = r"""(?m)(?:^|\{)\s*["']?name["']?\s*[:=]\s*["']([\w@./-]+)["']"""


def is_manifest(path: str) -> bool:
    return paths.basename(path) in MANIFEST_NAMES


def manifests_of(ecosystem: str) -> Manifests:
    """The ecosystem's manifest reader. An ecosystem that has none finds no packages."""
    return ECOSYSTEMS[ecosystem].part(Manifests) or Manifests(lambda tree, folder: None)


def describe(tree: Snapshot, ecosystem: str, folder: str) -> Manifest | None:
    """The manifest of one ecosystem in a folder, if there is one. A broken one gets the name found in its text."""
    candidates = (paths.join(folder, name) for name in ECOSYSTEMS[ecosystem].manifests)
    path = next(filter(tree.is_file, candidates), None)
    if path is None:
        return None
    try:
        return manifests_of(ecosystem).describe(tree, folder)
    except Unverified as error:
        path, name = (error.path or path) if isinstance(error, Malformed) else path, None
        with suppress(Unverified):
            name = re.search(_NAME_IN_BROKEN_FILE, decode_text(tree.read(path)[:20_000]))
        return Manifest(ecosystem, path, name[1] if name else None, fault=str(error))
