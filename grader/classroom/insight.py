"""The class at a glance. Each answer takes a fixed number of queries, and none reads a report."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated, Any, TypeVar

from pydantic import Field
from sqlalchemy import Select, func, or_, select
from sqlalchemy.orm import InstrumentedAttribute, joinedload

from grader.classroom import presence
from grader.classroom.courses import latest_offer
from grader.classroom.fields import Input, Line
from grader.classroom.policy import day_around
from grader.classroom.standings import SUSPECTED
from grader.classroom.tables import Mark, Progress, Role, Standing, State, Submission, User, now
from grader.classroom.viewer import Viewer
from grader.course.model import Module

PAGE_SIZE = 50
STUCK_AFTER_ATTEMPTS = 5
DAYS_SHOWN = 14

Query = TypeVar("Query", bound=Select[*tuple[Any, ...]])


class Selection(Input):
    """Which people. `progress` and `mutant` apply within one module."""

    q: Line = ""
    section: Line = ""
    role: Role = Role.STUDENT
    progress: Progress | None = None
    mutant: Line = ""
    page: Annotated[int, Field(ge=1, le=10**6)] = 1


@dataclass(frozen=True)
class ModuleSummary:
    module: str
    students: dict[Progress, int]
    blocked_on: dict[str, int]


@dataclass(frozen=True)
class Stuck:
    user_id: int
    name: str
    module: str
    attempts: int
    submission: str | None


@dataclass(frozen=True)
class LiveWorker:
    name: str
    runtime: str
    slots: int


@dataclass(frozen=True)
class Overview:
    students: int
    modules: list[ModuleSummary]
    stuck: list[Stuck]
    submissions_by_day: dict[date, int]
    queue: dict[State, int]
    workers: list[LiveWorker]
    course_version: str
    course_problem: str
    """Why the latest change to the course was not taken up."""


@dataclass(frozen=True)
class Rates:
    """By each student's latest submission."""

    students: int
    passing: dict[str, int]
    suspected: dict[str, int]


@dataclass(frozen=True)
class Cell:
    progress: Progress
    attempts: int
    grade: float | None
    submission: str | None


@dataclass(frozen=True)
class Row:
    id: int
    email: str
    name: str
    section: str
    has_password: bool
    modules: dict[str, Cell]
    not_passed: dict[str, str]
    """The verdicts of the selected module's other tests."""


@dataclass(frozen=True)
class People:
    items: list[Row]
    next_page: int | None


def sections(staff: Viewer) -> list[str]:
    named = select(User.section).where(User.role == Role.STUDENT, User.section != "")
    return list(staff.db.scalars(named.distinct().order_by(User.section)))


def overview(staff: Viewer, section: str) -> Overview:
    enrolled = select(func.count(User.id)).where(User.role == Role.STUDENT)
    students = staff.db.scalars(_in_section(enrolled, User.id, section)).one()
    groups = (Standing.module, Standing.progress, Standing.blocked_on)
    counts = _in_section(select(*groups, func.count()).group_by(*groups), Standing.user_id, section)
    summaries = {
        key: ModuleSummary(key, dict.fromkeys(Progress, 0), {}) for key in staff.course.modules
    }
    for module, progress, blocked_on, count in staff.db.execute(counts):
        if module in summaries:
            summaries[module].students[progress] += count
            summaries[module].blocked_on.update({blocked_on: count} if blocked_on else {})
    for summary in summaries.values():
        summary.students[Progress.NOT_STARTED] += students - sum(summary.students.values())

    stuck = (
        select(Standing)
        .where(Standing.progress == Progress.FAILING, Standing.attempts >= STUCK_AFTER_ATTEMPTS)
        .order_by(Standing.attempts.desc())
        .options(joinedload(Standing.user))
        .limit(10)
    )
    return Overview(
        students=students,
        modules=list(summaries.values()),
        stuck=[
            Stuck(s.user_id, s.user.shown_name, s.module, s.attempts, s.latest_id)
            for s in staff.db.scalars(_in_section(stuck, Standing.user_id, section))
        ],
        submissions_by_day=_submissions_by_day(staff),
        queue={
            state: staff.db.scalars(select(func.count()).where(Submission.state == state)).one()
            for state in (State.QUEUED, State.RUNNING)
        },
        workers=[LiveWorker(w.name, w.runtime, w.slots) for w in presence.alive(staff.db)],
        course_version=staff.course.version,
        course_problem=offer.problem if (offer := latest_offer(staff.db)) else "",
    )


