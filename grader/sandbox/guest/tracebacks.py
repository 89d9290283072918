"""Describes exceptions to a student, quoting their own code and never the course's."""

import errno
import linecache
import os
from traceback import StackSummary, walk_tb

import msgspec

from ...text import clean, source_text
from ..protocol.messages import MAX_FRAMES, Source, Task, Traceback
from .causes import cause_of

_NO_PROGRAMS = "Only a shared test can start a program, and none can use the network."
_UNLISTED = "List data under `given` or `private`, as `grader new --given` and `--private` do."
_MAIN_GUARD = 'move it under `if __name__ == "__main__":`'


class Raised(msgspec.Struct, frozen=True, array_like=True):
    """An exception, as the side that raised it describes it."""

    message: str
    cause: str
    """The part of the message that the grader added."""
    at_import: bool
    traceback: Traceback | None


class Tracebacks:
    def __init__(self, task: Task, suite_folder: str) -> None:
        self._trusted = task.trusted
        self._own_paths = {source.path for source in task.sources.values()}
        self._given_paths = {source.path for source in task.sources.values() if source.is_given}
        self._suite_folder = suite_folder
        self._task = task
        self.undefined: dict[str, str] = {}
        """Names whose statement was skipped, each with the reason."""

    def describe(self, error: BaseException, at_import: bool) -> tuple[object, ...]:
        """The fields of a `Raised`."""
        traceback = self.traceback(error)
        fields = traceback and (traceback.text, traceback.frames)
        return self.message(error, at_import), self._cause(error), at_import, fields

    def traceback(self, error: BaseException) -> Traceback | None:
        if not (frames := self._own_frames(error)):
            return None
        own = "".join(frames.format()).replace(self._suite_folder, "")
        theirs = [frame for frame in reversed(frames) if frame.filename not in self._given_paths]
        places = dict.fromkeys((frame.filename, frame.lineno or 0) for frame in theirs)
        text = clean(own + with_class_name(error, _text(error)))
        return Traceback(text, tuple((clean(path), line) for path, line in places)[:MAX_FRAMES])

    def summary(self, error: BaseException) -> str:
        """The exception's class and text, or its cause where that says it all."""
        if isinstance(error, SystemExit):
            return "It calls exit()."
        if isinstance(error, ModuleNotFoundError) and (cause := self._cause(error)):
            return cause
        return with_class_name(error, self.message(error, at_import=False))

    def message(self, error: BaseException, at_import: bool) -> str:
        """The exception's text and cause. For a failed import, also the line and the cure."""
        text = "exit() was called" if isinstance(error, SystemExit) else _text(error)
        if cause := self._cause(error):
            text = f"{text}. {cause}" if text else cause
        if not at_import:
            return text
        if isinstance(error, SystemExit | EOFError):
            text = f"{text} while the file is being imported: {_MAIN_GUARD}."
        elif isinstance(error, ModuleNotFoundError) and cause:
            text = cause
        else:
            text = f"importing the file raised {with_class_name(error, text)}"
        if frames := self._own_frames(error):
            return f"{os.path.basename(frames[-1].filename)}, line {frames[-1].lineno}: {text}"
        return text

    def _cause(self, error: BaseException) -> str:
        if self._trusted and self._task.on_disk and isinstance(error, FileNotFoundError):
            return _UNLISTED
        if self._trusted and not isinstance(error, ModuleNotFoundError | MemoryError):
            is_denied = isinstance(error, OSError) and error.errno == errno.EPERM
            return _NO_PROGRAMS if is_denied and self._task.concurrency != "processes" else ""
        if isinstance(error, NameError) and error.name in self.undefined:
            return self.undefined[error.name]
        return cause_of(error, self._task)

    def _own_frames(self, error: BaseException) -> StackSummary:
        if self._trusted:
            return StackSummary()
        return StackSummary.extract(
            (frame, line)
            for frame, line in walk_tb(error.__traceback__)
            if (path := frame.f_code.co_filename) in self._own_paths
            or path.startswith(self._suite_folder)
        )


def remember_lines(source: Source) -> None:
    """So that tracebacks and `inspect` can quote a file that is on no disk."""
    lines = [f"{line}\n" for line in source_text(source.code).split("\n")]
    linecache.cache[source.path] = (len(source.code), None, lines, source.path)


def with_class_name(error: BaseException, text: str) -> str:
    return f"{type(error).__name__}: {text}".removesuffix(": ")


def _text(error: BaseException) -> str:
    try:
        return clean(str(error))
    except Exception:
        return "(an exception that cannot be printed)"
