"""What the task's code prints, and the notes that the grader adds for the student."""

import io

from ...text import MAX_TEXT_CHARS, clean, shorten


class _CappedStream(io.TextIOWrapper):
    """A real text stream, so that `reconfigure` and `buffer` work, which keeps a capped part."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text
        if len(self.text) > 2 * MAX_TEXT_CHARS:
            self.text = shorten(self.text)
        return len(text)


class CapturedOutput:
    def __init__(self, trusted: bool) -> None:
        self._trusted = trusted
        self.stream = _CappedStream(io.BufferedWriter(io.FileIO(1, "w", closefd=False)), "utf-8")
        self.notes: set[str] = set()

    def take(self) -> tuple[str, tuple[str, ...]]:
        """The prints and notes since the last call. The course's own prints are left out."""
        printed, self.stream.text = self.stream.text, ""
        notes = tuple(clean(note) for note in sorted(self.notes)[:10])
        self.notes.clear()
        return "" if self._trusted else clean(printed), notes
