"""Imports a roster, with the drops and the returns that the instructor has chosen beside it."""

from grader.classroom.accounts import enrolment, instructors
from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.matching import Listed
from grader.classroom.grades import standings
from grader.classroom.membership import roles
from grader.classroom.storage.tables import Role
from grader.errors import ConflictError


def import_roster(
    staff: Actor, people: list[Listed], drop: list[int], take_back: list[int]
) -> dict[str, str]:
    """For each address: new, updated, unchanged, dropped (as before) or taken back."""
    instructors.lock_people(staff)
    planned = enrolment.plan(staff, people)
    leaving, returning = roles.find(staff, drop), roles.find(staff, take_back)
    for chosen, offered in ((leaving, planned.absent), (returning, planned.dropped)):
        if others := set(chosen) - set(offered):
            email = min(user.email for user in others)
            raise ConflictError(f"Nothing was imported: {email} has changed since the preview.")
    changes, moves_sections = planned.changes, planned.moves_sections
    did = [enrolment.enrol(staff, planned)]
    did += [roles.apply(staff, leaving, Role.DROPPED), roles.apply(staff, returning, Role.STUDENT)]
    if moves_sections:
        standings.refresh_sections(staff.db)
    staff.record("; ".join(filter(None, did)))
    return changes | {user.email: "taken back" for user in returning}
