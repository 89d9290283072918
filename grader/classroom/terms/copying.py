"""Next term's course: the same files and rules, with no student and no grade."""

from datetime import date, datetime
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError, model_validator
from sqlalchemy import select

from grader.classroom.accounts import credentials
from grader.classroom.accounts.actor import Actor
from grader.classroom.courses import proposals
from grader.classroom.fields import Line, WholeInput
from grader.classroom.grades.policy import Policy, days_later
from grader.classroom.service import Service
from grader.classroom.storage.tables import (
    STAFF,
    Account,
    KnownSolution,
    LogEntry,
    Offering,
    Origin,
    Review,
    StoredPolicy,
    User,
)
from grader.classroom.terms import creating, specimens
from grader.classroom.terms.creating import Slug
from grader.errors import NotFoundError, UsageError

_MAX_DAYS = 3660


class Copy(WholeInput):
    """Give `shift_days`, or both first days."""

    slug: Slug
    title: Line = ""
    term: Line = ""
    shift_days: Annotated[int, Field(ge=-_MAX_DAYS, le=_MAX_DAYS)] | None = None
    old_first_day: date | None = None
    new_first_day: date | None = None
    with_staff: bool = False

    @model_validator(mode="after")
    def _one_way_to_shift(self) -> Self:
        days_given = sum(day is not None for day in (self.old_first_day, self.new_first_day))
        if days_given != (2 if self.shift_days is None else 0):
            raise ValueError("give either the first days of both terms, or a number of days")
        if abs(self.days) > _MAX_DAYS:
            raise ValueError(f"the terms are more than {_MAX_DAYS:,} days apart")
        return self

    @property
    def days(self) -> int:
        if self.old_first_day and self.new_first_day:
            return (self.new_first_day - self.old_first_day).days
        return self.shift_days or 0


def copy(service: Service, staff: Actor, asked: Copy) -> Offering:
    old, course = staff.offering, staff.course
    creating.check_is_free(staff.db, asked.slug)
    offering = Offering(
        slug=asked.slug,
        title=asked.title or staff.title[: creating.MAX_TITLE_CHARS],
        term=asked.term,
        timezone=staff.zone.key,
        late_days=old.late_days,
        own_tests_percent=old.own_tests_percent,
    )
    policies = [
        StoredPolicy(
            module=row.module,
            document=_shifted_policy(row, asked.days, staff.zone),
            rubric=row.rubric,
            is_draft=row.is_draft,
        )
        for row in staff.db.scalars(select(StoredPolicy))
        if row.module in course.modules
    ]
    everyone = staff.db.scalars(select(User).where(User.role.in_(STAFF)).order_by(User.id))
    people = {each.id: _again(each) for each in (everyone if asked.with_staff else [staff.user])}
    mistakes = specimens.named_mistakes_to_keep(staff)
    known = [
        KnownSolution(
            module=row.module, name=row.name, added_at=row.added_at, document=row.document
        )
        for row in staff.db.scalars(select(KnownSolution).order_by(KnownSolution.id))
        if row.module in course.modules
    ]
    staff.db.commit()

    how = f"with its dates shifted by {asked.days} days"
    with service.sessions.begin() as db:
        creating.add_offering(db, offering)
        if db.get(Offering, old.id) is None:  # Its data files have then gone too.
            raise NotFoundError("The course has been deleted meanwhile.")
        proposals.add_version(db, course, Origin.COPY, Review.ACCEPTED)
        db.add_all([*policies, *known, *people.values()])
        if not asked.with_staff:
            credentials.revoke_doubtful_access(db, db.get_one(Account, staff.user.account_id))
        specimens.add(db, mistakes)
        db.add(LogEntry(actor=people[staff.user.id], action=f"copied {old.slug} here, {how}"))
    staff.record(f"copied the course to {offering.slug}, {how}")
    return offering


def shifted(value: object, days: int, zone: ZoneInfo) -> object:
    """Every time in it moves, whichever rule it belongs to, and keeps its time of day."""
    match value:
        case datetime():
            return days_later(value, days, zone)
        case dict():
            return {key: shifted(each, days, zone) for key, each in value.items()}
        case list():
            return [shifted(each, days, zone) for each in value]
    return value


def _shifted_policy(row: StoredPolicy, days: int, zone: ZoneInfo) -> str:
    rules = Policy.model_validate_json(row.document).model_dump()
    try:
        return Policy.model_validate(shifted(rules, days, zone)).model_dump_json()
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise UsageError(f"The dates of {row.module} cannot be shifted so far. {cause}.") from error


def _again(user: User) -> User:
    kept = ("account_id", "awaits_link", "email", "role", "name")
    return User(**{name: getattr(user, name) for name in kept})
