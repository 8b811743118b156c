"""The difference between two snapshots of a repository."""

from collections.abc import Callable

from audit.formats.paths import parent
from audit.git.renames import renames
from audit.git.snapshot import Snapshot
from audit.system.reads import apart
from audit.views.derived import derived, derived_property


class ChangeView:
    """A result that reads `paths` is undone by every edit, so prefer a narrower question."""

    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self.old, self.new = old, new

    @derived_property
    def paths(self) -> list[str]:
        """Every file or link that was added, edited or removed, sorted. A rename counts under both names."""
        return sorted(self.old.differences(self.new))

    @derived_property
    def _paths(self) -> list[str]:
        return apart(lambda: self.paths)[0]

    @derived
    def among(self, test: Callable[[str], bool]) -> list[str]:
        """The changed paths that pass `test`, a pure module-level function."""
        for side in (self.old, self.new):
            side.note_passing(test)
        return list(filter(test, self._paths))

    def directly_in(self, folder: str) -> list[str]:
        """The changed paths in a folder, without those in its subfolders."""
        for side in (self.old, self.new):
            side.note_folder(folder)
        return self._by_folder.get(folder, [])

    @derived_property
    def _by_folder(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for path in self._paths:
            groups.setdefault(parent(path), []).append(path)
        return groups

    @derived_property
    def added(self) -> list[str]:
        return [path for path in self._paths if path in self.new.files and path not in self.old.files]

    @derived_property
    def removed(self) -> list[str]:
        return [path for path in self._paths if path in self.old.files and path not in self.new.files]

    @derived_property
    def renamed(self) -> dict[str, str]:
        """Maps the new path of each renamed file to its old path."""
        return renames(self.old, self.new, self.removed, self.added)
