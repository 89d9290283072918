"""A module's rubric. Each form changes one item, so that two editors lose nothing."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from grader.classroom.access.viewer import Viewer
from grader.classroom.fields import Line, Prose
from grader.classroom.grades.rubric import ItemPercent
from grader.classroom.grades.rules import rules_of
from grader.classroom.marking import rubrics
from grader.classroom.marking.rubrics import ItemChange, NewItem
from grader.course.model import Module
from grader.errors import ConflictError, NotFoundError
from grader.web.api import marking as api
from grader.web.context import Instructor, NamedModule, Staff
from grader.web.rendering import redirect, render

router = APIRouter(prefix="/dashboard/modules/{module}/rubric")


class ChangeForm(NewItem):
    id: Line
    was_text: Prose
    was_percent: ItemPercent


@router.get("")
def rubric_page(request: Request, staff: Staff, target: NamedModule) -> Response:
    return _page(request, staff, target)


@router.post("")
def add_rubric_item(
    request: Request, staff: Staff, target: NamedModule, new: Annotated[NewItem, Form()]
) -> Response:
    api.add_rubric_item(staff, target, new)
    return _saved(request, target)


@router.post("/change")
def change_item(
    request: Request, staff: Instructor, target: NamedModule, form: Annotated[ChangeForm, Form()]
) -> Response:
    was = NewItem.model_construct(text=form.was_text, percent=form.was_percent)
    change = ItemChange.model_construct(text=form.text, percent=form.percent, was=was)
    try:
        api.change_rubric_item(staff, target, form.id, change)
    except (ConflictError, NotFoundError) as error:
        return _refused(request, staff, target, problem=str(error), typed=form)
    return _saved(request, target)


@router.post("/remove")
def remove_item(
    request: Request,
    staff: Instructor,
    target: NamedModule,
    item_id: Annotated[Line, Form(alias="id")],
    given_to: Annotated[int, Form()] = 0,
) -> Response:
    try:
        api.remove_rubric_item(staff, target, item_id, given_to)
    except ConflictError as error:
        return _refused(request, staff, target, problem=str(error), removing=item_id)
    return _saved(request, target)


def _refused(request: Request, staff: Viewer, module: Module, **why: Any) -> Response:
    staff.db.rollback()
    return _page(request, staff, module, 409, **why)


def _page(
    request: Request, staff: Viewer, module: Module, status: int = 200, **why: Any
) -> Response:
    return render(
        request,
        "marking/rubric.html",
        status,
        module=module,
        rules=rules_of(staff.db, module.id),
        uses=rubrics.uses(staff, module),
        **{"problem": "", "typed": None, "removing": None} | why,
    )


def _saved(request: Request, module: Module) -> Response:
    return redirect(request, "rubric_page", "?done=saved", module=module.id)
