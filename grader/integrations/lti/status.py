"""What staff see of a course's links: the last sync, and what has become of each grade."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import joinedload

from grader.classroom.accounts.actor import Actor
from grader.classroom.fields import PAGE_SIZE
from grader.classroom.grades import returning
from grader.classroom.storage import outbox
from grader.classroom.storage.tables import (
    CourseLink,
    Delivery,
    DeliveryState,
    GradeColumn,
    LinkedMember,
    Message,
    Role,
    Sending,
    now,
)
from grader.integrations.lti import links

# Someone who has left keeps their rows, which tell what the platform had, but they have no grade.
_IS_A_GRADE = (Delivery.message == Message.GRADE) & Delivery.user.has(role=Role.STUDENT)
_IS_IN_TROUBLE = (Delivery.state == DeliveryState.FAILED) | (
    (Delivery.state == DeliveryState.WAITING) & (Delivery.problem != "")
)


@dataclass(frozen=True)
class LinkedColumn:
    id: int
    module: str
    label: str
    sending: Sending


@dataclass(frozen=True)
class LinkedCourse:
    id: int
    title: str
    members: int
    has_roster: bool
    takes_grades: bool
    is_syncing: bool
    synced_at: datetime | None
    problem: str
    left_out: list[str]
    columns: list[LinkedColumn]


@dataclass(frozen=True)
class ModuleGrades:
    module: str
    counts: dict[DeliveryState, int]
    held_because: list[str]


@dataclass(frozen=True)
class UnsentGrade:
    user_id: int
    name: str
    module: str
    state: DeliveryState
    problem: str
    next_try_at: datetime | None


@dataclass(frozen=True)
class LinkStatus:
    links: list[LinkedCourse]
    grades: list[ModuleGrades]
    in_trouble: int
    unsent: list[UnsentGrade]
    """A page of those that are in trouble."""


def status(staff: Actor, offset: int = 0) -> LinkStatus:
    troubled = select(Delivery).where(_IS_A_GRADE, _IS_IN_TROUBLE).order_by(Delivery.id)
    page = troubled.options(joinedload(Delivery.user)).limit(PAGE_SIZE).offset(offset)
    return LinkStatus(
        [_course(staff, link) for link in links.of_the_course(staff.db)],
        _grades(staff),
        _count_in_trouble(staff),
        [
            UnsentGrade(d.user_id, d.user.shown_name, d.subject, d.state, d.problem, d.due_at)
            for d in staff.db.scalars(page)
        ],
    )


@dataclass(frozen=True)
class Summary:
    counts: dict[DeliveryState, int]
    in_trouble: int
    sync_problem: str


def summary(staff: Actor) -> Summary | None:
    """None for a course without a link."""
    if not (problems := staff.db.scalars(select(CourseLink.sync_problem)).all()):
        return None
    rows = staff.db.execute(
        select(Delivery.state, func.count()).where(_IS_A_GRADE).group_by(Delivery.state)
    )
    return Summary(dict(rows.all()), _count_in_trouble(staff), max(problems))


def sync_now(staff: Actor) -> None:
    for link in links.of_the_course(staff.db):
        link.sync_due_at = now()
    staff.db.commit()


def send_again(staff: Actor, module_id: str | None) -> None:
    """All of a module's grades, or those that are in trouble."""
    which = Delivery.subject == module_id if module_id else _IS_IN_TROUBLE
    count = outbox.send_again(staff.db, _IS_A_GRADE & which)
    staff.record(f"had {count} grades of {module_id or 'any module'} sent again")


def _count_in_trouble(staff: Actor) -> int:
    return staff.db.scalars(
        select(func.count(Delivery.id)).where(_IS_A_GRADE, _IS_IN_TROUBLE)
    ).one()


def _course(staff: Actor, link: CourseLink) -> LinkedCourse:
    members = select(func.count()).where(
        LinkedMember.link_id == link.id, LinkedMember.role != Role.DROPPED
    )
    theirs = (
        select(GradeColumn).filter_by(link_id=link.id).order_by(GradeColumn.module, GradeColumn.id)
    )
    return LinkedCourse(
        link.id,
        links.title_of(link),
        staff.db.scalars(members).one(),
        bool(link.roster_url),
        bool(link.grade_scopes),
        bool(link.sync_due_at and link.sync_due_at <= now()),
        link.synced_at,
        link.sync_problem,
        link.left_out,
        [LinkedColumn(c.id, c.module, c.label, c.sending) for c in staff.db.scalars(theirs)],
    )


def _grades(staff: Actor) -> list[ModuleGrades]:
    counts = defaultdict[str, Counter[DeliveryState]](Counter)
    reasons = defaultdict[str, list[str]](list)
    kinds = Delivery.subject, Delivery.state, Delivery.problem
    groups = select(*kinds, func.count()).where(_IS_A_GRADE).group_by(*kinds).order_by(*kinds)
    for module_id, state, problem, count in staff.db.execute(groups):
        counts[module_id][state] += count
        if state == DeliveryState.HELD:
            reasons[module_id].append(problem)
    return [
        ModuleGrades(key, {state: counts[key][state] for state in DeliveryState}, reasons[key])
        for key in returning.linked_modules(staff.db)
    ]
