"""Checks whether a Composer package works with one version of a sibling. Text searches pick the files to parse."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from audit.formats import paths
from audit.formats.text import decode_text
from audit.languages.php.autoload import Key, expected_paths, facts_of, key_of, namespaces_of, reachable, supplied
from audit.languages.php.facts import KEYWORD_TYPES, Declaration, short_name
from audit.languages.php.lineage import built_in_types, lineage
from audit.languages.php.mentions import mentions, needed_names, probed, read_probed
from audit.languages.php.names.uses import Use, read_uses
from audit.languages.sibling_uses import Mismatch, SiblingUses, shipped_code
from audit.views.derived import derived
from audit.views.package import PackageView, WorkspaceView

_MEMBER_KINDS = {"method": "method", "constant": "const", "property": "property"}
_LONGEST_CHAIN = 6


class _Outline(NamedTuple):
    """What a text search finds in a file."""

    members: frozenset[str]
    abstract: frozenset[str]
    bases: frozenset[str]
    is_concrete: bool


def _read_outline(data: bytes) -> _Outline:
    text = decode_text(data)
    members = re.findall(r"(?:function &?|const (?:\w++ (?=\w))?|case |public [\w ?|\\]*+\$)(\w++)", text)
    abstract = re.findall(r"function &?(\w++)\s*+\([^{;]*+;", text)
    is_concrete = not re.search(r"\n[^\S\n]*+(?:interface|abstract (?:readonly )?class) ", f"\n{text}")
    return _Outline(frozenset(members), frozenset(abstract), _read_bases(data), is_concrete)


def _read_bases(data: bytes) -> frozenset[str]:
    text = decode_text(data)
    lists = (found for word in ("extends", "implements") for found in re.findall(rf"{word}\s([\w\s,\\]++)\{{", text))
    return frozenset(re.findall(r"\w++", " ".join(lists)))


@derived
def _outline(package: PackageView, name: str) -> _Outline | None:
    path = next(filter(package.tree.is_file, expected_paths(package, name)), None)
    return package.tree.facts(_read_outline, path) if path else None


@derived
def _mentioned(package: PackageView, sibling: PackageView) -> dict[str, list[str]]:
    """The names in the sibling's namespaces that the package mentions and does not declare itself."""
    prefixes = namespaces_of(sibling)
    inside = (name for name in mentions(package) if name.startswith(prefixes))
    own = package.tree.is_file
    return {name: mentions(package)[name] for name in inside if not any(map(own, expected_paths(package, name)))}


def mismatches(package: PackageView, sibling: PackageView, others: Sequence[PackageView]) -> Iterator[Mismatch]:
    mentioned, absent, lacking = _mentioned(package, sibling), set[str](), set[str]()
    implementers = set[str]()
    for name, files in mentioned.items():
        if (outline := _outline(sibling, name)) is None:
            absent.update(files if _may_be_missing(package, sibling, others, name) else ())
            continue
        for other in filter(None, (_outline(other, name) for other in others)):
            lacking |= other.members - outline.members
        if not outline.is_concrete:
            implementers.update(path for path in files if _may_fall_short(package, sibling, path, name, outline))
    for path in sorted(implementers):
        yield from _unimplemented(package, sibling, path)
    accesses = re.compile(rf"(?:->|::)\$?({'|'.join(sorted(lacking))})\b".encode())
    for path in sorted({path for files in mentioned.values() for path in files} if lacking else absent):
        found = accesses.finditer(package.tree.read(path)) if lacking else ()
        accessed = not all(_is_plainly_there(package, sibling, access) for access in found)
        if (accessed or path in absent) and not _adapts(package, sibling, path):
            yield from _missing_names(package, sibling, others, path) if path in absent else ()
            yield from _missing_members(package, sibling, others, path, lacking) if accessed else ()


def _is_plainly_there(package: PackageView, sibling: PackageView, access: re.Match[bytes]) -> bool:
    """Whether this is a static access to a class that has the member, or that neither package declares."""
    source = access.string
    before = source[max(access.start() - 100, 0) : access.start()]
    if not access[0].startswith(b"::") or not (short := re.search(rb"[ (]([A-Z]\w*+|parent)\Z", before)):
        return False

    def has_it(written: bytes) -> bool:
        if (name := _full_name(source, written)) is None:
            return False
        if outline := _outline(sibling, name) or _outline(package, name):
            return access[1].decode() in outline.members
        is_imported = name.encode() in source
        return is_imported and not any(expected_paths(sibling, name)) and not any(expected_paths(package, name))

    classes = re.findall(rb"(?i)(?<!@)\bextends\b\s*+([\w\\]*+)", source) if short[1] == b"parent" else [short[1]]
    return bool(classes) and all(map(has_it, classes))


