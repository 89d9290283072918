"""The person on whose behalf a request is made."""

from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from grader.classroom.storage.tables import LogEntry, User
from grader.course.model import Course


class Actor:
    def __init__(self, db: Session, course: Course, zone: ZoneInfo, user: User) -> None:
        self.db = db
        self.course = course
        self.zone = zone
        self.user = user

    def record(self, action: str) -> None:
        """Commit a member of staff's change together with its line in the log."""
        self.db.add(LogEntry(actor_id=self.user.id, action=action))
        self.db.commit()
