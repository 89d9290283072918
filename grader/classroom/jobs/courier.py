"""Sends what the outbox holds. Any number of processes may, and one that dies loses nothing."""

import logging
import secrets
import threading
from collections.abc import Callable, Collection
from datetime import timedelta
from functools import partial

from grader.classroom.jobs.context import retry_transaction
from grader.classroom.jobs.periodic import PeriodicCallback
from grader.classroom.service import Classroom, Service
from grader.classroom.storage import outbox
from grader.classroom.storage.outbox import Claim, Outcome
from grader.classroom.storage.tables import Message

Sender = Callable[[Classroom, Claim], Outcome]
"""It must have no transaction open while it waits for the other side."""

LOOK_SECONDS = 1

_log = logging.getLogger(__name__)


class Courier:
    def __init__(self, service: Service, messages: Collection[Message], send: Sender) -> None:
        self._service, self._messages, self._send = service, messages, send
        self._lease = timedelta(seconds=service.settings.takeover_seconds)
        self._in_hand: dict[str, int] = {}
        """By thread, since one may take a delivery that another has only just settled."""
        self._stopped = threading.Event()
        self._threads: list[PeriodicCallback] = []

    def start(self, at_once: int = 1) -> "Courier":
        renewing = PeriodicCallback("leases", self._lease.total_seconds() / 3, self._renew)
        sending = (PeriodicCallback("courier", LOOK_SECONDS, self.deliver) for _ in range(at_once))
        self._threads = [*sending, renewing]
        return self

    def close(self) -> None:
        self._stopped.set()
        for thread in self._threads:
            thread.close()

    def deliver(self) -> None:
        """All that is due."""
        sessions, name = self._service.sessions, secrets.token_hex(16)
        while not self._stopped.is_set():
            with sessions.begin() as db:
                # An idle courier so takes no lock for writing.
                is_due = outbox.any_is_due(db, self._messages)
                claimed = outbox.claim(db, self._messages, name, self._lease) if is_due else None
            if claimed is None:
                return
            self._in_hand[name] = claimed.id
            try:
                outcome = self._try(claimed)
                settle = partial(outbox.settle, claimed=claimed, courier=name, outcome=outcome)
                retry_transaction(sessions, settle)
            finally:
                del self._in_hand[name]

    def _try(self, claimed: Claim) -> Outcome:
        try:
            return self._send(self._service.classroom(claimed.course_id), claimed)
        except Exception:
            _log.exception("delivery failed", extra={"delivery": claimed.id})
            return Outcome.try_again("The grader itself failed. The server's log has the cause.")

    def _renew(self) -> None:
        if in_hand := list(self._in_hand.copy().values()):
            with self._service.sessions.begin() as db:
                outbox.renew(db, in_hand, self._lease)
