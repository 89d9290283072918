"""The staff's pages about a module's marking as a whole: its queue, shares and publication."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from grader.classroom.analytics.sections import sections
from grader.classroom.fields import Input, Line
from grader.classroom.marking.in_groups import GroupChange
from grader.classroom.marking.queue import QueueFilter, count_left_out
from grader.classroom.marking.sharing import Sharing, section_markers
from grader.course.model import Module
from grader.errors import UsageError
from grader.web.api import marking as api
from grader.web.context import Instructor, NamedModule, Staff
from grader.web.rendering import redirect, render

router = APIRouter(prefix="/dashboard/modules/{module}/marks")


class SharesForm(Input):
    by_section: bool = False
    marker: list[int] = []
    """By section, one for each `section`, with 0 for nobody."""
    section: list[Line] = []


@router.get("")
def marking_queue(
    request: Request, staff: Staff, target: NamedModule, only: Annotated[QueueFilter, Query()]
) -> Response:
    return render(
        request,
        "marking/queue.html",
        module=target,
        only=only,
        sections=sections(staff),
        section_markers=section_markers(staff, target),
        queue=api.get_marking_queue(staff, target, only),
        progress=api.get_marking_progress(staff, target),
        left_out=count_left_out(staff, target),
        rubric=api.get_rubric(staff, target),
    )


@router.post("/next")
def mark_next(
    request: Request, staff: Staff, target: NamedModule, after: Annotated[Line, Form()] = ""
) -> Response:
    if key := api.take_next(staff, target, after).submission_id:
        return redirect(request, "marking_page", submission_id=key)
    return _back(request, target, "no-more")


@router.post("/shares")
def share_out(
    request: Request, staff: Instructor, target: NamedModule, form: Annotated[SharesForm, Form()]
) -> Response:
    if not form.by_section:
        sharing = Sharing(markers=form.marker[:500])
    elif len(form.section) == len(form.marker) <= 500:
        pairs = zip(form.section, form.marker, strict=True)
        sharing = Sharing(sections={section: marker for section, marker in pairs if marker})
    else:
        raise UsageError("Choose one marker for each section, of 500 at most.")
    api.share_out(staff, target, sharing)
    return _back(request, target, "saved")


@router.post("/group")
def mark_group(
    request: Request, staff: Staff, target: NamedModule, change: Annotated[GroupChange, Form()]
) -> Response:
    applied = api.mark_group(staff, target, change)
    return render(request, "marking/applied.html", module=target, applied=applied, change=change)


@router.post("/publish")
def publish_marks(request: Request, staff: Instructor, target: NamedModule) -> Response:
    api.publish_marks(staff, target)
    return _back(request, target, "saved")


@router.post("/withdraw")
def withdraw_marks(request: Request, staff: Instructor, target: NamedModule) -> Response:
    api.withdraw_marks(staff, target)
    return _back(request, target, "saved")


def _back(request: Request, module: Module, done: str) -> Response:
    return redirect(request, "marking_queue", f"?done={done}", module=module.id)
