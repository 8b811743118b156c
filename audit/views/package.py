"""The read-only views of a package, its repository and the workspace.

Each of the three leads to the other two, so they share this file. They hold only navigation: `audit.workspace` finds
packages, files and releases, and the other modules in this folder work out the rest from a view.
They are plain classes, because importing `dataclasses` would add a tenth to the imports of every run.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any, Final, Protocol, TypeVar

from audit.ecosystems.catalogue import ECOSYSTEMS, describe
from audit.ecosystems.interface import Ecosystem
from audit.ecosystems.manifest import Manifest
from audit.formats import paths
from audit.formats.documents import Document, Syntax, read_document
from audit.formats.versions import Version, parse_version, real_version
from audit.git.snapshot import Snapshot
from audit.model import Mode, Package, Scope, Skipped, Unverified
from audit.policy.consent import Waiver
from audit.policy.settings import Policy
from audit.remote.queries import Absent, Found, Query, Unreachable
from audit.views.change import ChangeView
from audit.views.declaration import Invariant
from audit.views.derived import derived, derived_property
from audit.workspace.discovery import Choice, Decision
from audit.workspace.evidence import Evidence, logged
from audit.workspace.inventory import Inventory
from audit.workspace.name_endings import name_endings
from audit.workspace.names_on_disk import names_on_disk
from audit.workspace.references import References
from audit.workspace.releases import Releases
from audit.workspace.series import Series
from audit.workspace.tags import ReleaseTag, TagIndex
from audit.workspace.unclaimed_tags import UnclaimedTags

T = TypeVar("T")
Answers = Mapping[Query[Any], Found[Any] | Absent | Unreachable]


class _View:
    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self) or name in vars(type(self)):
            raise AttributeError(f"cannot assign to {name}: a view is frozen")
        vars(self)[name] = value


class PackageView(_View):
    """A package in one snapshot. Without a manifest it is the root, which holds the files that belong to no package.

    Paths are relative to the repository. Attributes that need history raise Skipped outside git, and Unverified in a
    clone that lacks the history.
    """

    def __init__(self, repository: "RepositoryView", manifest: Manifest | None) -> None:
        self.repository: Final = repository
        self.manifest: Final = manifest

    @derived_property
    def workspace(self) -> "WorkspaceView":
        return self.repository.workspace

    @derived_property
    def tree(self) -> Snapshot:
        return self.repository.tree

    @derived_property
    def folder(self) -> str:
        return self.manifest.folder if self.manifest else ""

    @derived_property
    def identity(self) -> Package:
        path = paths.join(self.repository.prefix, self.folder) or "."
        if (manifest := self.manifest) is None:
            return Package("root", path, path, None, None, True)
        return Package("package", manifest.name or path, path, manifest.ecosystem, manifest.version, manifest.private)

    @property
    def name(self) -> str:
        return self.identity.name

    @property
    def ecosystem(self) -> Ecosystem | None:
        return ECOSYSTEMS[self.manifest.ecosystem] if self.manifest else None

    @property
    def is_root(self) -> bool:
        return self.manifest is None

    def path(self, relative: str) -> str:
        return paths.join(self.folder, relative)

    @derived_property
    def files(self) -> Sequence[str]:
        """The package's files, sorted."""
        return self.repository.files_of(self.folder)

    def document(self, path: str, syntax: Syntax) -> Document:
        """A parsed settings file anywhere in the repository. Raises Malformed."""
        return self.tree.facts(read_document, path, syntax)

    def line(self, path: str, syntax: Syntax, *keys: str | int) -> int | None:
        """The line of a key in a settings file or, if the key is missing, of the nearest table around it."""
        from audit.formats.lines import nearest_line, read_lines

        return nearest_line(self.tree.facts(read_lines, path, syntax), keys)

    @derived
    def options_of(self, invariant: str) -> Any:
        """The options that the policy gives to an invariant in this package."""
        settings = self.workspace.policy.settings(self.identity).get(invariant, {})
        return self.workspace.invariants[invariant].arguments(settings)[0]

    @property
    def candidate(self) -> str | None:
        """The version that is about to be released."""
        return self.workspace.candidates.get(self)

    @derived_property
    def tags(self) -> list[ReleaseTag]:
        """The package's release tags, lowest version first. They are the remote's tags if the remote was asked."""
        return self.tags_in(self.repository.releases.published)

    def tags_in(self, index: TagIndex) -> list[ReleaseTag]:
        if self.manifest:
            return self.repository.present.series_in(index).tags_of(self.manifest)
        # The root has no version by which to spot a mistyped high tag, so it takes the shared tags of a package.
        lists = (package.tags_in(index) for package in self.repository.present.packages)
        shared = ([tag for tag in tags if tag.shared and not (tag.label and index.shared)] for tags in lists)
        return next(filter(None, shared), index.shared)

    @property
    @derived
    def last_release(self) -> ReleaseTag | None:
        """The tag of the latest release. None if there is none, or if the package did not exist at that tag."""
        self.repository.require_git()
        below = parse_version(self.candidate or "")
        tags = [tag for tag in self.tags if below is None or self.version_at(tag, below) < below]
        # A prerelease answers for what came since the one before. The stable release then answers for all of them.
        tag = self.repository.releases.last(tags, any_stage=below is not None and below.is_prerelease)
        tag = tag if tag and self.at(tag.commit) else None
        if self.manifest and self.repository is self.repository.present:
            self.repository.unclaimed_tags.require_none(self.manifest, tag, below)
        return tag

    def require_known_releases(self) -> None:
        """Raise Unverified if `tags` may lack the last release: the clone hides it, or its tag was not recognised."""
        self.repository.releases.require_history()
        if self.repository.references.repository.versioned:
            _ = self.last_release

    @derived_property
    def is_split_off(self) -> bool:
        """Whether the package is tagged in a repository of its own, so that bare tags here only date its history."""
        series = self.repository.present.series_in(self.repository.releases.published)
        return self.manifest is not None and series.is_split_off(self.manifest)

    def version_at(self, tag: ReleaseTag, candidate: Version) -> Version:
        """The tag's version, or the manifest's if it stays on a lower major or a prerelease under a shared tag.

        For a package that is split off, it is the changelog's.
        """
        if not tag.label and self.is_split_off:
            return max(logged(self.repository.at(tag.commit).tree, self.folder), default=tag.version)
        major = tag.version.numbers[0]
        is_ahead = major > candidate.numbers[0] or (
            tag.version.numbers == candidate.numbers and tag.version > candidate
        )
        if tag.owner or self.manifest is None or not is_ahead:
            return tag.version
        then = describe(self.repository.at(tag.commit).tree, self.manifest.ecosystem, self.folder)
        stated = real_version(then.version) if then else None
        return stated if stated and (stated.numbers[0] < major or stated == candidate) else tag.version

    @property
    def released(self) -> "PackageView | None":
        return self.at(self.last_release.commit) if self.last_release else None

    @property
    @derived
    def base_repository(self) -> "RepositoryView":
        """The repository at the commit that the package is compared with. Empty before a first commit or release."""
        self.repository.require_git()
        if self.repository is not self.repository.present:
            return self.repository
        if self.workspace.since_release and self.last_release:
            return self.repository.at(self.last_release.commit)
        releasing = self.workspace.mode is Mode.RELEASE
        return self.repository.at(None if releasing else self.repository.references.base)

    @property
    def base(self) -> "PackageView | None":
        """The package at the commit that it is compared with. None if it is new since then."""
        return self.within(self.base_repository)

    @property
    def change(self) -> ChangeView:
        """The changes in the whole repository since the package's base."""
        return self.repository.since(self.base_repository)

    def at(self, commit: str) -> "PackageView | None":
        return self.within(self.repository.at(commit))

    @derived
    def within(self, other: "RepositoryView") -> "PackageView | None":
        """The same package in another snapshot of the repository, even if it was renamed or moved."""
        if other is self.repository or self.manifest is None:
            return other.view_of(self.manifest)
        manifest = self.repository.inventory.counterpart(self.manifest, other.inventory)
        return other.view_of(manifest) if manifest else None


