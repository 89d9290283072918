import threading
import time
from contextlib import closing
from types import SimpleNamespace

from dbos import _sys_db
from sqlalchemy import event, text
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


def test_finding_the_holders_reads_no_finished_jobs(tmp_path):
    engine, steps, here = (
        open_database(sqlite_url(tmp_path / "grader.db")),
        [],
        threading.get_ident(),
    )
    jobs = queue.Queue(engine)
    with Session(engine) as db, db.begin():
        for number in range(200):
            jobs.add(db, str(number), 0)
        db.execute(text("UPDATE workflow_status SET status = 'SUCCESS', executor_id = 'other'"))
        db.execute(text("UPDATE workflow_status SET status = 'PENDING' WHERE workflow_uuid = '7'"))

    def count_steps(connection, *_):
        step = (lambda: steps.append(1)) if threading.get_ident() == here else None
        connection.connection.set_progress_handler(step, 1)

    with closing(queue.Consumer(engine, "only", 1, print)) as consumer:
        event.listen(engine, "before_cursor_execute", count_steps)
        assert consumer.holders() == {"other"} and 0 < len(steps) < 100
    engine.dispose()
