"""Grading a whole class's download."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from grader.errors import InvalidSubmissionError
from grader.grading.engine import Grader, Request
from grader.grading.feedback.signatures import groups
from grader.grading.percent import rounded_percent
from grader.grading.report import Report, Status
from grader.integrations.downloads import HandIn, Sender
from grader.reports.spreadsheet import spreadsheet

_HEADER = "Student, ID, Email, Late, Status, Score, Assisted, Suspected, Problem, Report".split(
    ", "
)
_NO_GRADE = (Status.ERROR, Status.BLOCKED)


@dataclass(frozen=True)
class GradedHandIn:
    sender: Sender
    report: Report
    file_name: str


def grade_all(
    grader: Grader, request: Request, hand_ins: list[HandIn], jobs: int, suffix: str
) -> Iterator[GradedHandIn]:
    """Grade each hand-in, with the module, seed and options of `request`."""

    def grade(hand_in: HandIn) -> Report:
        try:
            return grader.grade(replace(request, uploads=hand_in.files()))
        except InvalidSubmissionError as invalid:
            return grader.ungraded(request.module.id, request.seed, Status.INVALID, str(invalid))

    taken: set[str] = set()
    threads = ThreadPoolExecutor(jobs)
    try:
        for hand_in, report in zip(hand_ins, threads.map(grade, hand_ins), strict=True):
            yield GradedHandIn(hand_in.sender, report, _file_name(hand_in.sender, taken) + suffix)
    finally:
        threads.shutdown(cancel_futures=True)


def grades_csv(graded: list[GradedHandIn]) -> str:
    return spreadsheet([_HEADER, *map(_row, graded)])


def names_of(senders: list[Sender]) -> list[str]:
    """Namesakes get their ids too."""
    namesakes = Counter(each.name for each in senders)
    return [each.name if namesakes[each.name] == 1 else str(each) for each in senders]


def mistakes_json(graded: list[GradedHandIn]) -> str:
    """Those who fail in the same way, largest group first, each with its smallest failing call."""
    names = names_of([each.sender for each in graded])
    found = [
        {
            "students": [names[index] for index in group.members],
            "test": group.example.name,
            "code": group.example.code,
            "expected": group.example.expected,
            "actual": group.example.actual or group.example.message,
        }
        for group in groups({index: each.report for index, each in enumerate(graded)})
    ]
    return json.dumps(found, ensure_ascii=False, indent=2) + "\n"


def _row(graded: GradedHandIn) -> list[str]:
    sender, report = graded.sender, graded.report
    problems = [report.needs and f"needs {report.needs}", *(f.title for f in report.findings)]
    return [
        sender.name,
        sender.id,
        sender.email,
        "yes" if sender.late else "",
        report.status,
        "" if report.status in _NO_GRADE else f"{rounded_percent(report.score):.2f}",
        "yes" if report.assisted else "",
        " ".join(mutant.id for mutant in report.mutants if mutant.verdict == "suspected"),
        next(filter(None, problems), report.message.partition("\n")[0]),
        f"reports/{graded.file_name}",
    ]


def _file_name(sender: Sender, taken: set[str]) -> str:
    """A name for the report that is unique even where the file system ignores letter case."""
    stem = name = (
        re.sub(r"\W+", "-", f"{sender.name[:40]} {sender.id[:20]}").strip("-") or "unnamed"
    )
    count = 1
    while name.casefold() in taken:
        count += 1
        name = f"{stem}-{count}"
    taken.add(name.casefold())
    return name
