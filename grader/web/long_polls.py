"""Holds answers until their submissions are graded, with no thread and one query for them all."""

import asyncio
import contextlib
from collections.abc import Callable
from weakref import WeakValueDictionary

from fastapi.concurrency import run_in_threadpool
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from grader.classroom.service import Service
from grader.classroom.storage.tables import State, Submission

# A worker in this process announces its own results, so beside one the database is polled less.
_POLL_SECONDS, _POLL_SECONDS_BESIDE_A_WORKER = 0.04, 0.25


class LongPolls:
    def __init__(self, service: Service, is_stopping: Callable[[], bool]) -> None:
        self._service = service
        self._is_stopping = is_stopping
        self._loop = asyncio.get_running_loop()
        self._events: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        self._poller: asyncio.Task[None] | None = None
        service.on_done.append(self._announce)

    async def wait(self, submission_id: str, seconds: float) -> None:
        done = self._events.setdefault(submission_id, asyncio.Event())
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), seconds)

    async def _poll(self) -> None:
        has_worker = self._service.settings.workers
        while True:
            await asyncio.sleep(_POLL_SECONDS_BESIDE_A_WORKER if has_worker else _POLL_SECONDS)
            if not (awaited := list(self._events)):
                return
            over = awaited
            if not self._is_stopping():
                over = await run_in_threadpool(self._done_among, awaited)
            for submission_id in over:
                self._release(submission_id)

    def _release(self, submission_id: str) -> None:
        if event := self._events.pop(submission_id, None):
            event.set()

    def _announce(self, submission_id: str) -> None:
        with contextlib.suppress(RuntimeError):  # The server has stopped.
            self._loop.call_soon_threadsafe(self._release, submission_id)

    def _done_among(self, ids: list[str]) -> list[str]:
        done = select(Submission.id).where(Submission.id.in_(ids)).filter_by(state=State.DONE)
        with contextlib.suppress(SQLAlchemyError), self._service.sessions() as session:
            return list(session.scalars(done))
        return []
