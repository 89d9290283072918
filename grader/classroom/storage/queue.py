"""The job queue. Only this file uses DBOS, whose tables share our database and transactions.

A job is a short text: a submission's id, or a `JobKind` and numbers, joined by colons. Jobs wait
in the database through upgrades, so these texts, `_NAME` and `_VERSION` must not change.
"""

import contextlib
import contextvars
import itertools
import logging
import secrets
import time
from collections.abc import Callable
from enum import StrEnum
from types import SimpleNamespace

from dbos import DBOS, DBOSClient, _sys_db
from dbos import error as dbos_errors
from sqlalchemy import Engine, text
from sqlalchemy.orm import Session

from grader.classroom.storage.database import explaining_failure
from grader.classroom.storage.tables import Regrade
from grader.errors import UsageError

_BEFORE_LIVE_WORK = -1
_BEHIND_LIVE_WORK = 2**30

_NAME = "grading"
# DBOS's default version is a hash of the code, which would strand waiting jobs at an upgrade.
_VERSION = "1"
# With SQLite, whoever adds a job is most likely this process, and wakes its consumer.
_POLL_SECONDS = {"postgresql": 0.05, "sqlite": 0.15}
LONGER_THAN_A_POLL_SECONDS = 2 * max(_POLL_SECONDS.values())
_DRAIN_SECONDS = 45
_MAX_RETRY_SECONDS = 2

_log = logging.getLogger(__name__)


class JobKind(StrEnum):
    COURSE = "course"
    REGRADE = "regrade"
    AUDIT = "audit"


class Queue:
    """Adds jobs to the queue, which any process can do."""

    def __init__(self, engine: Engine) -> None:
        with explaining_failure(engine.url):
            DBOS.migrate(_url(engine))
        self.wake: Callable[[], None] = lambda: None
        """Tells this process's own consumer, if it has one, not to wait for its next poll."""
        self._client = DBOSClient(
            system_database_engine=engine, application_name="grader", lazy=True
        )

    def add(self, session: Session, job: str, priority: int, again: bool = False) -> None:
        """Queue a job if the session commits. The lowest priority goes first, then the oldest."""
        self._client.enqueue_in_transaction(
            session,
            {
                "workflow_name": _NAME,
                "queue_name": _NAME,
                "workflow_id": f"{job} {secrets.token_hex(8)}" if again else job,
                "app_version": _VERSION,
                "priority": priority - _BEFORE_LIVE_WORK + 1,  # DBOS counts from 1.
            },
            job,
        )

    def give_back(self, session: Session, job: str) -> None:
        """For a job that a worker has taken and cannot do yet. It goes behind all that waits."""
        self.add(session, job, _BEHIND_LIVE_WORK, again=True)

    def add_course_review(self, session: Session, offer_id: int, again: bool = False) -> None:
        self.add(session, f"{JobKind.COURSE}:{offer_id}", _BEFORE_LIVE_WORK, again)

    def add_audit(self, session: Session, audit_id: int) -> None:
        self.add(session, f"{JobKind.AUDIT}:{audit_id}", _BEHIND_LIVE_WORK)

    def add_regrade_step(self, session: Session, regrade: Regrade) -> None:
        """Queue the regrade's next submission, if it has one left."""
        if regrade.done < regrade.total:
            self.add(session, f"{JobKind.REGRADE}:{regrade.id}:{regrade.done}", _BEHIND_LIVE_WORK)


class Consumer:
    """Does jobs, each at least once. DBOS is global, so a process has one consumer."""

    def __init__(self, engine: Engine, name: str, slots: int, work: Callable[[str], None]) -> None:
        self._engine = engine
        _shorten_retries()
        dbos = DBOS(
            config={
                "name": "grader",
                "system_database_url": _url(engine),
                "system_database_engine": engine,
                "application_version": _VERSION,
                "executor_id": name,
                "log_level": "WARNING",
            }
        )

        @DBOS.workflow(name=_NAME)
        def workflow(job: str) -> None:
            # DBOS would drop a job that raises. Grading counts its tries, and ends as ERROR.
            for failures in itertools.count():
                try:
                    # A workflow's own context may add no jobs, and a step would cost a commit.
                    contextvars.Context().run(work, job)
                    break
                except Exception:
                    _log.exception("job failed, and will be tried again", extra={"job": job})
                    time.sleep(min(1 + failures, 10))

        # DBOS would leave a slot that it has freed empty until its next poll.
        dbos._active_workflows_set.on_idle = lambda _: self.wake()
        DBOS.launch()
        DBOS.register_queue(
            _NAME,
            worker_concurrency=slots,
            polling_interval_sec=_POLL_SECONDS[engine.dialect.name],
            on_conflict="always_update",
        )

    def wake(self) -> None:
        with contextlib.suppress(dbos_errors.DBOSException):  # DBOS is closing.
            DBOS.wake_queue(_NAME)

    def holders(self) -> set[str]:
        """The names of all consumers, anywhere, that have a job under way."""
        # On SQLite, `DBOS.list_workflows` misses its index, and reads every job there has been.
        schema = "main" if self._engine.dialect.name == "sqlite" else "dbos"
        under_way = f"SELECT executor_id FROM {schema}.workflow_status WHERE status = 'PENDING'"
        with self._engine.connect() as connection:
            return set(filter(None, connection.scalars(text(under_way))))

    def take_from(self, names: set[str]) -> int:
        """Put these consumers' jobs back in the queue, and return how many there were."""
        return len(DBOS.recover_workflows(sorted(names)))

    def close(self) -> None:
        """Take no more jobs, and give those under way time to finish."""
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=_DRAIN_SECONDS)


def _shorten_retries() -> None:
    """While the database is away, DBOS's `db_retry` doubles its sleep up to 90 s.

    No setting reaches that and no wake ends it, so its module gets a `time` that sleeps less.
    """

    def sleep(seconds: float) -> None:
        time.sleep(min(seconds, _MAX_RETRY_SECONDS))

    vars(_sys_db)["time"] = SimpleNamespace(**vars(time) | {"sleep": sleep})


def _url(engine: Engine) -> str:
    try:
        return engine.url.render_as_string(hide_password=False)
    except UnicodeEncodeError as error:
        raise UsageError(f"The path {engine.url.database!r} is not UTF-8. Rename it.") from error
