"""The running classroom: a course, its database, and workers on its queue."""

import contextlib
import secrets
from collections.abc import Callable

from sqlalchemy import func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session, sessionmaker

from grader.classroom.database import open_database
from grader.classroom.marking import Marker
from grader.classroom.queue import Queue
from grader.classroom.submissions import uploads_of
from grader.classroom.tables import State, Submission, SubmittedFile, User
from grader.course.loading import load_course
from grader.course.model import Module
from grader.errors import ConflictError, InvalidSubmissionError, LimitError, UsageError
from grader.grading.engine import Grader
from grader.grading.uploads import File, tidy_name, unpack
from grader.sandbox.pool import Pool
from grader.settings import Settings


class Classroom:
    def __init__(self, settings: Settings) -> None:
        self.course = load_course(settings.course)
        self.on_done: list[Callable[[str], None]] = []
        with contextlib.ExitStack() as stack:
            engine = open_database(settings)
            stack.callback(engine.dispose)
            self.sessions = sessionmaker(engine, expire_on_commit=False)
            self.pool = Pool.open(settings.runtime, spares=settings.workers)
            stack.callback(self.pool.close)
            self._marker = Marker(self.sessions, Grader(self.course, self.pool))
            self._queue = Queue(engine, self._work, settings.workers)
            stack.callback(self._queue.close)
            self.close = stack.pop_all().close

    def submit(
        self,
        user: User,
        module: Module,
        uploads: list[File],
        ref_deps: bool,
        key: str | None = None,
    ) -> str:
        """Store and queue a submission in one transaction. The same `key` gives the same one."""
        uploads = [File(tidy_name(upload.name), upload.content) for upload in uploads]
        _refuse_past_limits(uploads)
        submission = Submission(
            id=secrets.token_hex(8),
            user_id=user.id,
            module=module.id,
            ref_deps=ref_deps,
            # New inputs each time, so that a table of earlier answers passes nothing.
            seed=secrets.randbelow(2**31),
            idempotency_key=key,
            files=[
                SubmittedFile(position=position, name=upload.name, content=upload.content)
                for position, upload in enumerate(uploads)
            ],
        )
        try:
            with self.sessions.begin() as session:
                session.add(submission)
                # A student's second waiting job goes behind everyone's first.
                self._queue.add(session, submission.id, priority=_waiting(session, user))
        except IntegrityError:
            if key is None:
                raise
            return self._repeat(user, key, (module.id, ref_deps, uploads))
        self._queue.wake()
        return submission.id

    def _repeat(self, user: User, key: str, request: tuple[str, bool, list[File]]) -> str:
        with self.sessions() as session:
            same_key = select(Submission).filter_by(user_id=user.id, idempotency_key=key)
            first = session.scalars(same_key).one()
            if (first.module, first.ref_deps, uploads_of(first)) != request:
                raise ConflictError("This Idempotency-Key was used for a different submission.")
            return first.id

    def _work(self, submission_id: str) -> None:
        self._marker.mark(submission_id)
        for listener in self.on_done:
            listener(submission_id)


def _refuse_past_limits(uploads: list[File]) -> None:
    if not uploads:
        raise UsageError("Choose a file to send.")
    try:
        unpack(uploads)
    except LimitError:
        raise
    except InvalidSubmissionError:
        pass  # That is a verdict, and it is stored like any other.


def _waiting(session: Session, user: User) -> int:
    unfinished = (Submission.user_id == user.id, Submission.state != State.DONE)
    return session.scalars(select(func.count(Submission.id)).where(*unfinished)).one()
