"""The whole site in this process, on the toy course, with canned reports in place of a worker."""

import contextlib
import threading

from fastapi.testclient import TestClient
from sqlalchemy import select

from grader.classroom.accounts.users import first_instructor
from grader.classroom.courses.watcher import CourseWatcher
from grader.classroom.jobs import grade_submission
from grader.classroom.jobs.context import JobContext
from grader.classroom.service import Classroom
from grader.classroom.storage.tables import State, Submission
from grader.settings import Settings
from grader.web.app import create_app
from tests.support.canned import CannedGrader
from tests.support.paths import TOY
from tests.support.server import Site


class CannedSite(Site):
    def __init__(self, database_url):
        self.database_url = database_url
        self.classroom = Classroom(
            Settings(database_url=database_url, timezone="America/Chicago", workers=0)
        )
        self.engine = self.classroom.engine
        CourseWatcher(self.classroom.courses, TOY)
        self.classroom.courses.review(1, lambda course: "")
        with self.classroom.sessions.begin() as db:
            self.classroom.courses.current(db)
            first_instructor(db)
        self.jobs = JobContext(self.classroom, pool=None)
        self._grading = threading.Lock()
        self.jobs.grader = CannedGrader
        self.classroom.queue.wake = self._grade_what_waits

        self.app = create_app(self.classroom)
        self._stack = contextlib.ExitStack()
        self._stack.callback(self.classroom.close)
        self._running = self._stack.enter_context(TestClient(self.app))

    def close(self):
        self._stack.close()

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = TestClient(self.app, headers=headers, follow_redirects=False)
        # All clients share the one event loop in which the app has started.
        client.portal = self._running.portal
        client.app_state.update(self._running.app_state)
        return client

    def _grade_what_waits(self):
        with self._grading, self.classroom.sessions() as db:
            waiting = select(Submission.id).filter_by(state=State.QUEUED)
            for key in db.scalars(waiting.order_by(Submission.received_at, Submission.id)).all():
                grade_submission.run_job(self.jobs, key)
