"""Refuses a policy that contradicts itself or the class.

These are no validators of `Policy`, since one that is stored must always load.
"""

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.grades.policy import Policy
from grader.classroom.storage.tables import Role, User
from grader.errors import UsageError


def check_dates(policy: Policy) -> None:
    """Its times have offsets by now."""
    deadlines = {"deadline": policy.due_at} if policy.due_at else {}
    deadlines |= {f"deadline of section {name}": at for name, at in policy.section_due_at.items()}
    for which, due_at in deadlines.items():
        if policy.release_at and due_at < policy.release_at:
            raise UsageError(f"The {which} is before the release.")
        if policy.late_until and policy.late_until < due_at:
            raise UsageError(f"The last date for late work is before the {which}.")
    if policy.late_until and not deadlines:
        raise UsageError("There is a last date for late work, but no deadline.")
    if policy.late_until and policy.late_rate[0] == 100 and not policy.max_late_days:
        raise UsageError(
            "There is a last date for late work, but late work loses 100% and so is worth "
            "nothing. Lower the penalty, allow late days, or remove the last date."
        )
    if policy.late_percent_per_hour is not None and policy.late_percent_per_day != 100:
        raise UsageError("There is a penalty by the day and one by the hour. Give only one.")


def check_sections(db: Session, policy: Policy, stored: Policy) -> None:
    """A misspelt section would leave its students with the wrong deadline."""
    if not (new := policy.section_due_at.keys() - stored.section_due_at.keys()):
        return
    if "" in new:
        raise UsageError("A section's deadline needs the section's name.")
    known = set(db.scalars(select(User.section).filter_by(role=Role.STUDENT).distinct()))
    if known and (unknown := new - known):
        names = ", ".join(sorted(known - {""})[:20]) or "no sections"
        raise UsageError(f"Nobody is in the section {min(unknown)}. The class has {names}.")
