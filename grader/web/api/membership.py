"""Routes for instructors to change roles, drop people and erase them."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from grader.classroom.fields import Input
from grader.classroom.membership import erasing, roles
from grader.web.context import Instructor, NamedPerson, TheClassroom

router = APIRouter()


class Confirmation(Input):
    email: Annotated[str, Field(max_length=300)]
    """The person's address."""


@router.put("/people/{user_id}/role", status_code=204)
def change_role(staff: Instructor, person: NamedPerson, new: roles.NewRole) -> None:
    """`dropped` takes them out of the course and keeps their work. Another role takes them back."""
    roles.change(staff, [person.id], new.role)


@router.post("/people/roles", status_code=204)
def change_roles(staff: Instructor, new: roles.NewRoles) -> None:
    """For all of these people, or for none."""
    roles.change(staff, new.ids, new.role)


@router.post("/people/{user_id}/erasure", status_code=204)
def erase_person(
    staff: Instructor, person: NamedPerson, classroom: TheClassroom, confirmed: Confirmation
) -> None:
    """Delete a person's work and details for good. Their teams' work stays."""
    erasing.erase(staff, classroom.queue, person, confirmed.email)
