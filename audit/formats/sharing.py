"""Lets the readers that take their facts from one file, one after the other, share a single parse of it."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_LARGEST_KEPT = 64 * 1024


def parsed_once(parse: Callable[[bytes, *Arguments], T]) -> Callable[[bytes, *Arguments], T]:
    """Keep the results for the latest small files. Callers share a result, and must not change it."""
    kept: Callable[..., T] = lru_cache(maxsize=16)(parse)

    @wraps(parse)
    def shared(data: bytes, /, *arguments: *Arguments) -> T:
        return kept(data, *arguments) if len(data) < _LARGEST_KEPT else parse(data, *arguments)

    return shared
