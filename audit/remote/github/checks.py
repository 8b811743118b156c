"""The check runs and statuses of a commit."""

import os
from typing import Any

from audit.forge import Check, ChecksOf, State
from audit.readers.values import dig, string
from audit.remote.github.api import Api
from audit.remote.store import foreign

_STATES = {"success": State.GREEN, "neutral": State.GREEN, "skipped": State.SKIPPED, "pending": State.PENDING}


def checks(api: Api, repository: str, request: ChecksOf) -> tuple[Check, ...]:
    commit = f"{repository}/commits/{request.commit}"
    runs = _latest(api, f"{commit}/check-runs", "check_runs", "name")
    own = _own_jobs(runs)
    found = [Check(run["name"], State.OWN, "running") if run in own else _of_run(run) for run in runs]
    statuses = _latest(api, f"{commit}/status", "statuses", "context")
    return (*found, *(_ended(status["context"], string(status, "state")) for status in statuses))


def _latest(api: Api, path: str, key: str, name: str) -> list[dict[str, Any]]:
    """Ids rise with time. One app's check does not replace that of another."""
    rows = list(api.rows(path, key))
    if not all(string(row, name) and isinstance(row.get("id"), int) for row in rows):
        raise foreign(api, f"a list of {key}")
    rows.sort(key=lambda row: row["id"])
    return list({(row[name], str(dig(row, "app", "id"))): row for row in rows}.values())


def _own_jobs(runs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A job is told its key but not its display name. Where the two differ, it is known by running alone."""
    workflow, job = os.environ.get("GITHUB_RUN_ID"), os.environ.get("GITHUB_JOB")
    running = [
        run
        for run in runs
        if run.get("status") == "in_progress" and f"/actions/runs/{workflow}/" in (string(run, "details_url") or "")
    ]
    named = [run for run in running if run["name"].partition(" (")[0].rpartition(" / ")[2] == job]
    return named or (running if len(running) == 1 else [])


def _of_run(run: dict[str, Any]) -> Check:
    if run.get("status") == "completed":
        return _ended(run["name"], string(run, "conclusion"))
    return Check(run["name"], State.PENDING, (string(run, "status") or "pending").replace("_", " "))


def _ended(name: str, word: str | None) -> Check:
    return Check(name, _STATES.get(word or "", State.RED), (word or "no result").replace("_", " "))
