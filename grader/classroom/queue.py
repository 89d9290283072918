"""All that this project knows of DBOS, whose tables share our database and our transactions."""

import contextlib
import itertools
import logging
import secrets
import threading
import time
from collections.abc import Callable

from dbos import DBOS, DBOSClient
from dbos import error as dbos_errors
from sqlalchemy import Engine
from sqlalchemy.orm import Session

BEFORE_LIVE_WORK = -1
BEHIND_LIVE_WORK = 2**30

_NAME = "grading"
# The default is a hash of the code, which would strand waiting jobs at every upgrade.
_VERSION = "1"
# With SQLite, whoever adds a job is most likely this process, and wakes its consumer.
_POLL_SECONDS = {"postgresql": 0.05, "sqlite": 0.15}
_SLOT_FREED_SECONDS = 0.015
_DRAIN_SECONDS = 45

_log = logging.getLogger(__name__)


class Queue:
    """Adds jobs. Any process can."""

    def __init__(self, engine: Engine) -> None:
        DBOS.migrate(_url(engine))
        self.wake: Callable[[], None] = lambda: None
        """Tells this process's own consumer, if it has one, not to wait for its next poll."""
        self._client = DBOSClient(
            system_database_engine=engine, application_name="grader", lazy=True
        )

    def add(self, session: Session, job: str, priority: int, again: bool = False) -> None:
        """The job exists only if the session commits. Low priorities go first, then old jobs."""
        self._client.enqueue_in_transaction(
            session,
            {
                "workflow_name": _NAME,
                "queue_name": _NAME,
                "workflow_id": f"{job} {secrets.token_hex(8)}" if again else job,
                "app_version": _VERSION,
                "priority": priority - BEFORE_LIVE_WORK + 1,  # Its priorities start at 1.
            },
            job,
        )


class Consumer:
    """Does jobs, each at least once. DBOS is global, so a process can have one of these."""

    def __init__(self, engine: Engine, name: str, slots: int, work: Callable[[str], None]) -> None:
        DBOS(
            config={
                "name": "grader",
                "system_database_url": _url(engine),
                "system_database_engine": engine,
                "application_version": _VERSION,
                "executor_id": name,
                "log_level": "WARNING",
            }
        )

        # Only a step may add further jobs.
        @DBOS.step(name="work")
        def step(job: str) -> None:
            # DBOS would drop a job that raises. A grade counts its own tries, so it does end.
            for failures in itertools.count():
                try:
                    work(job)
                    break
                except Exception:
                    _log.exception("job failed, and will be tried again", extra={"job": job})
                    time.sleep(min(1 + failures, 10))

        @DBOS.workflow(name=_NAME)
        def workflow(job: str) -> None:
            step(job)
            # By then DBOS has freed the slot, or else the next poll finds it free.
            threading.Timer(_SLOT_FREED_SECONDS, self.wake).start()

        DBOS.launch()
        DBOS.register_queue(
            _NAME,
            worker_concurrency=slots,
            polling_interval_sec=_POLL_SECONDS[engine.dialect.name],
            on_conflict="always_update",
        )

    def wake(self) -> None:
        with contextlib.suppress(dbos_errors.DBOSException):  # It is closing.
            DBOS.wake_queue(_NAME)

    def holders(self) -> set[str]:
        """The names of all consumers, anywhere, that have a job under way."""
        under_way = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        return {job.executor_id for job in under_way if job.executor_id}

    def take_from(self, names: set[str]) -> int:
        """Put their jobs back in the queue."""
        return len(DBOS.recover_workflows(sorted(names)))

    def close(self) -> None:
        """Take no more jobs, and give those under way time to finish."""
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=_DRAIN_SECONDS)


def _url(engine: Engine) -> str:
    return engine.url.render_as_string(hide_password=False)
