"""`ol check`, once its arguments are understood."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from grader.course.model import Module
from grader.errors import GraderError, InvalidSubmissionError
from grader.grading.report import Status
from grader.reports.graded import Graded
from grader.student.backend import Backend
from grader.submission.folders import read_uploads
from grader.submission.selection import files_needed
from grader.submission.uploads import File

_WATCH_SECONDS = 0.3
_STUB = "The file is still the stub."


@dataclass(frozen=True)
class Check:
    backend: Backend
    modules: list[Module]
    path: Path | None
    tests: Path | None
    ref_deps: bool

    def run(self) -> list[Graded]:
        return [self._grade(module) for module in self.modules]

    def watch(self, show: Callable[[list[Graded]], None]) -> None:
        """Check on each save, until Ctrl-C. Contents are compared, so an idle save runs nothing."""
        seen = None
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                if (now := list(self._on_disk())) != seen:
                    seen = now
                    show(self.run())
                time.sleep(_WATCH_SECONDS)

    def _read(self, module: Module) -> list[File]:
        return read_uploads(self.path, self.tests, self.backend.course, module)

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
                files = files_needed(self.backend.course, module, files, any_name=False)
                if files and self.backend.is_untouched(module, files):
                    return Graded(
                        module, [], self.backend.ungraded(module, Status.NOT_STARTED, _STUB)
                    )
            report = self.backend.grade(module, files, self.ref_deps)
        except InvalidSubmissionError as invalid:
            report = self.backend.ungraded(module, Status.INVALID, str(invalid))
            report = replace(report, file=invalid.file, line=invalid.line)
        return Graded(module, files, report)


def overall_status(results: list[Graded]) -> Status:
    """ERROR if any module has it, else the first started module's status that is not PASS."""
    statuses = [r.report.status for r in results if r.report.status != Status.NOT_STARTED]
    if Status.ERROR in statuses:
        return Status.ERROR
    last_resort = Status.PASS if statuses else Status.NOT_STARTED
    return next((status for status in statuses if status != Status.PASS), last_resort)
