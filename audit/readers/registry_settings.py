"""The registries that a package manager's settings name, in the order in which it asks them."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from audit.listings import USUAL_REGISTRY
from audit.readers.text import decode_text
from audit.readers.values import dig, items, string, strings, table

_PACKAGIST = ("packagist", "packagist.org")


def composer_repositories(settings: Any) -> list[Any]:
    """The entries of `repositories`, which is a list or an object."""
    listed = dig(settings, "repositories")
    if isinstance(listed, dict):
        return [entry or {key: False} for key, entry in listed.items()]
    return listed if isinstance(listed, list) else []


def composer_registries(settings: Any, name: str) -> tuple[str, ...]:
    entries = composer_repositories(settings)
    urls = [
        url
        for entry in entries
        if dig(entry, "type") == "composer"
        and (url := string(entry, "url"))
        and any(fnmatchcase(name, glob) for glob in strings(entry, "only") or ["*"])
        and not any(fnmatchcase(name, glob) for glob in strings(entry, "exclude"))
    ]
    replaced = any(key in table(settings, "repositories") for key in _PACKAGIST)
    disabled = replaced or any(dig(entry, key) is False for entry in entries for key in _PACKAGIST)
    return tuple(urls) if disabled else (*urls, USUAL_REGISTRY)


def uv_registries(settings: Any) -> tuple[str, ...]:
    """The default index comes last."""
    extra, main = strings(settings, "extra-index-url"), string(settings, "index-url")
    for index in items(settings, "index"):
        if url := string(index, "url"):
            if index.get("default"):
                main = url
            elif not index.get("explicit"):
                extra.append(url)
    return (*extra, main or USUAL_REGISTRY)


def pyproject_registries(pyproject: Any, pinned: str | None) -> tuple[str, ...]:
    """`pinned` is the name of the one index that a dependency is tied to."""
    uv, poetry = table(pyproject, "tool", "uv"), items(pyproject, "tool", "poetry", "source")
    pdm = items(pyproject, "tool", "pdm", "source")
    for index in (*items(uv, "index"), *poetry) if pinned else ():
        if string(index, "name") == pinned:
            return (string(index, "url") or USUAL_REGISTRY,)
    sources = [source for source in (*poetry, *pdm) if dig(source, "priority") != "explicit"]
    urls = tuple(string(source, "url") or USUAL_REGISTRY for source in sources)
    primary = any(dig(source, "priority") in (None, "primary", "default") for source in poetry)
    return urls if primary or any(dig(source, "name") == "pypi" for source in pdm) else (*urls, *uv_registries(uv))


def read_npmrc(data: bytes) -> dict[str, str]:
    """Only the registries, so that no token reaches the cache."""
    pairs = (line.partition("=") for line in decode_text(data).split("\n") if not line.lstrip().startswith(("#", ";")))
    return {
        key.strip(): value.split()[0].strip("\"'")
        for key, _, value in pairs
        if key.strip().rpartition(":")[2] == "registry" and value.strip()
    }


def yarn_settings(yarnrc: Any) -> dict[str, str]:
    """The registries of `.yarnrc.yml` under the keys of `.npmrc`."""
    holders = {"registry": yarnrc} | {f"@{scope}:registry": own for scope, own in table(yarnrc, "npmScopes").items()}
    return {key: url for key, holder in holders.items() if (url := string(holder, "npmRegistryServer"))}


def npm_registry(settings: Mapping[str, str], name: str) -> str:
    return settings.get(f"{name.partition('/')[0]}:registry") or settings.get("registry") or USUAL_REGISTRY