class RepositoryView(_View):
    """One snapshot of a repository. `prefix` is its folder in the workspace; other paths are relative to that."""

    def __init__(
        self,
        workspace: "WorkspaceView",
        prefix: str,
        references: References,
        snapshot: Snapshot | None = None,
        present: "RepositoryView | None" = None,
    ) -> None:
        self.workspace: Final = workspace
        self.prefix: Final = prefix
        self.references: Final = references
        self._snapshot: Final = snapshot
        self._present: Final = present

    @property
    def present(self) -> "RepositoryView":
        """The same repository in the state that is being audited."""
        return self._present or self

    @derived_property
    def tree(self) -> Snapshot:
        """The snapshot that was given, else the files on disk or, for a release, the commit under audit."""
        git = self.references.repository
        commit = self.references.head if self.workspace.mode is Mode.RELEASE else None
        return self._snapshot or (git.snapshot(commit) if commit else git.worktree)

    @derived_property
    def releases(self) -> Releases:
        if self._present:
            return self._present.releases
        form = self.workspace.policy.workspace_text("tag")
        return Releases(self.references, form, lambda index: name_endings(index, lambda: self._evidence))

    @property
    def is_open(self) -> bool:
        return "tree" in vars(self)

    def may_have(self, ecosystem: str, canonical: str) -> bool:
        """Whether the repository may hold a package of this name. False saves running git in it."""
        names = None if self.is_open else self._names_on_disk
        return names is None or (ecosystem, canonical) in names

    @derived_property
    def _names_on_disk(self) -> set[tuple[str, str]] | None:
        if self.workspace.mode is Mode.RELEASE or self.workspace.policy.workspace_list("include"):
            return None
        return names_on_disk(self.references.repository)

    @derived_property
    def by_name(self) -> dict[tuple[str, str], list[PackageView]]:
        """The packages by ecosystem and canonical name."""
        named: dict[tuple[str, str], list[PackageView]] = {}
        for package in self.packages:
            if (manifest := package.manifest) and manifest.name:
                key = manifest.ecosystem, ECOSYSTEMS[manifest.ecosystem].canonical(manifest.name)
                named.setdefault(key, []).append(package)
        return named

    @derived
    def series_in(self, index: TagIndex) -> Series:
        return Series(index, self._evidence)

    @derived_property
    def _evidence(self) -> Evidence:
        return Evidence(self.inventory, lambda commit: self.at(commit).inventory)

    @derived_property
    def unclaimed_tags(self) -> UnclaimedTags:
        return UnclaimedTags(self.series_in(self.releases.published))

    def require_git(self) -> None:
        if not self.references.repository.versioned:
            raise Skipped("not a git repository, so there is no history to compare with")

    def at(self, commit: str | None) -> "RepositoryView":
        """The repository at a commit. None gives an empty repository, as before the first commit."""
        return self.present._at(commit)

    @derived
    def _at(self, commit: str | None) -> "RepositoryView":
        tree = self.references.repository.snapshot(commit)
        return self if tree is self.tree else RepositoryView(self.workspace, self.prefix, self.references, tree, self)

    @property
    def trusted(self) -> "RepositoryView":
        """The repository at the commit that the policy is read from, or as it is now if there is no such commit."""
        commit = self.references.trusted.commit
        return self.at(commit) if commit else self.present

    @derived
    def since(self, older: "RepositoryView") -> ChangeView:
        return ChangeView(older.tree, self.tree)

    @derived_property
    def inventory(self) -> Inventory:
        policy = self.workspace.policy
        choice = Choice(self.prefix, policy.workspace_list("include"), policy.workspace_list("exclude"))
        return Inventory(self.tree, choice, lambda name: self.releases.by_form.names(name))

    @property
    def decisions(self) -> list[Decision]:
        return self.inventory.decisions

    def files_of(self, folder: str) -> Sequence[str]:
        return self.inventory.files_of(folder)

    @derived
    def view_of(self, manifest: Manifest | None) -> PackageView:
        return PackageView(self, manifest)

    @derived_property
    def packages(self) -> list[PackageView]:
        return [self.view_of(manifest) for manifest in self.inventory.manifests]

    @derived_property
    def root(self) -> PackageView:
        """The package at the top of the repository or, without one, the files that belong to no package."""
        return self.view_of(self.inventory.by_folder.get(""))

    def owner(self, path: str) -> PackageView | None:
        """The innermost package around a path, or the root. None inside a package that the policy excludes."""
        return self._owners[self.inventory.folder_around(path)]

    @derived_property
    def _owners(self) -> dict[str, PackageView | None]:
        found = self.inventory.by_folder.items()
        return {"": self.root} | {folder: self.view_of(manifest) if manifest else None for folder, manifest in found}


