"""Writing to a pull request."""

from collections.abc import Iterable

from audit.readers.values import dig, items, string
from audit.remote.github.api import Api
from audit.remote.store import Outage


class PullRequest:
    def __init__(self, api: Api, repository: str, number: int) -> None:
        self._api, self._issues = api, f"repos/{repository}/issues"
        self._comments, self._pull = f"{self._issues}/{number}/comments", f"repos/{repository}/pulls/{number}"

    def keep_comment(self, mark: str, text: str) -> None:
        """Anyone can write the mark, and could then edit the verdict. So only a comment of a bot or our own counts."""
        marked = [row for row in self._api.rows(self._comments) if (string(row, "body") or "").startswith(mark)]
        own = [row for row in marked if string(row, "user", "type") == "Bot"] or [
            row for row in marked if string(row, "user", "login") == self._login()
        ]
        if not own:
            self._api.send("POST", self._comments, {"body": text})
        elif own[0]["body"] != text:
            self._api.send("PATCH", f"{self._issues}/comments/{own[0].get('id')}", {"body": text})

    def _login(self) -> str:
        try:
            return string(self._api.one("user", "a user"), "login") or ""
        except Outage:
            # A workflow's token is no user's.
            return ""

    def request_reviews(self, owners: Iterable[str]) -> None:
        """Not from the author, from those who were asked already, or from those who reviewed the latest commit."""
        if not (wanted := [owner[1:] for owner in owners if owner.startswith("@")]):
            return
        pull = self._api.one(self._pull, "a pull request")
        reviews = self._api.rows(f"{self._pull}/reviews")
        people = [dig(row, "user") for row in reviews if row.get("commit_id") == dig(pull, "head", "sha")]
        people += [dig(pull, "user"), *items(pull, "requested_reviewers")]
        done = {(string(person, "login") or "").lower() for person in people}
        teams = {(string(team, "slug") or "").lower() for team in items(pull, "requested_teams")}
        slugs = [name.partition("/")[2] for name in wanted if "/" in name]
        # In two requests, since a token that cannot see a team has the whole request refused.
        for key, names in (
            ("reviewers", [name for name in wanted if "/" not in name and name.lower() not in done]),
            ("team_reviewers", [slug for slug in slugs if slug.lower() not in teams]),
        ):
            if names:
                self._api.send("POST", f"{self._pull}/requested_reviewers", {key: names})
