import time
from types import SimpleNamespace

from dbos import _sys_db
from sqlalchemy.exc import TimeoutError as NoConnectionError
from sqlalchemy.orm import Session

from grader.classroom.storage import queue
from grader.classroom.storage.database import open_database, sqlite_url
from tests.support.processes import eventually


def test_dbos_never_sleeps_long_between_tries(monkeypatch):
    slept, failures = [], iter([True] * 4)
    monkeypatch.setattr(_sys_db, "time", time)
    queue._shorten_retries()
    monkeypatch.setattr(queue, "time", SimpleNamespace(sleep=slept.append))

    @_sys_db.db_retry()
    def poll():
        if next(failures, None):
            raise NoConnectionError

    poll()
    assert len(slept) == 4 and max(slept) == 2


def test_a_freed_slot_takes_the_next_job_without_a_poll(tmp_path, monkeypatch):
    monkeypatch.setitem(queue._POLL_SECONDS, "sqlite", 3600)
    engine, done = open_database(sqlite_url(tmp_path / "grader.db")), []
    jobs = queue.Queue(engine)

    def work(job):
        if int(job) < 3:
            with Session(engine) as db, db.begin():
                jobs.add(db, str(int(job) + 1), 0)
        done.append(job)

    with Session(engine) as db, db.begin():
        jobs.add(db, "0", 0)
    consumer = queue.Consumer(engine, "only", 1, work)
    try:
        eventually(lambda: done or consumer.wake())
        eventually(lambda: done == ["0", "1", "2", "3"])
    finally:
        consumer.close()
        engine.dispose()
