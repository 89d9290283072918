"""What there is to mark: each submission that counts, once however many students share it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Select, Subquery, and_, case, func, select
from sqlalchemy.orm import Session

from grader.classroom.access.viewer import Viewer
from grader.classroom.grades.rules import rules_of
from grader.classroom.storage.tables import STAFF, Marking, Share, Standing, User
from grader.course.model import Module


class MarkState(StrEnum):
    UNMARKED = "unmarked"
    FLAGGED = "flagged"
    """Its marks were given to another submission."""
    MARKED = "marked"


@dataclass
class Counts:
    unmarked: int = 0
    flagged: int = 0
    marked: int = 0

    @property
    def total(self) -> int:
        return self.unmarked + self.flagged + self.marked


@dataclass(frozen=True)
class Marker:
    id: int | None
    """None stands for the work that is in nobody's share."""
    name: str
    is_staff: bool
    counts: Counts


@dataclass(frozen=True)
class MarkingProgress:
    counts: Counts
    markers: list[Marker]
    published_at: datetime | None


def present_staff(db: Session) -> dict[int, str]:
    """By name, so that lists and shares have one order."""
    people = db.scalars(select(User).where(User.role.in_(STAFF)))
    return {user.id: user.shown_name for user in sorted(people, key=lambda u: u.shown_name)}


def entries(module_id: str, staff_ids: list[int]) -> Subquery:
    """With the columns `id`, `state`, `is_finished`, `marker_id`, and one student's `user_id`.

    Its marker is whoever marked it, or else has it in their share. Work that is left to someone
    who is no longer on the staff is nobody's.
    """
    is_flagged = func.max(case((Standing.marked_id != Standing.counted_id, 1), else_=0)) == 1
    is_finished = func.min(case((Marking.is_finished, 1), else_=0)) == 1
    marked_by = func.max(Marking.marker_id)
    shared_to = func.max(case((Share.marker_id.in_(staff_ids), Share.marker_id)))
    state = case(
        (is_flagged, MarkState.FLAGGED.value),
        (is_finished, MarkState.MARKED.value),
        else_=MarkState.UNMARKED.value,
    )
    keeps_it = and_(is_finished, ~is_flagged | marked_by.in_(staff_ids))
    return (
        select(
            Standing.counted_id.label("id"),
            state.label("state"),
            is_finished.label("is_finished"),
            case((keeps_it, marked_by), else_=shared_to).label("marker_id"),
            func.min(Standing.user_id).label("user_id"),
        )
        .outerjoin(Marking, Marking.submission_id == Standing.marked_id)
        .outerjoin(Share, and_(Share.user_id == Standing.user_id, Share.module == Standing.module))
        .where(Standing.module == module_id, Standing.counted_id.is_not(None))
        .group_by(Standing.counted_id)
        .subquery()
    )


def counting_on(submission_id: str) -> Select[int]:
    """The students whose grade is from this submission."""
    return select(Standing.user_id).filter_by(counted_id=submission_id).order_by(Standing.user_id)


def count_flagged(db: Session, module_id: str) -> int:
    stale = select(func.count(Standing.counted_id.distinct())).filter_by(module=module_id)
    return db.scalars(stale.where(Standing.marked_id != Standing.counted_id)).one()


def progress(staff: Viewer, module: Module) -> MarkingProgress:
    present = present_staff(staff.db)
    each = entries(module.id, list(present)).c
    query = select(each.marker_id, each.state, func.count()).group_by(each.marker_id, each.state)
    total, by_marker = Counts(), {key: Counts() for key in [*present, None]}
    for key, state, count in staff.db.execute(query):
        setattr(by_marker.setdefault(key, Counts()), state, count)
        setattr(total, state, getattr(total, state) + count)
    names = names_of(staff.db, {key for key in by_marker if key}, present)
    markers = [
        Marker(key, names[key] if key else "", key in present, counts)
        for key, counts in by_marker.items()
    ]
    return MarkingProgress(total, markers, rules_of(staff.db, module.id).marks_published_at)


def names_of(db: Session, ids: set[int], known: dict[int, str]) -> dict[int, str]:
    others = db.scalars(select(User).where(User.id.in_(ids - known.keys())))
    return known | {user.id: user.shown_name for user in others}
