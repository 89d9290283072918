"""Late days: each moves one deadline of the student who spends it by a day, at no cost."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import Field
from sqlalchemy import func, select, update

from grader.classroom.accounts.actor import Actor
from grader.classroom.fields import WholeInput
from grader.classroom.grades import standings
from grader.classroom.grades.reading import records
from grader.classroom.grades.record import Record
from grader.classroom.grades.rules import rules_of
from grader.classroom.storage.tables import Role, Standing, User, now
from grader.course.model import Module
from grader.errors import ConflictError, UsageError
from grader.reports.wording import count

Days = Annotated[int, Field(ge=0, le=365)]


class Spending(WholeInput):
    days: Days
    """On this module in all. Fewer than before gives the others back."""


@dataclass(frozen=True)
class Budget:
    """A student's late days for the term."""

    in_term: int
    left: int


@dataclass(frozen=True)
class LateDays(Budget):
    spent: int
    """On this module."""
    most: int
    """The most that this module can have: the policy, the last date and what is left decide."""
    may_change: bool


def budget_of(actor: Actor, student: User) -> Budget:
    if not (in_term := actor.offering.late_days + student.extra_late_days):
        return Budget(0, 0)
    # Days on a module that has left the course buy nothing, and nobody could take them back.
    spent = select(func.sum(Standing.late_days)).where(
        Standing.user_id == student.id, Standing.module.in_(actor.course.modules)
    )
    return Budget(in_term, max(0, in_term - (actor.db.scalar(spent) or 0)))


def late_days_on(record: Record, budget: Budget, at: datetime) -> LateDays:
    deadline, spent = record.deadline, record.deadline.late_days
    most = max(spent, min(deadline.useful_late_days, spent + budget.left))
    is_open = record.user.role == Role.STUDENT and not deadline.is_over(at)
    return LateDays(budget.in_term, budget.left, spent, most, is_open and most > 0)


def spend(student: Actor, module: Module, days: int) -> None:
    _change(student, _locked_record(student, student.user, module), days, now())
    student.db.commit()


def spend_with_submission(student: Actor, module: Module, days: int, at: datetime) -> None:
    """At least so many, in the submission's transaction: both are stored, or neither is."""
    record = _locked_record(student, student.user, module)
    if days > record.standing.late_days:
        _change(student, record, days, at)


def correct(staff: Actor, student: User, module: Module, days: int) -> None:
    """Staff keep to the same limits, but may do this at any time."""
    _change(staff, _locked_record(staff, student, module), days, None)
    staff.record(f"set the late days that {student.email} has spent on {module.id} to {days}")


def _locked_record(actor: Actor, student: User, module: Module) -> Record:
    if student.role != Role.STUDENT:
        raise UsageError("Only students have late days.")
    db = actor.db
    # The budget spans modules, so the lock is the one on the student's row.
    touch = update(User).filter_by(id=student.id).values(role=User.role)
    db.execute(touch.execution_options(synchronize_session=False))
    standings.standing_to_change(db, module.id, student.id)
    return records(db, {module.id: rules_of(db, module.id)}, [student.id])[student.id, module.id]


def _change(actor: Actor, record: Record, days: int, at: datetime | None) -> None:
    standing, deadline = record.standing, record.deadline
    if days == standing.late_days:
        return
    if at and deadline.is_over(at):
        raise ConflictError(
            f"The last day that late days could reach on {standing.module} has passed. "
            "Only staff can change them now."
        )
    if days > standing.late_days:
        _check_room(record, days, budget_of(actor, record.user))
    standing.late_days = days
    standings.refresh(actor.db, standing.module, standing.user_id)


def _check_room(record: Record, days: int, budget: Budget) -> None:
    module, most = record.standing.module, record.rules.policy.max_late_days
    if record.deadline.start is None:
        raise UsageError(f"{module} has no deadline to move.")
    if days > most:
        allowed = f"at most {count(most, 'late day')}" if most else "no late days"
        raise UsageError(f"{module} takes {allowed}.")
    if days > (useful := record.deadline.useful_late_days):
        raise UsageError(
            f"Late days do not reach past the last date for late work, so {module} has use for "
            f"{useful or 'none'}."
        )
    if (more := days - record.standing.late_days) > budget.left:
        raise ConflictError(
            f"That takes {count(more, 'more late day')}, with {budget.left} left in the term."
        )


def days_that_help(record: Record, late_days: LateDays, at: datetime) -> int:
    """The fewest in all with which work sent now keeps the most. 0 if more would not help."""

    def kept(days: int) -> float:
        return record.deadline.with_late_days(days).lateness(at).kept

    best = max(range(late_days.spent, late_days.most + 1), key=kept)
    return best if late_days.may_change and best > late_days.spent else 0
