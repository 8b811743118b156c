"""Lists the files in git's index, and finds the ones that may differ on disk.

Git compares only times and sizes, far faster than Python can. Comparing content is left to the caller.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from audit.git.process import Git
from audit.git.snapshot import LOCK_LIMIT
from audit.system import disk

_LIST = ("ls-files", "-z", "--stage", "-v")
_COMPARE = ("diff-files", "-z", "--name-only", "--relative", "--no-renames", "--ignore-submodules=all")
_STRICT = ("core.trustctime=true", "core.checkStat=default")
_PLAIN = "H 10"
"""How the entry of a regular file starts, unless it is unmerged, sparse or assumed to be unchanged."""


class Doubtful(NamedTuple):
    path: str
    mode: str
    blob: str
    sparse: bool


class Tracked:
    """The index of a repository. Creating this starts git in the background. `settings` are the git config keys."""

    def __init__(self, git: Git, index: Path, settings: Iterable[str]) -> None:
        self._git, self._index = git, index
        self._stamp = git.earlier.stamps.get(os.fsencode(index)) or disk.stamp(index)
        self._plain: dict[str, str] | None = None
        self._others: list[Doubtful] = []
        # Git reads a file that is as young as the index, and would pipe it through a filter.
        filters = sorted({name.rpartition(".")[0] for name in settings if name.startswith("filter.")})
        off = [f"{name}.{setting}" for name in filters for setting in ("clean=", "process=", "required=false")]
        flags = (word for setting in (*_STRICT, *off) for word in ("-c", setting))
        # `-c` cannot reach a filter with `=` in its name, and every file is in doubt then.
        self._compare = None if any("=" in name for name in filters) else (*flags, *_COMPARE)
        for question in filter(None, (_LIST, self._compare)):
            git.ask_ahead(*question)

    def split_by_certainty(self) -> tuple[dict[str, str], list[Doubtful]]:
        """The files that are unchanged since they were staged, with their blob ids, and all other index entries."""
        # The list follows from the index file, which is far cheaper to read again than to list.
        with suppress(OSError):
            disk.content(self._index, LOCK_LIMIT)
        listed = self._git(*_LIST, recorded=False)
        entries = plain = listed.split("\0")[:-1]
        tab = entries[0].index("\t") if entries else 0
        path, blob = itemgetter(slice(tab + 1, None)), itemgetter(slice(9, tab - 2))
        if listed.startswith(_PLAIN) + listed.count(f"\0{_PLAIN}") < len(entries):
            plain = [entry for entry in entries if entry.startswith(_PLAIN)]
            rest = (entry for entry in entries if not entry.startswith(_PLAIN))
            self._others = [Doubtful(path(entry), entry[2:8], blob(entry), entry[0] in "Ss") for entry in rest]
        self._plain = dict(zip(map(path, plain), map(blob, plain), strict=True))
        files = dict(self._plain)
        touched = self._git(*self._compare).split("\0") if self._compare else self._plain
        if not self.is_current:
            touched = self._plain
        return files, self._others + [Doubtful(one, "100644", files.pop(one), False) for one in touched if one in files]

    @property
    def is_current(self) -> bool:
        return self._stamp == disk.stamp(self._index)

    def at(self, commit: str) -> tuple[dict[str, str], dict[str, str]] | None:
        """The files and links of a commit, from its diff with the index, which is faster than a full listing."""
        if self._plain is None:
            return None
        how = ("--cached", "--raw", "-z", "--relative", "--no-renames", "--ignore-submodules=none")
        fields = self._git("diff-index", *how, commit, "--", recorded=False).split("\0")
        if not self.is_current:
            return None
        files, links = dict(self._plain), dict[str, str]()
        states = [other[:3] for other in self._others]
        states += [(path, line[1:7], line.split()[2]) for line, path in zip(fields[::2], fields[1::2], strict=False)]
        for path, mode, blob in states:
            files.pop(path, None)
            links.pop(path, None)
            if mode.startswith(("10", "12")):
                (links if mode == "120000" else files)[path] = blob
        return files, links
