"""The page of a course's links to learning systems."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from grader.classroom.fields import PAGE_SIZE
from grader.integrations.lti import platforms
from grader.web.api import learning_system as api
from grader.web.api.coursework import Offset
from grader.web.context import Instructor, RowId, Staff
from grader.web.rendering import redirect, render

router = APIRouter(prefix="/dashboard/learning-system")


@router.get("")
def learning_system(request: Request, staff: Staff, offset: Offset = 0) -> Response:
    linked = api.get_learning_system(staff, offset)
    return render(
        request,
        "lti/status.html",
        linked=linked,
        platforms=[each.name for each in platforms.every(staff.db)],
        next_offset=offset + PAGE_SIZE if offset + PAGE_SIZE < linked.in_trouble else None,
    )


@router.post("/sync")
def sync_rosters(request: Request, staff: Instructor) -> Response:
    api.sync_rosters(staff)
    return redirect(request, "learning_system", "?done=under-way")


@router.post("/resend")
def resend_grades(
    request: Request, staff: Instructor, which: Annotated[api.Resend, Form()]
) -> Response:
    api.resend_grades(staff, which)
    return redirect(request, "learning_system", "?done=under-way")


@router.post("/columns/{column_id}")
def set_sending(
    request: Request, staff: Instructor, column_id: RowId, new: Annotated[api.NewSending, Form()]
) -> Response:
    api.set_sending(staff, column_id, new)
    return redirect(request, "learning_system", "?done=saved")


@router.post("/links/{link_id}/remove")
def remove_link(request: Request, staff: Instructor, link_id: RowId) -> Response:
    api.remove_link(staff, link_id)
    return redirect(request, "learning_system", "?done=saved")
