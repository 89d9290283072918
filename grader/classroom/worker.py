"""Takes jobs from the queue, its own and those of workers that have died."""

import contextlib
import logging
import secrets
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from grader.classroom import audits, courses, regrades
from grader.classroom.database import UNAVAILABLE
from grader.classroom.marking import Marker
from grader.classroom.presence import BEATS_PER_LEASE, Presence
from grader.classroom.queue import Consumer
from grader.classroom.routine import Routine
from grader.classroom.service import Classroom
from grader.classroom.tables import Heartbeat
from grader.course.model import Course
from grader.grading.engine import Grader
from grader.sandbox.pool import Pool

_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, classroom: Classroom) -> None:
        settings = classroom.settings
        self._classroom = classroom
        self.name = f"{socket.gethostname()[:60]}-{secrets.token_hex(4)}"
        with contextlib.ExitStack() as stack:
            self.pool = Pool.open(settings.runtime, spares=settings.workers)
            stack.callback(self.pool.close)
            self._marker = Marker(classroom, self.pool)

            own = Heartbeat(name=self.name, runtime=self.pool.runtime.name, slots=settings.workers)
            self._presence = Presence(classroom.sessions, own, settings.takeover_seconds)
            stack.callback(self._leave)
            pause = settings.takeover_seconds / BEATS_PER_LEASE
            stack.callback(Routine("heartbeat", pause, self._presence.beat).close)

            self._consumer = Consumer(classroom.engine, self.name, settings.workers, self._work)
            stack.callback(self._consumer.close)
            stack.callback(Routine("takeover", pause, self._take_over).close)
            classroom.queue.wake = self._consumer.wake
            self.close = stack.pop_all().close
        _log.info("worker started", extra={"worker": self.name, "runtime": own.runtime})

    def _work(self, job: str) -> None:
        match job.split(":"):
            case [courses.JOB, offer_id]:
                self._classroom.courses.review(int(offer_id), self._first_problem)
            case _ if not self._marker.insist(self._classroom.courses.any_accepted):
                # The job that accepts one needs a free slot.
                time.sleep(1)
                self._marker.insist(
                    partial(self._classroom.queue.add, job=job, priority=0, again=True)
                )
            case [regrades.JOB, regrade_id, position]:
                regrades.work(self._marker, int(regrade_id), int(position))
            case [audits.JOB, audit_id]:
                audits.work(self._marker, int(audit_id))
            case [submission_id]:
                if self._marker.mark(submission_id):
                    for listener in self._classroom.on_done:
                        listener(submission_id)

    def _first_problem(self, course: Course) -> str:
        with ThreadPoolExecutor(self._classroom.settings.workers) as threads:
            problems = threads.map(
                Grader(course, self.pool).reference_problem, course.modules.values()
            )
            return next(filter(None, problems), "")

    def _take_over(self) -> None:
        # Holders first: a worker is in the table before it takes a job.
        if dead := self._presence.dead_among(self._consumer.holders() - {self.name}):
            jobs = self._consumer.take_from(dead)
            _log.warning("took over", extra={"from": sorted(dead), "jobs": jobs})

    def _leave(self) -> None:
        with contextlib.suppress(*UNAVAILABLE):
            self._presence.leave()
        _log.info("worker stopped", extra={"worker": self.name})
