"""The worker: it runs jobs from the queue, and takes over those of workers that have died."""

import contextlib
import logging
import secrets
import socket
from functools import partial

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from grader.classroom import memory
from grader.classroom.jobs import audits, grade_submission, regrades
from grader.classroom.jobs.builder import Builder
from grader.classroom.jobs.comparer import Comparer
from grader.classroom.jobs.context import JobContext, JobContexts, retry_transaction
from grader.classroom.jobs.follow_ups.background import Background
from grader.classroom.jobs.heartbeats import BEATS_PER_TAKEOVER, Heartbeats
from grader.classroom.jobs.periodic import PeriodicCallback
from grader.classroom.jobs.review import first_problem, past_a_cap
from grader.classroom.service import Service
from grader.classroom.storage.database import UNAVAILABLE
from grader.classroom.storage.queue import LONGER_THAN_A_POLL_SECONDS, Consumer, JobKind
from grader.classroom.storage.tables import (
    Heartbeat,
    Regrade,
    StoredAudit,
    StoredCourse,
    Submission,
)
from grader.course.model import Course
from grader.sandbox.host.pool import Pool

_LOOK_FOR_BUILDS_SECONDS = 0.5
_WAIT_FOR_A_BUILD_SECONDS = 1
_COURSE_OF = {
    kind: select(table.course_id).where(table.id == bindparam("id"))
    for kind, table in (
        (JobKind.COURSE, StoredCourse),
        (JobKind.REGRADE, Regrade),
        (JobKind.AUDIT, StoredAudit),
    )
}
_COURSE_OF_A_SUBMISSION = select(Submission.course_id).filter_by(id=bindparam("id"))

_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, service: Service) -> None:
        settings = service.settings
        self._service = service
        self.name = f"{socket.gethostname()[:60]}-{secrets.token_hex(4)}"
        with contextlib.ExitStack() as stack:
            self.pool = Pool.open(settings.runtime, spares=settings.workers)
            stack.callback(self.pool.close)
            self._contexts = JobContexts(service, self.pool)
            self._builder = Builder(service, self.pool.runtime)
            building = PeriodicCallback("building", _LOOK_FOR_BUILDS_SECONDS, self._builder.look)
            stack.callback(building.close)
            trimming = PeriodicCallback("memory", memory.GIVE_BACK_SECONDS, memory.give_back)
            stack.callback(trimming.close)

            own = Heartbeat(name=self.name, runtime=self.pool.runtime.name, slots=settings.workers)
            self._heartbeats = Heartbeats(service.sessions, own, settings.takeover_seconds)
            stack.callback(self._leave)
            pause = settings.takeover_seconds / BEATS_PER_TAKEOVER
            stack.callback(PeriodicCallback("heartbeat", pause, self._heartbeats.beat).close)

            self._background = Background(
                service, self.pool.runtime, self.name, self._builder.is_ready, self._builder.stuck
            )
            self._consumer = Consumer(service.engine, self.name, settings.workers, self._run_job)
            stack.callback(self._consumer.close)
            stack.callback(PeriodicCallback("takeover", pause, self._take_over).close)
            if settings.follow_ups:
                stack.enter_context(self._background.running())
            stack.enter_context(Comparer(service, self.name).running())
            service.queue.wake = self._consumer.wake
            self.close = stack.pop_all().close
        _log.info("worker started", extra={"worker": self.name, "runtime": own.runtime})

    def _run_job(self, job: str) -> None:
        """A job ends quietly if its course is deleted, its student erased or its zip discarded."""
        course_of_it = partial(retry_transaction, self._service.sessions, partial(_course_of, job))
        if (course_id := course_of_it()) is None:
            return
        try:
            self._run_in(self._contexts.of(course_id), job)
        except Exception:
            if course_of_it() is not None:
                raise

    def _run_in(self, context: JobContext, job: str) -> None:
        match job.split(":"):
            case [JobKind.COURSE, offer_id]:
                context.courses.review(int(offer_id), partial(self._first_problem, context))
            case _ if not context.retry_transaction(partial(self._is_ready, context)):
                self._give_back(context, job)
            case [JobKind.REGRADE, regrade_id, position]:
                regrades.run_job(context, int(regrade_id), int(position))
            case [JobKind.AUDIT, audit_id]:
                audits.run_job(context, int(audit_id))
            case [submission_id]:
                with self._background.beside_a_grade():
                    is_done = grade_submission.run_job(context, submission_id)
                if is_done:
                    for listener in self._service.on_done:
                        listener(submission_id)

    def _give_back(self, context: JobContext, job: str) -> None:
        """The job makes way for the course's review, or goes to a worker that is ready."""
        has_built = self._builder.wait(_WAIT_FOR_A_BUILD_SECONDS)
        context.retry_transaction(partial(context.queue.give_back, job=job))
        if not has_built:
            # A freed slot is filled at once, and would take the job before any other worker polls.
            self._builder.wait(LONGER_THAN_A_POLL_SECONDS)

    def _is_ready(self, context: JobContext, db: Session) -> bool:
        courses = context.courses
        return courses.any_accepted(db) and self._builder.is_ready(courses.current(db))

    def _first_problem(self, context: JobContext, course: Course) -> str | None:
        settings = self._service.settings
        if (problem := past_a_cap(course, settings)) or not self._builder.is_ready(course):
            return problem or None
        return first_problem(context.grader(course), settings)

    def _take_over(self) -> None:
        # Holders are read before heartbeats, since a worker beats before it takes a job.
        if dead := self._heartbeats.dead_among(self._consumer.holders() - {self.name}):
            jobs = self._consumer.take_from(dead)
            _log.warning("took over", extra={"from": sorted(dead), "jobs": jobs})

    def _leave(self) -> None:
        with contextlib.suppress(*UNAVAILABLE):
            self._heartbeats.leave()
        _log.info("worker stopped", extra={"worker": self.name})


def _course_of(job: str, db: Session) -> int | None:
    kind, *numbers = job.split(":")
    if numbers:
        return db.scalar(_COURSE_OF[JobKind(kind)], {"id": int(numbers[0])})
    return db.scalar(_COURSE_OF_A_SUBMISSION, {"id": job})
