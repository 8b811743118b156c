from collections.abc import Iterator

from audit.model import Finding, Level, Mode
from audit.views.declaration import invariant
from audit.views.package import PackageView
from audit.views.touch import changed_files


@invariant(level=Level.WARNING, modes=(Mode.CHECK,), root=True, of_change=True)
def mixed_change(package: PackageView) -> Iterator[Finding]:
    """A change to documentation, with no code in it, also edits CI or tool settings.

    Why: documentation is approved at a glance, and the settings go in with it.
    Fix: move the settings to a change of their own.
    Subject: the settings file.
    Skipped: outside git.
    Blind to: a change that also has code or dependencies; tools that it does not know; settings that the description,
    or else a commit message, announces under a title that is not about documents. A title about a formatter or a linter
    announces them. A changelog alone does not make a change one of documents, and the settings of the documentation
    site belong with them.
    """
    if not changed_files(package):
        return
    from invariants.change.mixed_change.settings import unannounced_settings

    for path, kind in unannounced_settings(package):
        yield Finding(path, f"{kind} settings were edited in a change that is otherwise only documentation", path)
