"""Giving a submission its marks, so that no marker replaces another's unseen.

A submission without marks of its own has the last that were saved for another. So its first save
is checked against those of each of its owners.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated

from pydantic import Field
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.classroom.access.viewer import Viewer
from grader.classroom.fields import WholeInput
from grader.classroom.grades import standings
from grader.classroom.grades.rubric import MAX_ITEMS, ItemId, Rubric
from grader.classroom.grades.rules import rules_of
from grader.classroom.marking.claims import release
from grader.classroom.marking.entries import counting_on
from grader.classroom.marking.locking import locked, new_version
from grader.classroom.marking.publishing import tell_of_change
from grader.classroom.marking.rubrics import check_known, named
from grader.classroom.storage.tables import (
    Marking,
    Owner,
    Role,
    Share,
    Standing,
    Submission,
    User,
    now,
)
from grader.errors import ConflictError


class NewMarks(WholeInput):
    items: Annotated[list[ItemId], Field(max_length=MAX_ITEMS)]
    version: Annotated[int, Field(ge=0)] | None = None
    """That of the marks which you have seen. Without it, a TA may replace only their own."""


@dataclass(frozen=True)
class Marks:
    """Those that apply to a submission's owners."""

    items: list[int | str]
    version: int
    is_marked: bool
    """Someone has finished marking. Items that were applied to a group do not make it so."""
    given_to: str | None
    """The submission that they were saved for."""
    marker: str | None
    saved_at: datetime | None


class MarkedMeanwhileError(ConflictError):
    pass


def marks_of(staff: Viewer, submission: Submission) -> Marks:
    applying = _applying(staff.db, submission)
    if not applying:
        return Marks([], 0, False, None, None, None)
    last, rubric = applying[0], rules_of(staff.db, submission.module).rubric
    return Marks(
        items=[item.id for item in rubric.among(last.items)],
        version=_version(applying),
        is_marked=last.is_finished,
        given_to=last.submission_id,
        marker=staff.db.get_one(User, last.marker_id).shown_name,
        saved_at=last.saved_at,
    )


def save(staff: Viewer, submission: Submission, new: NewMarks) -> None:
    if submission.status is None:
        raise ConflictError("This submission is still being graded. Mark it once it has a result.")
    row = locked(staff.db, submission.module)
    rubric, ids = Rubric.model_validate_json(row.rubric), {str(key) for key in new.items}
    check_known(rubric, submission.module, ids)
    applying = _applying(staff.db, submission)
    _check_seen(staff, rubric, applying, new.version)
    marking = staff.db.get(Marking, submission.id, populate_existing=True) or Marking(
        submission_id=submission.id, module=submission.module
    )
    # Another server's clock may be ahead of this one's, and the last save must still be last.
    earlier = (each.saved_at + timedelta.resolution for _, each in _of_owners(staff.db, submission))
    marking.saved_at = max([now(), *earlier])
    marking.items = [str(item.id) for item in rubric.among(ids)]
    marking.marker_id, marking.amended_by = staff.user.id, None
    marking.version, marking.is_finished = new_version(row), True
    staff.db.add(marking)
    release(staff.db, submission.module, Share.user_id.in_(counting_on(submission.id)))
    standings.refresh(staff.db, submission.module, submission.user_id)
    tell_of_change(staff.db, row, [submission.id])
    _record(staff, submission, "marked", f": {named(rubric.among(ids))}")


def unmark(staff: Viewer, submission: Submission, version: int | None = None) -> None:
    """Its owners' earlier marks go too, but for someone else's and those of work that counts."""
    row = locked(staff.db, submission.module)
    applying = _applying(staff.db, submission)
    _check_seen(staff, Rubric.model_validate_json(row.rubric), applying, version)
    every = _of_owners(staff.db, submission)
    theirs = {each.submission_id for _, each in every if each.saved_at <= applying[0].saved_at}
    strangers = Owner.user_id.not_in([owner.user_id for owner in submission.owners])
    shared = select(Owner.submission_id).where(Owner.submission_id.in_(theirs), strangers)
    counted = select(Standing.counted_id).where(Standing.counted_id.in_(theirs - {submission.id}))
    theirs -= {*staff.db.scalars(shared), *staff.db.scalars(counted)}
    if applying and applying[0].submission_id not in theirs:
        raise ConflictError(
            f"These are the marks of submission {applying[0].submission_id}, which counts or is "
            "also other students'. Unmark that one, or save other marks for this one."
        )
    staff.db.execute(delete(Marking).where(Marking.submission_id.in_(theirs)))
    standings.refresh(staff.db, submission.module, submission.user_id)
    _record(staff, submission, "unmarked")


def _of_owners(db: Session, submission: Submission) -> list[tuple[int, Marking]]:
    """Each owner's markings on the module, the last saved at the end."""
    owners = [owner.user_id for owner in submission.owners]
    query = select(Owner.user_id, Marking).join(
        Marking, Marking.submission_id == Owner.submission_id
    )
    query = query.where(Owner.user_id.in_(owners)).order_by(Marking.saved_at)
    rows = db.execute(query.execution_options(populate_existing=True))
    return [(key, marking) for key, marking in rows if marking.module == submission.module]


def _applying(db: Session, submission: Submission) -> list[Marking]:
    """The last saved first. There are several if its owners were marked before they teamed up."""
    every = _of_owners(db, submission)
    own = {marking for _, marking in every if marking.submission_id == submission.id}
    lasts = own or set(dict(every).values())
    return sorted(lasts, key=lambda each: (each.saved_at, each.submission_id), reverse=True)


def _version(applying: list[Marking]) -> int:
    return max((marking.version for marking in applying), default=0)


def _check_seen(
    staff: Viewer, rubric: Rubric, applying: list[Marking], version: int | None
) -> None:
    if version is None:
        others = [m for m in applying if {m.marker_id, m.amended_by} - {staff.user.id, None}]
        if others and staff.user.role != Role.INSTRUCTOR:
            raise ConflictError(
                f"{_told(staff.db, rubric, others)} To replace another's marks, send the "
                f"version that you have seen. It is {_version(applying)} now."
            )
    elif version != _version(applying):
        told = _told(staff.db, rubric, applying) or "The marks have been taken away."
        raise MarkedMeanwhileError(f"The marks have changed since you saw them. {told}")


def _told(db: Session, rubric: Rubric, markings: list[Marking]) -> str:
    def who(marking: Marking) -> str:
        keys = filter(None, (marking.marker_id, marking.amended_by))
        return " and ".join(db.get_one(User, key).shown_name for key in keys)

    return " ".join(f"{who(each)} gave {named(rubric.among(each.items))}." for each in markings)


def _record(staff: Viewer, submission: Submission, verb: str, what: str = "") -> None:
    is_anonymous = staff.policy(submission.module).anonymous_marking
    whose = "" if is_anonymous else f" of {submission.user.email}"
    staff.record(f"{verb} submission {submission.id}{whose} in {submission.module}{what}")
