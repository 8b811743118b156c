"""Sharing work between the invariants and packages of one run."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple, cast

from audit.model import Skipped, Unverified

T = TypeVar("T")
View = TypeVar("View")
Arguments = TypeVarTuple("Arguments")


def derived(function: Callable[[View, *Arguments], T]) -> Callable[[View, *Arguments], T]:
    """Work a value out once per view or snapshot and hashable arguments. It lives as long as that does."""
    name = f"{function.__module__}.{function.__qualname__}"

    @wraps(function)
    def once(view: View, /, *arguments: *Arguments) -> T:
        known: dict[Any, Any] = view.__dict__.setdefault(name, {})
        if arguments not in known:
            try:
                known[arguments] = function(view, *arguments)
            except (Skipped, Unverified) as declined:
                known[arguments] = _Declined(declined)
        if isinstance(value := known[arguments], _Declined):
            raise value.cause.with_traceback(None)
        return cast(T, value)

    return once


class _Declined:
    def __init__(self, cause: Exception) -> None:
        self.cause = cause
