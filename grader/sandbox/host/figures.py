"""Fetches the figures that a solution has drawn. They are no part of any verdict."""

import io
import struct

from grader.sandbox.host.container import Container, RunnerEndedError
from grader.sandbox.host.outcomes import Drawn
from grader.sandbox.protocol.frames import GarbageError
from grader.sandbox.protocol.messages import (
    MAX_FIGURE_BYTES,
    MAX_FIGURES,
    OUTSIDE_TESTS,
    TICK_SECONDS,
    Draw,
    Figures,
)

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
        self._tests: dict[int, tuple[str, ...]] = {}

    def fetch(self, container: Container, test: str) -> list[Drawn]:
        # A notebook's demos must leave room for the figures of its tests.
        at_most = self.left // 2 if test == OUTSIDE_TESTS else self.left
        container.send(Draw(at_most))
        try:
            message, payload = container.receive(self._on_tick)
            if not isinstance(message, Figures) or len(message.figures) > MAX_FIGURES:
                raise GarbageError
        except (GarbageError, RunnerEndedError, TimeoutError) as error:
            self.left = 0
            raise DrawingFailedError from error
        drawn, stream = [], io.BytesIO(payload)
        for number, length in message.figures:
            self._tests[number] = tuple(dict.fromkeys([test, *self._tests.get(number, ())]))
            if _is_small_png(image := stream.read(max(0, min(length, len(payload))))):
                drawn.append(Drawn(image, self._tests[number]))
        self.left -= len(drawn[:at_most])
        return drawn[:at_most]

    def begin_runner(self) -> None:
        """Each numbers its figures anew."""
        self._tests.clear()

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
