"""Asking for a module's comparison, and what it has taken in."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

import msgspec
from pydantic import Field
from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts.users import courses_taught_by
from grader.classroom.copying import known
from grader.classroom.copying.choosing import IS_A_STUDENT
from grader.classroom.copying.sides import Reader, Side
from grader.classroom.copying.stored import Totals
from grader.classroom.fields import Line, WholeInput
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import (
    ComparedCourse,
    ComparedWork,
    Comparison,
    KnownSolution,
    Offering,
    Owner,
    Standing,
    Submission,
    User,
)
from grader.course.model import Module
from grader.errors import ConflictError, NotFoundError
from grader.similarity import wording

MAX_COURSES = 20


class NewComparison(WholeInput):
    courses: Annotated[list[Line], Field(max_length=MAX_COURSES)] = []
    """The slugs of other courses to take in, of which you are an instructor."""


@dataclass(frozen=True)
class OtherCourse:
    slug: str
    title: str
    term: str


@dataclass(frozen=True)
class Unread:
    work: Side
    is_compared: bool
    """Then only a part of it was left out."""
    reason: str


@dataclass(frozen=True)
class Outcome:
    compared_at: datetime
    students: int
    submissions: int
    """Those of this course that were compared."""
    without_work: int
    """How many students had sent nothing."""
    courses: list[OtherCourse]
    unnamed_courses: int
    """How many more were taken in, which are deleted or of which you are not staff."""
    known_solutions: list[str]
    """Those that were compared, besides the reference."""
    too_short: bool
    notices: list[str]
    warnings: list[str]
    """The notices that change the meaning of the whole list."""
    newer_submissions: int
    newer_known_solutions: int
    unread: list[Unread]


@dataclass(frozen=True)
class Similarity:
    running_since: datetime | None
    problem: str
    """Why the last comparison has no result."""
    result: Outcome | None
    """An earlier one stays until the next is there."""
    courses_to_choose: list[OtherCourse]


def start(staff: Viewer, module: Module, asked: NewComparison) -> None:
    db = staff.db
    lock_for_writing(db, "comparisons")
    if db.scalar(select(Comparison.id).filter_by(module=module.id, finished_at=None)):
        raise ConflictError(f"A comparison of {module.id} is under way. Wait for its result.")
    allowed = {offering.slug: offering.id for offering in _others_taught(staff, module)}
    slugs = sorted({slug.lower() for slug in asked.courses})
    if refused := [slug for slug in slugs if slug not in allowed]:
        raise NotFoundError(
            f"You are not an instructor of another course {refused[0][:40]!r} "
            f"that has submissions to {module.id}."
        )
    db.add(comparison := Comparison(module=module.id))
    db.flush()
    db.add_all(ComparedCourse(comparison_id=comparison.id, other_id=allowed[s]) for s in slugs)
    staff.record(f"started a comparison of {module.id}" + ", with other courses" * bool(slugs))


def with_a_result(db: Session, module: Module) -> Comparison | None:
    finished = select(Comparison).where(Comparison.finished_at.is_not(None))
    return db.scalar(finished.filter_by(module=module.id, problem=""))


def totals_of(comparison: Comparison) -> Totals:
    return msgspec.json.decode(comparison.document, type=Totals)


def state_of(staff: Viewer, module: Module) -> Similarity:
    newest = select(Comparison).filter_by(module=module.id).order_by(Comparison.id.desc())
    last = staff.db.scalar(newest.limit(1))
    done = with_a_result(staff.db, module)
    return Similarity(
        running_since=last.started_at if last and not last.finished_at else None,
        problem=last.problem if last else "",
        result=_outcome(staff, module, done) if done else None,
        courses_to_choose=list(map(_described, _others_taught(staff, module))),
    )


def _others_taught(staff: Viewer, module: Module) -> list[Offering]:
    taught = courses_taught_by(staff.db, staff.user.account_id) - {staff.offering.id}
    has_work = exists().where(
        Submission.course_id == Offering.id,
        Submission.module == module.id,
        Owner.submission_id == Submission.id,
        User.id == Owner.user_id,
        IS_A_STUDENT,
    )
    others = select(Offering).where(Offering.id.in_(taught), has_work).order_by(Offering.id)
    return list(staff.db.scalars(others, execution_options=ALL_COURSES))


def _described(offering: Offering) -> OtherCourse:
    return OtherCourse(offering.slug, offering.title, offering.term)


def _outcome(staff: Viewer, module: Module, comparison: Comparison) -> Outcome:
    db, totals, reader = staff.db, totals_of(comparison), Reader(staff, comparison)
    others = db.scalars(
        select(ComparedCourse.other_id).filter_by(comparison_id=comparison.id)
    ).all()
    named = [_described(reader.courses[key]) for key in others if key in reader.courses]
    its = ComparedWork.comparison_id == comparison.id
    ours = select(Submission.id).join(ComparedWork).where(its)
    reader.load(db.scalars(ours.where(ComparedWork.problem != "")).all())
    unread = [
        Unread(reader.side(key), work.is_compared, reader.problem(key))
        for key, work in reader.works.items()
    ]
    solutions = known.rows_of(db, module)
    compared = ours.where(ComparedWork.is_compared).with_only_columns(func.count(Submission.id))
    warnings = wording.warnings(totals.found)
    return Outcome(
        compared_at=comparison.started_at,
        students=totals.students,
        submissions=db.scalars(compared).one(),
        without_work=totals.without_work,
        courses=named,
        unnamed_courses=len(others) - len(named),
        known_solutions=[
            row.name
            for row in solutions
            if row.id in totals.known and row.id not in totals.known_not_compared
        ],
        too_short=totals.found.too_short,
        notices=[
            *warnings,
            *wording.notices(totals.found),
            *_gaps(db, comparison, totals, solutions),
        ],
        warnings=warnings,
        newer_submissions=_newer(db, comparison),
        newer_known_solutions=sum(row.id not in totals.known for row in solutions),
        unread=sorted(unread, key=lambda each: (each.is_compared, each.work.name)),
    )


def _gaps(
    db: Session, comparison: Comparison, totals: Totals, solutions: list[KnownSolution]
) -> list[str]:
    unusable = [] if totals.has_reference else ["the reference"]
    unusable += [row.name for row in solutions if row.id in totals.known_not_compared]
    in_part = [row.name for row in solutions if row.id in totals.known_in_part]
    unread = select(func.count()).select_from(ComparedWork)
    unread = unread.filter_by(comparison_id=comparison.id, is_compared=False)
    elsewhere = unread.where(ComparedWork.submission_id.not_in(select(Submission.id)))
    gaps = {
        "Known solutions with no code that could be compared": ", ".join(unusable),
        "Known solutions with lines that are not Python, and were left out": ", ".join(in_part),
        "Other courses' submissions that could not be compared": db.scalar(elsewhere),
    }
    said = [f"{words}: {which}." for words, which in gaps.items() if which]
    if totals.unsigned:
        said.append(
            f"Wrong answers were not ready to compare for {totals.unsigned:,} of the failing "
            "submissions. Compare again later to include them."
        )
    return said


def _newer(db: Session, comparison: Comparison) -> int:
    """Those that have come since, or have come to count since, as after a regrade."""
    counting = select(Standing.counted_id).filter_by(module=comparison.module)
    taken = select(ComparedWork.submission_id).filter_by(comparison_id=comparison.id)
    sent = select(func.count(Submission.id.distinct())).filter_by(module=comparison.module)
    sent = sent.join(Owner, Owner.submission_id == Submission.id).join(
        User, User.id == Owner.user_id
    )
    is_new = (Submission.received_at > comparison.started_at) | Submission.id.in_(counting)
    return db.scalars(sent.where(IS_A_STUDENT, is_new, Submission.id.not_in(taken))).one()
