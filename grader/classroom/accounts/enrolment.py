"""Adds and updates the students that a roster lists."""

from pydantic import BaseModel
from sqlalchemy import select

from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.users import normal_email
from grader.classroom.fields import Line
from grader.classroom.storage.tables import Role, User


class Listed(BaseModel):
    email: Line
    name: Line = ""
    section: Line = ""
    student_id: Line = ""
    canvas_id: Line = ""
    login: Line = ""


def enrol(staff: Actor, people: list[Listed], apply: bool) -> dict[str, str]:
    """For each address: new, updated or unchanged. Nobody is removed, and no role changes."""
    known = {user.email: user for user in staff.db.scalars(select(User))}
    outcome = {}
    for listed in people:
        email = normal_email(listed.email)
        details = listed.model_dump(exclude={"email"}, exclude_defaults=True)
        user = known.setdefault(email, User(email=email, role=Role.STUDENT))
        same = all(getattr(user, name) == value for name, value in details.items())
        outcome[email] = "new" if user.id is None else "unchanged" if same else "updated"
        if apply:
            for name, value in details.items():
                setattr(user, name, value)
            staff.db.add(user)
    if apply:
        added = list(outcome.values()).count("new")
        staff.record(f"imported a roster of {len(outcome)}, of whom {added} are new")
    return outcome
