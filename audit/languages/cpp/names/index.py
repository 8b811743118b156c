"""An index of the C and C++ files in one snapshot. A file is parsed only when a name in it is looked up."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from audit.formats import paths
from audit.git.snapshot import Snapshot
from audit.languages.cpp.declarations import Declaration, Declared, declared_in, read_declared
from audit.languages.cpp.declarators import Type
from audit.languages.cpp.expansion import Expansion
from audit.languages.cpp.tokens import Macro, Vocabulary, read_vocabulary, read_words
from audit.languages.syntax import dialect_of
from audit.model import Unverified
from audit.views.derived import anything, derived

_FRAGMENTS = (".inc", ".def", ".tbl", ".x", ".m")
_BUILD_FILE = (
    r"(?i)(?:^|/)(?:CMakeLists\.txt|CMake\w*\.json|(?:GNU)?Makefile[^/]*|meson\.build|BUILD|SCons\w+|SCsub|\.gitmodules"
    r"|(?:premake\d|xmake)\.lua|conanfile\.\w+|vcpkg\.json)$|\.(?:cmake|in|cmakein|mk|am|ac|bazel|bzl|gni?|gypi?|pr[io]"
    r"|vcxproj|props|proto|fbs|y|yy|l|ll)$"
)


@derived
def index_of(tree: Snapshot, base: Snapshot | None) -> "Index":
    return Index(tree, None if base is None else index_of(base, None))


class Index:
    def __init__(self, tree: Snapshot, base: "Index | None") -> None:
        anything()
        self.tree, self.base = tree, base
        self.files: dict[str, Vocabulary] = {}
        self.unread: list[Unverified] = []
        code = (path for path in tree.under("") if dialect_of(path) == "cpp" or path.endswith(_FRAGMENTS))
        for path, found in tree.survey(read_vocabulary, code):
            if isinstance(found, Unverified):
                self.unread.append(found)
            else:
                self.files[path] = found

    @cached_property
    def included(self) -> set[str]:
        return {include.target for file in self.files.values() for include in file.includes}

    @cached_property
    def build_words(self) -> frozenset[str]:
        """The identifiers in build files and templates, any of which the build may define or generate."""
        found = self.tree.survey(read_words, filter(re.compile(_BUILD_FILE).search, self.tree.under("")))
        return frozenset[str]().union(*(words for _, words in found if not isinstance(words, Unverified)))

    @derived
    def holding(self, word: str) -> Sequence[str]:
        return [path for path, file in self.files.items() if word in file.words]

    @derived
    def declared(self, path: str) -> Declared:
        return self.tree.facts(read_declared, path)

    def declarations(self, name: str) -> Iterator[Declaration]:
        return (found for path in self.holding(name) for found in self.declared(path).names.get(name, ()))

    @derived
    def declares(self, name: str, path: str) -> bool:
        """Whether a name is declared in this file, non-locally in another file, or in a build file."""
        return (
            name in self.declared(path).names
            or any(not found.local for found in self.declarations(name))
            or name in self.build_words
        )

    @derived
    def scope(self, name: str) -> Type | None:
        """The bases or alias targets of the classes, aliases and namespaces with this name. None if there are none."""
        found = [scopes[name] for path in self.holding(name) if name in (scopes := self.declared(path).scopes)]
        return tuple({word for parts in found for word in parts}) if found else None

    @cached_property
    def _bodies(self) -> dict[str, frozenset[str]]:
        bodies: dict[str, frozenset[str]] = {}
        for name, body in (macro for file in self.files.values() for macro in file.macros.items()):
            bodies[name] = body | bodies[name] if name in bodies else body
        return bodies

    @derived
    def macros(self, name: str) -> Sequence[Macro]:
        files = self.holding(name) if name in self._bodies else ()
        defining = (path for path in files if name in self.files[path].macros)
        return [macro for path in defining for macro in self.declared(path).macros if macro.name == name]

    @derived
    def _calls_leading_to(self, token: str) -> set[tuple[str, ...]]:
        """The calls of macros whose expansion may involve a token."""
        leading, fresh = {token}, {token}
        while fresh := {name for name, body in self._bodies.items() if not body.isdisjoint(fresh)} - leading:
            leading |= fresh
        files = (path for path, file in self.files.items() if not leading.isdisjoint(file.words))
        calls = (call for path in files for call in self.declared(path).invocations)
        return {call for call in calls if call[0] in self._bodies and not leading.isdisjoint(call)}

    @derived
    def made_by(self, call: tuple[str, ...]) -> tuple[set[str], set[str]]:
        """The names that a macro call pastes or declares, and the words that it passes to `#` or `##`."""
        expansion = Expansion(self.macros)
        return declared_in(expansion.of(call)) | expansion.pasted, expansion.spelled

    @derived
    def is_made_by_macro(self, name: str) -> bool:
        pasting = (
            call for call in self._calls_leading_to("##") if any(t in name or t in self._bodies for t in call[2:])
        )
        return any(name in self.made_by(call)[0] for call in (*self._calls_leading_to(name), *pasting))

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in (*self.tree.files, *self.tree.links):
            found.setdefault(paths.basename(path).lower(), []).append(path)
        return found

    @derived
    def headers(self, folder: str, target: str) -> Sequence[str]:
        """The files that an `#include` in a folder may refer to, under any include path."""
        target = target.replace("\\", "/")
        named = self._by_file_name.get(paths.basename(target).lower(), [])
        if (beside := paths.join(folder, target)) in named:
            return [beside]
        ending = "/" + re.sub(r"^(?:\.\.?/)+", "", target).lower()
        return [path for path in named if f"/{path.lower()}".endswith(ending)]
