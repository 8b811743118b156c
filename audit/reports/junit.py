"""JUnit XML: a suite per package and a case per invariant. What blocks is a failure, or an error if unverified."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from audit.model import PackageReport, Report, Result, Status
from audit.reports import Style, summary
from audit.reports.wording import counted, escaped, indented, place, printable

_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def render(report: Report, style: Style) -> str:
    top = Element("testsuites", name="package-audit")
    for row in report.packages:
        suite = SubElement(top, "testsuite", name=_text(summary.name_of(row.package)))
        suite.extend(_case(report, row, result) for result in row.results)
    for element in (top, *top):
        element.attrib |= {name: str(sum(1 for _ in element.iter(tag))) for name, tag in _COUNTS.items()}
    indent(top)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(top, encoding="unicode")}\n'


def _text(text: str) -> str:
    return re.sub("[\ufffe\uffff]", escaped, indented(printable(text), 0))


def _case(report: Report, row: PackageReport, result: Result) -> Element:
    case = Element("testcase", classname=_text(summary.name_of(row.package)), name=result.invariant)
    body = "\n".join(map(_text, _lines(result)))
    if result.status is Status.FAIL:
        SubElement(case, "failure", message=counted(len(result.findings), "finding")).text = body
        return case
    if result.status in (Status.UNVERIFIED, Status.SKIPPED):
        blocks = result.status is Status.UNVERIFIED and result.level in report.scope.blocking
        SubElement(case, "error" if blocks else "skipped", message=_text(result.reason or ""))
    if body:
        SubElement(case, "system-out").text = body
    return case


def _lines(result: Result) -> Iterator[str]:
    for finding in result.findings:
        yield " ".join(filter(None, [f"{finding.level}:", place(finding), finding.message]))
        yield from (f"  | {line}" for line in finding.detail)
    yield from dict.fromkeys(finding.fix for finding in result.findings)
