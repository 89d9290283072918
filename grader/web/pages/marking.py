"""The page on which one submission is marked. A refusal shows it again, with the marker's ticks."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from pydantic import Field, ValidationError

from grader.classroom.access.viewer import Viewer
from grader.classroom.fields import Input
from grader.classroom.grades.rubric import MAX_ITEMS, ItemId
from grader.classroom.marking.marks import MarkedMeanwhileError, NewMarks
from grader.classroom.marking.rubrics import NewItem
from grader.classroom.storage.tables import Submission
from grader.errors import ConflictError, UsageError
from grader.web.api import marking as api
from grader.web.context import NamedSubmission, Staff
from grader.web.documents import SubmissionDocument
from grader.web.pages.marking_queue import mark_next
from grader.web.pages.work import code_and_comments
from grader.web.rendering import redirect, render, url_for

ITEM_KEYS = "1234567890abcdefghijklmopqrtuvwxyz"
"""Without n and s, which save."""

router = APIRouter(prefix="/dashboard/submissions/{submission_id}")
router.post("/claim", status_code=204)(api.claim_submission)


class MarksForm(Input):
    do: Literal["next", "save", "add", "unmark"] = "save"
    version: Annotated[int, Field(ge=0)]
    items: Annotated[list[ItemId], Field(max_length=MAX_ITEMS)] = []
    text: str = ""
    percent: str = ""
    """With `text`, an item to add. Both stay as typed, so that a slip in them costs no tick."""


@router.get("/marks")
def marking_page(request: Request, staff: Staff, submission: NamedSubmission) -> Response:
    return _page(request, staff, submission)


@router.post("/marks")
def save_marks(
    request: Request, staff: Staff, submission: NamedSubmission, form: Annotated[MarksForm, Form()]
) -> Response:
    try:
        if form.do == "unmark":
            api.unmark(staff, submission, form.version)
        else:
            if form.do == "add" or form.text.strip() or form.percent:
                _add_item(staff, submission, form)
            if form.do == "add":
                return _page(request, staff, submission, form)
            marks = NewMarks.model_construct(items=form.items, version=form.version)
            api.set_marks(staff, submission, marks)
    except UsageError as error:
        staff.db.rollback()
        return _page(request, staff, submission, form, error)
    if form.do == "next":
        return mark_next(request, staff, staff.module(submission.module))
    return redirect(request, "marking_page", "?done=saved", submission_id=submission.id)


def _add_item(staff: Viewer, submission: Submission, form: MarksForm) -> None:
    try:
        new = NewItem.model_validate({"text": form.text, "percent": form.percent})
    except ValidationError:
        raise UsageError(
            "A new item needs a text of at most 4,000 characters, and a percent from -100 to 100."
        ) from None
    form.items.append(api.add_rubric_item(staff, staff.module(submission.module), new).id)
    form.text = form.percent = ""


def _page(
    request: Request,
    staff: Viewer,
    submission: Submission,
    form: MarksForm | None = None,
    problem: UsageError | None = None,
) -> Response:
    module, sheet = staff.module(submission.module), api.get_sheet(staff, submission)
    document = SubmissionDocument.in_full(staff, submission)
    collided = isinstance(problem, MarkedMeanwhileError)
    return render(
        request,
        "marking/submission.html",
        409 if isinstance(problem, ConflictError) else 422 if problem else 200,
        module=module,
        sheet=sheet,
        report=document.report,
        keys=ITEM_KEYS,
        ticked={str(key) for key in (form or sheet.marks).items},
        # Only a marker who has been told of another's marks may go on to replace them.
        version=form.version if form and not collided else sheet.marks.version,
        typed=form,
        problem=problem,
        collided=collided,
        published=staff.rules(module.id).marks_published_at,
        **code_and_comments(
            request,
            staff,
            submission,
            anonymous=sheet.is_anonymous,
            back=url_for(request, "marking_page", submission_id=submission.id),
            document=document,
        ),
    )
