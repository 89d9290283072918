"""Finding submissions and reading what they hold."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import ColumnElement, bindparam, exists, func, select, tuple_
from sqlalchemy.orm import selectinload

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts.searching import has_word
from grader.classroom.fields import Input, Line
from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import Owner, State, Submission, SubmittedFile, User
from grader.grading.report import Status
from grader.submission.uploads import File

_FILE_NAMES = (
    select(SubmittedFile.name)
    .filter_by(submission_id=bindparam("id"))
    .order_by(SubmittedFile.position)
)
_FEW_PEOPLE = 50


class Filter(Input):
    module: str | None = None
    email: str | None = None
    """The whole address of an owner."""
    q: Line = ""
    """Words of an owner's name, address or student id."""
    section: Line = ""
    status: Status | None = None
    state: State | None = None
    limit: Annotated[int, Field(ge=1, le=200)] = 50
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0


def newest(viewer: Viewer, only: Filter) -> list[Submission]:
    """One more than the limit, if there are more."""
    limit, offset = only.limit + 1, only.offset
    query = viewer.submissions().order_by(Submission.received_at.desc())
    query = query.options(selectinload(Submission.owners))
    for name in ("module", "state"):
        if (wanted := getattr(only, name)) is not None:
            query = query.where(getattr(Submission, name) == wanted)
    if only.q or only.section:
        query = query.where(_has_such_an_owner(viewer, only))
    if only.email is not None:
        owner = select(User.id).where(User.email == only.email.strip().lower()).scalar_subquery()
        query = query.where(Submission.id.in_(select(Owner.submission_id).filter_by(user_id=owner)))
    if only.status and not viewer.user.is_staff:
        # Students filter by the status that they are shown, or hidden tests would show through.
        theirs = [s for s in viewer.db.scalars(query) if viewer.entry(s).status == only.status]
        return theirs[offset : offset + limit]
    if only.status:
        query = query.where(Submission.status == only.status)
    return list(viewer.db.scalars(query.limit(limit).offset(offset)))


def _has_such_an_owner(viewer: Viewer, only: Filter) -> ColumnElement[bool]:
    """A few people's work is found from them, and that of many by going back from the newest."""
    people = select(User.id).where(*map(has_word, only.q.split())).correlate(None)
    people = people.filter_by(section=only.section) if only.section else people
    if not viewer.user.is_staff:
        people = people.filter_by(id=viewer.user.id)
    if len(few := viewer.db.scalars(people.limit(_FEW_PEOPLE + 1)).all()) <= _FEW_PEOPLE:
        return Submission.id.in_(select(Owner.submission_id).where(Owner.user_id.in_(few)))
    # Without the sum, SQLite would try each of these people for each submission.
    return exists().where(Owner.submission_id == Submission.id, (Owner.user_id + 0).in_(people))


def place_in_queue(viewer: Viewer, submission: Submission) -> int | None:
    """Where the submission waits, with 1 for the next to be graded. None if it is not waiting."""
    if submission.state != State.QUEUED:
        return None
    turn = tuple_(Submission.priority, Submission.received_at)
    up_to_it = turn <= (submission.priority, submission.received_at)
    ahead = select(func.count()).where(Submission.state == State.QUEUED, up_to_it)
    return viewer.db.scalar(ahead, execution_options=ALL_COURSES)


def uploads_of(submission: Submission) -> list[File]:
    return [File(file.name, file.content) for file in submission.files]


def file_names(viewer: Viewer, submission: Submission) -> list[str]:
    """Without reading the files, which may be large."""
    return list(viewer.db.scalars(_FILE_NAMES, {"id": submission.id}))
