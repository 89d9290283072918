"""The list of people, and the heat map of students by tests."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field
from sqlalchemy import func, select
from sqlalchemy.orm import contains_eager

from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.searching import has_word
from grader.classroom.accounts.ways_in import can_sign_in
from grader.classroom.analytics.rates import making_named_mistakes
from grader.classroom.fields import PAGE_SIZE, Input, Line, PageNumber
from grader.classroom.grades.standings import SUSPECTED
from grader.classroom.storage.tables import LatestFailure, Progress, Role, Standing, User
from grader.course.model import Module


class Selection(Input):
    """A filter on people. `progress`, `mutant` and `mistake` apply within one module."""

    q: Line = ""
    section: Line = ""
    role: Role = Role.STUDENT
    can_sign_in: bool | None = None
    """Whether they can enter this course without a link."""
    progress: Progress | None = None
    mutant: Line = ""
    mistake: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    page: PageNumber = 1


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
    awaits_link: bool
    can_sign_in: bool
    modules: dict[str, Cell]
    not_passed: dict[str, str]
    """The verdict of each test that they did not pass, in the selected module."""


@dataclass(frozen=True)
class People:
    items: list[Row]
    next_page: int | None


def people(staff: Actor, only: Selection, module: Module | None = None) -> People:
    is_able = can_sign_in(staff.db)
    query = select(User).filter_by(role=only.role).order_by(User.name, User.email)
    # Those who have been erased have no account.
    query = query.join(User.account).options(contains_eager(User.account))
    if only.can_sign_in is not None:
        query = query.where(is_able if only.can_sign_in else ~is_able)
    if only.section:
        query = query.where(User.section == only.section)
    query = query.where(*map(has_word, only.q.split()))
    if module and only.progress:
        theirs = select(Standing.progress).filter_by(user_id=User.id, module=module.id)
        query = query.where(
            func.coalesce(theirs.scalar_subquery(), "NOT_STARTED") == only.progress.name
        )
    if module and only.mutant:
        showing = select(LatestFailure).filter_by(
            module=module.id, verdict=SUSPECTED, name=only.mutant
        )
        query = query.where(showing.filter_by(user_id=User.id).exists())
    if module and only.mistake:
        making = making_named_mistakes(module).subquery()
        query = query.where(
            User.id.in_(select(making.c.user_id).filter_by(mistake_id=only.mistake))
        )
    users = staff.db.scalars(query.limit(PAGE_SIZE + 1).offset((only.page - 1) * PAGE_SIZE)).all()
    listed = select(User.id).join(User.account).where(User.id.in_([user.id for user in users]))
    able = set(staff.db.scalars(listed.where(is_able)))

    rows = {
        user.id: Row(
            user.id,
            user.email,
            user.name,
            user.section,
            user.has_password and not user.awaits_link,
            user.awaits_link,
            user.id in able,
            {},
            {},
        )
        for user in users[:PAGE_SIZE]
    }
    for s in staff.db.scalars(select(Standing).where(Standing.user_id.in_(rows))):
        rows[s.user_id].modules[s.module] = Cell(s.progress, s.attempts, s.grade, s.latest_id)
    if module:
        failures = select(
            LatestFailure.user_id, LatestFailure.module, LatestFailure.name, LatestFailure.verdict
        )
        for user_id, key, name, verdict in staff.db.execute(
            failures.where(LatestFailure.user_id.in_(rows))
        ):
            if key == module.id and verdict != SUSPECTED:
                rows[user_id].not_passed[name] = verdict
    return People(list(rows.values()), only.page + 1 if len(users) > PAGE_SIZE else None)
