"""An archive, and the sifting of files by rules that all packers share. Paths are relative to the package."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from audit import paths
from audit.readers.archive_rules import Rule
from audit.views.package import PackageView


class Archive(NamedTuple):
    name: str
    files: Sequence[str]
    needs: Sequence[str] = ()
    """The files and folders that the manifest points users at."""
    is_source: bool = False
    """It is meant to hold the whole project, tests included."""


def tracked(package: PackageView) -> list[str]:
    return [paths.relative(path, package.folder) for path in package.tree.under(package.folder)]


def verdict(rules: Sequence[Rule], path: str, is_folder: bool = False) -> bool | None:
    """What the last rule that matches says."""
    fitting = (rule for rule in reversed(rules) if is_folder or not rule.folders_only)
    return next((rule.holds for rule in fitting if paths.matches(path, [rule.glob])), None)


def selects(rules: Sequence[Rule], path: str) -> bool:
    """What the last rule says that matches the file or a folder around it."""
    places = [place for place in paths.upwards(path) if place]
    said = (verdict([rule], place, place != path) for rule in reversed(rules) for place in places)
    return next((holds for holds in said if holds is not None), False)


def sifted(package: PackageView, files: Iterable[str], rules_in: Callable[[str], Sequence[Rule]]) -> list[str]:
    """The files that no rule leaves out. The nearest folder's rules win, and nothing returns from a dropped folder."""
    rules = cache(rules_in)

    @cache
    def is_dropped(inner: str, is_folder: bool) -> bool:
        if (around := paths.parent(inner)) and is_dropped(around, True):
            return True
        path = package.path(inner)
        folders = paths.upwards(paths.parent(path))
        said = (verdict(rules(folder), paths.relative(path, folder), is_folder) for folder in folders)
        return next((holds for holds in said if holds is not None), False)

    return [inner for inner in files if not is_dropped(inner, False)]
