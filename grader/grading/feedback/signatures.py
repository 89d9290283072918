"""A solution's signature: what it answers to each test, whatever its spelling.

Solutions with equal signatures most likely share a mistake. Only reports that were graded on the
same inputs can be compared. A signature is no part of a report, and never touches a grade.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from grader.grading.cache import digest
from grader.grading.report import Failure, Report, TestResult
from grader.grading.results import exception_of, size_of
from grader.sandbox.host.outcomes import Verdict

K = TypeVar("K")
F = TypeVar("F", bound=Failure)

Signature = dict[str, str]
"""A digest of each failure, by its test's name."""

_DIGITS = 6
_ROUNDING_ERROR = 1e-9
# NumPy pads a number to the width of its neighbours, so the spaces around it go with it.
_STRING_OR_FLOAT = re.compile(
    r"""'[^'\n]*+'|"[^"\n]*+"|"""
    r"(?<! ) *+(?<![\w.])(?P<float>-?\d++(?:\.\d*+(?:e[-+]?\d++)?|e[-+]?\d++)) *+"
)


@dataclass(frozen=True)
class Group(Generic[K]):
    members: list[K]
    example: TestResult
    """The first member's failure on the smallest input."""


def groups(reports: Mapping[K, Report]) -> list[Group[K]]:
    """The reports that fail a test that counts, by signature, with the largest group first."""
    found: dict[str, Group[K]] = {}
    for member, report in reports.items():
        if failed := failures(report):
            if (key := digest(signature(failed))) not in found:
                found[key] = Group([], smallest(failed))
            found[key].members.append(member)
    return sorted(found.values(), key=lambda group: -len(group.members))


def failures(report: Report, informing: bool = False) -> list[TestResult]:
    """The failed tests that count or, with `informing`, those that only inform."""
    tests = [] if report.blocked_on else report.tests
    return [test for test in tests if test.verdict != Verdict.PASSED and test.informs == informing]


def signature(failed: Iterable[TestResult]) -> Signature:
    return {test.name: digest(_behaviour(test)) for test in failed}


def smallest(failed: Iterable[F]) -> F:
    return min(failed, key=lambda test: size_of(test.code))


def _behaviour(test: TestResult) -> list[object]:
    """An exception's text may quote the student's names, so only its class counts."""
    raised = exception_of(test)
    # Of a shared test, only pytest's message has the values.
    answer = f"{test.actual}\n{test.diff}" if not test.shared else test.message
    answered = test.verdict == Verdict.FAILED and not raised
    return [
        test.verdict,
        [(case.name, case.verdict) for case in test.cases if case.verdict != Verdict.PASSED],
        raised,
        test.slip,
        test.code,
        rounded(answer, test.expected) if answered else "",
        sorted(test.symptoms),
    ]


def rounded(text: str, expected: str) -> str:
    """What is tiny beside the expected numbers is rounding error, and counts as zero."""
    sizes = (abs(float(each["float"] or 0)) for each in _STRING_OR_FLOAT.finditer(expected))
    least = _ROUNDING_ERROR * min(1, max(sizes, default=0) or 1)

    def shortened(match: re.Match[str]) -> str:
        if not match["float"]:
            return match[0]
        number = float(match["float"])
        return repr(float(f"{0 if abs(number) < least else number:.{_DIGITS - 1}e}"))

    return _STRING_OR_FLOAT.sub(shortened, text)
