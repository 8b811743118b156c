"""A tool's settings files, with all that they extend or import, as one flat list of facts."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from audit.formats import paths
from audit.formats.documents import read_document
from audit.formats.text import decode_text
from audit.formats.values import dig
from audit.git.snapshot import Snapshot
from audit.languages.interface import language_of
from audit.languages.settings import SPREAD, Computed, ScriptSettings
from audit.languages.syntax import dialect_of
from audit.model import Unverified
from audit.tools.catalogue import tool_named
from audit.tools.index import summaries
from audit.tools.interface import Tool, ToolFile
from audit.tools.settings import Settings, layers, locate, parsed, settings_in
from audit.tools.terms import Fact, is_named
from audit.views.change import ChangeView
from audit.views.derived import derived
from audit.views.package import RepositoryView
from invariants.quality.tool_settings.leaves import leaves_of
from invariants.quality.tool_settings.statements import read_statements

CODE = "code"
"""The key of program code, which can only be compared as text."""
IGNORED_PATHS = "ignores"
"""The key of the lines of an ignore file."""
_SWITCH = {"true": "true", "yes": "true", "false": "false", "no": "false"}
_BASES = ("extends", "preset", "rule.ref")
_MOST_IMPORTS = 4
_NOT_A_TOPIC = {"eslint", "typescript", "report", "prefer", "require"}


@derived
def settings_facts(repository: RepositoryView, name: str, path: str) -> tuple[Fact, ...]:
    tool, found = tool_named(name), list[Fact]()
    for layer in layers(repository, name, path):
        # The invariant `baseline` counts the entries of a baseline that is written as code.
        if "baseline" in layer.path and layer.file.syntax == "script":
            continue
        folder = paths.parent(layer.path if tool.strictness.paths_from_each_file else path)
        own = list(_of_layer(repository, tool, layer, folder, "", 0))
        replaced = set() if tool.strictness.is_baseline else {(fact.key, fact.scope) for fact in own}
        found = [fact for fact in found if fact.computed or (fact.key, fact.scope) not in replaced] + own
    read = {fact.path for fact in found} | {layer.path for layer in layers(repository, name, path)}
    return (*found, *_called_code(repository, tool, path, read))


@derived
def files_behind(repository: RepositoryView, name: str, path: str) -> set[str]:
    """A settings file and every file from which it takes facts."""
    with suppress(Unverified):
        sources = {fact.path for fact in settings_facts(repository, name, path)}
        return sources | {layer.path for layer in layers(repository, name, path)}
    return {path}


def _of_layer(
    repository: RepositoryView, tool: Tool, layer: Settings, folder: str, prefix: str, depth: int
) -> Iterator[Fact]:
    tree, dialect = repository.tree, dialect_of(layer.path)
    if dialect and not language_of(dialect).part(ScriptSettings):
        for fact in (one for one in code_facts(tree, layer.path, everything=True) if one.value[:4] != "use "):
            parts = tool.terms.code_parts(fact.value) if tool.terms.code_parts else [(CODE, fact.value)]
            yield from (fact._replace(key=key, value=value) for key, value in parts)
        return
    if isinstance(layer.value, Computed):
        yield Fact(prefix or "extends", layer.value.text, "", folder, layer.path, (), True)
        return
    if dialect and not depth:
        # What a script does after building its value, such as `config.push(...)`, is not evaluated.
        effects = code_facts(tree, layer.path, everything=False)
        yield from (fact for fact in effects if not re.match(r"export|module|['\"]use|[\w$.\[\]'\" -]+=", fact.value))
    for leaf in leaves_of(layer, tool.name, whole=True):
        key = short_key(tool, ".".join(filter(None, (prefix, leaf.key)))).replace(SPREAD, "...") or "extends"
        if key == tool.extends:
            continue
        value = leaf.value
        name = value.source if isinstance(value, Computed) else value if key in _BASES and value[:1] == "." else ""
        if depth < _MOST_IMPORTS and name and (source := locate(repository, tool, paths.parent(layer.path), name)):
            inner = (
                prefix if key in _BASES else ".".join(filter(None, (prefix, leaf.key.removesuffix(SPREAD).rstrip("."))))
            )
            facts = _of_layer(repository, tool, parsed(tree, tool.name, source), folder, inner, depth + 1)
            yield from (fact._replace(scope=fact.scope or leaf.scope, imported=True) for fact in facts)
        elif isinstance(value, Computed):
            yield Fact(key, value.text, leaf.scope, folder, layer.path, leaf.place, True)
        else:
            yield from (Fact(key, one, leaf.scope, folder, layer.path, leaf.place) for one in split_values(tool, value))


def _called_code(repository: RepositoryView, tool: Tool, path: str, read: set[str]) -> Iterator[Fact]:
    """The code of the shared settings that a script imports and that could not be evaluated, such as a function."""
    for statement in code_facts(repository.tree, path, everything=True) if dialect_of(path) else ():
        for name in re.findall(r"(?:from|require\()'(\.[^']*(?:conf|shared|base|preset|rules)[^']*)'", statement.value):
            source = locate(repository, tool, paths.parent(path), name)
            if source and source not in read and dialect_of(source):
                yield from code_facts(repository.tree, source, everything=True)


def short_key(tool: Tool, key: str) -> str:
    """A key without the section of a shared file, and without `overrides`, which the fact's scope stands for."""
    sections = tool.strictness.sections
    return (re.sub(rf"^(?:{sections})(?:\.|$)", "", key) if sections else key).removeprefix("overrides.")


