"""The staff's pages about the class's mistakes."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import Field

from grader.classroom.mistakes.naming import Addition, Name, NewName
from grader.course.model import Module
from grader.web.api import mistakes as api
from grader.web.api.coursework import Offset
from grader.web.context import Instructor, NamedModule, RowId, Staff
from grader.web.rendering import redirect, render

router = APIRouter(prefix="/dashboard/modules/{module}")
router.get("/mistakes/{mistake_id}/mutant.toml")(api.export_mistake)


class Merger(Addition):
    into: Annotated[int, Field(ge=1, lt=2**31)]


@router.get("/mistakes")
def mistakes(request: Request, staff: Staff, target: NamedModule, offset: Offset = 0) -> Response:
    return render(
        request,
        "dashboard/mistakes.html",
        module=target,
        groups=api.list_groups(staff, target, offset),
        mistakes=api.list_mistakes(staff, target),
        rubric=staff.rules(target.id).rubric,
    )


@router.get("/holes")
def holes(request: Request, staff: Staff, target: NamedModule, offset: Offset = 0) -> Response:
    groups = api.list_holes(staff, target, offset)
    return render(request, "dashboard/holes.html", module=target, groups=groups)


@router.post("/mistakes")
def name_group(
    request: Request, staff: Staff, target: NamedModule, new: Annotated[NewName, Form()]
) -> Response:
    api.name_group(staff, target, new)
    return _saved(request, target)


@router.post("/mistakes/merge")
def merge_mistakes(
    request: Request, staff: Staff, target: NamedModule, merger: Annotated[Merger, Form()]
) -> Response:
    api.merge_into_mistake(staff, target, merger.into, merger)
    return _saved(request, target)


@router.post("/mistakes/{mistake_id}")
def edit_mistake(
    request: Request,
    staff: Staff,
    target: NamedModule,
    mistake_id: RowId,
    new: Annotated[Name, Form()],
) -> Response:
    api.edit_mistake(staff, target, mistake_id, new)
    return _saved(request, target)


@router.post("/mistakes/{mistake_id}/withdraw")
def withdraw_mistake(
    request: Request, staff: Staff, target: NamedModule, mistake_id: RowId
) -> Response:
    api.withdraw_mistake(staff, target, mistake_id)
    return _saved(request, target)


@router.post("/mistakes/{mistake_id}/scoring")
def set_scoring(
    request: Request,
    staff: Instructor,
    target: NamedModule,
    mistake_id: RowId,
    scores_tests: Annotated[bool, Form()] = False,
) -> Response:
    (api.start_scoring if scores_tests else api.stop_scoring)(staff, target, mistake_id)
    return _saved(request, target)


def _saved(request: Request, module: Module) -> Response:
    return redirect(request, "mistakes", "?done=saved", module=module.id)
