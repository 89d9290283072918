"""`ol check`, once its arguments are understood."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.course.model import Module
from grader.errors import GraderError, InvalidSubmissionError
from grader.grading.folders import read_uploads
from grader.grading.intake import files_needed
from grader.grading.report import Status
from grader.grading.uploads import File
from grader.reports.graded import Graded
from grader.student.desk import Desk

_WATCH_SECONDS = 0.3
_STUB = "The file is still the stub."


@dataclass(frozen=True)
class Check:
    desk: Desk
    modules: list[Module]
    path: Path | None
    tests: Path | None
    ref_deps: bool

    def run(self) -> list[Graded]:
        return [self._grade(module) for module in self.modules]

    def watch(self, show: Callable[[list[Graded]], None]) -> None:
        """Until Ctrl-C. Contents are compared, so a save that changes nothing runs nothing."""
        seen = None
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                if (now := list(self._on_disk())) != seen:
                    seen = now
                    show(self.run())
                time.sleep(_WATCH_SECONDS)

    def _read(self, module: Module) -> list[File]:
        return read_uploads(self.path, self.tests, self.desk.course, module)

    def _on_disk(self) -> Iterator[object]:
        for module in self.modules:
            try:
                yield self._read(module)
            except InvalidSubmissionError as invalid:
                yield str(invalid)
            except GraderError:
                # An editor that saves by renaming leaves no file for a moment.
                time.sleep(_WATCH_SECONDS)
                yield self._read(module)

    def _grade(self, module: Module) -> Graded:
        files: list[File] = []
        try:
            files = self._read(module)
            if len(self.modules) > 1:
                files = files_needed(self.desk.course, module, files, any_name=False)
                if files and self.desk.stub(module) in (file.content for file in files):
                    return Graded(module, [], self.desk.ungraded(module, Status.NOT_STARTED, _STUB))
            report = self.desk.grade(module, files, self.ref_deps)
        except InvalidSubmissionError as invalid:
            report = self.desk.ungraded(module, Status.INVALID, str(invalid))
        return Graded(module, files, report)


def verdict(results: list[Graded]) -> Status:
    """Of several modules: our own fault, else the first that was started and does not pass."""
    statuses = [r.report.status for r in results if r.report.status != Status.NOT_STARTED]
    if Status.ERROR in statuses:
        return Status.ERROR
    last_resort = Status.PASS if statuses else Status.NOT_STARTED
    return next((status for status in statuses if status != Status.PASS), last_resort)
