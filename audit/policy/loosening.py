"""Lists the ways in which a new policy is looser than an old one. A change of unknown direction counts as looser."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from audit.formats.values import dig, items, strings, table
from audit.model import Package
from audit.policy.consent import keys_in
from audit.policy.key_tables import key_tables
from audit.policy.lessons import PATTERN_CHECK, SETTINGS, lessons_in
from audit.policy.settings import pattern_settings, selects, settings_for

_RANKS = {
    "level": ("off", "warning", "review", "error or warning", "error or review", "error"),
    "enforce": ("new", "touched", "always"),
}
_EXEMPTING = ("exclude", "ignore", "allow")
_EMPTY_MEANS_ALL = ("public-modules",)
# Psalm's level 1 is its strictest.
_STRICTER_WHEN_LOWER = ("errorLevel", "max-")
_NAMING_KEYS = {"gates": "name", "lessons": "id"}
_COMPARED_SEPARATELY = {
    "extends",
    "invariants",
    "overrides",
    "waivers",
    "approval",
    "workspace",
    "owners",
    "keys",
    *_NAMING_KEYS,
}


def loosenings(
    old: Mapping[str, Any], new: Mapping[str, Any], defaults: Mapping[str, dict[str, Any]], packages: Iterable[Package]
) -> list[str]:
    """One phrase per loosening. `defaults` maps each invariant to its built-in level, rollout and options."""
    found = [*_keys(old, new), *_invariants(old, new, defaults, packages)]
    for name in sorted({*table(old, "workspace"), *table(new, "workspace")}):
        before, after = dig(old, "workspace", name), dig(new, "workspace", name)
        if name in ("include", "exclude"):
            found += _option(f"workspace.{name}", name, before or [], after or [])
        elif name == "repositories":
            # One more repository only puts more under the rules.
            kept = {folder: dig(after, folder) for folder in before or ()}
            found += _differences("workspace.repositories", before, kept)
        else:
            found += _differences(f"workspace.{name}", before, after)
    found += _option("owners.dependencies", "", *(strings(policy, "owners", "dependencies") for policy in (old, new)))
    for section, key in _NAMING_KEYS.items():
        remaining = _entries(new, section)
        lost = (entry for entry in _entries(old, section) if entry not in remaining)
        found += [f"edits or removes {_shown(entry.get(key))} in {section}" for entry in lost]
    for entry in key_tables(old):
        if not any(other.is_as_strict_as(entry) for other in key_tables(new)):
            found.append(f"removes or widens the keys of {', '.join(entry.calls)}")
    for section in sorted({*old, *new} - _COMPARED_SEPARATELY):
        found += _differences(section, old.get(section), new.get(section))
    return found


def _entries(policy: Mapping[str, Any], section: str) -> list[dict[str, Any]]:
    """The entries of a section, without a lesson's level and rollout, which are compared by their effect."""
    return [{key: entry[key] for key in entry if key not in SETTINGS} for entry in items(policy, section)]


def _keys(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for verb, having, lacking in (("adds", new, old), ("removes", old, new)):
        for name, key in table(having, "owners", "keys").items():
            # Adding keys to a policy that had none only makes it stricter.
            if keys_in(old) and not keys_in({"owners": {"keys": {name: key}}}) <= keys_in(lacking):
                yield f"{verb} the owner key {name}"


def _invariants(
    old: Mapping[str, Any], new: Mapping[str, Any], defaults: Mapping[str, dict[str, Any]], packages: Iterable[Package]
) -> Iterator[str]:
    # Each glob is also tried as a package, to cover packages that do not exist yet.
    globs = [glob for policy in (old, new) for override in items(policy, "overrides") for glob in override["packages"]]
    globs += [glob for policy in (old, new) for one in lessons_in(policy) if one.settings for glob in one.packages]
    probes = [Package("package", name, name, None, None, False) for name in ("\0", *globs)]
    seen = set()
    for package in (*probes, *(packages if globs else ())):
        for label, invariant, *sides in _compared(old, new, package):
            if invariant not in defaults:
                continue
            was, now = (defaults[invariant] | settings for settings in sides)
            for key in was if was["level"] != "off" else ():
                for text in _option(f"{label}.{key}", key, was[key], now[key]):
                    if text not in seen:
                        seen.add(text)
                        yield text if package is probes[0] else f"{text} for {package.name}"


def _compared(
    old: Mapping[str, Any], new: Mapping[str, Any], package: Package
) -> Iterator[tuple[str, str, dict[str, Any], dict[str, Any]]]:
    """For each invariant and each pattern with settings of its own: a label, the invariant, the old and the new."""
    before, after = settings_for(old, package), settings_for(new, package)
    for name in sorted({*before, *after}):
        yield name, name, before.get(name, {}), after.get(name, {})
    successors = {lesson.id: lesson for lesson in lessons_in(new)}
    for was in lessons_in(old):
        now = successors.get(was.id)
        if now and was.pattern and (was.settings or now.settings) and selects(was.packages or ["*"], package):
            yield was.id, PATTERN_CHECK, pattern_settings(old, package, was), pattern_settings(new, package, now)


def _option(label: str, key: str, old: Any, new: Any) -> list[str]:
    if old == new:
        return []
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return [text for name in old for text in _option(f"{label}.{name}", name, old[name], new.get(name))]
    if isinstance(old, list | tuple) and isinstance(new, list | tuple):
        if key.startswith(_EXEMPTING) or (key in _EMPTY_MEANS_ALL and not (old and new)):
            return [f"adds {_shown(item)} to {label}" for item in new if item not in old]
        return [f"removes {_shown(item)} from {label}" for item in old if item not in new]
    if key in _RANKS:
        stricter = _RANKS[key].index(new) > _RANKS[key].index(old)
        # That some findings had a lower level matters only beside `error`.
        old = old if new.startswith("error") else old.partition(" or ")[0]
    elif isinstance(old, int | float) and isinstance(new, int | float):
        stricter = (new > old) != key.startswith((*_STRICTER_WHEN_LOWER, *_EXEMPTING))
    else:
        stricter = old is None and key.startswith("min-")
    return [] if stricter else _differences(label, old, new)


def _differences(label: str, old: Any, new: Any) -> list[str]:
    if old == new:
        return []
    if isinstance(old, dict | None) and isinstance(new, dict | None):
        names = sorted({*(old or ()), *(new or ())})
        return [text for name in names for text in _differences(f"{label}.{name}", dig(old, name), dig(new, name))]
    if new is None:
        return [f"removes {label}"]
    # A URL may hold a credential, so the values are not shown.
    if "://" in _shown(old) + _shown(new):
        return [f"changes {label}"]
    return [f"sets {label} to {_shown(new)}" if old is None else f"changes {label} from {_shown(old)} to {_shown(new)}"]


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)
