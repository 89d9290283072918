"""Reading what staff have done."""

from typing import Annotated

from pydantic import Field
from sqlalchemy import select

from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.searching import contains, has_word
from grader.classroom.fields import PAGE_SIZE, Input, Line
from grader.classroom.storage.tables import LogEntry, User


class LogFilter(Input):
    q: Line = ""
    """Words that the entry must all have."""
    who: Line = ""
    """Words of the name or address of whoever did it."""
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0


def entries(staff: Actor, only: LogFilter) -> list[LogEntry]:
    query = select(LogEntry).where(*(contains(LogEntry.action, word) for word in only.q.split()))
    if only.who:
        actors = select(User.id).where(*map(has_word, only.who.split()))
        query = query.where(LogEntry.actor_id.in_(actors))
    query = query.order_by(LogEntry.id.desc()).limit(PAGE_SIZE).offset(only.offset)
    return list(staff.db.scalars(query))
