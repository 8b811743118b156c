"""The last release: the highest release tag that the commit under audit descends from."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from heapq import nlargest

from audit.git import history
from audit.git.repository import Ref
from audit.model import Unverified
from audit.workspace.references import References
from audit.workspace.tags import ReleaseTag, TagIndex

_MANY_TAGS = 100
_NEWEST_TAGS = 30


class Releases:
    def __init__(self, references: References, form: str | None, endings: Callable[[TagIndex], set[str]]) -> None:
        self._endings = endings
        self._references, self._repository, self._form = references, references.repository, form
        self._contained: dict[str, bool] = {}

    @cached_property
    def local_tags(self) -> Mapping[str, Ref]:
        return self._repository.refs_under("refs/tags/")

    @cached_property
    def by_form(self) -> TagIndex:
        """The local tags as their form alone reads, which needs no knowledge of the packages."""
        return TagIndex(self.local_tags, self._form)

    @cached_property
    def local(self) -> TagIndex:
        return self.index(self.local_tags)

    def index(self, tags: Mapping[str, Ref]) -> TagIndex:
        index = self.by_form if tags is self.local_tags else TagIndex(tags, self._form)
        endings = set() if self._form else self._endings(index)
        return TagIndex(tags, endings=endings) if endings else index

    @cached_property
    def published(self) -> TagIndex:
        """The remote's tags if it was asked, so that an unpushed tag has no effect. Else the local tags."""
        remote = self._references.reached_remote
        if remote is None:
            return self.local
        created = {name: ref.created for name, ref in self.local_tags.items()}
        return self.index({name: Ref(commit, created.get(name, 0)) for name, commit in remote.tags.items()})

    def require_history(self) -> None:
        """Raise Unverified if this clone may hide tags or the commits behind them."""
        repository = self._repository
        if repository.shallow:
            raise Unverified(self._references.unshallow)
        if not self.local_tags and self._references.reached_remote is None and self._declined_tags:
            raise Unverified("this clone was made without tags; run `git fetch --tags`, or add --remote")

    @cached_property
    def _declined_tags(self) -> bool:
        repository, trusted = self._repository, self._references.trusted
        if repository.config.get(f"remote.{repository.remote}.tagopt") == "--no-tags":
            return True
        if trusted.trust != "remote":
            return False
        # The reflog keeps the options of the fetch that last moved the branch.
        reason = history.last_move(repository, f"refs/remotes/{repository.remote}/{trusted.branch}")
        return "--no-tags" in reason and "refs/tags/" not in reason

    def last(self, tags: Sequence[ReleaseTag], any_stage: bool = False) -> ReleaseTag | None:
        """The last release among one package's tags, which come from the lowest version to the highest.

        A prerelease counts only if there is no stable release, or with `any_stage`.
        """
        self.require_history()
        if self._references.head is None:
            return None
        for prerelease in (False, True):
            for tag in reversed(tags):
                if any_stage or tag.version.is_prerelease == prerelease:
                    if tag.commit in self._absent:
                        raise Unverified(f"this clone lacks the remote's tag {tag.name}; run `git fetch --tags`")
                    if self.precedes(tag.commit) and not self._is_unpushed(tag.commit):
                        return tag
        return None

    @cached_property
    def _plainly_past(self) -> set[str]:
        """The commits of the newest tags that HEAD and the default branch contain. Few questions are about others.

        To place an old tag, git must walk all the history since.
        """
        tips = {self._references.head, self._references.default_tip}
        if len(self._commits) <= _MANY_TAGS or None in tips:
            return set()
        newest = {tag.commit for tag in nlargest(_NEWEST_TAGS, self.published.all, key=lambda tag: tag.created)}
        newest -= self._absent
        return newest.difference(*(history.outside(self._repository, newest, [tip]) for tip in tips if tip))

    def _is_unpushed(self, commit: str) -> bool:
        """Whether HEAD contains a commit that no remote branch does. A tag on such a commit is not a release yet."""
        references = self._references
        if references.reached_remote or references.trusted.trust != "remote" or commit in self._plainly_past:
            return False
        return commit in self._beyond_default and self.contains(commit) and commit in self._beyond_branches

    @cached_property
    def _beyond_branches(self) -> dict[str, list[str]]:
        return history.outside(self._repository, self._commits, self._references.branches.values())

    def contains(self, commit: str) -> bool:
        """Whether HEAD contains a tagged commit."""
        return commit in self._plainly_past or (commit not in self._absent and commit not in self._beyond_head)

    def precedes(self, commit: str) -> bool:
        """Whether HEAD contains a tagged commit, or the point where its branch left the default branch."""
        if commit in self._plainly_past:
            return True
        if commit not in self._contained:
            forks = self._forks(commit) if commit in self._beyond_head else {commit}
            self._contained[commit] = bool(forks) and all(map(self.contains, forks))
        return self._contained[commit]

    def _forks(self, commit: str) -> set[str]:
        forks, seen, pending = set(), {commit}, [commit]
        while pending:
            if (current := pending.pop()) in self._beyond_default:
                parents = set(self._beyond_default[current]) - seen
                seen |= parents
                pending += parents
            else:
                forks.add(current)
        return forks

    @cached_property
    def _absent(self) -> set[str]:
        unknown = {tag.commit for tag in self.published.all} - {ref.commit for ref in self.local_tags.values()}
        return history.absent(self._repository, unknown)

    @cached_property
    def _commits(self) -> set[str]:
        return {tag.commit for tag in (*self.local.all, *self.published.all)} - self._absent

    @cached_property
    def _beyond_head(self) -> dict[str, list[str]]:
        if self._references.head == self._references.default_tip:
            return self._beyond_default
        return history.outside(self._repository, self._commits, filter(None, [self._references.head]))

    @cached_property
    def _beyond_default(self) -> dict[str, list[str]]:
        """The tagged and release-branch commits that the default branch lacks, each with its parents."""
        tips = [*self._commits, *self._references.release_lines.values()] if self._commits else []
        return history.outside(self._repository, tips, filter(None, [self._references.default_tip]))

    def is_off_branch(self, commit: str) -> bool:
        """Whether a tagged commit is on neither the default branch nor a release branch."""
        return commit not in self._plainly_past and commit in self._off_branch

    @cached_property
    def _off_branch(self) -> set[str]:
        unreached, pending = dict(self._beyond_default), list(self._references.release_lines.values())
        while pending:
            pending += unreached.pop(pending.pop(), ())
        return self._commits & unreached.keys()
