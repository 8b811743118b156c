"""Adds the release tags of each repository to its ledger."""

from collections.abc import Iterator
from typing import NamedTuple

from audit import paths
from audit.atomic import write_atomically
from audit.engine.opening import open_workspace
from audit.engine.request import Request
from audit.model import Refused, Unverified
from audit.readers.ledger import appended, read_ledger
from audit.readers.text import decode_text, encode_like
from audit.views import RepositoryView
from audit.views.release.witnesses import ledger


class Recording(NamedTuple):
    ledger: str
    added: list[str]
    moved: list[str]
    """Tags that name another commit than the one on record, which stays."""


def record_tags(request: Request) -> Iterator[Recording]:
    with open_workspace(request) as (root, workspace):
        repositories = [view for view in workspace.repositories if view.references.repository.versioned]
        if not repositories:
            raise Refused(f"{root} is not in a git repository, so it has no tags to record.")
        for repository in repositories:
            shown = paths.join(repository.prefix, paths.LEDGER_FILE)
            try:
                yield _record(repository, shown)
            except Unverified as error:
                raise Refused(f"{shown} was left as it is: {error}.") from None


def _record(repository: RepositoryView, shown: str) -> Recording:
    tree = repository.tree
    data = tree.read(paths.LEDGER_FILE) if tree.find("", [paths.LEDGER_FILE]) else b""
    written = tree.facts(read_ledger, paths.LEDGER_FILE) if data else {}
    tags = {tag.name: tag.commit for tag in sorted(repository.releases.local.all, key=lambda tag: tag.owner)}
    # An entry that was removed comes back as it was, and not as the tag is now.
    on_record = written | ledger(repository)
    fresh = {name: commit for name, commit in (tags | on_record).items() if name not in written}
    if fresh:
        encoded = encode_like(data, appended(decode_text(data), fresh))
        if read_ledger(encoded) != written | fresh:
            raise Unverified("entries cannot be appended; move its [tags] table to the end")
        write_atomically(repository.references.repository.folder / paths.LEDGER_FILE, encoded)
    return Recording(
        shown, list(fresh), [name for name, commit in tags.items() if on_record.get(name, commit) != commit]
    )
