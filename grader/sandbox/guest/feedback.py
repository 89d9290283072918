"""What a student is told about their own code: prints, tracebacks and notes."""

import io
import os
import sys
from traceback import StackSummary, walk_tb
from typing import NoReturn

from .messages import Job
from .text import MAX_TEXT_CHARS, clean, named, shorten

_MAIN_GUARD = 'move it under `if __name__ == "__main__":`'


class _Printed(io.TextIOWrapper):
    """A real text stream, so that `reconfigure` and `buffer` work, which keeps a capped part."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text
        if len(self.text) > 2 * MAX_TEXT_CHARS:
            self.text = shorten(self.text)
        return len(text)


def refuse_input(prompt: object = "") -> NoReturn:
    raise EOFError("input() has no keyboard to read from")


class Feedback:
    """On the course's side it gives no prints and no tracebacks."""

    def __init__(self, job: Job, suite_folder: str) -> None:
        self._trusted = job.trusted
        self._own_paths = {source.path for source in job.sources.values()}
        self._suite_folder = suite_folder
        self._printed = _Printed(io.BufferedWriter(io.FileIO(1, "w", closefd=False)), "utf-8")
        self.notes: set[str] = set()
        sys.stdout = sys.stderr = self._printed

    def take(self) -> tuple[str, tuple[str, ...]]:
        """The prints and notes since the last time."""
        printed, self._printed.text = self._printed.text, ""
        notes = tuple(clean(note) for note in sorted(self.notes)[:10])
        self.notes.clear()
        return "" if self._trusted else clean(printed), notes

    def traceback(self, error: BaseException) -> str:
        frames = self._own_frames(error)
        own = "".join(frames.format()).replace(self._suite_folder, "")
        return clean(own + named(error, _text(error))) if frames else ""

    def explain(self, error: BaseException, at_import: bool) -> str:
        """The exception's text. At import, also the line and the cure."""
        text = _text(error)
        if isinstance(error, SystemExit):
            text = "exit() was called"
        if not at_import:
            return text
        if isinstance(error, SystemExit | EOFError):
            text = f"{text} while the file is being imported: {_MAIN_GUARD}."
        elif isinstance(error, ModuleNotFoundError):
            text = (
                f"{error.name} is not installed in the grader, which has the standard library and "
                f"NumPy. If it is your file, send it too. If only a demo needs it, {_MAIN_GUARD}."
            )
        else:
            text = f"importing the file raised {named(error, text)}"
        if frames := self._own_frames(error):
            return f"{os.path.basename(frames[-1].filename)}, line {frames[-1].lineno}: {text}"
        return text

    def _own_frames(self, error: BaseException) -> StackSummary:
        if self._trusted:
            return StackSummary()
        return StackSummary.extract(
            (frame, line)
            for frame, line in walk_tb(error.__traceback__)
            if (path := frame.f_code.co_filename) in self._own_paths
            or path.startswith(self._suite_folder)
        )


def _text(error: BaseException) -> str:
    try:
        return clean(str(error))
    except Exception:
        return "(an exception that cannot be printed)"
