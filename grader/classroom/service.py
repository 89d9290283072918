"""What every process of a deployment has: the database, the course in it, and the queue."""

from collections.abc import Callable

from sqlalchemy.orm import Session, sessionmaker

from grader.classroom import memory
from grader.classroom.access.viewer import Viewer
from grader.classroom.courses.versions import CourseVersions
from grader.classroom.storage.database import database_url, open_database
from grader.classroom.storage.queue import Queue
from grader.classroom.storage.tables import User
from grader.settings import Settings
from grader.submission.limited import close_idle_children


class Classroom:
    def __init__(self, settings: Settings) -> None:
        memory.use_one_arena()
        self.settings = settings
        self.on_done: list[Callable[[str], None]] = []
        """Callbacks that get the id of each submission that this process's worker grades."""
        self.engine = open_database(database_url(settings))
        self.sessions = sessionmaker(self.engine, expire_on_commit=False)
        try:
            self.queue = Queue(self.engine)
        except BaseException:
            self.engine.dispose()
            raise
        self.courses = CourseVersions(self.sessions, self.queue)

    def close(self) -> None:
        self.engine.dispose()
        # Neither a server nor a worker ends in a way that runs `atexit`.
        close_idle_children()

    def viewer(self, db: Session, user: User) -> Viewer:
        return Viewer(db, self.courses.current(db), self.settings.timezone, user)
