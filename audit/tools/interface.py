"""The description of a tool. Each tool's file in this package sets `TOOL` to one of these."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from audit.formats.documents import Syntax
from audit.pipelines.words import Variables, Word
from audit.tools.baselines import Baselines
from audit.tools.directives import Directives
from audit.tools.index import Summary, code_endings
from audit.tools.mutation_reports import Mutation
from audit.tools.strictness import BuildFlags, Strictness
from audit.tools.terms import Terms
from audit.tools.thresholds.rules import Thresholds
from audit.views.package import RepositoryView

FileSyntax = Syntax | Literal["xml", "script"]


class ToolFile(NamedTuple):
    """A file in which a tool looks for its settings."""

    name: str
    syntax: FileSyntax
    """A "script" is program code, which is read and never run."""
    section: tuple[str, ...] = ()
    """In a file that several tools share, the keys that lead to this tool's settings. A file without them is not used.

    A section that ends in a colon is the prefix of several INI sections.
    """
    shapes: tuple[tuple[tuple[type, ...], str], ...] = ()
    """Pairs of allowed types and the dotted keys that must have one of them. `*` is every key or item."""
    refuses_null: bool = False
    may_be_blank: bool = False
    may_be_yaml: bool = False


def each_file(syntax: FileSyntax, names: str) -> tuple[ToolFile, ...]:
    return tuple(ToolFile(name, syntax) for name in names.split())


class Check(NamedTuple):
    """A command that fails on faulty code. One check can replace another of the same ecosystem and kind."""

    kind: str
    programs: str
    """Separated by spaces."""
    needs: str = ""
    """A pattern that the arguments must match."""
    unless: str = ""
    """A pattern that the arguments must not match."""
    also_builds: bool = False
    """A script that stops calling such a program has most often switched to another build tool."""


class Need(NamedTuple):
    """A path without which a tool stops or a package does not load."""

    path: str
    """Relative to the settings file."""
    line: int | None
    others: tuple[str, ...] = ()
    """Other paths, any of which would also do."""


class Tool(NamedTuple):
    name: str
    ecosystem: str
    """The tool with the same name as its ecosystem describes that ecosystem's manifests."""
    checks: tuple[Check, ...] = ()
    rank: int = 100
    """Tools are examined by rising rank. A finding that two tools share points at the first one's file."""
    endings: tuple[str, ...] = ()
    """The endings of its ecosystem's source files. It is enough that one tool of the ecosystem lists them."""
    in_any_package: bool = False
    """Set on an ecosystem's own tool if its checks also apply to other ecosystems' packages, as for C extensions."""

    programs: tuple[str, ...] = ()
    """The programs that read its settings and flags."""
    action: str = ""
    """The command that a GitHub action runs if the action's name contains the tool's name."""
    config_flags: tuple[str, ...] = ()
    """The flags that name a settings file."""
    joins_values: bool = False
    """Whether a short option takes its value without a space, as in `-l5`."""
    full_arguments: Callable[[RepositoryView, str, tuple[Word, ...], Variables], tuple[Word, ...]] | None = None
    """Given a run's folder, arguments and environment, the arguments together with the flags that settings imply."""

    files: tuple[ToolFile, ...] = ()
    """In the tool's own lookup order."""
    variants: str = ""
    """A glob for further settings files, which have the form of the first of `files`."""
    inherited: bool = True
    """Whether faults in a settings file are also reported for the packages below it."""
    reads_below: bool = False
    """Whether one run may also read the settings files in the folders below the one that it starts with."""
    extends: str = ""
    """The key under which a settings file names the files that it builds on."""
    base_endings: tuple[str, ...] = ()
    """Endings that it tries on such a name. A tool that has some also looks in the other packages."""
    here: str = ""
    """The placeholder with which a path in its settings refers to the project's folder."""
    needs: Callable[[bytes, FileSyntax], Iterable[Need]] | None = None
    """Reads the needed paths from a settings file."""
    follows_build: bool = False
    """Its projects have a build step, so a needed path that git ignores is taken for build output."""

    thresholds: Thresholds = Thresholds()
    strictness: Strictness = Strictness()
    terms: Terms = Terms()
    directives: Directives = Directives()
    baselines: Baselines = Baselines()
    mutation: Mutation = Mutation()
    build_flags: BuildFlags | None = None
    markers: tuple[str, ...] = ()
    """A file without any of these texts is not given to the readers in `baselines` and `mutation`."""

    @property
    def checked_endings(self) -> tuple[str, ...]:
        return self.strictness.only or code_endings(self.ecosystem)

    def file_named(self, name: str) -> ToolFile:
        """One of `files`, or a variant of the first."""
        return next((file for file in self.files if file.name == name), self.files[0]._replace(name=name))

    def without_placeholder(self, path: str) -> str:
        return path.removeprefix(self.here).lstrip("/") if self.here and path.startswith(self.here) else path

    def spelled(self, program: str, words: tuple[Word, ...]) -> tuple[Word, ...]:
        """A run's words, with each flag that is abbreviated or in another letter case written as in the tables."""
        if self.terms.spelling == "exact" or (self.terms.spelling == "prefix" and program != self.name):
            return words
        return tuple(word._replace(text=self.full_flag(word.text)) for word in words)

    def full_flag(self, text: str) -> str:
        flag, equals, value = text.partition("=")
        if not flag.startswith("--") or self.terms.spelling == "exact":
            return text
        listed = (one for setting in self.strictness.settings for one in setting.flags.split())
        known = {*listed, *self.thresholds.flags, *self.config_flags}
        if self.terms.spelling == "any-case":
            found = [one for one in known if one.lower() == flag.lower()]
        else:
            found = [flag] if flag in known else [one for one in known if one.startswith(flag)]
        return found[0] + equals + value if len(found) == 1 else text

    def summary(self, module: str) -> Summary:
        checking = (program for check in self.checks for program in check.programs.split())
        return Summary(
            self.name,
            module,
            self.ecosystem,
            self.rank,
            programs=tuple(sorted({*self.programs, *checking})),
            files=tuple(file.name for file in self.files),
            other_files=(*(name for name, _, _ in self.terms.other_files), *self.terms.hook_files),
            variants=self.variants,
            endings=self.endings,
            action=self.action,
            markers=self.markers,
            code_marker=self.baselines.code_marker,
            has_thresholds=bool(self.thresholds.keys),
            has_mutation=bool(self.mutation.reports),
            has_build_flags=bool(self.build_flags),
            directive_language=self.directives.language,
            silenced=tuple(sorted({name for row in self.directives.rows for name in (self.name, *row.also)})),
        )
