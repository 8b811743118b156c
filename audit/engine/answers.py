"""Answers the queries of all packages and invariants together, each once."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from audit.engine.parallel import each
from audit.engine.request import Request
from audit.queries import Absent, Found, Query, Surroundings, Unreachable

# A service is a module whose `Service(surroundings)` has a thread-safe `answer(request)` and a `close()`.
# They are imported on first use, since most runs ask nothing.
SERVICES = {"registry": "audit.remote.registries"}


def answer_all(
    queries: Iterable[Query[Any]], surroundings: Surroundings, request: Request
) -> dict[Query[Any], Found[Any] | Absent | Unreachable]:
    distinct = list(dict.fromkeys(queries))
    names = {query.service for query in distinct}
    services = {name: import_module(SERVICES[name]).Service(surroundings) for name in names}

    def answer(query: Query[Any]) -> Found[Any] | Absent | Unreachable:
        try:
            answered: Found[Any] | Absent | Unreachable = services[query.service].answer(query.request)
        except Exception as error:
            # The text of an unforeseen error may quote a credential.
            return Unreachable(f"the {query.service} service crashed with {type(error).__name__}; please report this")
        return answered

    try:
        return dict(zip(distinct, each(answer, distinct, request, "Looking things up"), strict=True))
    finally:
        for service in services.values():
            service.close()
