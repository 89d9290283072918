"""`ol check`, once its arguments are understood."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from grader.cli.output import spinner, write_text
from grader.course.model import Module
from grader.errors import GraderError, InvalidSubmissionError
from grader.grading.report import Status
from grader.reports.graded import Graded
from grader.reports.wording import where_to_look
from grader.sandbox.host.pool import GaveWay
from grader.student.backend import Backend
from grader.submission.folders import read_uploads
from grader.submission.selection import files_needed
from grader.submission.uploads import File

# A small folder is read so often that a save is seen at once. A large one is read less often.
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.02, 0.3
_PAUSE_PER_READING = 40
_STUB = "The file is still the stub."

Show = Callable[[list[Graded]], None]
LineSearch = Literal["off", "after the report", "into the report"]


@dataclass(frozen=True)
class Check:
    backend: Backend
    modules: list[Module]
    path: Path | None
    tests: Path | None
    ref_deps: bool
    line: LineSearch

    def once(self, show: Show) -> list[Graded]:
        """Ctrl-C after the report only ends the search for the line."""
        results = self._shown(show, lambda: False)
        with contextlib.suppress(KeyboardInterrupt):
            self._add_lines(results, lambda: False)
        return results

    def _shown(self, show: Show, should_stop: Callable[[], bool]) -> list[Graded]:
        results = [self._grade(module) for module in self.modules]
        if self.line == "into the report":
            results = [self._with_line(each, should_stop) for each in results]
        show(results)
        return results

    def _add_lines(self, results: list[Graded], should_stop: Callable[[], bool]) -> None:
        for each in results if self.line == "after the report" else ():
            if (located := self._with_line(each, should_stop)) is not each:
                write_text(f"\n{where_to_look(located.report)}\n")

    def _with_line(self, graded: Graded, should_stop: Callable[[], bool]) -> Graded:
        if graded.report.status != Status.FAIL:
            return graded
        with spinner("Trying small changes to find the line. Ctrl-C stops."):
            found = self.backend.locate(graded, self.ref_deps, should_stop)
        if found is None:
            return graded
        return replace(graded, report=replace(graded.report, line_to_look_at=found))

    def watch(self, show: Show) -> None:
        """Check on each save, until Ctrl-C. Contents are compared, so an idle save runs nothing."""
        seen = None

        def has_changed() -> bool:
            return list(self._on_disk()) != seen

        with contextlib.suppress(KeyboardInterrupt):
            self.backend.stop_when(has_changed)
            while True:
                began, now = time.monotonic(), list(self._on_disk())
                pause = _PAUSE_PER_READING * (time.monotonic() - began)
                if now != seen:
                    seen = now
                    try:
                        self._add_lines(self._shown(show, has_changed), has_changed)
                    except GaveWay:
                        seen = None  # The change may have been undone since.
                time.sleep(min(max(pause, _SHORTEST_PAUSE_SECONDS), _LONGEST_PAUSE_SECONDS))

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
                time.sleep(_LONGEST_PAUSE_SECONDS)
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


def line_search(asked: bool | None, is_read_at_once: bool) -> LineSearch:
    """Unasked, only someone who is reading the verdict meanwhile is kept waiting."""
    if is_read_at_once:
        return "off" if asked is False else "after the report"
    return "into the report" if asked else "off"


def overall_status(results: list[Graded]) -> Status:
    """ERROR if any module has it, else the first started module's status that is not PASS."""
    statuses = [r.report.status for r in results if r.report.status != Status.NOT_STARTED]
    if Status.ERROR in statuses:
        return Status.ERROR
    last_resort = Status.PASS if statuses else Status.NOT_STARTED
    return next((status for status in statuses if status != Status.PASS), last_resort)
