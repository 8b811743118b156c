"""`nox` runs the linters and the tests."""

import nox

nox.options.sessions = ["test"]
nox.options.reuse_venv = "yes"


@nox.session
def test(session: nox.Session) -> None:
    """Lint, check types and layers, and run the tests."""
    session.install("-e", ".[dev]")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")
    session.run("lint-imports")
    session.run("pytest", "-q", "-n", "auto", *session.posargs)


@nox.session
def generate(session: nox.Session) -> None:
    """Rewrite the policy's schema and the invariant reference."""
    session.install("-e", ".")
    session.run("python", "-m", "scripts.generate")
