"""Heartbeats tell which workers are alive, by the database's clock since machines' differ."""

import math
import time
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session, sessionmaker

from grader.classroom.storage.tables import Heartbeat, Instant

BEATS_PER_TAKEOVER = 5


class Heartbeats:
    def __init__(
        self, sessions: sessionmaker[Session], own: Heartbeat, takeover_seconds: float
    ) -> None:
        self._sessions = sessions
        self._own = own
        self._timeout = takeover_seconds
        self._last_beat = self._doubt_until = -math.inf
        self.beat()

    def beat(self) -> None:
        with self._sessions.begin() as db:
            self._own.alive_until = _now(db) + timedelta(seconds=self._timeout)
            db.merge(self._own)
        before, self._last_beat = self._last_beat, time.monotonic()
        if self._last_beat - before > self._timeout / 2:
            # After a gap, nobody is called dead for a while: the database may have been away.
            self._doubt_until = self._last_beat + self._timeout

    def dead_among(self, names: set[str]) -> set[str]:
        if (
            time.monotonic() < self._doubt_until
            or time.monotonic() > self._last_beat + self._timeout / 2
        ):
            return set()
        with self._sessions.begin() as db:
            living = {worker.name for worker in alive(db)}
            if dead := names - living:
                db.execute(delete(Heartbeat).where(Heartbeat.name.not_in(living)))
        return dead

    def leave(self) -> None:
        with self._sessions.begin() as db:
            db.execute(delete(Heartbeat).filter_by(name=self._own.name))


def alive(db: Session) -> list[Heartbeat]:
    living = select(Heartbeat).where(Heartbeat.alive_until >= _now(db))
    return list(db.scalars(living.order_by(Heartbeat.name)))


def others(db: Session, worker: str) -> list[str]:
    return [each.name for each in alive(db) if each.name != worker]


def _now(db: Session) -> datetime:
    return db.scalars(select(func.current_timestamp(type_=Instant))).one()
