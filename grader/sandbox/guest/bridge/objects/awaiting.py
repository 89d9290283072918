"""Awaiting across the bridge. A coroutine runs in its own side's event loop, a step at a time."""

import itertools
import sys
import types
from collections.abc import Callable, Generator
from typing import Any

from ..values.names import library

_STEP_SECONDS = 0.001


async def follow(request: Callable[..., Any], awaitable: object) -> Any:
    """Await an object of the other side's."""
    if _running_loop() is None:
        return await _drive(request("steps", awaitable))
    job = request("start", awaitable)
    while not (ended := request("step", job)):
        try:
            await _drive(iter([None]))
        except library("asyncio").CancelledError:
            request("cancel", job)
    return ended[0]


@types.coroutine
def _drive(steps: Any) -> Generator[Any, Any, Any]:
    return (yield from steps)


def _running_loop() -> Any:
    return sys.modules["asyncio"]._get_running_loop() if "asyncio" in sys.modules else None


class Jobs:
    """What the other side is awaiting. A task would lead to its loop, so it gets a number."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._tasks: dict[int, Any] = {}
        self._own_loop: Any = None

    def start(self, awaitable: Any) -> int:
        async def wait() -> Any:
            return await awaitable

        if (loop := _running_loop()) is None:
            loop = self._own_loop = self._own_loop or library("asyncio").new_event_loop()
        self._tasks[number := next(self._numbers)] = loop.create_task(wait())
        return number

    def step(self, number: int) -> tuple[Any, ...]:
        """The result, if there is one yet. A running loop goes on once this has returned."""
        task = self._tasks[number]
        if not task.done() and _running_loop() is None:
            waiting = library("asyncio").wait([task], timeout=_STEP_SECONDS)
            task.get_loop().run_until_complete(waiting)
        return (self._tasks.pop(number).result(),) if task.done() else ()

    def cancel(self, number: int) -> None:
        self._tasks[number].cancel()
