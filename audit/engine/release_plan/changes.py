"""What has changed for a package's users since a release."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from audit.ecosystems.archive import Packer
from audit.ecosystems.published import published_dependencies
from audit.engine.release_plan.numbers import Step
from audit.engine.release_plan.siblings import dependents
from audit.formats import paths
from audit.formats.values import dig
from audit.languages.public_api import Break, PublicModules, public_api_of, require_readable_manifest
from audit.languages.sibling_uses import sibling_uses_of
from audit.model import Skipped, Unverified
from audit.views.derived import derived
from audit.views.package import PackageView
from audit.views.sources import is_shipped
from audit.views.touch import changes_by_folder, is_source

_MOST_NAMED = 3


def some(names: Sequence[str], separator: str = ", ") -> str:
    more = len(names) - _MOST_NAMED
    return separator.join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def shipped_changes(old: PackageView, new: PackageView) -> Iterator[str]:
    """What differs for users between two states of a package: files, settings in the manifest, and requirements."""
    if files := _changed_files(old, new):
        yield f"changed: {some(files)}"
    was, now = _installed_settings(old), _installed_settings(new)
    if keys := [key for key in now if was.get(key) != now[key]]:
        yield f"changed in the manifest: {some(keys)}"
    before, after = (
        {(one.name, one.constraint, one.group) for one in published_dependencies(view)} for view in (old, new)
    )
    if before != after:
        yield f"changed requirements: {some(sorted({name for name, *_ in before ^ after}))}"


def _installed_settings(package: PackageView) -> dict[str, Any]:
    manifest, ecosystem = package.manifest, package.ecosystem
    if not manifest or not ecosystem or manifest.fault or paths.basename(manifest.path) != ecosystem.manifests[0]:
        return {}
    keys = ecosystem.installed_keys
    data = package.document(manifest.path, ecosystem.manifest_syntax).value if keys else {}

    def value(key: str) -> Any:
        found = dig(data, *key.split("."))
        if isinstance(found, dict):
            return {name: one for name, one in found.items() if f"!{key}.{name}" not in keys} or None
        return found

    return {key: value(key) for key in keys if not key.startswith("!")}


def _changed_files(old: PackageView, new: PackageView) -> list[str]:
    change = new.repository.since(old.repository)
    touched = {
        paths.relative(path, view.folder)
        for view in (old, new)
        for path in changes_by_folder(view.repository, change).get(view.folder, ())
    }
    return [
        inner
        for inner in sorted(touched)
        if is_source(inner) and old.tree.blob(old.path(inner)) != new.tree.blob(new.path(inner))
        if _ships(new, inner) or _ships(old, inner)
    ]


def _ships(package: PackageView, inner: str) -> bool:
    return is_shipped(package, package.path(inner)) or ("/" in inner and inner in _served_with_the_tag(package))


@derived
def _served_with_the_tag(package: PackageView) -> set[str]:
    """Where a tag is the release, users also get folders that the manifest does not name: settings, views and so on."""
    packer = package.ecosystem.part(Packer) if package.ecosystem and package.ecosystem.publishes_tags else None
    return {path for archive in packer.archives(package) for path in archive.files} if packer else set()


def api_change(old: PackageView, new: PackageView) -> tuple[Step, list[str], list[str]]:
    """The size of the change to the public API, the reasons, and the causes for which it may be larger."""
    settings = new.workspace.policy.settings(new.identity).get("breaking-change", {})
    public = PublicModules(tuple(settings.get("public-modules", ())))
    try:
        api = public_api_of(new)
        require_readable_manifest(old)
        found = list(api.breaks(old, new, public))
    except Skipped as reason:
        return Step.PATCH, [f"the API was not compared: {reason}"], []
    except Unverified as cause:
        return Step.PATCH, [], [str(cause)]
    if breaks := [one.message for one in found if isinstance(one, Break) and not one.doubt] or _new_duties(old, new):
        return Step.MAJOR, [f"breaks the API: {some(breaks, '; ')}"], []
    doubts = [str(one) for one in found if isinstance(one, Unverified)]
    internal = [one.message for one in found if isinstance(one, Break)]
    reasons = [f"changes what is probably internal: {some(internal, '; ')}"] if internal else []
    with suppress(Skipped, Unverified):
        # The API has grown by whatever would break on the way back.
        added = [one.subject for one in api.breaks(new, old, public) if not isinstance(one, Unverified)]
        if added := added or list(api.with_new_parameters(old, new, public)):
            return Step.MINOR, [f"new API: {some(list(dict.fromkeys(added)))}", *reasons], doubts
    return Step.PATCH, reasons, doubts


def _new_duties(old: PackageView, new: PackageView) -> list[str]:
    """A type that may be plain data can gain members, unless the last release of a dependent implements it."""
    part, duties = sibling_uses_of(new), list[str]()
    if part is None or not (users := dependents(new.workspace).get(new)):
        return []
    with suppress(Unverified):
        edited = (path for path in new.files if new.tree.blob(path) != old.tree.blob(path))
        if not any(part.loose_duties(new, path) - part.loose_duties(old, path) for path in edited):
            return []
    for user in users:
        with suppress(Skipped, Unverified):
            if (then := user.released) and (now := list(part.mismatches(then, new, [old]))):
                before = set(part.mismatches(then, old, [new]))
                lacking = (one for one in now if one.implementer and one not in before)
                duties += [f"{one.name} must now be implemented by {one.implementer} in {user.name}" for one in lacking]
    return duties
