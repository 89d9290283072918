"""The whole site in this process, on the toy course, with canned reports in place of a worker."""

import contextlib
import functools
import threading

from fastapi.testclient import TestClient
from sqlalchemy import select

from grader.classroom.accounts.users import first_instructor
from grader.classroom.courses.stored import latest_offer
from grader.classroom.courses.watcher import CourseWatcher
from grader.classroom.jobs import grade_submission
from grader.classroom.jobs.context import JobContext
from grader.classroom.service import Service
from grader.classroom.storage.tables import Offering, State, Submission
from grader.settings import Settings
from grader.web.app import create_app
from tests.support.canned import CannedGrader
from tests.support.paths import TOY
from tests.support.server import Site


class CannedSite(Site):
    def __init__(self, database_url, **settings):
        self.database_url = database_url
        self.service = Service(
            Settings(database_url=database_url, timezone="America/Chicago", workers=0, **settings)
        )
        self.engine, self.classroom = self.service.engine, self.service.classroom()
        CourseWatcher(self.classroom.courses, TOY)
        self.classroom.courses.review(1, lambda course: "")
        with self.classroom.sessions.begin() as db:
            self.classroom.courses.current(db)
            first_instructor(db)
        self.jobs_of = functools.cache(self._new_jobs)
        self.jobs = self.jobs_of(self.classroom.id)
        self._grading = threading.Lock()
        self.classroom.queue.wake = self._grade_what_waits

        self.app = create_app(self.service)
        self._stack = contextlib.ExitStack()
        self._stack.callback(self.service.close)
        self._running = self._stack.enter_context(TestClient(self.app))

    def close(self):
        self._stack.close()

    def add_course(self, slug):
        """Another course with the toy course's files. Returns a site whose clients are in it."""
        with self.service.sessions.begin() as db:
            db.add(offering := Offering(slug=slug, title=f"Course {slug}", timezone="Asia/Tokyo"))
        classroom = self.service.classroom(offering.id)
        CourseWatcher(classroom.courses, TOY)
        with classroom.sessions() as db:
            classroom.courses.review(latest_offer(db).id, lambda course: "")
        other = self.in_course(slug)
        other.classroom, other.jobs = classroom, self.jobs_of(offering.id)
        return other

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        client = TestClient(
            self.app, f"http://testserver{self.prefix}", headers=headers, follow_redirects=False
        )
        # All clients share the one event loop in which the app has started.
        client.portal = self._running.portal
        client.app_state.update(self._running.app_state)
        return client

    def _new_jobs(self, course_id):
        jobs = JobContext(self.service.classroom(course_id), pool=None)
        jobs.grader = CannedGrader
        return jobs

    def _grade_what_waits(self):
        with self._grading, self.service.sessions() as db:
            waiting = select(Submission.id, Submission.course_id).filter_by(state=State.QUEUED)
            for key, course_id in db.execute(waiting.order_by("received_at", "id")).all():
                grade_submission.run_job(self.jobs_of(course_id), key)
