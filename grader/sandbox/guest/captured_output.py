"""What the task's code prints, and the notes that the grader adds for the student."""

import io
from collections.abc import Callable
from typing import Any

from ...text import MAX_TEXT_CHARS, clean, shorten


class _Bytes(io.FileIO):
    """What is written to a stream's `buffer`."""

    def __init__(self, printed: Callable[[str], None]) -> None:
        super().__init__(1, "w", closefd=False)
        self._printed = printed

    def write(self, data: Any) -> int:
        self._printed(bytes(data).decode(errors="replace"))
        return len(data)


class _Stream(io.TextIOWrapper):
    """A real text stream, so that `reconfigure` and `buffer` work."""

    def __init__(self, printed: Callable[[str], None]) -> None:
        super().__init__(_Bytes(printed), "utf-8", write_through=True)
        self._printed = printed

    def write(self, text: str) -> int:
        self._printed(str.__str__(text))
        return len(text)


class CapturedOutput:
    def __init__(self, trusted: bool) -> None:
        self._trusted = trusted
        self._text = ""
        self.stdout = _Stream(lambda text: self._printed("stdout", text))
        self.stderr = _Stream(lambda text: self._printed("stderr", text))
        self.on_write: Callable[[str, str], None] | None = None
        """Is called with the name of the stream, and the text."""
        self.notes: set[str] = set()

    def keep(self, text: str) -> None:
        """Add to the capped part that the report shows."""
        self._text += text
        if len(self._text) > 2 * MAX_TEXT_CHARS:
            self._text = shorten(self._text)

    def take(self) -> tuple[str, tuple[str, ...]]:
        """The prints and notes since the last call. The course's own prints are left out."""
        if not (self._text or self.notes):
            return "", ()
        printed, self._text = self._text, ""
        notes = tuple(clean(note) for note in sorted(self.notes)[:10])
        self.notes.clear()
        return "" if self._trusted else clean(printed), notes

    def _printed(self, stream: str, text: str) -> None:
        self.keep(text)
        if self.on_write:
            self.on_write(stream, text)
