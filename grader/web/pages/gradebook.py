"""The gradebook's pages."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile

from grader.classroom.analytics.sections import sections
from grader.classroom.gradebook.cells import Unit
from grader.classroom.gradebook.table import GradebookChoices
from grader.integrations.canvas.filling import CanvasPreview
from grader.web.api import gradebook as api
from grader.web.context import Staff
from grader.web.pages.kept_files import packed, unpacked
from grader.web.rendering import render

router = APIRouter(prefix="/dashboard")
router.get("/gradebook.csv")(api.get_gradebook)
router.get("/gradebook/steps.csv")(api.get_steps)
router.get("/modules/{module}/counted.zip")(api.get_counted)


class _Shown(GradebookChoices):
    unit: Unit = "percent"


@router.get("/gradebook")
def gradebook(request: Request, staff: Staff, only: Annotated[_Shown, Query()]) -> Response:
    book = api.get_grades(staff, only)
    return render(
        request, "dashboard/gradebook.html", book=book, only=only, sections=sections(staff)
    )


@router.post("/gradebook/canvas/preview")
def preview_canvas(
    request: Request,
    staff: Staff,
    choices: api.TheCanvasChoices,
    file: UploadFile | None = None,
    kept: Annotated[str, Form()] = "",
) -> Response:
    content = file.file.read() if file else unpacked(kept)
    return _preview(request, choices.fill(staff, content).preview(), choices, packed(content))


@router.post("/gradebook/canvas.csv")
def fill_canvas(
    request: Request, staff: Staff, choices: api.TheCanvasChoices, kept: Annotated[str, Form()]
) -> Response:
    filling = choices.fill(staff, unpacked(kept))
    if (preview := filling.preview()).refusals:
        return _preview(request, preview, choices, kept, status=422)
    return api.for_canvas(filling)


def _preview(
    request: Request,
    preview: CanvasPreview,
    choices: api.CanvasChoices,
    kept: str,
    status: int = 200,
) -> Response:
    return render(
        request, "dashboard/canvas.html", status, preview=preview, choices=choices, kept=kept
    )
