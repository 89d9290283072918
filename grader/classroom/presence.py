"""Which workers are alive. The database's clock decides, since machines' clocks differ."""

import math
import time
from datetime import datetime, timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session, sessionmaker

from grader.classroom.tables import Heartbeat, Instant

BEATS_PER_LEASE = 5


class Presence:
    def __init__(
        self, sessions: sessionmaker[Session], own: Heartbeat, lease_seconds: float
    ) -> None:
        self._sessions = sessions
        self._own = own
        self._lease = lease_seconds
        self._last_beat = self._doubt_until = -math.inf
        self.beat()

    def beat(self) -> None:
        with self._sessions.begin() as db:
            self._own.alive_until = _now(db) + timedelta(seconds=self._lease)
            db.merge(self._own)
        before, self._last_beat = self._last_beat, time.monotonic()
        if self._last_beat - before > self._lease / 2:
            # The database may have been away, and then the others could not beat either.
            self._doubt_until = self._last_beat + self._lease

    def dead_among(self, names: set[str]) -> set[str]:
        if (
            time.monotonic() < self._doubt_until
            or time.monotonic() > self._last_beat + self._lease / 2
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


def _now(db: Session) -> datetime:
    return db.scalars(select(func.current_timestamp(type_=Instant))).one()
