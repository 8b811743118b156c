"""What the user's own package managers are set to."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from audit.git.process import Git
from audit.listings import USUAL_REGISTRY
from audit.model import Unverified
from audit.readers.documents import Syntax, read_document
from audit.readers.registry_settings import composer_registries, npm_registry, uv_registries
from audit.readers.text import decode_text
from audit.readers.values import string, table
from audit.remote.conan_settings import conan_remotes
from audit.remote.store import Outage

_PUBLIC = {
    "composer": "https://repo.packagist.org",
    "python": "https://pypi.org/simple",
    "npm": "https://registry.npmjs.org",
    "conan": "https://center2.conan.io",
    "vcpkg": "https://github.com/microsoft/vcpkg",
}
_VARIABLE = re.compile(r"\$\{(\w+)(\??)\}")


class Route(NamedTuple):
    authorities: dict[str, str | None]
    """Files, folders or PEM text, by the setting that names them."""
    proxy: str | None = None
    no_proxy: str | None = None


def usual_registries(ecosystem: str, name: str) -> list[str]:
    return [url or _PUBLIC[ecosystem] for url in _CLIENTS[ecosystem](name)]


def own_registries(ecosystem: str) -> list[str]:
    """Every registry that the user's settings name, for whichever package."""
    if ecosystem == "npm":
        urls = [substituted(value) for key, value in _npm_settings().items() if key.rpartition(":")[2] == "registry"]
    else:
        urls = list(_CLIENTS[ecosystem]("")) if ecosystem in ("composer", "python", "conan") else []
    return [url for url in urls if url]


def scope_registry(name: str) -> str:
    """The registry that the user ties an npm package's scope to, if any."""
    return substituted(_npm_settings().get(f"{name.partition('/')[0]}:registry", ""))


def own_route(ecosystem: str) -> Route:
    if ecosystem == "python":
        pip = _pip_settings()
        cert, proxy = (os.environ.get(f"PIP_{key.upper()}") or pip.get(key) for key in ("cert", "proxy"))
        return Route({"pip's cert": cert}, proxy)
    if ecosystem == "npm":
        npm = {key: substituted(value) for key, value in _npm_settings().items() if value not in ("null", "false")}
        authorities = {f"npm's {key}": npm.get(key) for key in ("cafile", "ca")}
        authorities["NODE_EXTRA_CA_CERTS"] = os.environ.get("NODE_EXTRA_CA_CERTS")
        return Route(authorities, npm.get("https-proxy") or npm.get("proxy"), npm.get("noproxy"))
    if ecosystem == "composer":
        settings = composer_file("config.json")
        authorities = {f"Composer's {key}": string(settings, "config", key) for key in ("cafile", "capath")}
        return Route(authorities | {"COMPOSER_CAFILE": os.environ.get("COMPOSER_CAFILE")})
    return Route({})


def composer_file(name: str) -> Any:
    chosen = os.environ.get("COMPOSER_HOME")
    homes = [Path(chosen)] if chosen else [_settings_home() / "composer", _expanded("~/.composer")]
    return next(filter(None, (_document(home / name, "json") for home in homes)), None)


def uncommitted_file(root: Path, name: str) -> Any:
    """A JSON file in the checkout is the user's own as long as git does not track it."""
    is_own = (root / name).is_file() and not Git(root).attempt("ls-files", "--", name)
    return _document(root / name, "json") if is_own else None


def npm_layers() -> list[dict[str, str]]:
    """The user's `.npmrc`, then the environment. Keys are in lower case, and values still hold their variables."""
    variables = {
        re.sub(r"^(https|strict)_", r"\1-", key[len("npm_config_") :].lower()): value
        for key, value in sorted(os.environ.items())
        if key.lower().startswith("npm_config_") and value
    }
    settings: dict[str, str] = {}
    for line in decode_text(_content(_expanded(variables.get("userconfig") or "~/.npmrc"))).split("\n"):
        key, _, value = (part.strip() for part in line.partition("="))
        if value and not key.startswith(("#", ";")):
            value = value[1:].partition(value[0])[0] if value[0] in "\"'" else re.split("[#;]", value)[0].strip()
            if key == "ca[]":
                key, value = "ca", f"{settings.get('ca', '')}{value}\n"
            settings[substituted(key).lower()] = value
    return [settings, variables]


def substituted(value: str) -> str:
    """Only for text that the user wrote: a repository's would choose what is sent where."""
    return _VARIABLE.sub(lambda match: os.environ.get(match[1], "" if match[2] else match[0]), value)


def unset_variable(value: str) -> str | None:
    return next((name for name, optional in _VARIABLE.findall(value) if not optional and name not in os.environ), None)


def _composer(name: str) -> tuple[str, ...]:
    return composer_registries(composer_file("config.json"), name)


def _pip_settings() -> dict[str, Any]:
    files = [Path("/etc/pip.conf"), _expanded("~/.pip/pip.conf"), _settings_home() / "pip" / "pip.conf"]
    if chosen := os.environ.get("PIP_CONFIG_FILE"):
        files = [] if chosen == os.devnull else [files[0], Path(chosen)]
    documents = [_document(file, "ini") for file in files]
    return {
        key.replace("_", "-"): value
        for section in ("global", "install")
        for document in documents
        for key, value in table(document, section).items()
    }


def _python(name: str) -> tuple[str, ...]:
    pip = _pip_settings()
    *uv_extra, uv_main = uv_registries(_document(_settings_home() / "uv" / "uv.toml", "toml"))
    variables = (os.environ.get(key) for key in ("UV_DEFAULT_INDEX", "UV_INDEX_URL", "PIP_INDEX_URL"))
    main = next(filter(None, variables), None) or uv_main or pip.get("index-url") or USUAL_REGISTRY
    extra = os.environ.get("PIP_EXTRA_INDEX_URL") or pip.get("extra-index-url") or ""
    return (*uv_extra, *extra.split(), main)


def _npm_settings() -> dict[str, str]:
    return {key: value for layer in npm_layers() for key, value in layer.items()}


def _npm(name: str) -> tuple[str, ...]:
    return (substituted(npm_registry(_npm_settings(), name)),)


def _vcpkg(name: str) -> tuple[str, ...]:
    """The copy of vcpkg that comes with Visual Studio is no clone, and reads the public registry."""
    home = os.environ.get("VCPKG_ROOT")
    return (os.path.abspath(home) if home and os.path.exists(os.path.join(home, ".git")) else USUAL_REGISTRY,)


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
        raise Outage(f"your own {file.name} does not parse, so your settings are unknown; repair it") from None


_CLIENTS: dict[str, Callable[[str], tuple[str, ...]]] = {
    "composer": _composer,
    "python": _python,
    "npm": _npm,
    "conan": lambda name: conan_remotes(),
    "vcpkg": _vcpkg,
}
