"""The registries that the user's own package managers are set to."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from audit.listings import USUAL_REGISTRY
from audit.model import Unverified
from audit.readers.documents import Syntax, read_document
from audit.readers.registry_settings import composer_registries, npm_registry, read_npmrc, uv_registries
from audit.readers.values import table
from audit.remote.store import Outage

_PUBLIC = {
    "composer": "https://repo.packagist.org",
    "python": "https://pypi.org/simple",
    "npm": "https://registry.npmjs.org",
}


def usual_registries(ecosystem: str, name: str) -> list[str]:
    return [url or _PUBLIC[ecosystem] for url in _CLIENTS[ecosystem](name)]


def _composer(name: str) -> tuple[str, ...]:
    chosen = os.environ.get("COMPOSER_HOME")
    homes = [Path(chosen)] if chosen else [_settings_home() / "composer", _expanded("~/.composer")]
    settings = next(filter(None, (_document(home / "config.json", "json") for home in homes)), None)
    return composer_registries(settings, name)


def _python(name: str) -> tuple[str, ...]:
    files = [Path("/etc/pip.conf"), _expanded("~/.pip/pip.conf"), _settings_home() / "pip" / "pip.conf"]
    if chosen := os.environ.get("PIP_CONFIG_FILE"):
        files = [] if chosen == os.devnull else [files[0], Path(chosen)]
    documents = [_document(file, "ini") for file in files]
    pip = {
        key.replace("_", "-"): value
        for section in ("global", "install")
        for document in documents
        for key, value in table(document, section).items()
    }
    *uv_extra, uv_main = uv_registries(_document(_settings_home() / "uv" / "uv.toml", "toml"))
    variables = (os.environ.get(key) for key in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"))
    main = next(filter(None, variables), None) or uv_main or pip.get("index-url") or USUAL_REGISTRY
    extra = os.environ.get("PIP_EXTRA_INDEX_URL") or pip.get("extra-index-url") or ""
    return (*uv_extra, *extra.split(), main)


def _npm(name: str) -> tuple[str, ...]:
    variables = {
        key[len("npm_config_") :].lower(): value
        for key, value in sorted(os.environ.items())
        if key.lower().startswith("npm_config_")
    }
    settings = read_npmrc(_content(_expanded(variables.get("userconfig") or "~/.npmrc"))) | variables
    return (os.path.expandvars(npm_registry(settings, name)),)


def _expanded(path: str) -> Path:
    return Path(os.path.expanduser(path))


def _settings_home() -> Path:
    return _expanded(os.environ.get("XDG_CONFIG_HOME") or "~/.config")


def _content(file: Path) -> bytes:
    with suppress(OSError):
        return file.read_bytes()
    return b""


def _document(file: Path, syntax: Syntax) -> Any:
    try:
        return read_document(data, syntax).value if (data := _content(file)).strip() else None
    except Unverified:
        raise Outage(f"your own {file.name} does not parse, so the registry is unknown; repair it") from None


_CLIENTS: dict[str, Callable[[str], tuple[str, ...]]] = {"composer": _composer, "python": _python, "npm": _npm}
