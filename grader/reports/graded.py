from dataclasses import dataclass

from grader.course.model import Module
from grader.grading.report import Report
from grader.grading.uploads import File


@dataclass(frozen=True)
class Graded:
    """A report, with what it is about."""

    module: Module
    files: list[File]
    report: Report
