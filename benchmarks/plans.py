"""Replays releases, and compares the version that `plan` proposes with the one that the maintainer chose.

python -m benchmarks.plans FOLDER... [--releases N]

A folder is a clone, or holds clones. At each tagged commit, `plan` sees only the tags of earlier commits. The versions
in manifests and headings would give the answer away, so the second count leaves them out.
"""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from audit.engine.release_plan import release_plan
from audit.engine.release_plan.changes import api_change
from audit.engine.release_plan.numbers import least_after, version_of
from audit.formats.versions import Version
from audit.views.package import PackageView
from benchmarks.replay import Replay, replaying


def _compared(proposed: str, chosen: Version) -> str:
    version = version_of(proposed)
    return "same" if version == chosen else "higher" if version > chosen else "lower"


def _outcomes(replay: Replay, commit: str, chosen: dict[str, Version]) -> Iterator[tuple[str, str]]:
    view = replay.view(commit)
    earlier = set(replay.git("tag", "--merged", commit).split()) - set(replay.git("tag", "--points-at", commit).split())
    vars(view.releases)["local_tags"] = {name: ref for name, ref in view.releases.local_tags.items() if name in earlier}
    for index in ("by_form", "local", "published"):
        vars(view.releases).pop(index, None)
    plan = release_plan(view.workspace)
    planned = {release.name: release for release in plan.releases}
    doubts = {doubt.name: doubt.cause for doubt in plan.unverified}
    for package in (package for package in view.packages if package.name in chosen and not package.identity.private):
        release, version = planned.get(package.name), chosen[package.name]
        if release and release.from_:
            yield (
                f"plan: {_compared(release.to, version)}",
                f"{package.name} {release.from_} -> {release.to}, "
                + (f"tagged {'.'.join(map(str, version.numbers[:3]))}: {'; '.join(release.reasons)}"),
            )
            if not version_of(release.from_).is_prerelease:
                yield f"API alone: {_compared(_by_api(package, release.from_), version)}", ""
        elif package.name in doubts:
            yield "plan: unverified", f"{package.name}: {doubts[package.name]}"
        else:
            yield "plan: first release" if release else "plan: nothing due", package.name


def _by_api(package: PackageView, last: str) -> str:
    return least_after(version_of(last), api_change(package.released or package, package)[0])


def _stable_releases(replay: Replay) -> dict[str, dict[str, Version]]:
    """The version of each package at each tagged commit, the oldest first."""
    found: dict[str, dict[str, Version]] = {}
    tags = [
        (tag, package)
        for package in replay.view(replay.git("rev-parse", "HEAD").strip()).packages
        for tag in package.tags
    ]
    for tag, package in sorted(tags, key=lambda pair: (pair[0].created, pair[0].version)):
        if not tag.version.is_prerelease:
            found.setdefault(tag.commit, {})[package.name] = tag.version
    return found


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--releases", type=int, default=0, help="only the last N tagged commits of each clone")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        counts = Counter[str]()
        for clone in [folder] if (folder / ".git").exists() else sorted(git.parent for git in folder.glob("*/.git")):
            with replaying(clone) as replay:
                for commit, chosen in list(_stable_releases(replay).items())[-arguments.releases :]:
                    for outcome, detail in _outcomes(replay, commit, chosen):
                        counts[outcome] += 1
                        if detail and outcome not in ("plan: same", "plan: first release"):
                            print(f"{commit[:10]} {outcome}: {detail}", flush=True)
        print(f"{folder.name}: {', '.join(f'{outcome} {count}' for outcome, count in sorted(counts.items()))}")


if __name__ == "__main__":
    main()