class RunReader(Protocol):
    """Read access to the state of the run. The engine owns that state, and only the engine changes it."""

    @property
    def audited(self) -> Sequence[PackageView]: ...

    @property
    def candidates(self) -> Mapping[PackageView, str | None]: ...

    @property
    def answers(self) -> Answers: ...

    def is_unused(self, waiver: Waiver, package: PackageView) -> bool: ...


class WorkspaceView(_View):
    """All repositories under one policy, and the options of the run."""

    def __init__(
        self,
        policy: Policy,
        mode: Mode,
        as_of: date,
        scope: Scope,
        since_release: bool,
        description: str | None,
        invariants: Mapping[str, Invariant],
        references: Mapping[str, References],
        run: RunReader,
        preload: Callable[[Sequence[RepositoryView]], None],
        snapshots: Mapping[str, Snapshot] | None = None,
        only_change: bool = False,
    ) -> None:
        self.policy: Final = policy
        self.mode: Final = mode
        self.as_of: Final = as_of
        self.scope: Final = scope
        self.since_release: Final = since_release
        self.description: Final = description
        """The author's description of the change."""
        self.invariants: Final = invariants
        self.references: Final = references
        """The reference commits of each repository, by its folder. The workspace root comes first."""
        self.run: Final = run
        self.preload: Final = preload
        """Reads several repositories in parallel, which is faster than reading each on first use."""
        self.snapshots: Final = snapshots or {}
        """Snapshots to audit in place of the files on disk, by the folder of their repository."""
        self.only_change: Final = only_change
        """Whether the run judges a change, as with `--changed`, and not the state of the packages."""

    def renewed(self, **changes: Any) -> "WorkspaceView":
        """A view that has worked nothing out yet, made from the same arguments but for these."""
        names = WorkspaceView.__init__.__annotations__.keys() - {"return"}
        return WorkspaceView(**{name: getattr(self, name) for name in names} | changes)

    @derived_property
    def repositories(self) -> Sequence[RepositoryView]:
        return [RepositoryView(self, at, found, self.snapshots.get(at)) for at, found in self.references.items()]

    @property
    def top(self) -> RepositoryView:
        """The repository, or the plain folder, at the workspace root."""
        return self.repositories[0]

    @derived_property
    def packages(self) -> list[PackageView]:
        self.preload(self.repositories)
        return [package for repository in self.repositories for package in repository.packages]

    @derived
    def named(self, ecosystem: str, name: str) -> list[PackageView]:
        """The packages of this name in any repository, however the name is spelled."""
        key = ecosystem, ECOSYSTEMS[ecosystem].canonical(name)
        holders = (repository for repository in self.repositories if repository.may_have(*key))
        return [package for holder in holders for package in holder.by_name.get(key, ())]

    @property
    def audited(self) -> Sequence[PackageView]:
        """The packages selected for this audit, in all shards."""
        return self.run.audited

    @property
    def candidates(self) -> Mapping[PackageView, str | None]:
        """The packages that are being released together, each with its new version."""
        return self.run.candidates

    @property
    def answers(self) -> Answers:
        return self.run.answers

    def answer(self, query: Query[T]) -> Found[T] | Absent:
        """The answer to a query that the invariant listed in its `needs`. An outage raises Unverified."""
        answer = self.answers.get(query, Unreachable(f"the {query.service} service was not asked"))
        if isinstance(answer, Unreachable):
            raise Unverified(answer.cause)
        return answer
