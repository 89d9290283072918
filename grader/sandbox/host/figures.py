"""Fetches the figures that a solution has drawn. They are no part of any verdict."""

import itertools
import struct

from grader.sandbox.host.container import Container, RunnerEndedError
from grader.sandbox.protocol.frames import GarbageError
from grader.sandbox.protocol.messages import MAX_FIGURE_BYTES, TICK_SECONDS, Draw, Figures

MAX_SIDE = 2000
DRAWING_SECONDS = 10
"""For all the figures of a run."""

_PNG_HEAD = struct.Struct(">16sII")
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


class DrawingFailedError(Exception):
    """The runner is in no state to go on."""


class Drawing:
    def __init__(self, at_most: int) -> None:
        self.left = at_most
        self._ticks = 0

    def fetch(self, container: Container, at_import: bool) -> list[bytes]:
        """A notebook's demos must leave room for the figures of its tests."""
        container.send(Draw(self.left // 2 if at_import else self.left))
        try:
            message, payload = container.receive(self._on_tick)
            if not isinstance(message, Figures) or len(message.lengths) > self.left:
                raise GarbageError
        except (GarbageError, RunnerEndedError, TimeoutError) as error:
            self.left = 0
            raise DrawingFailedError from error
        self.left -= len(message.lengths)
        bounds = itertools.pairwise(itertools.accumulate(message.lengths, initial=0))
        return list(filter(_is_small_png, (payload[start:end] for start, end in bounds)))

    def _on_tick(self) -> None:
        self._ticks += 1
        if self._ticks * TICK_SECONDS > DRAWING_SECONDS:
            raise TimeoutError


def _is_small_png(image: bytes) -> bool:
    """A few bytes could otherwise ask a reader's browser for gigabytes."""
    if not _PNG_HEAD.size < len(image) <= MAX_FIGURE_BYTES:
        return False
    start, *sides = _PNG_HEAD.unpack_from(image)
    return bool(start == _PNG_START and max(sides) <= MAX_SIDE)
