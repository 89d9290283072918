"""The sections of a class, and narrowing a query to one of them."""

from typing import Any, TypeVar

from sqlalchemy import Select, SQLColumnExpression, select

from grader.classroom.accounts.actor import Actor
from grader.classroom.storage.tables import Role, User

Query = TypeVar("Query", bound=Select[*tuple[Any, ...]])


def sections(staff: Actor) -> list[str]:
    named = select(User.section).where(User.role == Role.STUDENT, User.section != "")
    return list(staff.db.scalars(named.distinct().order_by(User.section)))


def in_section(query: Query, user_id: SQLColumnExpression[int], section: str) -> Query:
    members = select(User.id).filter_by(role=Role.STUDENT, section=section).correlate(None)
    return query.where(user_id.in_(members)) if section else query
