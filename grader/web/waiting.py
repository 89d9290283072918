"""Holding an answer until a submission is graded, without holding a thread."""

import asyncio
import contextlib
from weakref import WeakValueDictionary

from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select

from grader.classroom.service import Classroom
from grader.classroom.tables import State, Submission

_POLL_SECONDS = 0.5


class WaitingRoom:
    def __init__(self, classroom: Classroom) -> None:
        self._classroom = classroom
        self._loop = asyncio.get_running_loop()
        self._events: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        classroom.on_done.append(self._announce)

    async def wait(self, submission_id: str, seconds: float) -> None:
        done = self._events.setdefault(submission_id, asyncio.Event())
        deadline = self._loop.time() + seconds
        while not done.is_set() and (left := deadline - self._loop.time()) > 0:
            if await run_in_threadpool(self._is_done, submission_id):
                return
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(done.wait(), min(left, _POLL_SECONDS))

    def _announce(self, submission_id: str) -> None:
        if event := self._events.get(submission_id):
            with contextlib.suppress(RuntimeError):  # The server has stopped.
                self._loop.call_soon_threadsafe(event.set)

    def _is_done(self, submission_id: str) -> bool:
        with self._classroom.sessions() as session:
            return (
                session.scalar(select(Submission.state).filter_by(id=submission_id)) == State.DONE
            )
