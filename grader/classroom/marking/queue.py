"""A module's queue, a page at a time."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Subquery, func, or_, select

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts.searching import has_word
from grader.classroom.fields import PAGE_SIZE, Input, Line, PageNumber
from grader.classroom.grades.rubric import Rubric
from grader.classroom.marking.claims import live_claims
from grader.classroom.marking.entries import MarkState, entries, names_of, present_staff
from grader.classroom.storage.tables import Marking, Standing, Submission, User
from grader.course.model import Module
from grader.errors import UsageError


class QueueFilter(Input):
    state: MarkState | None = None
    mine: bool = False
    section: Line = ""
    q: Line = ""
    """Words of a name, address or student id, or the start of a submission's id."""
    page: PageNumber = 1


@dataclass(frozen=True)
class Student:
    name: str
    email: str
    section: str


@dataclass(frozen=True)
class Entry:
    submission_id: str
    students: list[Student]
    """Empty if marking is anonymous."""
    state: MarkState
    score: float | None
    marks_percent: float | None
    """The sum of its items."""
    marker: str | None
    claimed_by: str | None


@dataclass(frozen=True)
class Queue:
    items: list[Entry]
    next_page: int | None
    is_anonymous: bool


def queue(staff: Viewer, module: Module, only: QueueFilter) -> Queue:
    is_anonymous, present = staff.policy(module.id).anonymous_marking, present_staff(staff.db)
    each = entries(module.id, list(present))
    query = select(each.c.id, each.c.state, each.c.marker_id)
    query = query.where(*_conditions(staff, module, each, only))
    if not is_anonymous:
        query = query.join(User, User.id == each.c.user_id).order_by(User.name, User.email)
    query = query.order_by(each.c.id).limit(PAGE_SIZE + 1).offset((only.page - 1) * PAGE_SIZE)
    rows = staff.db.execute(query).all()

    students = defaultdict[str, list[Student]](list)
    scores: dict[str, float | None] = {}
    sums: dict[str, float] = {}
    details = (
        select(Submission.id, Submission.score, Marking.items, User.name, User.email, User.section)
        .join(Standing, Standing.counted_id == Submission.id)
        .join(User, User.id == Standing.user_id)
        .outerjoin(Marking, Marking.submission_id == Standing.marked_id)
        .where(Submission.id.in_([row.id for row in rows]))
    )
    for key, score, items, *student in staff.db.execute(details):
        scores[key] = score
        students[key] += [] if is_anonymous else [Student(*student)]
        if items is not None:
            sums[key] = _sum(staff.rules(module.id).rubric, items)
    names = names_of(staff.db, {row.marker_id for row in rows} - {None}, present)
    claims = live_claims(staff.db, module.id)
    listed = [
        Entry(
            submission_id=key,
            students=sorted(students[key], key=lambda student: (student.name, student.email)),
            state=MarkState(state),
            score=scores.get(key),
            marks_percent=sums.get(key),
            marker=names.get(marker_id),
            claimed_by=claims[key].shown_name if key in claims else None,
        )
        for key, state, marker_id in rows[:PAGE_SIZE]
    ]
    return Queue(listed, only.page + 1 if len(rows) > PAGE_SIZE else None, is_anonymous)


def count_left_out(staff: Viewer, module: Module) -> int:
    """Students whose work has run, but of whom nothing counts. They are not in the queue."""
    query = select(func.count()).select_from(Standing).filter_by(module=module.id, counted_id=None)
    return staff.db.scalars(query.where(Standing.latest_id.is_not(None))).one()


def _conditions(
    staff: Viewer, module: Module, each: Subquery, only: QueueFilter
) -> list[ColumnElement[Any]]:
    is_anonymous = staff.policy(module.id).anonymous_marking
    if is_anonymous and only.section:
        raise UsageError("Marking is anonymous, so the queue cannot be narrowed to a section.")
    found = [each.c.state == only.state.value] if only.state else []
    found += [each.c.marker_id == staff.user.id] if only.mine else []
    of_a_student = [User.section == only.section] if only.section else []
    for word in only.q.split():
        # A few letters of a name would also start some ids.
        by_id = Standing.counted_id.istartswith(word, autoescape=True)
        matches = [by_id] if is_anonymous or len(word) >= 6 else []
        matches += [] if is_anonymous else [has_word(word)]
        of_a_student.append(or_(*matches))
    if of_a_student:
        theirs = select(Standing.counted_id).filter_by(module=module.id).join(Standing.user)
        found.append(each.c.id.in_(theirs.where(*of_a_student).correlate(None)))
    return found


def _sum(rubric: Rubric, ids: list[str]) -> float:
    return round(sum(item.percent for item in rubric.among(ids)), 9)
