"""Checks whether the classes, functions and members that one PHP file uses exist."""

from collections.abc import Iterable, Set

from audit.formats.spelling import nearest
from audit.languages.names import UnknownName
from audit.languages.php.facts import short_name
from audit.languages.php.names import functions
from audit.languages.php.names.codebase import classes_in_namespace, declared_in, find_type, has_all_sources
from audit.languages.php.names.members import (
    FullType,
    Member,
    classes_of_any_method,
    full_type,
    in_subtypes,
    key_of,
    result_classes,
    users_of,
)
from audit.languages.php.names.suppliers import suppliers_of
from audit.languages.php.names.uses import Use, read_uses
from audit.views.derived import anything, derived
from audit.views.package import PackageView

Classes = tuple[str, ...] | None

_NAME_KINDS = ("class", "import", "function", "method", "property", "constant")
_DEEPEST = 2
_REFLECTED = "ReflectionAttribute of "
# A mock is typed as the class that it replaces, but has these methods as well.
_MOCK_METHODS = (
    "expects method allows shouldreceive shouldnotreceive shouldhavereceived shouldnothavereceived makepartial"
)


class FileUses:
    def __init__(self, package: PackageView, path: str, depth: int = 0, lines: Iterable[int] | None = None) -> None:
        """`depth` is the number of untyped members that type inference followed to reach this file.

        With `lines`, the methods that have none of them are left out.
        """
        anything()
        self.package, self.path, self._depth = package, path, depth
        facts = package.tree.facts
        self.uses = facts(read_uses, path) if lines is None else facts(read_uses, path, tuple(sorted(lines)))
        self._results: dict[int, Classes] = {}

    def unknown(self, use: Use, was_ours: bool = False) -> UnknownName | None:
        """The used name if nothing declares it. `was_ours` means that the repository declared it before the change."""
        if use.probed or use.kind not in _NAME_KINDS:
            return None
        if use.kind == "function":
            return self._unknown_function(use, was_ours)
        return self._unknown_class(use, was_ours) if use.kind in ("class", "import") else self._unknown_member(use)

    def holders(self, use: Use) -> list[FullType]:
        """The possible types of the object on which a member is accessed. Empty unless all of them are known."""
        found = [full_type(self.package, (self.path, name)) for name in self._classes(use) or ()]
        return [] if None in found else list(filter(None, found))

    def _unknown_class(self, use: Use, was_ours: bool) -> UnknownName | None:
        package, name = self.package, use.name
        if use.kind == "import" and self._is_folder(name):
            return None
        if declared_in(package.tree, self.path, name) or not has_all_sources(package, name, was_ours):
            return None
        if find_type(package, name, was_ours) or (use.kind == "import" and self._is_prefix(name)):
            return None
        return self._report(use, name, "class", classes_in_namespace(package, name))

    def _is_folder(self, name: str) -> bool:
        inside = f"{name}\\X"
        places = ((supplier.tree, root.path(inside)) for supplier, root in suppliers_of(self.package).roots(inside))
        return any(tree.is_folder(path.rpartition("/")[0]) for tree, path in places)

    def _is_prefix(self, name: str) -> bool:
        return any(use.name.startswith(f"{name}\\") for use in self.package.tree.facts(read_uses, self.path))

    def _unknown_function(self, use: Use, was_ours: bool) -> UnknownName | None:
        package = self.package
        if functions.is_standard(use) or not (was_ours or functions.can_rule_out(package, use, self.path)):
            return None
        if functions.find_function(package, use) or functions.is_declared_anywhere(package, use):
            return None
        name = use.name if use.exact else short_name(use.name)
        return self._report(use, name, "function", functions.known_functions(package))

    def _unknown_member(self, use: Use) -> UnknownName | None:
        holders = self.holders(use)
        if not holders or self._members(use, holders) != [] or use.name.lower() in _MOCK_METHODS.split():
            return None
        members = (member for family in holders for key, member in family.members.items() if key[0] == use.kind)
        name = f"{short_name(holders[0].head.declaration.name)}::{'$' * (use.kind == 'property')}{use.name}"
        return self._report(use, name, use.kind, {member.declaration.name for member in members})

    def _report(self, use: Use, name: str, kind: str, known: Iterable[str]) -> UnknownName:
        return UnknownName(name, kind, self.path, use.line, nearest(short_name(use.name), known))

    def _members(self, use: Use, holders: list[FullType]) -> list[tuple[Member, FullType]] | None:
        """The members that a use may refer to. None if it may refer to a member whose source is not available."""
        key = key_of(use.kind, use.name)
        found = [(family.members[key], family) for family in holders if key in family.members]
        holders = [family for family in holders if key not in family.members]
        if any(family.may_have(use.kind, use.name) or not (use.exact or family.head.path) for family in holders):
            return None
        for family in holders:
            if family.head.declaration.kind == "trait":
                more = self._in_users(use, family)
            else:
                members = [] if use.exact else in_subtypes(self.package, family, key)
                more = None if members is None else [(member, family) for member in members]
            if more is None:
                return None
            found += more
        return found

    def _in_users(self, use: Use, trait: FullType) -> list[tuple[Member, FullType]] | None:
        for everywhere in (False, True):
            users = users_of(self.package, trait, everywhere)
            if (found := self._members(use, users) if users else None) != []:
                return found
        return []

    def _classes(self, use: Use) -> Classes:
        """The possible classes of a use's holder. Call chains can be long, so they are resolved without recursion."""
        needed, pending = set[int](), list(use.holder or ())
        while pending:
            if isinstance(index := pending.pop(), int) and index not in needed and index not in self._results:
                needed.add(index)
                pending += self.uses[index].holder or ()
        for index in sorted(needed):
            self._results[index] = self._result(self.uses[index])
        return _joined(self._results[part] if isinstance(part, int) else (part,) for part in use.holder or ())

    def _result(self, use: Use) -> Classes:
        if use.kind == "item":
            return _joined((name[:-2],) if name.endswith("[]") else None for name in self._classes(use) or ())
        if use.kind == "function":
            found = None if functions.is_standard(use) else functions.find_function(self.package, use)
            return result_classes(Member(found, found.declaration), "") if found else None
        if use.kind == "narrowing":
            tested = full_type(self.package, (self.path, use.name))
            whole = tested and tested.head.declaration.kind != "interface"
            return (use.name,) if whole else _joined([self._classes(use), (use.name,)])
        if use.kind == "attributes":
            return None if self.holders(use) else (f"{_REFLECTED}{use.name}[]",)
        if use.kind == "computed":
            return _joined(classes_of_any_method(family, int(use.name)) for family in self.holders(use))
        if use.name == "newInstance" and (held := self._classes(use)) and all(_REFLECTED in name for name in held):
            return tuple(name.removeprefix(_REFLECTED) for name in held)
        use = use._replace(kind="method") if use.kind == "invocation" else use
        members = self._members(use, self.holders(use)) or ()
        return _joined(self._member_classes(member, family) for member, family in members)

    def _member_classes(self, member: Member, family: FullType) -> Classes:
        """The classes that a member yields. If it is untyped, they are inferred from its returns or assignments."""
        owner, declared = member
        given = result_classes(member, family.head.declaration.name)
        if given is not None or not owner.path or self._depth >= _DEEPEST:
            return given
        if declared.kind == "method" and not declared.type and not declared.tagged("return"):
            return self._stored_classes([owner.path], {owner.declaration.name.lower()}, declared.name)
        if declared.kind == "property" and declared.visibility != "public" and "static" not in declared.modifiers:
            kin = (each.owner.path for each in family.members.values() if declared.visibility == "protected")
            return self._stored_classes([owner.path, family.head.path, *kin], family.ancestors, f"${declared.name}")
        return None

    def _stored_classes(self, paths: list[str], classes: Set[str], member: str) -> Classes:
        stored = []
        for path in filter(None, dict.fromkeys(paths)):
            usage = _file_uses(self.package, path, self._depth + 1)
            for use in usage.uses:
                home, _, name = use.name.partition("::")
                if use.kind == "storing" and name == member and home.lower() in classes and use.holder != ():
                    stored.append(usage._classes(use))
        return _joined(stored)


@derived
def _file_uses(package: PackageView, path: str, depth: int) -> FileUses:
    return FileUses(package, path, depth)


def _joined(groups: Iterable[Classes]) -> Classes:
    listed = list(groups)
    return None if None in listed else tuple(dict.fromkeys(name for group in listed for name in group or ())) or None
