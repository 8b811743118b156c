"""Finds unknown names in changed PHP: classes, functions, and members of types whose source is available."""

import re
from collections.abc import Iterator, Sequence

from audit.languages.names import NameCheck, UnknownName
from audit.languages.php.names.lookup import FileUses
from audit.languages.php.names.removals import left_behind
from audit.languages.php.names.uses import Use, read_uses
from audit.languages.php.source import is_plain_data, read_php
from audit.model import Unverified
from audit.views.edits import Edit
from audit.views.package import PackageView


def unknown_names(package: PackageView, edits: Sequence[Edit]) -> Iterator[UnknownName | Unverified]:
    yield from left_behind(package, edits)
    for edit in edits:
        try:
            if edit.new_path and not is_plain_data(edit.new_source) and edit.hunks:
                usage, uses = _new_uses(package, edit)
                for use in uses:
                    if (found := usage.unknown(use)) and not _was_unknown(package, edit, use, found):
                        yield found
        except Unverified as unknown:
            yield unknown


def _new_uses(package: PackageView, edit: Edit) -> tuple[FileUses, list[Use]]:
    """The uses on added lines, and the uses that resolve differently because an import or the namespace changed."""
    lines = edit.old_source.lower().splitlines()
    may_rebind = any(b"use " in lines[n - 1] or b"namespace " in lines[n - 1] for n in edit.removed)
    if edit.old_path and may_rebind and _rebinds_old_lines(edit, edit.old_path):
        usage, meant = FileUses(package, edit.path), {use.name for use in edit.old.facts(read_uses, edit.old_path)}
        return usage, [use for use in usage.uses if use.line in edit.added or use.name not in meant]
    usage = FileUses(package, edit.path, lines=edit.added if edit.old_path else None)
    return usage, [use for use in usage.uses if use.line in edit.added]


def _rebinds_old_lines(edit: Edit, old_path: str) -> bool:
    """Whether the namespace changed, or a line that was kept has a name that is now imported in another way."""
    before, after = edit.old.facts(read_php, old_path).scopes, edit.new.facts(read_php, edit.path).scopes
    if [scope.namespace for scope in before] != [scope.namespace for scope in after] or len(after) > 2:
        return True
    was, now = ({found[:3] for scope in side for found in scope.imports} for side in (before, after))
    aliases = b"|".join(re.escape(alias.encode()) for _, alias, _ in was ^ now)
    kept = (line for number, line in enumerate(edit.new_source.splitlines(), 1) if number not in edit.added)
    return bool(aliases and re.search(rb"(?i)(?<![\w$])(?:%b)(?!\w)" % aliases, b"\n".join(kept)))


def _was_unknown(package: PackageView, edit: Edit, use: Use, found: UnknownName) -> bool:
    """Whether the name was already undeclared before the change, so that it is intended or comes from unseen code."""
    if not edit.old_path:
        return False
    usage = FileUses(package.base or package.base_repository.root, edit.old_path)
    earlier = (usage.unknown(old) for old in usage.uses if old.name == use.name)
    return any(old and old.name == found.name for old in earlier)


PART = NameCheck(unknown_names)
