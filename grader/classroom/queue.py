"""All that this project knows of DBOS, whose tables share our database and our transactions."""

from collections.abc import Callable

from dbos import DBOS, DBOSClient
from sqlalchemy import Engine
from sqlalchemy.orm import Session

BEHIND_LIVE_WORK = 2**30

_NAME = "grading"
# The default is a hash of the code, which would strand waiting jobs at every upgrade.
_VERSION = "1"


class Queue:
    """DBOS is global, so a process can run one of these at a time."""

    def __init__(self, engine: Engine, work: Callable[[str], None]) -> None:
        DBOS(
            config={
                "name": "grader",
                "system_database_url": engine.url.render_as_string(hide_password=False),
                "system_database_engine": engine,
                "application_version": _VERSION,
                "executor_id": "server",
                "log_level": "WARNING",
            }
        )

        # `work` gives a grade its own tries, so these are for a database that is away or full.
        @DBOS.step(name="work", retries_allowed=True, max_attempts=100_000, backoff_rate=1.0)
        def step(job: str) -> None:
            work(job)

        @DBOS.workflow(name=_NAME)
        def workflow(job: str) -> None:
            step(job)

        self._client = DBOSClient(
            system_database_engine=engine, application_name="grader", lazy=True
        )

    def start(self, workers: int) -> None:
        """Start working, first on whatever was under way when the last process ended."""
        DBOS.launch()
        DBOS.register_queue(
            _NAME, worker_concurrency=workers, polling_interval_sec=0.1, on_conflict="always_update"
        )

    def add(self, session: Session, job: str, priority: int) -> None:
        """The job exists only if the session commits. Lower priorities go first."""
        self._client.enqueue_in_transaction(
            session,
            {
                "workflow_name": _NAME,
                "queue_name": _NAME,
                "workflow_id": job,
                "app_version": _VERSION,
                "priority": priority + 1,  # Its priorities start at 1.
            },
            job,
        )

    def wake(self) -> None:
        DBOS.wake_queue(_NAME)

    def close(self) -> None:
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=10)
