"""`nox` runs the linters and the tests."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import nox

nox.options.sessions = ["test"]
nox.options.reuse_venv = "yes"

# Later Verdaccios need a newer Node than Debian 12 has.
_NODE_PACKAGES = ("verdaccio@~6.1", "semver@7")

_SERVERS = (
    "pypiserver[passlib]>=2,<3",
    "devpi-server>=6,<7",
    "devpi-client",
    "twine",
    "conan>=2,<3",
    "conan-server>=2,<3",
)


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
def servers(session: nox.Session) -> None:
    """Test against real registries on loopback and the ecosystems' own libraries. Needs npm and Debian's Composer."""
    session.install("-e", ".", "pytest", "pytest-xdist", *_SERVERS)
    modules = Path(session.virtualenv.location, "node", "node_modules")
    quiet = ("--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts", "--loglevel=error")
    session.run("npm", "install", "--prefix", str(modules.parent), *quiet, *_NODE_PACKAGES, external=True)
    paths = {"PATH": f"{modules / '.bin'}{os.pathsep}{os.environ['PATH']}", "NODE_PATH": str(modules)}
    session.run("pytest", "-q", "-n", "auto", "tests/servers", *session.posargs, env=paths)


@nox.session
def generate(session: nox.Session) -> None:
    """Rewrite the policy's schema and the invariant reference."""
    session.install("-e", ".")
    session.run("python", "-m", "scripts.generate")


@nox.session
def package(session: nox.Session) -> None:
    """Run the demo outside the checkout, from the wheel that the sdist gives and from a git URL of HEAD."""
    project = Path(__file__).resolve().parent
    session.install("build")
    with TemporaryDirectory() as scratch, session.chdir(scratch):
        session.run("python", "-m", "build", "--outdir", "dist", str(project), silent=True)
        (wheel,) = Path(scratch, "dist").glob("*.whl")
        for index, source in enumerate([str(wheel), f"git+{project.as_uri()}"]):
            session.run("python", "-m", "pip", "uninstall", "--quiet", "--yes", "package-audit", silent=True)
            session.install(source)
            session.run("package-audit", "demo", str(index), silent=True)
            if lost := _files(project / "fixtures/monorepo") - _files(Path(scratch, str(index), "monorepo")):
                session.error(f"{source} lacks these files of the sample: {sorted(lost)}")


def _files(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