def _full_name(source: bytes, short: bytes) -> str | None:
    """The class that a name stands for, if a plain import or the file's one namespace says so."""
    if not short.isalnum():
        return None
    statements: list[bytes] = re.findall(rb"\buse\s([^;]{1,999}+);", source)
    imports = [words.split() for words in statements if short.lower() in words.lower()]
    for name, *alias in imports:
        if (alias == [b"as", short] or (not alias and name.endswith(b"\\" + short))) and b"," not in name:
            return name.lstrip(b"\\").decode(errors="replace")
    namespaces: list[bytes] = re.findall(rb"\nnamespace ([\w\\]++);", source)
    return (namespaces[0] + b"\\" + short).decode() if len(namespaces) == 1 and not imports else None


def _adapts(package: PackageView, sibling: PackageView, path: str) -> bool:
    """Whether a file checks for a class of the sibling, and so may pick its code by the installed version."""
    words = package.tree.facts(read_probed, path)
    return any(short_name(name) in words and path in files for name, files in _mentioned(package, sibling).items())


def _may_be_missing(package: PackageView, sibling: PackageView, others: Sequence[PackageView], name: str) -> bool:
    """Whether a mention without a file is worth parsing for. It may be a class, a function or a namespace."""
    if supplied(sibling, "function", name):
        return False
    folders = (path.removesuffix(".php") for path in expected_paths(sibling, name))
    kinds = ("type", "function")
    return any(map(sibling.tree.is_folder, folders)) or any(_lacks(package, sibling, others, k, name) for k in kinds)


def _missing_names(
    package: PackageView, sibling: PackageView, others: Sequence[PackageView], path: str
) -> Iterator[Mismatch]:
    for use in needed_names(package, path):
        if _lacks(package, sibling, others, "type" if use.kind == "class" else "function", use.name):
            yield Mismatch(use.name, path, use.line)


def _lacks(package: PackageView, sibling: PackageView, others: Sequence[PackageView], kind: str, name: str) -> bool:
    if not any(expected_paths(sibling, name)) or _outline(sibling, name):
        return False
    is_its_own = any(supplied(other, kind, name) for other in others)
    if not is_its_own and (kind != "type" or not _could_only_be_in(package, sibling, name)):
        return False
    return not reachable(sibling, kind, name) and not supplied(package, kind, name)


def _could_only_be_in(package: PackageView, sibling: PackageView, name: str) -> bool:
    """Whether the sibling has the namespace's folder, and no other package is likely to add classes to it."""
    if not any(sibling.tree.is_folder(paths.parent(path)) for path in expected_paths(sibling, name)):
        return False
    vendor = sibling.name.partition("/")[0] + "/"
    needs = (need for one in (package, sibling) if one.manifest for need in one.manifest.needs)
    if any(need.startswith(vendor) and not package.workspace.named("composer", need) for need in needs):
        return False
    return not _has_file(package.workspace, name)


@derived
def _has_file(workspace: WorkspaceView, name: str) -> bool:
    return any(one.tree.is_file(path) for one in workspace.packages for path in expected_paths(one, name))


class _Type(NamedTuple):
    members: dict[Key, Declaration]
    required: dict[Key, str]
    """The sibling's abstract members that nothing implements, each with its type and name."""
    unknown: set[str]
    """The roles (class, interface or trait) of the ancestors whose source is not at hand."""


@derived
def _type(package: PackageView, sibling: PackageView, name: str) -> _Type:
    """A type of either package with all its members, when that version of the sibling is installed."""
    found, line, abstract = _Type({}, {}, set()), [("class", name)], dict[Key, str]()
    for role, each in line:
        members: list[Declaration] = []
        if own := supplied(package, "type", each):
            declared = own[0].declared
            if len(own) > 1 or not isinstance(declared, Declaration) or facts_of(package, own[0].path).unread_line:
                found.unknown.add(role)
                continue
            members += declared.members
            members += (Declaration("method", rule.alias, 0) for rule in declared.trait_rules if rule.alias)
            bases = (("trait", declared.traits), (declared.kind, declared.extends), ("interface", declared.implements))
            line += [(kind, base) for kind, names in bases for base in names if (kind, base) not in line]
        elif (each.lower() in built_in_types() or supplied(sibling, "type", each)) and (base := lineage(sibling, each)):
            declared = base.declared
            members += (member.declared for member in base.members.values())
            found.unknown.update(kind for kind, _ in base.unknown)
            for key, member in base.members.items():
                if member.path and "abstract" in member.declared.modifiers:
                    abstract.setdefault(key, f"{member.owner.name}::{member.declared.name}()")
        else:
            found.unknown.add(role)
            continue
        if declared.tagged("method", "mixin", "property", "property-read"):
            found.unknown.add("interface")
        for one in members:
            if key_of(one) not in found.members or "abstract" in found.members[key_of(one)].modifiers:
                found.members[key_of(one)] = one
    found.required.update((key, label) for key, label in abstract.items() if "abstract" in found.members[key].modifiers)
    return found


