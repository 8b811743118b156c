"""Finds code anywhere in the repository that still uses a Python declaration that the change removed."""

import re
from collections.abc import Iterable, Iterator, Sequence

from audit.formats import paths
from audit.languages.names import UnknownName
from audit.languages.python.names.classes import family_of
from audit.languages.python.names.codebase import imported, python_files
from audit.languages.python.names.elsewhere import text_in
from audit.languages.python.names.inference import inference_of
from audit.languages.python.names.lookup import Usage
from audit.languages.python.names.values import Class, Module
from audit.languages.python.program import read_near
from audit.languages.python.program.model import Program, Use
from audit.model import Unverified
from audit.views.edits import Edit, code_edits
from audit.views.package import PackageView
from audit.views.sources import audited_files

_Removed = dict[str, set[str]]
"""For each removed name, regular expressions that find its possible uses in other files."""


def _at_base(package: PackageView) -> PackageView:
    return package.base or package.base_repository.root


def _lines_with(package: PackageView, path: str, names: Iterable[str]) -> set[int]:
    text = text_in(package.tree, path)
    words = {word for name in names if (word := name.encode()) in text}
    shape = re.compile(rb"(?<!\w)(?:%b)(?!\w)" % b"|".join(map(re.escape, words)))
    lines = enumerate(text.split(b"\n"), 1) if words else ()
    return {number for number, line in lines for word in words if word in line and shape.search(line)}


def was_unknown(package: PackageView, path: str, use: Use, found: UnknownName) -> bool:
    """Whether the file used this undeclared name before the change. Such a name is not reported."""
    usage = Usage(_at_base(package), path, _lines_with(_at_base(package), path, use.words[-1:]))
    earlier = (usage.unknown(old) for old in usage.uses if old.term.text == use.term.text)
    return any(old and old.name == found.name for old in earlier)


def left_behind(package: PackageView, edits: Sequence[Edit]) -> Iterator[UnknownName | Unverified]:
    near: _Removed = {}
    far: _Removed = {}
    own: dict[str, set[str]] = {}
    for edit in edits:
        try:
            for name, pattern, in_siblings in _removals(package, edit):
                own.setdefault(edit.path, set()).add(name)
                near.setdefault(name, set()).add(pattern)
                far.setdefault(name, set()).add(in_siblings)
        except Unverified as unknown:
            yield unknown
    here, elsewhere = _searches(near), _searches(far)
    edited = {edit.path for edit in edits if edit.new_path and edit.path in own}
    for path in sorted({*edited, *(python_files(package.tree) if here else ())}):
        text = text_in(package.tree, path)
        names = {word.decode() for word, shape in here.items() if word in text and shape.search(text)}
        user = package.repository.owner(path) if names or path in own else None
        if user and user.folder and not paths.within(path, package.folder):
            names = {name for name in names if (shape := elsewhere.get(name.encode())) and shape.search(text)}
        if names := names.union(own.get(path, ())):
            try:
                yield from _uses_left(user, path, names) if user and path in audited_files(user) else ()
            except Unverified as unknown:
                yield unknown


def _searches(removed: _Removed) -> dict[bytes, re.Pattern[bytes]]:
    joined = {name: "|".join(sorted(patterns - {""})) for name, patterns in removed.items()}
    return {name.encode(): re.compile(pattern.encode()) for name, pattern in joined.items() if pattern}


