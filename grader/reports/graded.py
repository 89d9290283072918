"""What a format is given to render."""

from dataclasses import dataclass

from grader.course.model import Module
from grader.grading.report import Report
from grader.submission.uploads import File


@dataclass(frozen=True)
class Graded:
    """A report, with the module and the files that it is about."""

    module: Module
    files: list[File]
    report: Report
