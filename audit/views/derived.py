"""Memos for values that several invariants or packages of one run need. A hit counts as the reads behind it."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, TypeVar, TypeVarTuple

from audit.model import Skipped, Unverified
from audit.system.reads import Reads, anything as anything, since, thread

T = TypeVar("T")
View = TypeVar("View")
Arguments = TypeVarTuple("Arguments")


def derived(function: Callable[[View, *Arguments], T]) -> Callable[[View, *Arguments], T]:
    """Cache a function's result, or its Skipped or Unverified, on its first argument (a view or a snapshot)."""
    name = f"{function.__module__}.{function.__qualname__}"

    @wraps(function)
    def once(view: View, /, *arguments: *Arguments) -> T:
        known = view.__dict__.get(name)
        if known is None:
            known = view.__dict__[name] = {}
        entry: T | _Entry[T] = known.get(arguments, _PENDING)
        if not isinstance(entry, _Entry):
            return entry
        if entry is not _PENDING:
            return entry.replay()
        start = len(thread.log)
        try:
            value = function(view, *arguments)
        except (Skipped, Unverified) as declined:
            known[arguments] = _Entry(None, since(start), declined)
            raise
        known[arguments] = _Entry(value, reads) if (reads := since(start)) else value
        return value

    return once


class DerivedProperty(Generic[T]):
    """An attribute that is worked out on first use. One that read no code is a plain attribute from then on."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        self._function, self._name, self._slot = function, function.__name__, function.__qualname__

    def __get__(self, view: object, owner: type | None = None) -> T:
        entry: _Entry[T] | None = view.__dict__.get(self._slot)
        if entry:
            return entry.replay()
        start = len(thread.log)
        value = self._function(view)
        if reads := since(start):
            view.__dict__[self._slot] = _Entry(value, reads)
        else:
            view.__dict__[self._name] = value
        return value


derived_property = DerivedProperty


class _Entry(Generic[T]):
    """A memo's content where it is more than a value: it rests on code files, or it is an exception."""

    def __init__(self, value: Any, reads: Reads | None, cause: Exception | None = None) -> None:
        self._value: T = value
        self._reads, self._cause = reads, cause

    def replay(self) -> T:
        if self._reads:
            thread.log.append(self._reads)
        if self._cause:
            raise self._cause.with_traceback(None)
        return self._value


_PENDING = _Entry[Any](None, None)