def _removals(package: PackageView, edit: Edit) -> Iterator[tuple[str, str, str]]:
    """Each removed name, with a pattern for its uses in other files, and a narrower one for sibling packages."""
    if not edit.old_path or not (edit.removed or edit.old_path != edit.new_path):
        return
    place = edit.old_path.rpartition(".")[0].removesuffix("/__init__")
    stem = re.escape(paths.basename(place))
    if edit.old_path != edit.new_path:
        pattern = rf"(?:import|from)\s[^\n]*\b{stem}\b|\s{stem},|\.{stem}\."
        yield paths.basename(place), pattern, pattern
    if edit.old_path == edit.new_path:
        old = edit.old.facts(read_near, edit.path, _lost_lines(edit))
        new = inference_of(package).codebase.program(edit.path)
    else:
        old, new = inference_of(_at_base(package)).codebase.program(edit.old_path), None
    kept = set(_outline(new)) if new else set()
    for holder, name, kind in set(_outline(old)) - kept:
        # Other files cannot refer to the members of a class that is defined inside a function.
        kind = "function" if "()" in holder else kind
        if kind == "import":
            listed = rf"import (?:\*|\([^)]*\b{name}\b|[^\n]*\b{name}\b)"
            by_stem = rf"{stem}\.{name}\b|from [\w.]*\b{stem} {listed}"
            yield name, rf"{by_stem}|from \.+ {listed}", by_stem
        elif kind == "base":
            yield from (
                (member, rf"\.{member}\b", rf"\.{member}\b") for member in _members(package, edit.old_path, holder)
            )
        else:
            pattern = {"module": rf"{name}\b", "class": rf"\.{name}\b"}.get(kind, "")
            # The members of a private class have common names, and a sibling that uses the class imports it.
            owner = holder.rpartition(".")[2]
            yield name, pattern, owner if pattern and owner.startswith("_") else pattern
    if new and {star.text for star in old.stars} - {star.text for star in new.stars}:
        yield from ((word, "", "") for word in set(re.findall(r"\w+", edit.new_source.decode(errors="replace"))))


def _lost_lines(edit: Edit) -> tuple[int, ...]:
    """The old lines that were removed or indented in another way."""
    kept = set(edit.new_source.splitlines())
    lines = enumerate(edit.old_source.splitlines(), 1)
    return tuple(number for number, line in lines if number in edit.removed or line not in kept)


def _outline(program: Program) -> Iterator[tuple[str, str, str]]:
    """A (scope, name, kind) triple for each name that a file binds and for each base class that it lists."""
    labels: dict[int, str] = {}
    for key, scope in program.scopes.items():
        name = f"{scope.name}()" if scope.kind == "function" else scope.name
        labels[key] = label = f"{labels[scope.parent]}.{name}" if key else ""
        yield from ((label, name, scope.kind) for name in scope.fields)
        yield from ((label, base.spelling, "base") for base in scope.bases)
        for name, bindings in scope.bindings.items():
            passing = scope.kind == "module" and bindings[0].value.form in ("module", "imported")
            yield label, name, "import" if passing else scope.kind


def _members(package: PackageView, path: str, label: str) -> Iterator[str]:
    inference = inference_of(_at_base(package))
    for index, scope in inference.codebase.program(path).scopes.items():
        if scope.kind == "class" and label.endswith(f".{scope.name}"):
            inherited = family_of(inference, Class(path, index)).names - {*scope.bindings, *scope.fields}
            yield from (name for name in inherited if not name.endswith("__"))


def _uses_left(package: PackageView, path: str, names: set[str]) -> Iterator[UnknownName]:
    edit = next((edit for edit in code_edits(package) if edit.new_path == path), None)
    old_path = edit.old_path if edit else path
    if old_path is None:
        return
    usage = Usage(package, path, _lines_with(package, path, names).difference(edit.added if edit else ()))
    for use in usage.uses:
        if not names.isdisjoint(use.words):
            found = usage.unknown(use) or _lost_module(package, path, use)
            if found and not was_unknown(package, old_path, use, found):
                yield found._replace(left_behind=True)


def _lost_module(package: PackageView, path: str, use: Use) -> UnknownName | None:
    """Reports an import of a module that the change deleted, unless a dependency now has that name."""
    if use.term.form != "module":
        return None
    now, then = (inference_of(each).codebase for each in (package, _at_base(package)))
    was, name = imported(then, path, use.term.text), use.term.text
    if not isinstance(was, Module) or now.tree.is_file(was.path) or imported(now, path, name):
        return None
    moved_out = now.is_dependency(use.words[0]) or now.is_dependency(name.replace(".", "-"))
    return None if moved_out else UnknownName(then.name_of(was), "module", path, use.line)
