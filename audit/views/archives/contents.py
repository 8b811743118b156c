"""What should not be in a package's archives, and what they lack."""

import re
from collections.abc import Iterator

from audit import paths
from audit.model import Skipped
from audit.readers.archive_rules import read_has_credential
from audit.views.archives.composer import composer_archives
from audit.views.archives.npm import npm_archives
from audit.views.archives.packing import Archive
from audit.views.archives.python import python_archives
from audit.views.package import PackageView
from audit.workspace.folders import kind_of, kinds_along

_PACKERS = {"composer": composer_archives, "npm": npm_archives, "python": python_archives}
_CI = (
    r"\.github(?=/(?:workflows|actions)/)|\.(?:circleci|buildkite|ci|gitlab|woodpecker)(?=/)|Jenkinsfile$"
    r"|\.?(?:gitlab-ci|travis|appveyor|azure-pipelines|bitbucket-pipelines|drone|cirrus|woodpecker)\.ya?ml$"
)
_SCRIPT_TEST = r".*\.(?:test|spec)\.[cm]?[jt]sx?"
_TEST_FILE = rf"{_SCRIPT_TEST}|test_.*\.py|.*_test\.py|.*(?:Test|Spec|Cest)\.php"
_MAY_BE_SECRET = (
    r"\.env(?:\.(?!.*(?:example|sample|dist|template|test|default)).*)?|auth\.json|credentials(?:\.json)?"
    r"|\.(?:npmrc|pypirc|netrc)|id_(?:rsa|dsa|ecdsa|ed25519)|.*\.(?:pem|key)|service[-_]account.*\.json"
)


def archives_of(package: PackageView) -> list[Archive]:
    manifest = package.manifest
    if manifest is None or manifest.ecosystem not in _PACKERS:
        raise Skipped("its ecosystem publishes no archive")
    if manifest.private:
        raise Skipped("the package is private")
    if archives := _PACKERS[manifest.ecosystem](package):
        return archives
    raise Skipped("it is published from a build folder")


def leaks(package: PackageView, archive: Archive) -> Iterator[tuple[str, str]]:
    """For each file that does not belong, the outermost place to leave out and what that holds."""
    for path in archive.files:
        kinds = kinds_along(paths.parent(path))
        if not archive.is_source and (found := re.match(_CI, path)):
            yield found[0], "CI settings"
        elif not archive.is_source and "template" not in kinds and (place := _tests_at(path, archive)):
            yield place, "tests"
        elif not {"test", "fixture"} & {*kinds} and _is_secret(package, path):
            yield path, "a credential"


def _is_secret(package: PackageView, path: str) -> bool:
    named = re.fullmatch(_MAY_BE_SECRET, paths.basename(path)) is not None
    return named and package.tree.facts(read_has_credential, package.path(path))


def _tests_at(path: str, archive: Archive) -> str | None:
    """`Test` or an inner `test` may be support for the tests of users, and `spec` a specification."""
    name = paths.basename(path)
    for folder in reversed([*paths.upwards(paths.parent(path))][:-1]):
        own = paths.basename(folder)
        if kind_of(own) == "test" and not any(paths.within(need, folder) for need in archive.needs):
            plain = own.lower().strip("_") == "tests" or folder == "test"
            if plain or (own != "Test" and not name.endswith(".py") and re.fullmatch(_TEST_FILE, name)):
                return folder
    if re.fullmatch(_SCRIPT_TEST, name) and path not in archive.needs:
        top, slash, _ = path.partition("/")
        return f"{top}/**/*.{'.'.join(name.split('.')[-2:])}" if slash else path
    return None


def gaps(package: PackageView, archive: Archive) -> list[str]:
    """What is needed and left out although it is committed. What is not committed may be a build's output."""
    held = {place for path in archive.files for place in paths.upwards(path)}
    needs = (need for need in dict.fromkeys(archive.needs) if need not in held and not paths.escapes(need))
    tree = package.tree
    return [need for need in needs if package.path(need) in tree.files or tree.under(package.path(need))]
