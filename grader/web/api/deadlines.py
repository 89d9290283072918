"""Routes for late days, extensions and accommodations."""

from datetime import datetime

from fastapi import APIRouter
from sqlalchemy import or_, select

from grader.classroom.access.visible_standings import own_standing
from grader.classroom.fields import PAGE_SIZE
from grader.classroom.grades import extensions, late_days
from grader.classroom.grades.extensions import Accommodation, Extension
from grader.classroom.grades.late_days import Budget, LateDays, Spending
from grader.classroom.grades.reading import records
from grader.classroom.grades.staff_actions import Adjustment
from grader.classroom.storage.tables import Role, Standing, User, now
from grader.web.api.coursework import Offset
from grader.web.context import Me, NamedModule, NamedPerson, Staff
from grader.web.documents import Document, Person

router = APIRouter()


class Allowances(Document):
    accommodation: Accommodation
    late_days: Budget


class ExtensionResult(Document):
    students: int
    kept: list[Person]
    """Those whose deadline stays, since it was as late already or they have none."""


class Excepted(Document):
    """A student who has more time or attempts on a module than its policy gives."""

    person: Person
    deadline: datetime | None
    extension_days: int
    extended_to: datetime | None
    extra_attempts: int
    late_days: int


class ExceptedPage(Document):
    items: list[Excepted]
    next_offset: int | None


@router.get("/me/allowances")
def get_own_allowances(me: Me) -> Allowances:
    """Your accommodation, and your late days for the term."""
    return get_allowances(me, me.user)


@router.put("/modules/{module}/late-days")
def spend_late_days(me: Me, target: NamedModule, spending: Spending) -> LateDays:
    """Set how many of your late days this module has."""
    late_days.spend(me, target, spending.days)
    budget = late_days.budget_of(me, me.user)
    return late_days.late_days_on(own_standing(me, target).record, budget, now())


@router.get("/people/{user_id}/allowances")
def get_allowances(staff: Staff, person: NamedPerson) -> Allowances:
    budget = late_days.budget_of(staff, person)
    return Allowances(accommodation=Accommodation.of(person), late_days=budget)


@router.put("/people/{user_id}/accommodation", status_code=204)
def accommodate(staff: Staff, person: NamedPerson, accommodation: Accommodation) -> None:
    """Replaces what the student has on every module, and works their grades out again."""
    extensions.accommodate(staff, person, accommodation)


@router.get("/people/{user_id}/modules/{module}")
def get_adjustment(staff: Staff, person: NamedPerson, target: NamedModule) -> Adjustment:
    standing = staff.db.get(Standing, (person.id, target.id))
    return Adjustment.of(standing) if standing else Adjustment()


@router.put("/people/{user_id}/modules/{module}/late-days", status_code=204)
def correct_late_days(
    staff: Staff, person: NamedPerson, target: NamedModule, spending: Spending
) -> None:
    """Set how many the student has spent on this module, also once they no longer can."""
    late_days.correct(staff, person, target, spending.days)


@router.post("/modules/{module}/extensions")
def extend(staff: Staff, target: NamedModule, extension: Extension) -> ExtensionResult:
    """For many at once, all or nothing. No deadline gets earlier. Extra attempts are added."""
    return ExtensionResult.model_validate(extensions.extend(staff, target, extension))


@router.get("/modules/{module}/extensions")
def list_extensions(staff: Staff, target: NamedModule, offset: Offset = 0) -> ExceptedPage:
    """Who has an extension, extra attempts or late days on this module, 50 at a time."""
    counts = (Standing.extension_days, Standing.extra_attempts, Standing.late_days)
    query = (
        select(User.id)
        .join(Standing)
        .where(Standing.module == target.id, User.role == Role.STUDENT)
        .where(or_(Standing.extended_to.is_not(None), *(each > 0 for each in counts)))
        .order_by(User.name, User.email)
    )
    ids = staff.db.scalars(query.limit(PAGE_SIZE + 1).offset(offset)).all()
    found = records(staff.db, {target.id: staff.rules(target.id)}, ids[:PAGE_SIZE])
    items = [
        Excepted(
            person=Person.model_validate(record.user),
            deadline=record.deadline.due_at,
            extension_days=record.standing.extension_days,
            extended_to=record.standing.extended_to,
            extra_attempts=record.standing.extra_attempts,
            late_days=record.standing.late_days,
        )
        for record in found.values()
    ]
    next_offset = offset + PAGE_SIZE if len(ids) > PAGE_SIZE else None
    return ExceptedPage(items=items, next_offset=next_offset)