def _may_fall_short(package: PackageView, sibling: PackageView, path: str, name: str, contract: _Outline) -> bool:
    bases = package.tree.facts(_read_bases, path)
    if not bases or (short_name(name) not in bases and f"{name} as ".encode() not in package.tree.read(path)):
        return False
    own = package.tree.facts(_read_outline, path)
    if not (contract.bases and own.is_concrete):
        return bool(contract.bases or contract.abstract - own.members)
    # Parsing the contract once is cheaper than parsing each of the classes that implement it.
    declared = {member.lower() for member in own.members}
    return any(member not in declared for _, member in _type(package, sibling, name).required)


def _unimplemented(package: PackageView, sibling: PackageView, path: str) -> Iterator[Mismatch]:
    for declared in facts_of(package, path).declarations:
        if declared.kind in ("class", "enum", "interface"):
            for place, subtype in _concrete_subtypes(package, path, declared):
                whole = _type(package, sibling, subtype.name)
                for (kind, _), label in whole.required.items() if whole.unknown <= {"interface"} else ():
                    if kind == "method":
                        yield Mismatch(label, place, subtype.line, short_name(subtype.name))


def _concrete_subtypes(package: PackageView, path: str, declared: Declaration) -> Iterator[tuple[str, Declaration]]:
    """The type itself if it can be instantiated, and else the package's nearest subtypes that can."""
    line = [(path, declared)]
    for place, each in line:
        if each.kind != "interface" and "abstract" not in each.modifiers:
            yield place, each
            continue
        for other in _files_by_base(package).get(short_name(each.name), ()):
            types = facts_of(package, other).declarations
            heirs = ((other, one) for one in types if each.name in (*one.extends, *one.implements))
            line += [heir for heir in heirs if heir not in line]


@derived
def _files_by_base(package: PackageView) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path, bases in package.tree.survey(_read_bases, shipped_code(package)):
        for base in bases if isinstance(bases, frozenset) else ():
            found.setdefault(base, []).append(path)
    return found


def _missing_members(
    package: PackageView, sibling: PackageView, others: Sequence[PackageView], path: str, words: set[str]
) -> Iterator[Mismatch]:
    """The members that a file uses and that only other versions of the sibling have."""
    uses = package.tree.facts(read_uses, path)
    for use in uses:
        if use.kind not in _MEMBER_KINDS or use.name not in words or use.probed:
            continue
        if (holder := _holder(package, sibling, uses, use)) is None:
            continue
        whole, key = _type(package, sibling, holder), _key(use)
        is_open = whole.unknown or any(("method", magic) in whole.members for magic in ("__call", "__callstatic"))
        if is_open or key in whole.members or (use.kind == "property" and ("method", "__get") in whole.members):
            continue
        if any(key in _type(package, other, holder).members for other in others) and use.name not in probed(package):
            member = {"method": "{}()", "property": "${}"}.get(use.kind, "{}").format(use.name)
            yield Mismatch(f"{holder}::{member}", path, use.line)


def _key(use: Use) -> Key:
    return _MEMBER_KINDS[use.kind], use.name.lower() if use.kind == "method" else use.name


def _holder(package: PackageView, sibling: PackageView, uses: Sequence[Use], use: Use, depth: int = 0) -> str | None:
    """The one class on which a member is accessed, following the declared types along a chain of calls."""
    if not use.holder or len(use.holder) > 1 or depth > _LONGEST_CHAIN:
        return None
    if isinstance(source := use.holder[0], str):
        return source
    inner = uses[source]
    if inner.kind not in _MEMBER_KINDS or (outer := _holder(package, sibling, uses, inner, depth + 1)) is None:
        return None
    member = _type(package, sibling, outer).members.get(_key(inner))
    names = [name for choice in member.type for name in choice if name != "null"] if member else []
    if names in (["self"], ["static"]):
        return outer
    return names[0] if len(names) == 1 and names[0] not in KEYWORD_TYPES else None


def uses_name(package: PackageView, sibling: PackageView, subject: str) -> bool:
    name, _, member = subject.partition(" is ")[0].removesuffix("()").partition("::")
    short, word = re.escape(short_name(name)), re.escape(member.lstrip("$"))
    if member == "__construct":
        wanted = rf"\b(?:new|extends) {short}\b"
    elif member:
        wanted = rf"(?s)(?:->|\b{short}::\$?){word}\b|(?:extends|implements) [^{{]*\b{short}\b.*\b{word}\b"
    else:
        wanted = rf"\b{short}\b"
    pattern = re.compile(wanted.encode())
    # An import alone uses nothing.
    texts = (package.tree.read(path).replace(f"use {name};".encode(), b"") for path in mentions(package).get(name, ()))
    return any(map(pattern.search, texts))


PART = SiblingUses(mismatches, uses_name)
