"""Finding submissions and reading what they hold."""

from dataclasses import dataclass

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from grader.classroom.tables import State, Submission, User
from grader.errors import NotFoundError
from grader.grading.report import Report, Status
from grader.grading.uploads import File
from grader.reports.as_json import from_json


@dataclass(frozen=True)
class Filter:
    module: str | None = None
    email: str | None = None
    status: Status | None = None
    state: State | None = None


def visible_to(user: User) -> Select[Submission]:
    everything = select(Submission)
    return everything if user.is_staff else everything.where(Submission.user_id == user.id)


def get(session: Session, user: User, submission_id: str) -> Submission:
    """Another student's submission is as absent as one that never was."""
    found = session.scalar(visible_to(user).where(Submission.id == submission_id))
    if found is None:
        raise NotFoundError("There is no such submission.")
    return found


def newest(
    session: Session, user: User, only: Filter, limit: int, offset: int = 0
) -> list[Submission]:
    query = visible_to(user)
    for name in ("module", "status", "state"):
        if (wanted := getattr(only, name)) is not None:
            query = query.where(getattr(Submission, name) == wanted)
    if only.email is not None:
        owner = select(User.id).where(User.email == only.email.strip().lower()).scalar_subquery()
        query = query.where(Submission.user_id == owner)
    query = query.order_by(Submission.received_at.desc(), Submission.id).limit(limit).offset(offset)
    return list(session.scalars(query))


def report_of(submission: Submission) -> Report | None:
    return from_json(submission.results[-1].report) if submission.state == State.DONE else None


def uploads_of(submission: Submission) -> list[File]:
    return [File(file.name, file.content) for file in submission.files]
