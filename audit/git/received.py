"""Which tags are known to have come from a remote.

Git keeps no log of tags, and how a ref is stored (loose, packed or in a reftable) says nothing about who made it.
"""

import re
from contextlib import suppress

from audit.git.process import decode, on_disk
from audit.git.repository import Repository
from audit.git.snapshot import LOCK_LIMIT
from audit.system import disk

_FETCHED_TAG = r"(?m)^(\w+)\t[\w-]*\ttag '(\S+)' of "
_CLONED = r"(?m)@\{(\d+)\} clone: "
_TAG_FORMAT = "--format=%(refname:lstrip=2)%00%(objectname)%00%(tag)%00%(taggerdate:unix)"


def received_tags(repository: Repository) -> set[str]:
    """The tags that the latest fetch listed with their current value, and annotated tags that came with the clone."""
    places = repository.git("rev-parse", "--git-path", "FETCH_HEAD", "--git-path", "objects").split("\n")[:2]
    fetch_head, objects = (on_disk(repository.folder, place) for place in places)
    fetched = set()
    with suppress(OSError):
        fetched = set(re.findall(_FETCHED_TAG, decode(disk.content(fetch_head, LOCK_LIMIT) or b"")))
    cloned, received = _time_of_clone(repository), set()
    for line in filter(None, repository.git("for-each-ref", _TAG_FORMAT, "refs/tags").split("\n")):
        name, target, own_name, date = line.split("\0")
        older = own_name == name and date.isdecimal() and int(date) <= cloned
        # A date can be forged, but a clone stores its objects in a pack, while `git tag` writes a loose object.
        if (target, name) in fetched or (older and not disk.exists(objects / target[:2] / target[2:])):
            received.add(name)
    return received


def _time_of_clone(repository: Repository) -> int:
    """The Unix time at which the repository was cloned, or -1 if the reflog does not say."""
    log = repository.git.attempt("log", "--walk-reflogs", "--date=unix", "--format=%gd %gs", "main-worktree/HEAD", "--")
    found = re.search(_CLONED, log or "")
    return int(found[1]) if found else -1
