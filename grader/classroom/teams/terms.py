"""When students may join or leave a team by themselves. Each answer is why not, or empty.

A team has the latest deadline and the most attempts of any member. So only staff can put together
students who differ in those, and nobody moves once hidden tests could have been shown to them.
"""

from datetime import datetime

from grader.classroom.grades.deadlines import Deadline, deadline_of
from grader.classroom.grades.record import Record
from grader.classroom.storage.tables import now


def own_deadline(record: Record) -> Deadline:
    """Without their team's extensions, and without late days."""
    alone = deadline_of(record.rules.policy, record.deadline.zone, record.user, record.standing)
    return alone.with_late_days(0)


def why_closed(record: Record) -> str:
    if record.rules.policy.teams_formed_by == "staff":
        return "Staff set the teams for this module."
    if own_deadline(record).lateness(now()).days:
        return "Your deadline has passed, so only staff can change your team."
    return ""


def why_not_invite(record: Record) -> str:
    return why_closed(record) or "Your team is full." * _is_full(record)


def why_not_leave(record: Record, has_submitted: bool) -> str:
    submitted = "Your team has submitted, so only staff can take you out of it."
    return why_closed(record) or submitted * has_submitted


def why_not_join(own: Record, theirs: Record) -> str:
    """`theirs` is the record of whoever has invited them."""
    if closed := why_closed(own):
        return closed
    if own.teammates:
        return "You are in a team already."
    if why_closed(theirs):
        return "Their deadline has passed, so only staff can change their team."
    if _is_full(theirs):
        return "Their team is full."
    if _given(own) != _given(theirs):
        # The reason would tell a classmate of an accommodation.
        return "Only staff can put you and them in one team. Ask the staff."
    limit = own.rules.policy.max_attempts
    used = {entry.id for entry in (*own.attempts_used, *theirs.attempts_used)}
    if limit and len(used) >= limit + own.extra_attempts:
        return "Between you, you have used all the attempts that a team has. Ask the staff."
    return ""


def _is_full(record: Record) -> bool:
    return len(record.teammates) + 1 >= record.rules.policy.team_size


def _given(record: Record) -> tuple[datetime | None, int]:
    extra = record.extra_attempts if record.rules.policy.max_attempts else 0
    return record.deadline.given_at, extra
