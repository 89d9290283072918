"""What the code under test prints, warns of and logs, replayed where the tests can capture it."""

import contextlib
import os
import sys
import warnings
from pathlib import Path
from typing import Any

from ....protocol.messages import Task
from ...after_import import after_import
from ...captured_output import CapturedOutput
from ...channel import write_all
from ..refusals import CannotCrossError
from ..values.names import library

MAX_CAPTURED_CHARS = 8 * 2**20
MAX_EVENTS = 200_000

_PLAIN = (str, int, float, bool, type(None))


class Events:
    def __init__(self, task: Task, output: CapturedOutput, scratch: Path) -> None:
        self._scratch = scratch
        self._written: int | None = None
        """A file that takes what is written straight to descriptor 1."""
        self._task = task
        self._output = output
        self._events: list[tuple[Any, ...]] = []
        self._chars = 0

    @property
    def is_captured(self) -> bool:
        """Whether a test is reading what is printed. If not, only a capped part is kept."""
        out, err = self._output.stdout, self._output.stderr
        is_replaced = sys.stdout is not out or sys.stderr is not err
        return is_replaced or "write" in out.__dict__ or "write" in err.__dict__

    def begin(self, is_captured: bool, with_descriptor: bool) -> None:
        if with_descriptor and self._written is None:
            self._written = os.open(self._scratch / "written", os.O_RDWR | os.O_CREAT | os.O_APPEND)
            os.dup2(self._written, 1)
        may_show = self._task.shows_prints or not self._task.trusted
        self._output.on_write = self._printed if is_captured and may_show else None
        warnings._filters_mutated()  # type: ignore[attr-defined]

    def gather(self) -> None:
        vars(warnings)["showwarning"] = self._warned
        if not self._task.trusted:
            after_import("logging", self._gather_records)

    def take(self) -> tuple[tuple[Any, ...], ...]:
        if self._written is not None:
            with contextlib.suppress(OSError, ValueError, AttributeError):
                sys.__stdout__.flush()  # type: ignore[union-attr]
                if data := os.pread(self._written, os.fstat(self._written).st_size, 0):
                    os.ftruncate(self._written, 0)
                    self._add("descriptor", data)
        if not (self._events or self._chars):
            return ()
        if self._chars > MAX_CAPTURED_CHARS:
            raise CannotCrossError(
                f"more than {MAX_CAPTURED_CHARS >> 20} MiB of prints cannot cross"
            )
        if len(self._events) > MAX_EVENTS:
            raise CannotCrossError(f"more than {MAX_EVENTS:,} prints and warnings cannot cross")
        events, self._events, self._chars = tuple(self._events), [], 0
        return events

    def replay(self, events: Any) -> None:
        for event in events:
            match event:
                case ("stdout" | "stderr" as stream, str(text)):
                    getattr(sys, stream).write(text)
                case ("descriptor", bytes(data)):
                    write_all(1, data)
                case ("warning", Warning() as warning, str(file), int(line)):
                    warnings.warn_explicit(warning, type(warning), file, line)
                case ("record", str(name), int(level), tuple(fields)) if self._task.trusted:
                    _log(name, level, dict(fields))

    def _add(self, *event: Any) -> None:
        if len(self._events) <= MAX_EVENTS and self._chars <= MAX_CAPTURED_CHARS:
            self._events.append(event)

    def _printed(self, stream: str, text: str) -> None:
        self._chars += len(text)
        self._add(stream, text)

    def _warned(self, message: Any, category: Any, file: str, line: int, *_: Any) -> None:
        if self._task.trusted:
            file, line = "", 0
        self._output.keep(warnings.formatwarning(message, category, file, line))
        self._add(
            "warning", message if isinstance(message, Warning) else category(message), file, line
        )

    def _gather_records(self, logging: Any) -> None:
        def emit(record: Any) -> None:
            fields = {name: each for name, each in vars(record).items() if type(each) in _PLAIN}
            arguments = record.args if type(record.args) is tuple else (record.args,)
            if type(record.msg) is str and all(type(each) in _PLAIN for each in arguments):
                fields["args"] = record.args
            else:
                fields |= {"msg": record.getMessage(), "args": ()}
            fields["exc_info"] = record.exc_info
            fields["exc_text"] = record.exc_info and logging.Formatter().formatException(
                record.exc_info
            )
            self._output.keep(f"{record.getMessage()}\n")
            self._add("record", record.name, record.levelno, tuple(fields.items()))

        handler = logging.Handler()
        handler.emit = emit
        logging.root.addHandler(handler)


def _log(name: str, level: int, fields: dict[Any, Any]) -> None:
    logging = library("logging")
    record = logging.makeLogRecord({})
    vars(record).update(
        (key, value)
        for key, value in fields.items()
        if type(key) is str and not hasattr(logging.LogRecord, key)
        if type(value) in _PLAIN or key in ("args", "exc_info")
    )
    record.name, record.levelno = name, level
    # Without a text, the formatter would quote the catalog's lines from an exception's traceback.
    record.exc_text = record.exc_text or (record.exc_info and "Traceback")
    logging.getLogger(name).handle(record)
