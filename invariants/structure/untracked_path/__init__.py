from collections.abc import Iterator

from audit.formats import paths
from audit.model import Finding, Level, Unverified
from audit.views.declaration import invariant
from audit.views.package import PackageView


@invariant(level=Level.ERROR, root=True, graded=Level.WARNING)
def untracked_path(package: PackageView) -> Iterator[Finding | Unverified]:
    """Autoload, test or tool settings need a path that a fresh clone lacks.

    Why: git keeps no empty or ignored folder, so what works in one working copy fails in CI and for users.
    It is a warning for a settings file that nothing runs: every script and job starts that tool with another file.
    Fix: commit the path, with a .gitkeep if it is an empty folder, or correct the setting.
    Subject: the path, as seen from the settings file.
    Blind to: build outputs, installed dependencies, globs, computed paths and those in scripts or workflows; and
    paths that the tool does without, such as pytest's `testpaths` or a PSR-4 folder in `autoload-dev`.
    """
    from invariants.structure.untracked_path.fresh_clone import lacking_paths
    from invariants.structure.untracked_path.unused_settings import used_instead

    for lack in lacking_paths(package):
        if isinstance(lack, Unverified):
            yield lack
            continue
        cause = f"{lack.ignored_by} keeps it out of git" if lack.ignored_by else "git has no file there"
        message = f"{paths.basename(lack.settings)} needs {lack.path}, but {cause}"
        finding = Finding(lack.path, message, lack.settings, lack.line)
        if used := used_instead(package.repository, lack.tool, lack.settings):
            fix = f"Delete the file or correct it. Scripts and jobs run {lack.tool} only with {used}."
            finding = finding._replace(level=Level.WARNING, fix=fix)
        yield finding
