"""What a tool's settings and flags mean for strictness: which files it checks, and which faults it lets through."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from audit.formats.positions import KeyPath
from audit.git.snapshot import Snapshot
from audit.views.package import PackageView

ON, OFF = "true|1|yes|on", "false|0|no|off"


class Role(StrEnum):
    INCLUDE = "files that are checked"
    FILTER = "narrows those files"
    EXCLUDE = "files that are left out"
    IGNORE = "may not be added"
    KEEP = "may not be removed"
    FLOOR = "a number that may not fall"
    CEILING = "a number that may not rise"

    @property
    def is_about_paths(self) -> bool:
        return self in (Role.INCLUDE, Role.FILTER, Role.EXCLUDE)


class Setting(NamedTuple):
    """The meaning of some keys in a tool's settings, and of the flags that stand for them."""

    role: Role
    keys: str
    """A pattern for the dotted key. Its first group, if any, names the setting in findings."""
    flags: str = ""
    values: str = ".+"
    """A pattern for the values that have this meaning."""
    default: str = ""


class Entry(NamedTuple):
    """One value that a settings file or a flag gives to a `Setting`."""

    role: Role
    key: str
    value: str
    scope: str
    folder: str
    """The folder to which paths in the value are relative."""
    path: str
    place: KeyPath | int
    computed: bool = False

    @property
    def said(self) -> tuple[str, str, str]:
        return self.key, self.value, self.scope


class Strictness(NamedTuple):
    settings: tuple[Setting, ...] = ()
    sections: str = ""
    """A pattern for the section prefix to strip from keys, such as `tool.NAME` in a shared file."""
    patterns: Literal["glob", "anywhere", "finder", "regex", "starred-regex", "wild", "anchored-wild"] = "glob"
    """How exclusions are written.

    "anywhere": globs, and a bare name matches in every folder. "finder": globs, file names or delimited regular
    expressions, all in every folder. "starred-regex": regular expressions in which `*` means `.*`. "wild": as
    "anywhere", and `*` also matches slashes. "anchored-wild": as "wild", but a bare name matches only at the top.
    """
    scopes: Literal["path", "anywhere", "path-or-symbol", "opaque"] = "path"
    """How the files to which an ignore is limited are written. With "anywhere" a bare name matches in every folder."""
    operands: bool = False
    """Whether the paths on its command line are what it checks."""
    modules: bool = False
    """Whether a dotted module name may stand for a path."""
    measures: bool = False
    """Whether it rates the tests, by coverage or mutation. Such a tool need not check the test files."""
    commas: bool = False
    """Whether one string may hold a comma-separated list."""
    only: tuple[str, ...] = ()
    """The endings of the files that it checks, if not all of its ecosystem's."""
    limited_to: Callable[[str | None, str], tuple[str, ...]] | None = None
    """Given a run's settings file and its arguments, the only endings that it checks. Empty if it names none."""
    all_files_key: str = ""
    """A switch that makes it check the other files of its ecosystem too."""
    other_kind: str = ""
    """A kind of its checks to which these settings do not apply."""
    coverage_flags: tuple[str, ...] = ()
    """The flags that turn coverage on or off."""
    in_group: Callable[[str, str], bool] | None = None
    """For a tool whose rules form groups, whether a group holds a rule."""
    default_rules: tuple[str, ...] = ()
    built_in_ignores: str = ""
    """A pattern for the ignores that it applies without being told to."""
    paths_from_each_file: bool = False
    """Whether paths in an included file are relative to that file, and not to the main one."""
    is_baseline: Callable[[Any], bool] | None = None
    """For a tool whose included files add up instead of overriding: whether a file's content is just a baseline."""
    owns: Callable[[PackageView, str], bool] | None = None
    """For a file that two tools read, when no command runs this tool: whether the file is this tool's."""
    references: Callable[[Snapshot, str], list[str]] | None = None
    """The other settings files whose projects are checked together with a given one."""
    extra_entries: Callable[[Snapshot, str], Iterable[Entry]] | None = None
    """Given a settings file, the entries that `settings` cannot describe, such as those of an ignore file."""


class BuildFlags(NamedTuple):
    """The flags of a tool that is set up in build files, such as a compiler."""

    files: tuple[str, ...]
    """The endings of the build files' names."""
    read: Callable[[bytes], dict[str, int]]
    """Each flag in a file, with its line."""
    silencing: tuple[str, ...]
    """Prefixes of the flags that turn a check off. All other flags turn one on."""
