"""The worker: it runs jobs from the queue, and takes over those of workers that have died."""

import contextlib
import logging
import secrets
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from sqlalchemy.orm import Session

from grader.classroom import memory
from grader.classroom.jobs import audits, grade_submission, regrades
from grader.classroom.jobs.builder import Builder, past_a_cap
from grader.classroom.jobs.context import JobContext
from grader.classroom.jobs.follow_ups.background import Background
from grader.classroom.jobs.heartbeats import BEATS_PER_TAKEOVER, Heartbeats
from grader.classroom.jobs.periodic import PeriodicCallback
from grader.classroom.service import Classroom
from grader.classroom.storage.database import UNAVAILABLE
from grader.classroom.storage.queue import Consumer, JobKind
from grader.classroom.storage.tables import Heartbeat
from grader.course.model import Course
from grader.sandbox.host.pool import Pool

_LOOK_FOR_BUILDS_SECONDS = 0.5
_WAIT_FOR_A_BUILD_SECONDS = 3

_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, classroom: Classroom) -> None:
        settings = classroom.settings
        self._classroom = classroom
        self.name = f"{socket.gethostname()[:60]}-{secrets.token_hex(4)}"
        with contextlib.ExitStack() as stack:
            self.pool = Pool.open(settings.runtime, spares=settings.workers)
            stack.callback(self.pool.close)
            self._context = JobContext(classroom, self.pool)
            self._builder = Builder(classroom, self.pool.runtime)
            building = PeriodicCallback("building", _LOOK_FOR_BUILDS_SECONDS, self._builder.look)
            stack.callback(building.close)
            trimming = PeriodicCallback("memory", memory.GIVE_BACK_SECONDS, memory.give_back)
            stack.callback(trimming.close)

            own = Heartbeat(name=self.name, runtime=self.pool.runtime.name, slots=settings.workers)
            self._heartbeats = Heartbeats(classroom.sessions, own, settings.takeover_seconds)
            stack.callback(self._leave)
            pause = settings.takeover_seconds / BEATS_PER_TAKEOVER
            stack.callback(PeriodicCallback("heartbeat", pause, self._heartbeats.beat).close)

            self._background = Background(classroom, self.pool.runtime, self.name, self._is_ready)
            self._consumer = Consumer(classroom.engine, self.name, settings.workers, self._run_job)
            stack.callback(self._consumer.close)
            stack.callback(PeriodicCallback("takeover", pause, self._take_over).close)
            if settings.follow_ups:
                stack.enter_context(self._background.running())
            classroom.queue.wake = self._consumer.wake
            self.close = stack.pop_all().close
        _log.info("worker started", extra={"worker": self.name, "runtime": own.runtime})

    def _run_job(self, job: str) -> None:
        match job.split(":"):
            case [JobKind.COURSE, offer_id]:
                self._classroom.courses.review(int(offer_id), self._first_problem)
            case _ if not self._context.retry_transaction(self._is_ready):
                # The job makes way for the course's review, or goes to a worker that is ready.
                is_first = not self._context.retry_transaction(self._classroom.courses.any_accepted)
                self._builder.wait(1 if is_first else _WAIT_FOR_A_BUILD_SECONDS)
                self._context.retry_transaction(partial(self._classroom.queue.give_back, job=job))
            case [JobKind.REGRADE, regrade_id, position]:
                regrades.run_job(self._context, int(regrade_id), int(position))
            case [JobKind.AUDIT, audit_id]:
                audits.run_job(self._context, int(audit_id))
            case [submission_id]:
                with self._background.beside_a_grade():
                    is_done = grade_submission.run_job(self._context, submission_id)
                if is_done:
                    for listener in self._classroom.on_done:
                        listener(submission_id)

    def _is_ready(self, db: Session) -> bool:
        courses = self._classroom.courses
        return courses.any_accepted(db) and self._builder.is_ready(courses.current(db))

    def _first_problem(self, course: Course) -> str | None:
        settings = self._classroom.settings
        if (problem := past_a_cap(course, settings)) or not self._builder.is_ready(course):
            return problem or None
        check = self._context.grader(course).reference_problem
        with ThreadPoolExecutor(settings.workers) as threads:
            problems = threads.map(
                partial(check, max_cpu_seconds=settings.max_cpu_seconds), course.modules.values()
            )
            return next(filter(None, problems), "")

    def _take_over(self) -> None:
        # Holders are read before heartbeats, since a worker beats before it takes a job.
        if dead := self._heartbeats.dead_among(self._consumer.holders() - {self.name}):
            jobs = self._consumer.take_from(dead)
            _log.warning("took over", extra={"from": sorted(dead), "jobs": jobs})

    def _leave(self) -> None:
        with contextlib.suppress(*UNAVAILABLE):
            self._heartbeats.leave()
        _log.info("worker stopped", extra={"worker": self.name})
