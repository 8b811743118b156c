"""The addresses of git repositories: URLs, the `user@host:path` of SSH, and local paths."""

import posixpath
import re

_URL = r"(?s)(?P<scheme>(?:[\w+.-]+::)?[\w+.-]+://)(?:(?P<login>[^/]*)@)?(?P<rest>[^?#]*).*"
_SSH = r"(?s)(?:[^/]*@)?(?P<host>[^/:]+):(?P<path>.*)"


def is_path(address: str) -> bool:
    return not (re.fullmatch(_URL, address) or re.fullmatch(_SSH, address))


def has_password(address: str) -> bool:
    url = re.fullmatch(_URL, address)
    return bool(url and ":" in (url["login"] or ""))


def without_credentials(address: str) -> str:
    """Drop a URL's login and query, since a token may stand in either. SSH keeps its user name, which is no secret."""
    if not (url := re.fullmatch(_URL, address)) or url["scheme"] == "file://":
        return address
    user = (url["login"] or "").partition(":")[0] if "ssh" in url["scheme"] else ""
    return f"{url['scheme']}{user}{'@' if user else ''}{url['rest']}"


def identity(address: str) -> str:
    """The host and path, which all addresses of one repository share whatever their protocol."""
    if url := re.fullmatch(_URL, address):
        address = re.sub(r"^([^/]*):\d+/", r"\1/", url["rest"])
    elif ssh := re.fullmatch(_SSH, address):
        address = f"{ssh['host']}/{ssh['path']}"
    plain = posixpath.normpath(address).removesuffix(".git").rstrip("/")
    return plain if plain.startswith("/") else plain.lower()
