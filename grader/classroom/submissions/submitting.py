"""Takes a submission in: checks it, stores it and queues it."""

import logging
import secrets
from datetime import datetime

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from grader.classroom.access.permissions import check_may_submit
from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts.entering import NotInCourseError
from grader.classroom.grades.late_days import spend_with_submission
from grader.classroom.grades.team_size import lock_teams
from grader.classroom.service import Classroom
from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import (
    UNFINISHED,
    Owner,
    Role,
    Submission,
    SubmittedFile,
    TeamMember,
    User,
    now,
)
from grader.classroom.submissions import order
from grader.classroom.submissions.listing import uploads_of
from grader.course.model import Module
from grader.errors import (
    ConflictError,
    InvalidSubmissionError,
    LimitError,
    TooSoonError,
    UsageError,
)
from grader.submission.uploads import File, tidy_name, unpack

_RETRY_AFTER_SECONDS = 30
_UNFINISHED = select(func.count()).select_from(Submission).where(UNFINISHED)
_WAITING = _UNFINISHED.execution_options(**ALL_COURSES)
_WAITING_OF_ONE = _UNFINISHED.filter_by(user_id=bindparam("user"))

_log = logging.getLogger(__name__)


def submit(
    classroom: Classroom,
    sender: Viewer,
    module: Module,
    uploads: list[File],
    ref_deps: bool,
    key: str | None = None,
    received_at: datetime | None = None,
    late_days: int = 0,
) -> Submission:
    """Store and queue a submission in one transaction. The same `key` gives the same one."""
    received_at = received_at or now()
    uploads = [File(tidy_name(upload.name), upload.content) for upload in uploads]
    _refuse_past_limits(uploads)
    db, user = sender.db, sender.user
    try:
        if order.lock_submissions_of(db, user.id) == Role.DROPPED:
            raise NotInCourseError("You are no longer in this course.")
        if submission := _sent_before(db, user, key) if key else None:
            first = (submission.module, submission.ref_deps, uploads_of(submission))
            if first != (module.id, ref_deps, uploads):
                raise ConflictError("This Idempotency-Key was used for a different submission.")
        else:
            team = _team_of(sender, module)
            check_may_submit(sender, module)
            if late_days:
                spend_with_submission(sender, module, late_days, received_at)
            priority = _admit(db, user, classroom.settings.max_queue)
            submission = _new_submission(user, uploads, priority)
            submission.module, submission.ref_deps = module.id, ref_deps
            submission.idempotency_key, submission.received_at = key, received_at
            submission.owners = [Owner(user_id=member) for member in team]
            db.add(submission)
            if not priority or order.next_of(db, user.id) is submission:
                classroom.queue.add(db, submission.id, submission.priority)
        db.commit()
    except BaseException:
        db.rollback()
        raise
    classroom.queue.wake()
    facts = {"submission": submission.id, "user": user.id, "course_module": module.id}
    _log.info("received", extra=facts)
    return submission


def _sent_before(db: Session, user: User, key: str) -> Submission | None:
    return db.scalar(select(Submission).filter_by(user_id=user.id, idempotency_key=key))


def _team_of(sender: Viewer, module: Module) -> set[int]:
    """Until the transaction ends, no team of the module changes, and no teammate submits."""
    db, user = sender.db, sender.user
    if sender.policy(module.id).team_size == 1:
        return {user.id}
    lock_teams(db, module.id)
    theirs = select(TeamMember.team_id).filter_by(user_id=user.id, module=module.id)
    members = select(TeamMember.user_id).where(TeamMember.team_id.in_(theirs))
    return {user.id, *db.scalars(members)}


def _admit(db: Session, user: User, max_queue: int) -> int:
    """The job's priority. A student's second waiting job goes behind everyone's first."""
    theirs: int = db.scalars(_WAITING_OF_ONE, {"user": user.id}).one()
    # A first submission is always taken, so that a full queue makes nobody miss a deadline.
    if theirs and db.scalars(_WAITING).one() >= max_queue:
        message = "The queue is full. Send this once your earlier submissions are graded."
        raise TooSoonError(message, _RETRY_AFTER_SECONDS)
    return theirs


def _new_submission(user: User, uploads: list[File], priority: int) -> Submission:
    return Submission(
        id=secrets.token_hex(8),
        user=user,
        # A new seed gives new inputs, so that a table of earlier answers passes nothing.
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
        pass  # INVALID is a result, and is stored like any other.
