"""GitHub's REST API. Its address and token come from the environment alone, so no commit can divert the token."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests

from audit.forge import Check, ChecksOf, Home, State
from audit.queries import Found, Surroundings, Unreachable
from audit.readers.values import dig, string
from audit.remote.store import Outage, Page, foreign, parse_object
from audit.remote.web import Web

_MOST_PAGES = 100
_STATES = {"success": State.GREEN, "neutral": State.GREEN, "skipped": State.SKIPPED, "pending": State.PENDING}
_NO_ACCESS = "set GITHUB_TOKEN to a token that may read the repository's checks and statuses"
_CURES = {
    401: _NO_ACCESS,
    403: f"wait for the rate limit to end, or {_NO_ACCESS}",
    404: f"push the commit, or {_NO_ACCESS}",
    422: "push the commit",
}


class _Api(Web):
    def __init__(self) -> None:
        super().__init__(os.environ.get("GITHUB_API_URL") or "https://api.github.com", "GitHub")
        self._token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
        if self._token:
            # As a plain header it would lose to a login in ~/.netrc.
            self._session.auth = self._sign

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def rows(self, path: str, key: str) -> Iterator[dict[str, Any]]:
        """The objects listed under a key, on all pages."""
        if not re.fullmatch(r"[!-~]*", self._token):
            raise Outage("the GitHub token holds characters that no token has; correct GITHUB_TOKEN or GH_TOKEN")
        reference = f"{path}?per_page=100"
        for _ in range(_MOST_PAGES):
            page = self.get(reference, "application/vnd.github+json")
            rows = page and parse_object(self, page, f"a list of {key}").get(key)
            if not page or not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
                raise foreign(self, f"a list of {key}")
            yield from rows
            if not (reference := page.following):
                return
        raise Outage(f"GitHub lists more than {_MOST_PAGES} pages of {key}; check GITHUB_API_URL")

    def _is_same_document(self, url: str, target: str) -> bool:
        # A renamed repository redirects to its number, so the path may differ.
        return urlsplit(url)[:2] == urlsplit(target)[:2]

    def _page(self, url: str, response: requests.Response) -> Page | None:
        if cure := _CURES.get(response.status_code):
            raise Outage(f"GitHub answered HTTP {response.status_code}; {cure}")
        page, link = super()._page(url, response), response.links.get("next")
        if page is None or link is None:
            return page
        following = urljoin(url, link["url"])
        if not self._is_same_document(url, following):
            raise Outage("GitHub's next page is on another host, which may not see the token; check GITHUB_API_URL")
        return page._replace(following=following)


class Service:
    def __init__(self, surroundings: Surroundings) -> None:
        self._offline, self._api = surroundings.offline, _Api()

    def close(self) -> None:
        self._api.close()

    def answer(self, request: ChecksOf) -> Found[Any] | Unreachable:
        if self._offline:
            return Unreachable("--offline keeps GitHub from being asked; run without it")
        try:
            return Found(_ANSWERS[type(request)](self._api, f"repos/{_repository(request.home)}", request))
        except Outage as outage:
            return Unreachable(str(outage))


def _repository(home: Home) -> str:
    """A workflow may check out other repositories than its own, and a workspace may hold many."""
    named, checkout = os.environ.get("GITHUB_REPOSITORY", ""), os.environ.get("GITHUB_WORKSPACE")
    if home.name and (os.environ.get("GITHUB_API_URL") or "github" in (home.host or "")):
        return named if named.lower() == home.name.lower() else home.name
    if re.fullmatch(r"[\w-]+/[\w.-]+", named) and checkout and Path(checkout).resolve() == Path(home.folder).resolve():
        return named
    raise Outage("the remote names no repository on GitHub; correct its URL, or set GITHUB_API_URL for your own server")


def _checks(api: _Api, repository: str, request: ChecksOf) -> tuple[Check, ...]:
    commit = f"{repository}/commits/{request.commit}"
    runs = _latest(api, f"{commit}/check-runs", "check_runs", "name")
    own = _own_jobs(runs)
    checks = [Check(run["name"], State.OWN, "running") if run in own else _of_run(run) for run in runs]
    statuses = _latest(api, f"{commit}/status", "statuses", "context")
    return (*checks, *(_ended(status["context"], string(status, "state")) for status in statuses))


def _latest(api: _Api, path: str, key: str, name: str) -> list[dict[str, Any]]:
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


_ANSWERS: dict[type, Callable[[_Api, str, Any], Any]] = {ChecksOf: _checks}
