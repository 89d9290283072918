"""More time or attempts: for many students on one module, or for one student on all."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints
from sqlalchemy import select

from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.users import normal_email
from grader.classroom.fields import Line, WholeInput
from grader.classroom.grades import standings
from grader.classroom.grades.deadlines import deadline_of
from grader.classroom.grades.late_days import Days
from grader.classroom.grades.policy import LastMoment, Policy, to_instant
from grader.classroom.grades.reading import new_standing
from grader.classroom.grades.rules import rules_of
from grader.classroom.storage.tables import Role, Standing, User
from grader.course.model import Module
from grader.errors import UsageError
from grader.reports.wording import count

MAX_ADDRESSES = 5000
MAX_EXTRA_ATTEMPTS = 1000
_MAX_PASTED_CHARS = 100 * MAX_ADDRESSES
_NAMED = 20

ExtraAttempts = Annotated[int, Field(ge=0, le=MAX_EXTRA_ATTEMPTS)]


def _addresses_in(pasted: object) -> object:
    """From a column or a list, or from a mail's `Ann Lee <ann@example.edu>, ...`."""
    if not isinstance(pasted, str):
        return pasted
    if len(pasted) > _MAX_PASTED_CHARS:
        raise ValueError(f"the text is longer than {_MAX_PASTED_CHARS:,} characters")
    found: list[str] = []
    unquoted = re.sub(r'"[^"@\n]*"', " ", pasted.replace("\ufeff", ""))
    for part in re.split(r"[,;\n]", unquoted):
        words = re.findall(r'[^\s"]+', part.replace("<", " <").replace(">", "> "))
        is_named = any(word.startswith("<") for word in words)
        # Any other word is kept, to be named as unknown: it may be a mistyped address.
        found += [w.strip("<>") for w in words if not is_named or "@" in w or w.startswith("<")]
    return found


class Extension(WholeInput):
    """For one of `emails`, `section` and `everyone`."""

    emails: Annotated[
        list[Annotated[str, StringConstraints(max_length=254)]],
        Field(max_length=MAX_ADDRESSES),
        BeforeValidator(_addresses_in),
    ] = []
    section: Line = ""
    everyone: bool = False
    extended_to: LastMoment | None = None
    extra_attempts: ExtraAttempts = 0
    """They are added to those that each student has."""
    replace: bool = False
    """First take back their extensions and extra attempts on this module."""


class Accommodation(WholeInput):
    """What one student has on every module."""

    extra_hours: Annotated[int, Field(ge=0, le=24 * 365)] = 0
    extra_attempts: ExtraAttempts = 0
    extra_late_days: Days = 0

    @classmethod
    def of(cls, user: User) -> "Accommodation":
        return cls.model_construct(**{name: getattr(user, name) for name in cls.model_fields})


@dataclass(frozen=True)
class Extended:
    students: int
    kept: list[User]
    """Those whose deadline stays, since it was as late already or they have none."""


def extend(staff: Actor, module: Module, given: Extension) -> Extended:
    """All or nothing. Unless it is to `replace`, it touches nothing that staff have set."""
    db, until = staff.db, to_instant(given.extended_to, staff.zone)
    if not (until or given.extra_attempts or given.replace):
        raise UsageError("Give a new deadline, extra attempts, or both.")
    standings.lock_standings(db, module.id)
    students, policy = _chosen(staff, given), rules_of(db, module.id).policy
    check_extra_attempts(module, policy, given.extra_attempts)
    rows = select(Standing).filter_by(module=module.id).execution_options(populate_existing=True)
    stored, kept = {row.user_id: row for row in db.scalars(rows)}, []
    for student in students:
        standing = stored.get(student.id) or new_standing(student.id, module.id)
        if given.replace:
            standing.extended_to, standing.extension_days, standing.extra_attempts = None, 0, 0
        if until and not move_deadline(staff, policy, student, standing, until):
            kept.append(student)
        standing.extra_attempts += given.extra_attempts
        if standing.extra_attempts > MAX_EXTRA_ATTEMPTS:
            raise UsageError(
                f"{student.email} would have over {MAX_EXTRA_ATTEMPTS} extra attempts."
            )
        db.add(standing)
    if len(kept) == len(students) and not (given.extra_attempts or given.replace):
        raise UsageError(
            "That moves nobody's deadline: each of them has one that is as late, or has none. "
            "To shorten extensions, choose to replace them."
        )
    standings.refresh(db, module.id)
    what = [f"an extension to {until.astimezone(staff.zone):%Y-%m-%d %H:%M}"] if until else []
    what += [count(given.extra_attempts, "extra attempt")] if given.extra_attempts else []
    whom = ", ".join(student.email for student in students) if given.emails else "everyone"
    whom += f" in section {given.section}" if given.section else ""
    but = f". The deadline stays for {_some([student.email for student in kept])}" if kept else ""
    instead = ", in place of what they had" * given.replace
    staff.record(f"gave {' and '.join(what) or 'nothing'} on {module.id} to {whom}{instead}{but}")
    return Extended(len(students), kept)


def move_deadline(
    staff: Actor, policy: Policy, student: User, standing: Standing, until: datetime
) -> bool:
    """Extend to `until`, but only if that is later than what staff have given so far."""
    had, before = standing.extended_to, deadline_of(policy, staff.zone, student, standing).given_at
    standing.extended_to = until
    after = deadline_of(policy, staff.zone, student, standing).given_at
    if before and after and after > before:
        return True
    standing.extended_to = had
    return False


def check_extra_attempts(module: Module, policy: Policy, extra_attempts: int) -> None:
    if extra_attempts and not policy.max_attempts:
        raise UsageError(f"{module.id} has no limit on attempts in all, so extra ones add nothing.")


def accommodate(staff: Actor, student: User, given: Accommodation) -> None:
    if student.is_staff:
        raise UsageError("Only students have accommodations.")
    for name, value in given:
        setattr(student, name, value)
    staff.db.flush()
    standings.refresh_modules(staff.db, student.id)
    listed = ", ".join(f"{value} {name.replace('_', ' ')}" for name, value in given)
    staff.record(f"set the accommodation of {student.email}: {listed}")


def _chosen(staff: Actor, given: Extension) -> list[User]:
    if [bool(given.emails), bool(given.section), given.everyone].count(True) != 1:
        raise UsageError("Choose one of these: addresses, a section, or everyone.")
    query = select(User).filter_by(role=Role.STUDENT).order_by(User.email)
    if given.section:
        query = query.filter_by(section=given.section)
    students = list(staff.db.scalars(query))
    if wanted := dict.fromkeys(map(normal_email, given.emails)):
        students = [student for student in students if student.email in wanted]
        known = {student.email for student in students}
        if unknown := [email for email in wanted if email not in known]:
            raise UsageError(f"Nothing was changed. No student has the address {_some(unknown)}.")
    if not students:
        where = f"the section {given.section}" if given.section else "the class"
        raise UsageError(f"Nobody is in {where}.")
    return students


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more
