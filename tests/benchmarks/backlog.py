"""Submitting and a job's whole course, behind 1,000 waiting and 50,000 graded, and a tenth of each.

Reports are canned, so only the service's own work is timed. It is CPU time, without the disk's.
"""

import multiprocessing
import queue
import statistics
import tempfile
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

from fastapi.testclient import TestClient
from sqlalchemy import select, text

from grader.classroom.accounts import credentials
from grader.classroom.jobs import grade_submission
from grader.classroom.jobs.context import JobContext
from grader.classroom.service import Service
from grader.classroom.storage.queue import Consumer
from grader.classroom.storage.tables import Purpose, Result, Submission, User
from grader.classroom.submissions import submitting
from grader.reports.stored import from_json
from grader.settings import Settings
from grader.submission.uploads import File
from grader.web.app import create_app
from tests.benchmarks.pages import fill
from tests.support.courses import COURSE, QR
from tests.support.server import submit

REPEATS = 30


def add_backlog(classroom, students):
    """Each graded submission has left its job behind, and these students each have one waiting."""
    with classroom.sessions() as db:
        for key in db.scalars(select(Submission.id)).all():
            classroom.queue.add(db, key, 0)
        db.execute(text("UPDATE workflow_status SET status = 'SUCCESS'"))
        db.commit()
        for key in students:
            sender = classroom.viewer(db, db.get_one(User, key))
            submitting.submit(classroom, sender, QR, [File("qr.py", QR.reference)], ref_deps=True)


def submitting_seconds(service, students):
    """A student's second submission also has the queue's length checked."""
    with service.sessions.begin() as db:
        tokens = [
            credentials.issue(db, db.get_one(User, key).account, Purpose.API) for key in students
        ]
    found = {"submit": [], "submit behind one's own": [], "ask for one that waits": []}
    with TestClient(create_app(service)) as client:
        for token in tokens:
            client.headers["Authorization"] = f"Bearer {token}"
            marks = [time.process_time()]
            for _ in range(2):
                sent = submit(client, {"qr.py": QR.reference}, wait=0).raise_for_status()
                marks.append(time.process_time())
            assert client.get(sent.headers["Location"]).json()["place_in_queue"]
            marks.append(time.process_time())
            for seconds, start, end in zip(found.values(), marks, marks[1:], strict=False):
                seconds.append(end - start)
    return found


def job_seconds(service):
    with service.sessions() as db:
        report = from_json(db.scalar(select(Result.report).filter_by(submission_id="3-24")))
    canned = SimpleNamespace(course=COURSE, grade=lambda request: report, ungraded=print)
    context, spans = JobContext(service.classroom(), pool=None), queue.Queue()
    context.grader = lambda course: canned

    def work(job):
        start = time.process_time()
        if spans.qsize() <= REPEATS:
            assert grade_submission.run_job(context, job)
        spans.put((start, time.process_time()))

    with closing(Consumer(service.engine, "only", 1, work)) as consumer:
        while spans.qsize() <= REPEATS:
            time.sleep(0.2)
        looks = timeit.repeat(consumer.holders, timer=time.thread_time, number=1, repeat=REPEATS)
    starts, ends = zip(*(spans.get() for _ in range(REPEATS + 1)), strict=True)
    return {
        "pick up a job": [start - end for end, start in zip(ends, starts[1:], strict=False)],
        "begin it and store its result": [e - s for s, e in zip(starts, ends, strict=True)],
        "look for the jobs of silent workers": looks,
    }


def measure(students):
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder), max_queue=10 * students)
        with closing(Service(settings)) as service:
            classroom = service.classroom()
            fill(classroom, students)
            keys = range(2, students + 2)
            add_backlog(classroom, keys[: students // 2])
            found = submitting_seconds(service, keys[-REPEATS:]) | job_seconds(service)
    return {name: statistics.median(seconds) for name, seconds in found.items()}


if __name__ == "__main__":
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as one:
        small, large = one.map(measure, (200, 2000))
    for name, seconds in large.items():
        print(f"{seconds / small[name]:.2f}x {1000 * seconds:4.1f} ms: {name}")
