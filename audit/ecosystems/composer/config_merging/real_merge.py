"""A throw-away application that installs two packages and has yiisoft/config merge them."""

import json
import re
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from audit.ecosystems.addresses import path_of
from audit.ecosystems.composer.config_merging.comparison import Clash, Place
from audit.ecosystems.composer.config_merging.groups import groups_of
from audit.ecosystems.composer.config_merging.pairs import Pair, needed, siblings, version_of
from audit.ecosystems.composer.config_merging.settings import composer_json
from audit.ecosystems.config_merging import Options
from audit.ecosystems.listings import USUAL_REGISTRY, Lookup
from audit.ecosystems.queries import listing_query
from audit.formats import paths
from audit.formats.values import table
from audit.model import Unverified
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.views.running import Run, ending_of, prepared

_MERGER = "yiisoft/config"
# Composer's output ends with general advice. The last line that matches this states the cause.
_CAUSE = r"- \S+ \S+ (?:requires|conflicts)|(?:PHP )?(?:Fatal|Parse) error|.*curl error"
_BEFORE_EXCEPTION = r"In \S+ line \d+:"
_NO_MESSAGE = r"\s*(?:\[[\w\\]+\]\s*)?"
"""A blank line, or the class of an exception, which Composer prints above its message."""
_NO_NETWORK = r"Network disabled|allow_url_fopen"


def merge_run(pair: Pair, options: Options) -> Run:
    """The command that merges a pair. Packages are copied in, as a checkout or container sees only one repository."""
    home = pair.upper.repository
    merger = needed(home, own) if (own := siblings(home).get(_MERGER)) else ()
    installed = {package.name.lower(): package for package in (*pair.installed, *merger)}
    task = {
        "composer": options.composer,
        "offline": home.workspace.scope.offline,
        "recursive": options.recursive,
        "pair": [pair.upper.name, pair.lower.name],
    }
    application = {
        "require": dict.fromkeys([pair.upper.name, pair.lower.name, _MERGER], "*"),
        "repositories": [
            {"type": "path", "url": "packages/*", "options": {"symlink": False}},
            *_registries(pair.upper),
        ],
        "minimum-stability": "dev",
        "prefer-stable": True,
        "config": {
            "allow-plugins": {_MERGER: True, "*": False},
            "platform-check": False,
            "vendor-dir": "vendor",
            # A mirror's metadata may name the public registry as the place to report downloads to.
            "notify-on-install": False,
        },
        "extra": {"config-plugin": {"params": []}},
    }
    files = [("merge.php", _script()), ("task.json", _json(task)), ("composer.json", _json(application))]
    for number, name in enumerate(sorted(installed)):
        copy = _contents(installed[name]) | {"composer.json": _json(_manifest(installed[name], set(installed)))}
        files += ((f"packages/{number}/{path}", content) for path, content in copy.items())
    words = ("php", "-d", "memory_limit=256M", "-d", "display_errors=stderr", "{scratch}/merge.php")
    run = prepared(pair.upper, words, {"timeout": options.timeout})
    return run._replace(files=tuple(files), collect=("{scratch}/result.json",))


def merged(pair: Pair, run: Run) -> tuple[list[Clash], str | None]:
    """The duplicate keys that the real merge found in a pair, and an error message if the merge did not finish."""
    try:
        ending = ending_of(pair.upper, run)
    except Unverified as unknown:
        return [], str(unknown)
    if (written := ending.collected[0]) is None:
        lines = [line.strip() for line in ending.tail(60) if not re.fullmatch(_NO_MESSAGE, line)]
        causes = [line for line in lines if re.match(_CAUSE, line)]
        causes = causes or [line for before, line in pairwise(lines) if re.fullmatch(_BEFORE_EXCEPTION, before)]
        if pair.upper.workspace.scope.offline and any(re.search(_NO_NETWORK, line) for line in causes):
            return [], "Composer needs a registry, which --offline keeps it from asking"
        said = [line.removeprefix("- ") for line in (causes or lines)[-1:]]
        return [], _shown(": ".join([f"it {ending.failure(run.timeout) or 'ended early'}", *said]))
    result, clashes = json.loads(written), []
    for found in result["duplicates"]:
        sides = (one for one in (pair.upper, pair.lower) if one.name in found["files"])
        places = {one: Place(one.path(found["files"][one.name]), None) for one in sides}
        if len(places) == 2:
            clashes.append(Clash(found["group"], tuple(found["key"]), places))
    return clashes, result["error"] and _shown(result["error"])


def _shown(text: str) -> str:
    """Shorten an error message, and remove the login and path of each URL, since they may be secret."""
    return re.sub(r"(\w+://)(?:[^/\s]*@)?([^/\s]*)\S*", r"\1\2", " ".join(text.split()))[:300]


def _registries(package: PackageView) -> list[dict[str, Any]]:
    lookup = listing_query(package, "composer", _MERGER).request
    assert isinstance(lookup, Lookup)
    root = package.workspace.top.references.repository.folder
    found = [_repository(url, root) for url in lookup.registries if url != USUAL_REGISTRY]
    return found if USUAL_REGISTRY in lookup.registries else [*found, {"packagist.org": False}]


def _repository(url: str, root: Path) -> dict[str, Any]:
    """An entry of `repositories`. For a mirror on disk it names the index, and merge.php does the rest."""
    if "://" in url and not url.startswith("file://"):
        return {"type": "composer", "url": url}
    place = root / path_of(url)
    return {"index": str(place if ".json" in place.name else place / "packages.json")}


def _manifest(package: PackageView, installed: set[str]) -> dict[str, Any]:
    """The composer.json for a package's copy, edited so that the copies install together at any version."""
    data = composer_json(package)
    required = {name: "*" if name.lower() in installed else value for name, value in table(data, "require").items()}
    conflicts = {name: value for name, value in table(data, "conflict").items() if name.lower() not in installed}
    return data | {"version": version_of(package) or "1.0.0", "require": required, "conflict": conflicts, "archive": {}}


@derived
def _contents(package: PackageView) -> dict[str, bytes]:
    linked = (source.path for sources in groups_of(package).sources.values() for source in sources if not source.fault)
    contents = {}
    for path in (*package.files, *linked):
        # A file that is too large is left out. The merge reports an error if it needs that file.
        with suppress(Unverified):
            if paths.within(path, package.folder):
                contents[paths.relative(path, package.folder)] = package.tree.read(path)
    return contents


def _json(value: object) -> bytes:
    return json.dumps(value).encode()


@cache
def _script() -> bytes:
    return Path(__file__).with_name("merge.php").read_bytes()
