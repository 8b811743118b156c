"""A scripted registry on loopback that speaks the protocols of Composer, Python and npm.

registry.add("composer", "acme/clock", "1.0.0", Version("1.1.0", "2026-02-20", commit="abc"))
project.publish({"package-audit.toml": registry.policy()})
"""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote

ECOSYSTEMS = ("composer", "python", "npm")


class Version(NamedTuple):
    number: str
    date: str | None = "2020-01-01"
    commit: str | None = None
    yanked: bool = False

    @property
    def time(self):
        return self.date and f"{self.date}T12:00:00Z"


class Reply(NamedTuple):
    """Status 0 drops the connection, and -1 never answers. A dictionary is sent as JSON."""

    status: int = 200
    body: str | bytes | dict = ""
    headers: tuple = ()

    @property
    def content(self):
        text = json.dumps(self.body) if isinstance(self.body, dict) else self.body
        return text.encode() if isinstance(text, str) else text


class Registry:
    def __init__(self, tls=None):
        self.pages = {"/composer/packages.json": Reply(body={"metadata-url": "/composer/p2/%package%.json"})}
        self.requests, self.connections, self.faults = [], 0, []
        self.logins, self.demanded, self.scheme = [], None, "https" if tls else "http"
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.registry, self._server.request_queue_size = self, 64
        self._server.server_bind()
        self._server.server_activate()
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def url(self, ecosystem):
        return f"{self.scheme}://127.0.0.1:{self._server.server_port}/{ecosystem}"

    def policy(self):
        """The `[mirrors]` tables that point at it."""
        return "".join(f'[mirrors.{ecosystem}]\nurl = "{self.url(ecosystem)}"\n' for ecosystem in ECOSYSTEMS)

    def add(self, ecosystem, name, *versions, html=False):
        """List a package with exactly these versions. A plain string is a version from long ago."""
        listed = [Version(version) if isinstance(version, str) else version for version in versions]
        pages = _python_html if html else {"composer": _composer, "python": _python, "npm": _npm}[ecosystem]
        self.pages |= {f"/{ecosystem}/{path}": reply for path, reply in pages(name, listed).items()}
        return self

    def fail(self, reply, path="", times=None):
        """Give this reply or status to requests whose path holds `path`: always, or so many times."""
        self.faults.append([path, Reply(reply) if isinstance(reply, int) else reply, times])
        return self

    def export(self, folder):
        """Write the pages as static mirrors, one folder per ecosystem."""
        for path, reply in self.pages.items():
            index = "index.json" if isinstance(reply.body, dict) else "index.html"
            file = folder / (path[1:] + index * path.endswith("/"))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(reply.content)

    def reply_to(self, path):
        self.requests.append(path)
        for fault in self.faults:
            if fault[0] in path and fault[2] != 0:
                fault[2] = fault[2] and fault[2] - 1
                return fault[1]
        return self.pages.get(path, Reply(404))


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.registry.connections += 1
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        registry = self.server.registry
        registry.logins.append(login := self.headers["Authorization"])
        reply = registry.reply_to(unquote(self.path)) if registry.demanded in (None, login) else Reply(401)
        if reply.status <= 0:
            self.close_connection = True
            if reply.status:
                self.server.registry.closing.wait()
            return
        self.send_response(reply.status)
        kind = "application/json" if isinstance(reply.body, dict) else "text/html"
        for name, value in ({"Content-Type": kind, "Content-Length": len(reply.content)} | dict(reply.headers)).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.content)

    def log_message(self, *arguments):
        pass


def _present(**fields):
    return {key.replace("_", "-"): value for key, value in fields.items() if value is not None}


def _composer(name, versions):
    pages = {}
    for suffix in ("", "~dev"):
        entries, previous = [], {}
        for version in reversed(versions):
            if ("dev" in version.number) == bool(suffix):
                source = version.commit and {"type": "git", "reference": version.commit}
                whole = _present(name=name, version=version.number, published_time=version.time, source=source)
                changed = {key: value for key, value in whole.items() if previous.get(key) != value}
                entries.append(changed | {key: "__unset" for key in previous if key not in whole})
                previous = whole
        pages[f"p2/{name}{suffix}.json"] = Reply(body={"minified": "composer/2.0", "packages": {name: entries}})
    return pages


def _wheel(name, version):
    return f"{name.replace('-', '_')}-{version.number}-py3-none-any.whl"


def _python(name, versions):
    files = [_present(filename=_wheel(name, each), upload_time=each.time, yanked=each.yanked) for each in versions]
    body = {"meta": {"api-version": "1.1"}, "name": name, "files": files}
    return {f"{name}/": Reply(body=body, headers=(("Content-Type", "application/vnd.pypi.simple.v1+json"),))}


def _python_html(name, versions):
    links = (f'<a href="../{_wheel(name, each)}#sha256=0"{" data-yanked" * each.yanked}>file</a>' for each in versions)
    return {f"{name}/": Reply(body=f"<html><body>{''.join(links)}</body></html>")}


def _npm(name, versions):
    body = {
        "name": name,
        "dist-tags": {"latest": versions[-1].number} if versions else {},
        "versions": {version.number: _present(version=version.number, gitHead=version.commit) for version in versions},
        "time": {version.number: version.time for version in versions if version.date},
    }
    return {name: Reply(body=body)}
