"""What a change does that its description is silent about."""

import re
from collections.abc import Iterator

from audit import paths
from audit.model import Unverified
from audit.readers.review.values import Value
from audit.views.changelog_news import is_source
from audit.views.derived import derived
from audit.views.edits import Edit, code_edits
from audit.views.package import PackageView
from audit.views.review.values import changed_values
from audit.views.touch import changed_files
from audit.views.workspace import WorkspaceView
from audit.workspace.tags import short_name

_FILLERS = frozenset(["default", "k", "m", "g", "is", "use", "the", "of", "to", "for", "in", "s", "ms"])
_EVERYWHERE = r" (?:all|every|each|across)(?: the)? (?:package|component|workspace|monorepo) "


class Description:
    """Compares words, so that `MAX_RETRIES`, `maxRetries` and "max retry" are one."""

    def __init__(self, text: str) -> None:
        # What a template says in comments or offers unticked, the author did not say.
        self.text = re.sub(r"(?m)<!--(?s:.*?)(?:-->|\Z)|^[ \t]*+[-*+] \[ \].*|^[\w-]+-[bB]y: .*", " ", text)
        self.phrase = f" {' '.join(_words(self.text))} "
        self.words = {*self.phrase.split(), *(_stem(word) for word in re.findall(r"[^\W_]+", self.text.lower()))}

    def names(self, name: str) -> bool:
        words = _words(name)
        return bool(words) and (f" {' '.join(words)} " in self.phrase or "".join(words) in self.words)

    def covers(self, name: str) -> bool:
        """Whether it has the telling words of a name, in any order."""
        words = {*_words(name)} - _FILLERS
        return self.names(name) or (bool(words) and words <= self.words)


def _words(text: str) -> list[str]:
    return [_stem(word.lower()) for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", text)]


def _stem(word: str) -> str:
    return re.sub(r"(?<=..[^s])s\Z", "", re.sub(r"ies\Z", "y", word))


@derived
def _description(workspace: WorkspaceView) -> Description:
    return Description(workspace.description or "")


@derived
def _sources(package: PackageView) -> list[Edit]:
    return [edit for edit in code_edits(package) if is_source(paths.relative(edit.path, package.folder))]


def unnamed_source(package: PackageView) -> Edit | None:
    """A source file of a package that changed along with others, or in place of the one that is named."""
    if package.is_root or not changed_files(package) or package.repository.owner(package.folder) is not package:
        return None
    said = _description(package.workspace)
    edited = [edit for edit in _sources(package) if edit.hunks]
    if not edited or _is_named(package) or re.search(_EVERYWHERE, said.phrase):
        return None
    stems = (paths.basename(edit.path).partition(".")[0] for edit in edited)
    if any(len(_words(stem)) > 1 and said.names(stem) for stem in stems):
        return None
    others = [other for other in package.repository.packages if other.folder != package.folder]
    return (
        edited[0]
        if any(changed_files(one) and _sources(one) for one in others) or any(map(_is_named, others))
        else None
    )


@derived
def _is_named(package: PackageView) -> bool:
    names = (package.name, short_name(package.name), paths.basename(package.folder))
    return any(map(_description(package.workspace).names, names))


def unnamed_values(package: PackageView) -> Iterator[tuple[str, Value, Value] | Unverified]:
    """Each with its file, as it was and as it is."""
    for edit in _sources(package):
        try:
            for old, new in changed_values(package, edit):
                if not _is_mentioned(_description(package.workspace), old, new):
                    yield edit.path, old, new
        except Unverified as cause:
            yield cause


def _is_mentioned(said: Description, old: Value, new: Value) -> bool:
    """By its name, or by what is new in its value or gone from it."""
    if said.covers(new.name):
        return True
    difference = ({*new.essence} - {*old.essence}) or ({*old.essence} - {*new.essence})
    telling = [word for word in difference if len(word.strip('"')) > 1 and word not in ("true", "false", "null")]
    return any(map(said.names, telling))