def rates(staff: Viewer, module: Module, section: str) -> Rates:
    ran = select(func.count(Standing.latest_id)).where(Standing.module == module.id)
    students = staff.db.scalars(_in_section(ran, Standing.user_id, section)).one()
    groups = (Mark.verdict, Mark.name)
    marks = select(*groups, func.count()).where(Mark.module == module.id).group_by(*groups)
    failing, suspected = Counter[str](), Counter[str]()
    for verdict, name, count in staff.db.execute(_in_section(marks, Mark.user_id, section)):
        (suspected if verdict == SUSPECTED else failing)[name] += count
    passing = {test.name: students - failing[test.name] for test in module.tests}
    return Rates(students, passing, dict(suspected.most_common()))


def people(staff: Viewer, only: Selection, module: Module | None = None) -> People:
    query = select(User).filter_by(role=only.role).order_by(User.name, User.email)
    if only.section:
        query = query.filter_by(section=only.section)
    for word in only.q.split():
        columns = (User.name, User.email, User.student_id)
        query = query.where(or_(*(column.icontains(word, autoescape=True) for column in columns)))
    if module and only.progress:
        theirs = select(Standing.progress).filter_by(user_id=User.id, module=module.id)
        query = query.where(
            func.coalesce(theirs.scalar_subquery(), "NOT_STARTED") == only.progress.name
        )
    if module and only.mutant:
        showing = select(Mark).filter_by(module=module.id, verdict=SUSPECTED, name=only.mutant)
        query = query.where(showing.filter_by(user_id=User.id).exists())
    users = staff.db.scalars(query.limit(PAGE_SIZE + 1).offset((only.page - 1) * PAGE_SIZE)).all()

    rows = {
        user.id: Row(user.id, user.email, user.name, user.section, bool(user.password_hash), {}, {})
        for user in users[:PAGE_SIZE]
    }
    for s in staff.db.scalars(select(Standing).where(Standing.user_id.in_(rows))):
        rows[s.user_id].modules[s.module] = Cell(s.progress, s.attempts, s.grade, s.latest_id)
    if module:
        marks = select(Mark.user_id, Mark.module, Mark.name, Mark.verdict)
        for user_id, key, name, verdict in staff.db.execute(marks.where(Mark.user_id.in_(rows))):
            if key == module.id and verdict != SUSPECTED:
                rows[user_id].not_passed[name] = verdict
    return People(list(rows.values()), only.page + 1 if len(users) > PAGE_SIZE else None)


def _in_section(query: Query, user_id: InstrumentedAttribute[int], section: str) -> Query:
    members = select(User.id).filter_by(role=Role.STUDENT, section=section).correlate(None)
    return query.where(user_id.in_(members)) if section else query


def _submissions_by_day(staff: Viewer) -> dict[date, int]:
    noon = now().astimezone(staff.zone).replace(hour=12)
    days = [noon - timedelta(days=back) for back in reversed(range(DAYS_SHOWN))]
    counts = [
        select(func.count())
        .where(Submission.received_at >= start, Submission.received_at < end)
        .scalar_subquery()
        for start, end in (day_around(day, staff.zone) for day in days)
    ]
    return dict(
        zip((day.date() for day in days), staff.db.execute(select(*counts)).one(), strict=True)
    )
