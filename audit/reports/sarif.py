"""SARIF 2.1.0, for code scanning."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import quote

from audit.model import Level, Report, Rule, Verdict
from audit.reports import Style, summary
from audit.reports.json_report import dumped
from audit.reports.summary import Gap
from audit.reports.wording import printable

MOST_RESULTS = 25_000
"""GitHub refuses a run with more."""
_LEVELS = {Level.ERROR: "error", Level.REVIEW: "warning", Level.WARNING: "warning"}


def render(report: Report, style: Style) -> str:
    driver = {"name": "package-audit", "version": report.tool, "rules": list(map(_rule, report.invariants))}
    invocation = {
        "executionSuccessful": report.verdict is not Verdict.INCOMPLETE,
        "toolExecutionNotifications": list(map(_notification, summary.gaps(report))),
    }
    results = list(islice(_results(report), MOST_RESULTS))
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": results}
    return dumped({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _message(text: str) -> dict[str, str]:
    # Square brackets would make a link of it.
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))}


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": f"{rule.summary} Why: {rule.why}"},
        "help": {"text": f"Why: {rule.why} Blind to: {rule.blind_to}"},
        "properties": {"tags": [rule.family]},
    }


def _notification(gap: Gap) -> dict[str, Any]:
    level, message = "error" if gap.blocks else "note", _message(f"Not checked: {gap.reason}")
    return {"associatedRule": {"id": gap.invariant}, "level": level, "message": message}


def _results(report: Report) -> Iterator[dict[str, Any]]:
    seen = Counter[str]()
    for name, level, found in summary.groups(report):
        for entry in found:
            finding = entry.finding
            seen[finding.fingerprint] += 1
            uri = quote(summary.anchor(entry), errors="surrogateescape")
            where = {"artifactLocation": {"uri": uri}, "region": {"startLine": finding.line or 1}}
            yield {
                "ruleId": name,
                "level": _LEVELS.get(level, "note"),
                "message": _message(f"{entry.holder}: {finding.message}. {finding.fix}"),
                "locations": [{"physicalLocation": where}],
                # GitHub follows an alert by this key alone.
                "partialFingerprints": {
                    "primaryLocationLineHash": f"{finding.fingerprint}:{seen[finding.fingerprint]}"
                },
                **({"suppressions": [{"kind": "external", "status": "accepted"}]} if level is Level.WAIVED else {}),
            }
