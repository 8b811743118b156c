"""Reports the tests that lost an assertion, unless another invariant reports the same cause."""

from collections.abc import Iterator

from audit.model import Finding, Unverified
from audit.views.package import PackageView
from invariants.change.changed_expectation.expectations import edited_expectations
from invariants.change.disabled_test.disabled import is_disabled
from invariants.change.suites.lineage import lineage
from invariants.change.suites.losses import Kind
from invariants.change.suites.retention import retention
from invariants.change.suites.summary import summarised


def weakened_tests(package: PackageView) -> Iterator[Finding | Unverified]:
    pairings, unread = lineage(package)
    tests, untraced = retention(package)
    yield from unread.values()
    yield from (cause for path, cause in untraced.items() if package.repository.owner(path) is package)
    paired = {pairing.old: pairing for pairing in pairings}
    findings = []
    for old, new, losses, _ in tests.values():
        if not (new and losses) or new.edit.path in unread or package.repository.owner(new.edit.path) is not package:
            continue
        if pairing := paired.get(old):
            if is_disabled(package, pairing):
                continue
            if edited := len(edited_expectations(package, pairing)):
                is_one_cause = len(losses) <= edited
                losses = [] if is_one_cause else [loss for loss in losses if loss.kind is Kind.GONE]
        if losses:
            more = ", and more" if len(losses) > 1 else ""
            message = f"{new.case.title} {losses[0].message}{more}"
            findings.append(Finding(new.case.title, message, new.edit.path, new.case.line))
    yield from summarised(findings, "tests assert less than before")