def split_values(tool: Tool, text: str) -> list[str]:
    """The items of a list that is written as one text."""
    parts = re.split(r"[,\n]" if tool.strictness.commas else r"\n", re.sub(r"(?m)^\s*#.*|\s#\s.*", "", text))
    return [_SWITCH.get(part.lower(), part) for part in map(str.strip, parts) if part] or ["''"]


def code_facts(tree: Snapshot, path: str, everything: bool) -> Iterator[Fact]:
    """A file's top-level statements. Without `everything`, definitions are left out."""
    for statement in tree.facts(read_statements, path, dialect_of(path) or ""):
        if everything or not statement.is_definition:
            yield Fact(CODE, statement.text, "", paths.parent(path), path, statement.line, True)


@derived
def other_facts(repository: RepositoryView, name: str, folder: str) -> tuple[Fact, ...]:
    """The facts in those of a tool's `other_files` that lie in one folder."""
    tool, tree, found = tool_named(name), repository.tree, list[Fact]()
    for file, syntax, section in tool.terms.other_files:
        if not tree.is_file(path := paths.join(folder, file)):
            continue
        if syntax == "lines":
            rows = enumerate(map(str.strip, decode_text(tree.read(path)).split("\n")), 1)
            found += (Fact(IGNORED_PATHS, row, "", folder, path, at) for at, row in rows if row and row[0] != "#")
            continue
        if syntax == "script" or syntax == "xml":
            layer = parsed(tree, name, path)
        else:
            layer = Settings(tree, path, ToolFile(file, syntax), tree.facts(read_document, path, syntax).value)
        if section:
            layer = layer._replace(value=dig(layer.value, *section))
        for fact in _of_layer(repository, tool, layer, folder, "".join(section[-1:]), 0) if layer.value else ():
            found.append(fact if isinstance(fact.place, int) else fact._replace(place=(*section, *fact.place)))
    is_alone = not tool.files or not settings_in(tree, name, folder)
    return tuple(fact._replace(imported=is_alone) for fact in found)


def may_lose_nothing(tool: Tool, key: str, old: Sequence[Fact], new: Sequence[Fact], change: ChangeView) -> bool:
    """Whether a rule that is switched off may run under another name or tool, or is not known to have run before."""
    had, has = ({fact.value for fact in side if fact.key == "extends"} for side in (old, new))
    is_new = bool(has - had) and all(fact.key != key for fact in old)
    kept = {fact.said for fact in new if fact.key == key}
    was_unknown = any(fact.key == key and fact.computed and fact.said not in kept for fact in old)
    may_run = is_new or was_unknown or _is_in_no_preset(key, had, old) or has_successor(key, old, new)
    return is_named(key, tool.terms.rules) and (may_run or may_be_handed_over(tool, key, change))


def _is_in_no_preset(key: str, presets: set[str], old: Sequence[Fact]) -> bool:
    """Whether a rule was not set, and all presets are those of other plugins, as `plugin:import/errors` is."""
    plugins = [re.fullmatch(r"plugin:(.+)/[^/]+", preset) for preset in presets - {"prettier"}]
    if not plugins or any(fact.key == key for fact in old):
        return False
    return all(plugin and f".{plugin[1]}/" not in key for plugin in plugins)


def may_be_handed_over(tool: Tool, key: str, change: ChangeView) -> bool:
    """Whether another checker's settings gain a word of a rule's name, such as `sortImports` for `import/order`."""
    rule = key.removesuffix(".level").rpartition(".")[2]
    words = {word.lower().removesuffix("s") for word in re.findall("[A-Za-z][a-z]{3,}", rule)} - _NOT_A_TOPIC
    others = {one.name for one in summaries().values() if one.ecosystem == tool.ecosystem} - {tool.name}
    for path in change.paths:
        name = re.match(r"\.?([a-z]+?)(?:rc\b|\.config\.|\.(?:jsonc?|toml)$)", paths.basename(path))
        if name and name[1] in others:
            old, new = (
                decode_text(tree.read(path)).lower() if tree.is_file(path) else "" for tree in (change.old, change.new)
            )
            if any(new.count(word) > old.count(word) for word in words):
                return True
    return False


def has_successor(key: str, old: Sequence[Fact], new: Sequence[Fact]) -> bool:
    """Whether a plugin's rule of the same name has become an error, as `@typescript-eslint/semi` takes over `semi`."""
    ending, stated = "/" + re.split(r"[./]", key)[-1], {fact.key for fact in old}
    return any(one.key.endswith(ending) and one.key not in stated and one.value in ("error", "2") for one in new)


def line_of(tree: Snapshot, tool: Tool, fact: Fact) -> int | None:
    if isinstance(fact.place, int):
        return fact.place or None
    with suppress(Unverified):
        return parsed(tree, tool.name, fact.path).line(*fact.place) if tree.is_file(fact.path) else None
    return None
