"""Opens the repositories of a workspace. It imports little, so that git can work while the engine is imported."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from audit.engine.cache import Cache
from audit.engine.request import Request
from audit.git.memo import Memo
from audit.git.process import Answers, on_disk
from audit.git.repository import Repository
from audit.model import Refused, Unverified
from audit.system import disk
from audit.workspace.layout import find_root


class Repositories(NamedTuple):
    root: Path
    at: Callable[[str], Repository]
    """The repository in a folder of the workspace."""


@contextmanager
def open_repositories(request: Request, answers: Answers | None = None) -> Iterator[Repositories]:
    """Raises Refused if the workspace cannot be read. `answers` are what git has said during this command."""
    root = find_root(request.start, request.root)
    with ExitStack() as stack:

        @cache
        def opened(prefix: str) -> Repository:
            folder = on_disk(root, prefix)
            staged = request.staged and folder == disk.real(request.start)
            repository = Repository(folder, Cache(folder) if request.cache else Memo(), staged)
            repository.git.earlier = answers or Answers()
            stack.callback(repository.close)
            return repository

        try:
            opened("").look_ahead()
            yield Repositories(root, opened)
        except Unverified as error:
            raise Refused(f"Cannot read the workspace: {error}.") from None
