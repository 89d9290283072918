"""Works out comparisons one at a time, on a thread of its own, so that they hold no slot.

A comparison's row is its place in the queue. One whose worker has no heartbeat is begun again,
which also serves after a restore.
"""

import contextlib
import logging
from collections.abc import Iterator

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader.classroom.copying import comparing
from grader.classroom.jobs import heartbeats
from grader.classroom.jobs.periodic import PeriodicCallback
from grader.classroom.service import Service
from grader.classroom.storage.database import UNAVAILABLE
from grader.classroom.storage.tables import Comparison, now
from grader.errors import UsageError

MAX_TRIES = 3

_LOOK_SECONDS = 1

_log = logging.getLogger(__name__)


class _ClosingError(Exception):
    pass


class Comparer:
    def __init__(self, service: Service, worker: str) -> None:
        self._service = service
        self._worker = worker
        self._is_closing = False

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        with contextlib.closing(PeriodicCallback("comparing", _LOOK_SECONDS, self.take_next)):
            try:
                yield
            finally:
                self._is_closing = True

    def take_next(self) -> None:
        with self._service.sessions.begin() as db:
            comparison = self._claim(db)
        if comparison is None:
            return
        if comparison.tries > MAX_TRIES:
            problem = f"It broke off {MAX_TRIES} times. The worker's log may have the cause."
            self._change(comparison, problem=problem, finished_at=now())
            return
        try:
            comparing.work_out(self._service, comparison, self._stop_if_closing)
        except (_ClosingError, *UNAVAILABLE) as error:
            _log.warning("comparison put back", extra={"cause": type(error).__name__})
            self._change(comparison, worker="", tries=comparison.tries - 1)
        except UsageError as error:
            self._change(comparison, problem=str(error), finished_at=now())
        except Exception:
            _log.exception("comparison failed", extra={"comparison": comparison.id})

    def _claim(self, db: Session) -> Comparison | None:
        waiting = db.scalars(select(Comparison).filter_by(finished_at=None).order_by("id")).all()
        living = heartbeats.others(db, self._worker) if waiting else []
        for each in waiting:
            # Of workers that have read the same row, only one finds it unchanged.
            as_read = update(Comparison).filter_by(
                id=each.id, worker=each.worker, tries=each.tries, finished_at=None
            )
            taken = as_read.values(worker=self._worker, tries=each.tries + 1)
            if each.worker not in living and db.scalar(taken.returning(Comparison.id)):
                return each
        return None

    def _change(self, comparison: Comparison, **values: object) -> None:
        ours = update(Comparison).filter_by(id=comparison.id, worker=self._worker, finished_at=None)
        with self._service.sessions.begin() as db:
            db.execute(ours.values(values))

    def _stop_if_closing(self) -> None:
        if self._is_closing:
            raise _ClosingError
