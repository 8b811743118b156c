"""Measures `unknown-name` on real commits: how many raise an alarm, and how many planted names it finds.

python -m benchmarks.unknown_names CLONE php|python|script|cpp --half tuning|reporting

Of the latest 200 commits in the language, every second one is for tuning and the others are for reporting.
"""

import hashlib
import random
import re
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType

from audit.formats import paths
from audit.git.snapshot import Listing, Snapshot
from audit.languages.syntax import source_of
from audit.model import Unverified
from audit.views.edits import code_edits
from audit.views.package import RepositoryView
from benchmarks.planting import Site, invented
from benchmarks.replay import Replay, replaying, show

PLANTS_PER_COMMIT = 3
Plant = tuple[str, Site, str]


class Planted(Snapshot):
    """A commit with other content in some of its files."""

    def __init__(self, real: Snapshot, contents: Mapping[str, bytes]) -> None:
        super().__init__(real._memo)
        self._real, self._contents = real, contents
        self._blobs = {path: hashlib.sha1(data).hexdigest() for path, data in contents.items()}

    @cached_property
    def _files(self) -> Mapping[str, str]:
        return {**self._real._files, **self._blobs}

    @property
    def links(self) -> Mapping[str, str]:
        return self._real.links

    def _list(self, folder: str) -> Listing:
        listing = self._real.listing(folder)
        here = {paths.basename(path): blob for path, blob in self._blobs.items() if paths.parent(path) == folder}
        return listing._replace(files=listing.files | here)

    def _content(self, path: str, blob: str, limit: int) -> bytes:
        return self._contents.get(path) or self._real.read(path, limit)


def _sites(view: RepositoryView, language: ModuleType) -> Iterator[tuple[str, Site]]:
    for package in dict.fromkeys([view.root, *view.packages]):
        for edit in code_edits(package):
            if edit.new_path and edit.path.endswith(language.EXTENSIONS):
                try:
                    yield from ((edit.path, site) for site in language.sites(view.tree, edit.path, edit.added))
                except Unverified:
                    continue


def _words(replay: Replay, commits: list[str], language: ModuleType) -> set[str]:
    """Those of the first and the last commit. A name that only lived in between and gets planted counts as a miss."""
    files = (f"*{extension}" for extension in language.EXTENSIONS)
    lines = set(replay.git("grep", "-hI", "", commits[0], commits[-1], "--", *files).split("\n"))
    return {word for line in lines for word in re.findall(r"\w+", line)}


def _plant(
    replay: Replay, commit: str, view: RepositoryView, language: ModuleType, real: set[str]
) -> Iterator[tuple[str, bool]]:
    """The kind of each name that was planted into a commit, and whether it was reported in its file."""
    chance = random.Random(commit)
    sites = sorted(_sites(view, language))
    chance.shuffle(sites)
    chosen = list({(path, site.line): (path, site) for path, site in sites}.values())[:PLANTS_PER_COMMIT]
    plants = [(path, site, name) for path, site in chosen if (name := invented(site.name, chance)) not in real]
    missed = _missed(replay, commit, view.tree, plants) if plants else []
    for plant in plants:
        path, site, name = plant
        # One plant can hide another by breaking its receiver, so a missed one gets a change to itself.
        found = plant not in missed or (len(plants) > 1 and not _missed(replay, commit, view.tree, [plant]))
        if not found:
            print(f"{commit[:10]} missed {site.kind} {path}:{site.line} {name} in place of {site.name}")
        yield site.kind, found


def _missed(replay: Replay, commit: str, tree: Snapshot, plants: list[Plant]) -> list[Plant]:
    lines: dict[str, list[str]] = {}
    for path, site, name in plants:
        text = lines.setdefault(path, source_of(tree.read(path)).decode().split("\n"))
        line = text[site.line - 1]
        text[site.line - 1] = line[: site.column] + name + line[site.column + len(site.name) :]
    planted = Planted(tree, {path: "\n".join(text).encode() for path, text in lines.items()})
    findings = replay.findings(replay.view(commit, planted), "unknown-name")
    named = {(finding.path, word) for finding in findings for word in re.findall(r"\w+", finding.subject)}
    return [(path, site, name) for path, site, name in plants if (path, name) not in named]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("language", choices=["php", "python", "script", "cpp"])
    parser.add_argument("--half", choices=["tuning", "reporting"], required=True)
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--skip", type=int, default=0, help="leave out this many of the latest commits")
    parser.add_argument("--only", nargs="*", default=[""], metavar="COMMIT", help="of the half, only these")
    parser.add_argument("--no-planting", action="store_true")
    arguments = parser.parse_args()
    language = import_module(f"benchmarks.planting.{arguments.language}")
    alarms, planted, caught = 0, Counter[str](), Counter[str]()
    with replaying(arguments.clone) as replay:
        commits = replay.commits(arguments.skip + arguments.commits, language.EXTENSIONS)[arguments.skip :]
        commits = commits[arguments.half == "reporting" :: 2]
        real = _words(replay, commits, language)
        commits = [commit for commit in commits if commit.startswith(tuple(arguments.only))]
        for commit in commits:
            view = replay.view(commit)
            findings = replay.findings(view, "unknown-name")
            alarms += bool(findings)
            for finding in findings:
                show(commit, "alarm", finding)
            for kind, found in () if arguments.no_planting else _plant(replay, commit, view, language, real):
                planted[kind] += 1
                caught[kind] += found
    print(f"{alarms} of {len(commits)} commits raise an alarm; {caught.total()} of {planted.total()} plants were found")
    print(", ".join(f"{kind} {caught[kind]}/{count}" for kind, count in planted.most_common()))


if __name__ == "__main__":
    main()
