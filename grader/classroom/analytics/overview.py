"""The dashboard's first page: the class's progress, who is stuck, and the queue."""

from dataclasses import dataclass
from datetime import date, timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import joinedload

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts.actor import Actor
from grader.classroom.analytics.sections import in_section
from grader.classroom.courses.stored import latest_offer
from grader.classroom.grades.policy import day_around
from grader.classroom.jobs import heartbeats
from grader.classroom.storage.tables import (
    Progress,
    Review,
    Role,
    Standing,
    State,
    StoredCourse,
    Submission,
    User,
    now,
)

STUCK_AFTER_ATTEMPTS = 5
DAYS_SHOWN = 14


@dataclass(frozen=True)
class ModuleSummary:
    module: str
    students: dict[Progress, int]
    blocked_on: dict[str, int]
    is_draft: bool
    is_released: bool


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
    course_building: str
    """What is being built for that change, while it waits for its review."""
    build_problem: str
    """Why a worker cannot build the course in use, and so grades nothing."""
    held_version: str | None
    """That change's version, if it is sound and waits only for an instructor's word."""


def overview(staff: Viewer, section: str) -> Overview:
    enrolled = select(func.count(User.id)).where(User.role == Role.STUDENT)
    students = staff.db.scalars(in_section(enrolled, User.id, section)).one()
    groups = (Standing.module, Standing.progress, Standing.blocked_on)
    counts = in_section(select(*groups, func.count()).group_by(*groups), Standing.user_id, section)
    summaries = {
        key: ModuleSummary(
            key,
            students=dict.fromkeys(Progress, 0),
            blocked_on={},
            is_draft=staff.rules(key).is_draft(module),
            is_released=staff.is_out(module, now()),
        )
        for key, module in staff.course.modules.items()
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
    offer = latest_offer(staff.db)
    in_use = select(StoredCourse.problem).filter_by(review=Review.ACCEPTED)
    return Overview(
        students=students,
        modules=list(summaries.values()),
        stuck=[
            Stuck(s.user_id, s.user.shown_name, s.module, s.attempts, s.latest_id)
            for s in staff.db.scalars(in_section(stuck, Standing.user_id, section))
        ],
        submissions_by_day=_submissions_by_day(staff),
        queue={
            state: staff.db.scalars(select(func.count()).where(Submission.state == state)).one()
            for state in (State.QUEUED, State.RUNNING)
        },
        workers=[LiveWorker(w.name, w.runtime, w.slots) for w in heartbeats.alive(staff.db)],
        course_version=staff.course.version,
        course_problem=offer.problem
        if offer and offer.review in (Review.REFUSED, Review.HELD)
        else "",
        course_building=offer.problem if offer and offer.review == Review.PENDING else "",
        build_problem=staff.db.scalars(in_use.order_by(StoredCourse.id.desc()).limit(1)).one(),
        held_version=offer.version if offer and offer.review == Review.HELD else None,
    )


def _submissions_by_day(staff: Actor) -> dict[date, int]:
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
