"""Real servers and clients, which `nox -s servers` puts on PATH. Nothing here has an upstream."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress

import pytest


@pytest.fixture(autouse=True)
def _no_calls_home(_isolated, monkeypatch):
    for name in ("UPDATE_NOTIFIER", "AUDIT", "FUND"):
        monkeypatch.setenv(f"NPM_CONFIG_{name}", "false")
    monkeypatch.setenv("COMPOSER_ALLOW_SUPERUSER", "1")
    monkeypatch.delenv("CONAN_HOME", raising=False)


def call(*command, cwd=None, text=None):
    done = subprocess.run(command, cwd=cwd, input=text, capture_output=True, text=True, check=False, timeout=180)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def serve(tmp_path):
    """Starts a server, waits until it listens and gives its URL."""
    started = []

    def start(port, *command):
        log = tmp_path / f"{port}.log"
        with log.open("wb") as output:
            server = subprocess.Popen(command, cwd=tmp_path, stdout=output, stderr=output, start_new_session=True)
        started.append(server)
        deadline = time.monotonic() + 120
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return f"http://127.0.0.1:{port}"
            time.sleep(0.1)
        pytest.fail(log.read_text())

    yield start
    for server in started:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()
