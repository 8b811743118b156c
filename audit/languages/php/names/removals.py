"""Uses of PHP declarations that a change removed, anywhere in the repository."""

import re
from collections.abc import Callable, Iterator, Sequence

from audit.formats import paths
from audit.languages.names import UnknownName
from audit.languages.php.facts import TYPE_KINDS, Declaration, short_name
from audit.languages.php.names.codebase import declared_in, every_package, find_type, lowered_texts
from audit.languages.php.names.lookup import FileUses
from audit.languages.php.names.members import full_type
from audit.languages.php.source import read_php
from audit.model import Unverified
from audit.views.edits import Edit
from audit.views.package import PackageView
from audit.views.sources import audited_files
from audit.workspace.folders import kinds_along

_Removed = dict[tuple[str, str], set[str]]
"""Maps the kind and lower-case name of each removed declaration to the types that had it as a member."""


def left_behind(package: PackageView, edits: Sequence[Edit]) -> Iterator[UnknownName | Unverified]:
    removed: _Removed = {}
    near, far = set[tuple[bool, str]](), set[tuple[bool, str]]()
    for edit in edits:
        try:
            for kind, name, owner, private in _removals(package, edit):
                removed.setdefault((kind, name.lower()), set()).add(owner.lower())
                local = private or "test" in kinds_along(paths.parent(edit.path))
                (near if local else far).add((bool(owner), short_name(name).lower()))
        except Unverified as unknown:
            yield unknown
    here, elsewhere = _searches(far | near), _searches(far)
    for user in every_package(package.repository) if far else [package] if near else ():
        searches = here if user is package else elsewhere
        for path, text in lowered_texts(user):
            try:
                if isinstance(text, Unverified):
                    yield text
                elif any(search(text) for search in searches) and path in audited_files(user):
                    yield from _uses_left(user, path, removed)
            except Unverified as unknown:
                yield unknown


def _searches(names: set[tuple[bool, str]]) -> list[Callable[[bytes], object]]:
    """Searches for names, each marked as a member or not. A pattern that starts with plain text is much faster."""
    members = "|".join(sorted(re.escape(name) for is_member, name in names if is_member))
    patterns = [rf"{lead}\s*+\$?(?:{members})\b" for lead in ("->", "::") if members]
    patterns += [rf"{re.escape(name)}\b" for is_member, name in names if not is_member]
    return [re.compile(pattern.encode()).search for pattern in patterns]


def _removals(package: PackageView, edit: Edit) -> Iterator[tuple[str, str, str, bool]]:
    """The kind and name of each declaration that is gone, the type that had it, and whether it was private."""
    if not edit.old_path or not edit.removed:
        return
    for old in edit.old.facts(read_php, edit.old_path).declarations:
        kinds = TYPE_KINDS if old.kind in TYPE_KINDS else (old.kind,)
        kept = declared_in(edit.new, edit.new_path, old.name, kinds) if edit.new_path else None
        if old.kind not in TYPE_KINDS:
            yield from [("function", old.name, "", False)] if old.kind == "function" and not kept else ()
        elif not (kept := kept or find_type(package, old.name)):
            yield "class", old.name, "", False
        elif _outline(old) != _outline(kept.declaration):
            then = full_type(package.base or package.base_repository.root, (edit.old_path, old.name))
            now = full_type(package, (edit.new_path or "", old.name))
            for (kind, name), member in then.members.items() if then and now else ():
                if now and (kind, name) not in now.members:
                    yield kind, name, old.name, member.declaration.visibility == "private" and old.kind != "trait"


def _outline(declared: Declaration) -> set[object]:
    members = ((member.kind, member.name) for member in declared.members)
    return {*members, *declared.extends, *declared.implements, *declared.traits, *declared.trait_rules}


def _uses_left(package: PackageView, path: str, removed: _Removed) -> Iterator[UnknownName]:
    usage = FileUses(package, path)
    for use in usage.uses:
        kind, name = use.kind.replace("import", "class"), use.name.lower()
        owners = removed.get((kind, name)) or (
            kind == "function" and not use.exact and removed.get((kind, short_name(name)))
        )
        if not owners:
            continue
        if kind in ("class", "function"):
            found = usage.unknown(use, was_ours=True)
        else:
            found = usage.unknown(use) if any(owners & family.ancestors for family in usage.holders(use)) else None
        if found:
            yield found._replace(left_behind=True)
