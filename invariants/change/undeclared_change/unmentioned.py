"""Finds the changed packages and values that the description of a change does not mention."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from audit.formats import paths
from audit.languages.constants import Value
from audit.languages.normal_form import read_normal_digest
from audit.model import Finding, Skipped, Unverified
from audit.views.derived import derived
from audit.views.edits import Edit, code_edits
from audit.views.package import PackageView, RepositoryView, WorkspaceView
from audit.views.touch import changed_files, is_source
from audit.workspace.tags import short_name
from invariants.change.description import Description, words_of
from invariants.change.undeclared_change.values import changed_values
from invariants.change.unread_edits import unread_edits

_NO_CODE = r"(?i)\W*(?:tests?|ci)(?:\([^)]*\))?[:\]]"
_CHORES = ("script/", "scripts/", "bench/", "benchmark/", "benchmarks/")
_MOST_NEW_WORDS = 3
_STEM = 6
_EVERYWHERE = r" (?:all|every|each|across)(?: the)? (?:package|component|workspace|monorepo) "


@derived
def _description(workspace: WorkspaceView) -> Description:
    return Description(workspace.description or "")


@derived
def _sources(package: PackageView) -> list[Edit]:
    found = ((edit, paths.relative(edit.path, package.folder)) for edit in code_edits(package))
    return [edit for edit, inner in found if is_source(inner) and not inner.startswith(_CHORES)]


@derived
def unnamed_packages(repository: RepositoryView) -> list[str]:
    names = []
    for package in repository.packages:
        # The package's own audit runs into the same error, and reports it.
        with suppress(Skipped, Unverified):
            if changed_files(package) and unnamed_source(package):
                names.append(package.name)
    return sorted(names)


@derived
def unnamed_source(package: PackageView) -> Edit | None:
    """An edited source file of the package, if the description should mention the package and does not."""
    said, repository = _description(package.workspace), package.repository
    if package.is_root or repository.owner(package.folder) is not package or len(repository.packages) == 1:
        return None
    if not _sources(package) or _is_named(package) or re.search(_EVERYWHERE, said.phrase):
        return None
    others = [other for other in repository.packages if other.folder != package.folder]
    beside = any(changed_files(other) and _sources(other) for other in others)
    if not (
        (beside and not said.announces_sweep)
        or said.claims_documents
        or re.match(_NO_CODE, said.text.lstrip())
        or any(_is_in_title(said, other) for other in others)
    ):
        return None
    if any(_is_file_mentioned(said, edit) for edit in _sources(package)):
        return None
    # A mention of lint fixes excuses changed type annotations, but no change to code that runs.
    return next((edit for edit in _sources(package) if _alters_code(edit, not said.mentions_sweep)), None)


@derived
def _is_named(package: PackageView) -> bool:
    names = [package.name, short_name(package.name), paths.basename(package.folder)]
    # `vitest` stands for `vitest-runner` where no other package starts so.
    names += [word for word in words_of(names[1])[:1] if _words_at(package.repository, 0)[word] == 1 and word != "test"]
    said = _description(package.workspace)
    # A scope such as `[Mailer]` also names every package below a folder of that name.
    folders = {"".join(words_of(folder)) for folder in package.folder.split("/")} - {""}
    # The scope `openai` stands for `acme-plugins-openai` where no other package ends so.
    endings = {word for word in words_of(names[1])[-1:] if _words_at(package.repository, -1)[word] == 1}
    return any(map(said.names, names)) or not said.scopes.isdisjoint(folders | endings)


def _is_in_title(said: Description, package: PackageView) -> bool:
    """Whether the title names the package. A package at the root never counts, since it has the project's name."""
    title = Description(said.title)
    return bool(package.folder) and any(map(title.names, (short_name(package.name), paths.basename(package.folder))))


@derived
def _words_at(repository: RepositoryView, place: int) -> Counter[str]:
    """How many packages have each word first, or last, in their names."""
    return Counter(words[place] for package in repository.packages if (words := words_of(short_name(package.name))))


def _is_file_mentioned(said: Description, edit: Edit) -> bool:
    """Whether the description names the file, or an identifier on a changed line."""
    stem = paths.basename(edit.path).partition(".")[0]
    if len(words_of(stem)) > 1 and (said.names(stem) or any(word.lower() in stem.lower() for word in said.identifiers)):
        return True
    title = Description(said.title)
    if stem and {word[:_STEM] for word in words_of(stem)} <= {word[:_STEM] for word in title.words}:
        return True
    sides = ((edit.old_source.splitlines(), edit.removed), (edit.new_source.splitlines(), edit.added))
    changed = b" ".join(lines[number - 1] for lines, numbers in sides for number in numbers)
    names = set(re.findall(r"\w+", changed.decode()))
    return bool(names & said.identifiers) or any(len(words_of(name)) > 1 and title.names(name) for name in names)


def _alters_code(edit: Edit, typed: bool) -> bool:
    if not (edit.old_path and edit.new_path and edit.language and edit.hunks):
        return bool(edit.hunks)
    sides = ((edit.old, edit.old_path), (edit.new, edit.new_path))
    return len({tree.facts(read_normal_digest, path, edit.language, typed) for tree, path in sides}) > 1


def unnamed_values(package: PackageView) -> Iterator[Finding | Unverified]:
    """A finding for each changed constant or default that the description does not mention."""
    yield from unread_edits(package, _sources(package))
    for edit in _sources(package):
        try:
            for old, new in changed_values(package, edit):
                if not _is_mentioned(_description(package.workspace), old, new):
                    name = f"{new.scope}.{new.name}".lstrip(".")
                    values = f" from {old.shown} to {new.shown}" if len(old.shown) + len(new.shown) <= 100 else ""
                    message = f"the {new.kind} {name} changed{values}, and the description omits it"
                    yield Finding(name, message, edit.path, new.line)
        except Unverified as cause:
            yield cause


def _is_mentioned(said: Description, old: Value, new: Value) -> bool:
    """Whether the description has the value's name, two adjacent words of the name, or a changed part of the value."""
    words = words_of(new.name)
    if said.covers(new.name) or any(said.names(f"{one} {two}") for one, two in pairwise(words) if two.isalpha()):
        return True
    # A version is often split over several constants, so the word "version" mentions them all.
    if "version" in words and "version" in said.words:
        return True
    difference = ({*new.normal_form} - {*old.normal_form}) or ({*old.normal_form} - {*new.normal_form})
    telling = [word for word in difference if len(word.strip('"')) > 1 and word not in ("true", "false", "null")]
    # If only a few words of a string changed, any of them counts as a mention.
    fresh = {*words_of(" ".join(telling))} - {*words_of(" ".join(old.normal_form))}
    telling += [word for word in fresh if len(word) > 3] if len(fresh) <= _MOST_NEW_WORDS else []
    return any(map(said.names, telling)) or not said.amounts.isdisjoint(difference)
