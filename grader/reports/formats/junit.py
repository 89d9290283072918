"""JUnit XML, as GitLab and Jenkins read it."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from grader.grading.report import Report, Status
from grader.reports.graded import Graded
from grader.reports.plain import summary_text, test_text
from grader.reports.wording import headline
from grader.sandbox.host.outcomes import Verdict
from grader.text import clean

_MAX_CHARS = 100_000
_BY_VERDICT = {Verdict.PASSED: None, Verdict.BLOCKED: "skipped"}
_BY_STATUS = {Status.PASS: None, Status.NOT_STARTED: "skipped", Status.ERROR: "error"}
_COUNTED_AS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


def render(results: list[Graded]) -> str:
    root = Element("testsuites")
    root.extend([_suite(result.report) for result in results])
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'


def _suite(report: Report) -> Element:
    suite = Element("testsuite", name=report.module)

    def add(name: str, seconds: float, outcome: str | None, message: str, text: str) -> None:
        case = SubElement(suite, "testcase", classname=report.module, name=name, time=str(seconds))
        if outcome:
            SubElement(case, outcome, message=clean(message)).text = clean(text, _MAX_CHARS)

    for test in report.counting_tests:
        outcome = _BY_VERDICT.get(test.verdict, "failure")
        add(test.name, test.seconds, outcome, test.message, test_text(report, test))
    for skipped in report.skipped:
        add(skipped.name, 0, "skipped", skipped.reason, "")
    # Without this case, a forbidden call, a syntax error or a missing dependency would look green.
    if report.status != Status.PASS and suite.find("*/failure") is None:
        outcome = _BY_STATUS.get(report.status, "failure")
        add("submission", 0, outcome, headline(report), summary_text(report))
    suite.set("tests", str(len(suite)))
    for tag, attribute in _COUNTED_AS.items():
        suite.set(attribute, str(len(suite.findall(f"*/{tag}"))))
    SubElement(suite, "system-out").text = clean(summary_text(report), _MAX_CHARS)
    return suite
