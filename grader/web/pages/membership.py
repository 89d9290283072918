"""The forms that change roles, drop people and erase them."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from grader.classroom.membership import roles
from grader.classroom.storage.tables import Role
from grader.errors import UsageError
from grader.web.api import membership as api
from grader.web.context import Instructor, NamedPerson, TheClassroom
from grader.web.rendering import redirect

router = APIRouter(prefix="/dashboard")


@router.post("/people/{user_id}/role")
def change_role(
    request: Request, staff: Instructor, whom: NamedPerson, new: Annotated[roles.NewRole, Form()]
) -> Response:
    api.change_role(staff, whom, new)
    if not staff.user.is_staff:
        return redirect(request, "courses")
    return redirect(request, "person", "?done=saved", user_id=whom.id)


@router.post("/people/roles")
def change_roles(
    request: Request, staff: Instructor, new: Annotated[roles.NewRoles, Form()]
) -> Response:
    if not new.ids:
        raise UsageError("Tick at least one person first.")
    api.change_roles(staff, new)
    if not staff.user.is_staff:
        return redirect(request, "courses")
    return redirect(
        request, "people", f"?done={'dropped' if new.role == Role.DROPPED else 'saved'}"
    )


@router.post("/people/{user_id}/erasure")
def erase_person(
    request: Request,
    staff: Instructor,
    whom: NamedPerson,
    classroom: TheClassroom,
    confirmed: Annotated[api.Confirmation, Form()],
) -> Response:
    api.erase_person(staff, whom, classroom, confirmed)
    return redirect(request, "log", "?done=erased")
