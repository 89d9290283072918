"""Builds a worker's packages and data, on a thread of its own, so that no grade waits for it."""

import logging
import time

from grader.classroom.service import Classroom
from grader.course.model import Course
from grader.environments.building import build, needs_building
from grader.environments.sides import max_tasks, memory_bytes
from grader.errors import GraderError
from grader.sandbox.runtimes.base import Runtime
from grader.settings import Settings

# The course in use is looked at this often, in case it failed or someone has cleared the cache.
_AGAIN_SECONDS = 30

_log = logging.getLogger(__name__)


class Builder:
    def __init__(self, classroom: Classroom, runtime: Runtime) -> None:
        self._classroom = classroom
        self._runtime = runtime
        self._built: set[str] = set()
        self._last_offer: int | None = None
        self._next_look: dict[str, float] = {}

    def is_ready(self, course: Course) -> bool:
        return course.version in self._built or not needs_building(course)

    def look(self) -> None:
        courses = self._classroom.courses
        with self._classroom.sessions() as db:
            current = courses.current(db) if courses.any_accepted(db) else None
        if current and time.monotonic() >= self._next_look.get(current.version, 0):
            self._next_look = {current.version: time.monotonic() + _AGAIN_SECONDS}
            if problem := self._build(current):
                _log.error("cannot build the course in use", extra={"problem": problem})
        if (offer_id := courses.pending()) not in (None, self._last_offer):
            assert offer_id is not None
            self._build_offer(offer_id)
            self._last_offer = offer_id

    def _build_offer(self, offer_id: int) -> None:
        """Its review has been passed over meanwhile, and is queued again."""
        courses = self._classroom.courses
        if not needs_building(course := courses.offered(offer_id)):
            return
        if problem := self._build(course, offer_id):
            courses.review(offer_id, lambda _: problem)
            return
        with self._classroom.sessions.begin() as db:
            self._classroom.queue.add_course_review(db, offer_id, again=True)
        self._classroom.queue.wake()

    def _build(self, course: Course, offer_id: int | None = None) -> str:
        def say(step: str) -> None:
            self._built.discard(course.version)
            _log.info("building", extra={"version": course.version, "step": step})
            if offer_id:
                self._classroom.courses.note_progress(offer_id, step)

        try:
            build(course, self._runtime, say)
        except GraderError as error:
            return str(error)
        self._built.add(course.version)
        return ""


def past_a_cap(course: Course, settings: Settings) -> str:
    """What a module asks for beyond the operator's caps. Empty if none does."""
    for module in course.modules.values():
        asked = {
            "memory_mib": memory_bytes(course, module) >> 20,
            "threads": max_tasks(module) if module.catalog.threads else 1,
            "cpu_seconds": module.manifest.cpu_seconds or 0,
        }
        for key, amount in asked.items():
            if amount > (cap := getattr(settings, f"max_{key}")):
                return (
                    f"{module.id} has {key} = {amount:g}, and GRADER_MAX_{key.upper()} is {cap:g}."
                )
    return ""
