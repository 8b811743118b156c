"""Creating release tags."""

from collections.abc import Iterable, Mapping

from audit.git.repository import Repository


def create_tags(repository: Repository, commit: str, messages: Mapping[str, str]) -> None:
    """Create annotated tags, all or none. `git tag` makes them, so that `tag.gpgSign` is honoured."""
    created: list[str] = []
    try:
        for name, message in messages.items():
            repository.git("tag", "--annotate", "--file=-", "--", name, commit, stdin=message)
            created.append(name)
    except BaseException:
        delete_tags(repository, created)
        raise


def delete_tags(repository: Repository, names: Iterable[str]) -> None:
    repository.git("update-ref", "--stdin", stdin="".join(f"delete refs/tags/{name}\n" for name in names))
