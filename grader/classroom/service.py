"""What every process of a deployment has: the database, the course in it, and the queue."""

import logging
import secrets
from collections.abc import Callable
from datetime import datetime

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session, sessionmaker

from grader.classroom.courses import Courses
from grader.classroom.database import open_database
from grader.classroom.queue import Queue
from grader.classroom.submissions import uploads_of
from grader.classroom.tables import UNFINISHED, Submission, SubmittedFile, User, now
from grader.classroom.viewer import Viewer
from grader.course.model import Module
from grader.errors import (
    ConflictError,
    InvalidSubmissionError,
    LimitError,
    TooSoonError,
    UsageError,
)
from grader.grading.uploads import File, tidy_name, unpack
from grader.settings import Settings

_RETRY_AFTER_SECONDS = 30

_log = logging.getLogger(__name__)


class Classroom:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.on_done: list[Callable[[str], None]] = []
        self.engine = open_database(settings.database)
        self.sessions = sessionmaker(self.engine, expire_on_commit=False)
        self.queue = Queue(self.engine)
        self.courses = Courses(self.sessions, self.queue)

    def close(self) -> None:
        self.engine.dispose()

    def viewer(self, db: Session, user: User) -> Viewer:
        return Viewer(db, self.courses.current(db), self.settings.timezone, user)

    def submit(
        self,
        sender: Viewer,
        module: Module,
        uploads: list[File],
        ref_deps: bool,
        key: str | None = None,
        received_at: datetime | None = None,
    ) -> Submission:
        """Store and queue a submission in one transaction. The same `key` gives the same one."""
        received_at = received_at or now()
        uploads = [File(tidy_name(upload.name), upload.content) for upload in uploads]
        _refuse_past_limits(uploads)
        db, user = sender.db, sender.user
        try:
            # A write, so that one person's submissions are admitted one at a time.
            db.execute(update(User).filter_by(id=user.id).values(role=User.role))
            same_key = select(Submission).filter_by(user_id=user.id, idempotency_key=key)
            if submission := db.scalar(same_key) if key else None:
                first = (submission.module, submission.ref_deps, uploads_of(submission))
                if first != (module.id, ref_deps, uploads):
                    raise ConflictError("This Idempotency-Key was used for a different submission.")
            else:
                sender.check_may_submit(module)
                submission = _new_submission(user, uploads, self._admit(db, user))
                submission.module, submission.ref_deps = module.id, ref_deps
                submission.idempotency_key, submission.received_at = key, received_at
                db.add(submission)
                self.queue.add(db, submission.id, submission.priority)
            db.commit()
        except BaseException:
            db.rollback()
            raise
        self.queue.wake()
        facts = {"submission": submission.id, "user": user.id, "course_module": module.id}
        _log.info("received", extra=facts)
        return submission

    def _admit(self, db: Session, user: User) -> int:
        """The job's priority. A student's second waiting job goes behind everyone's first."""
        waiting = select(func.count(Submission.id)).where(UNFINISHED)
        theirs = db.scalars(waiting.filter_by(user_id=user.id)).one()
        # Nobody misses a deadline because others have filled the queue.
        if theirs and db.scalars(waiting).one() >= self.settings.max_queue:
            message = "The queue is full. Send this once your earlier submissions are graded."
            raise TooSoonError(message, _RETRY_AFTER_SECONDS)
        return theirs


def _new_submission(user: User, uploads: list[File], priority: int) -> Submission:
    return Submission(
        id=secrets.token_hex(8),
        user=user,
        # New inputs each time, so that a table of earlier answers passes nothing.
        seed=secrets.randbelow(2**31),
        priority=priority,
        files=[
            SubmittedFile(position=position, name=upload.name, content=upload.content)
            for position, upload in enumerate(uploads)
        ],
    )


def _refuse_past_limits(uploads: list[File]) -> None:
    if not uploads:
        raise UsageError("Choose a file, or paste your code.")
    try:
        unpack(uploads)
    except LimitError:
        raise
    except InvalidSubmissionError:
        pass  # That is a verdict, and it is stored like any other.
