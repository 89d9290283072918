"""The person on whose behalf a request is made."""

from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from grader.classroom.storage.scope import offering_of, zone_of
from grader.classroom.storage.tables import LogEntry, Offering, User
from grader.course.model import Course


class Actor:
    def __init__(self, db: Session, course: Course, user: User) -> None:
        """`db` is confined to the user's course."""
        self.db = db
        self.course = course
        self.user = user

    @property
    def offering(self) -> Offering:
        return offering_of(self.db)

    @property
    def zone(self) -> ZoneInfo:
        return zone_of(self.db)

    @property
    def title(self) -> str:
        return self.offering.title or self.course.manifest.title

    def note(self, action: str) -> None:
        self.db.add(LogEntry(actor_id=self.user.id, action=action))

    def record(self, action: str) -> None:
        """Commit a member of staff's change together with its line in the log."""
        self.note(action)
        self.db.commit()
