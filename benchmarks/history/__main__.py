"""The command line of the replay, and what it prints."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from audit.engine.catalogue import catalogue
from audit.reports.wording import counted, printable, shortened
from benchmarks import history
from benchmarks.history.releases import Tag, bumped_along, name_first, previous_bare, released, releases_among
from benchmarks.history.stage import ReplayError, Stage

_CAUSED_BY_REPLAY = {
    "--offline": "offline",
    "cannot start": "not run",
    "this sparse clone lacks": "absent file",
    "fetch --refetch": "absent file",
}
_OUTCOMES = ("clear", "blocked", "unverified", "not replayed")


def main() -> None:
    parser = ArgumentParser(description=history.__doc__)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--releases", type=int, default=3, metavar="N")
    parser.add_argument("--commits", type=int, default=5, metavar="N")
    parser.add_argument("--tag", action="append", default=[], help="replay this release in place of the latest")
    parser.add_argument("--examples", type=int, default=3, metavar="N", help="lines to print for each invariant")
    arguments = parser.parse_args()
    totals = Counter[tuple[str, str]]()
    for clone in arguments.clones:
        print(f"== {clone}", flush=True)
        with TemporaryDirectory() as scratch:
            counts = Counter(_replay(clone.resolve(), Path(scratch), arguments))
        print(f"{clone.name}: {_totals(counts)}\n")
        totals += counts
    print(f"total: {_totals(totals)}")


def _replay(clone: Path, scratch: Path, arguments: Namespace) -> Iterator[tuple[str, str]]:
    """Print each replay, and yield its kind and outcome."""
    try:
        stage = Stage(clone, scratch)
    except ReplayError as error:
        raise SystemExit(f"Cannot replay {clone}: {error}") from None
    policy = scratch / "adopted.toml"
    policy.write_text("".join(_adopted_policy()), encoding="utf-8")
    releases = releases_among(stage.tags)
    named = [tags for tags in releases if any(tag.name in arguments.tag for tag in tags)]
    for tags in named if arguments.tag else releases[: arguments.releases]:
        title = f"release {tags[0].name}" + (f" and {counted(len(tags) - 1, 'more tag')}" if tags[1:] else "")
        try:
            packages = _stage_release(stage, tags)
            report = stage.audit("release", *packages, f"--policy={policy}")
            since = Counter(row["last_release"] or "none" for row in report["packages"])
            title += f" ({counted(len(packages), 'package')}, after {shortened(', '.join(since), 80)})"
            yield "release", _show(title, report, arguments.examples)
        except ReplayError as error:
            yield "release", _show_failure(title, error)
    for commit, time, subject in stage.commits(arguments.commits):
        title = f"commit {commit[:10]} {shortened(subject, 60)}"
        try:
            stage.rewind(commit, time, proposed=True)
            yield "commit", _show(title, stage.audit("check", "--changed"), arguments.examples)
        except ReplayError as error:
            yield "commit", _show_failure(title, error)


def _stage_release(stage: Stage, tags: list[Tag]) -> list[str]:
    """Set the clone back to the day of these tags, and return `NAME@VERSION` for what they release."""
    stage.rewind(tags[0].commit, tags[0].created, proposed=False)
    listed = stage.audit("list")["packages"]
    if not (packages := released(tags, listed, stage.tags)):
        raise ReplayError("no published package has this version or name")
    named = {package.rpartition("@")[0] for package in packages}
    all_tags = [name_first(tag, listed) for tag in stage.tags]
    previous = previous_bare([name_first(tag, listed) for tag in tags], all_tags)
    # A number that has got a tag since the previous bare one was released by that tag.
    taken = {tag.number for tag in stage.tags if previous and previous.created <= tag.created <= tags[0].created}
    others = [package for package in listed if package["name"] not in named and package["version"] not in taken]
    if previous and bumped_along(others, [], all_tags):
        stage.rewind(previous.commit, previous.created, proposed=False)
        packages += bumped_along(others, stage.audit("list")["packages"], all_tags)
        stage.rewind(tags[0].commit, tags[0].created, proposed=False)
    return packages


def _adopted_policy() -> Iterator[str]:
    """What `init` would write, without its audit: `new` changes nothing for an invariant that has no old findings."""
    for name, invariant in catalogue().items():
        if invariant.configurable and invariant.can_be_debt:
            yield f'invariants.{name}.enforce = "new"\n'


def _show(title: str, report: Mapping[str, Any], examples: int) -> str:
    """Print the errors and the unverified causes of a report, and return its outcome."""
    lines: dict[tuple[str, str], dict[str, None]] = {}
    asides: dict[str, set[str]] = {}
    for result in (result for row in report["packages"] for result in row["results"]):
        name = result["invariant"]
        for finding in result["findings"]:
            if finding["level"] == "error":
                place = ":".join(str(part) for part in (finding["path"], finding["line"]) if part)
                lines.setdefault(("blocked", name), {})[f"{place} {finding['message']}".strip()] = None
            elif finding["level"] == "review":
                asides.setdefault("review", set()).add(name)
        if result["status"] != "unverified":
            continue
        if label := next((label for words, label in _CAUSED_BY_REPLAY.items() if words in result["reason"]), None):
            asides.setdefault(label, set()).add(name)
        else:
            kind = "unverified" if result["level"] == "error" else "unverified, not blocking"
            lines.setdefault((kind, name), {})[result["reason"]] = None
    outcome = next((kind for kind in ("blocked", "unverified") if any(key[0] == kind for key in lines)), "clear")
    remarks = [f"{label}: {', '.join(sorted(names))}" for label, names in sorted(asides.items())]
    print(printable(" · ".join([f"{outcome:12} {title}", *remarks])))
    for (kind, name), texts in sorted(lines.items()):
        print(f"  {kind}: {name} ({len(texts)})")
        for text in list(texts)[:examples]:
            print(f"    {printable(shortened(text, 240))}")
    print(end="", flush=True)
    return outcome


def _show_failure(title: str, error: ReplayError) -> str:
    print(printable(f"not replayed {title}: {shortened(str(error), 240)}"), flush=True)
    return "not replayed"


def _totals(counts: Counter[tuple[str, str]]) -> str:
    return "; ".join(
        f"{counted(sum(counts[kind, outcome] for outcome in _OUTCOMES), kind)}: "
        + ", ".join(f"{counts[kind, outcome]} {outcome}" for outcome in _OUTCOMES)
        for kind in ("release", "commit")
    )


if __name__ == "__main__":
    main()
