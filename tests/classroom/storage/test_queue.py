import time
from types import SimpleNamespace

from dbos import _sys_db
from sqlalchemy.exc import TimeoutError as NoConnectionError

from grader.classroom.storage import queue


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
