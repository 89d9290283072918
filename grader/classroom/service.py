"""The running classroom: a course, its database, and workers on its queue."""

import contextlib
import secrets
from collections.abc import Callable
from datetime import datetime

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session, sessionmaker

from grader.classroom import audits, regrades
from grader.classroom.database import open_database
from grader.classroom.marking import Marker
from grader.classroom.queue import Queue
from grader.classroom.submissions import uploads_of
from grader.classroom.tables import State, Submission, SubmittedFile, User, now
from grader.classroom.viewer import Viewer
from grader.course.loading import load_course
from grader.course.model import Module
from grader.errors import ConflictError, InvalidSubmissionError, LimitError, UsageError
from grader.grading.engine import Grader
from grader.grading.uploads import File, tidy_name, unpack
from grader.sandbox.pool import Pool
from grader.settings import Settings


class Classroom:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.course = load_course(settings.course)
        self.on_done: list[Callable[[str], None]] = []
        with contextlib.ExitStack() as stack:
            engine = open_database(settings)
            stack.callback(engine.dispose)
            self.sessions = sessionmaker(engine, expire_on_commit=False)
            self.pool = Pool.open(settings.runtime, spares=settings.workers)
            stack.callback(self.pool.close)
            self._marker = Marker(self.sessions, Grader(self.course, self.pool), settings.timezone)
            self.queue = Queue(engine, self._work)
            stack.callback(self.queue.close)
            self.queue.start(settings.workers)
            self.close = stack.pop_all().close

    def viewer(self, db: Session, user: User) -> Viewer:
        return Viewer(db, self.course, self.settings.timezone, user)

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
                submission = _new_submission(db, user, uploads)
                submission.module, submission.ref_deps = module.id, ref_deps
                submission.idempotency_key, submission.received_at = key, received_at
                db.add(submission)
                self.queue.add(db, submission.id, submission.priority)
            db.commit()
        except BaseException:
            db.rollback()
            raise
        self.queue.wake()
        return submission

    def _work(self, job: str) -> None:
        match job.split(":"):
            case [regrades.JOB, regrade_id, position]:
                regrades.work(self._marker, self.queue, int(regrade_id), int(position))
            case [audits.JOB, audit_id]:
                audits.work(self._marker, int(audit_id))
            case _:
                self._marker.mark(job)
                for listener in self.on_done:
                    listener(job)


def _new_submission(db: Session, user: User, uploads: list[File]) -> Submission:
    unfinished = (Submission.user_id == user.id, Submission.state != State.DONE)
    return Submission(
        id=secrets.token_hex(8),
        user=user,
        # New inputs each time, so that a table of earlier answers passes nothing.
        seed=secrets.randbelow(2**31),
        # A student's second waiting job goes behind everyone's first.
        priority=db.scalars(select(func.count(Submission.id)).where(*unfinished)).one(),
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
