"""What every process of a deployment has: the database, the queue, and each course's classroom."""

from collections.abc import Callable

from sqlalchemy.orm import Session, sessionmaker

from grader.classroom import memory
from grader.classroom.access.viewer import Viewer
from grader.classroom.courses.versions import CourseVersions
from grader.classroom.storage.database import database_url, open_database
from grader.classroom.storage.queue import Queue
from grader.classroom.storage.scope import offering_of, sessions_on
from grader.classroom.storage.tables import FIRST_COURSE, Offering, User
from grader.course.manifests import CourseManifest
from grader.course.model import Course
from grader.settings import Settings
from grader.submission.limited import close_idle_children


class Service:
    def __init__(self, settings: Settings) -> None:
        memory.use_one_arena()
        self.settings = settings
        self.on_done: list[Callable[[str], None]] = []
        """Callbacks that get the id of each submission that this process's worker grades."""
        self.engine = open_database(database_url(settings))
        self.sessions = self.sessions_of(None)
        """These see every course."""
        try:
            self.queue = Queue(self.engine)
        except BaseException:
            self.engine.dispose()
            raise
        self._classrooms: dict[int, Classroom] = {}

    def sessions_of(self, course_id: int | None) -> sessionmaker[Session]:
        return sessions_on(self.engine, self.settings, course_id)

    def classroom(self, course_id: int = FIRST_COURSE) -> "Classroom":
        known = self._classrooms.get(course_id)
        return known or self._classrooms.setdefault(course_id, Classroom(self, course_id))

    def title_of(self, offering: Offering) -> str:
        if offering.title:
            return offering.title
        with (classroom := self.classroom(offering.id)).sessions() as db:
            is_ready = classroom.courses.any_accepted(db)
            return classroom.courses.current(db).manifest.title if is_ready else offering.slug

    def forget(self, course_id: int) -> None:
        self._classrooms.pop(course_id, None)

    def close(self) -> None:
        self.engine.dispose()
        # Neither a server nor a worker ends in a way that runs `atexit`.
        close_idle_children()


class Classroom:
    """One course's part of the service."""

    def __init__(self, service: Service, course_id: int) -> None:
        self.id = course_id
        self.settings = service.settings
        self.queue = service.queue
        self.sessions = service.sessions_of(course_id)
        self.courses = CourseVersions(self.sessions, self.queue)

    def viewer(self, db: Session, user: User) -> Viewer:
        return Viewer(db, self.courses.current(db), user)

    def early_viewer(self, db: Session, user: User) -> Viewer:
        """Until the course's first files are accepted, it has no module and an empty version."""
        if self.courses.any_accepted(db):
            return self.viewer(db, user)
        return Viewer(db, Course(CourseManifest(offering_of(db).slug), "", {}, {}), user)
