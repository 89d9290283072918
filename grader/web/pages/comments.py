"""The forms of `comments.html` and `code.html`, which several pages include."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from grader.classroom.conversations.comments import NewComment, Seen, Text
from grader.classroom.conversations.requests import Reply
from grader.classroom.fields import Input
from grader.classroom.storage.tables import Submission
from grader.web.api import comments as api
from grader.web.api import requests as requests_api
from grader.web.context import Me, NamedSubmission, RowId, Staff
from grader.web.rendering import render, url_for

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")

router = APIRouter()
router.get("/submissions/{submission_id}/contents/{number}")(api.get_content)
router.get("/submissions/{submission_id}/figures/{number}")(api.get_figure)


class Way(Input):
    back: str = ""
    aside: bool = False
    """The form was sent in a new tab, so that its page keeps what else was entered there."""


class CommentForm(NewComment, Way):
    pass


class TextForm(Text, Way):
    pass


class ReplyForm(Reply, Way):
    pass


class CloseForm(Seen, Way):
    pass


@router.post("/dashboard/submissions/{submission_id}/comments")
def comment(
    request: Request, staff: Staff, submission: NamedSubmission, new: Annotated[CommentForm, Form()]
) -> Response:
    api.comment(staff, submission, new)
    return _go_back(request, submission, new, submission.comments[-1].id)


@router.post("/submissions/{submission_id}/comments/{comment_id}")
def edit_comment(
    request: Request,
    me: Me,
    submission: NamedSubmission,
    comment_id: RowId,
    new: Annotated[TextForm, Form()],
) -> Response:
    api.edit_comment(me, submission, comment_id, new)
    return _go_back(request, submission, new, comment_id)


@router.post("/submissions/{submission_id}/comments/{comment_id}/delete")
def delete_comment(
    request: Request,
    me: Me,
    submission: NamedSubmission,
    comment_id: RowId,
    way: Annotated[Way, Form()],
) -> Response:
    api.delete_comment(me, submission, comment_id)
    return _go_back(request, submission, way)


@router.post("/submissions/{submission_id}/comments/{comment_id}/send")
def send_comment(
    request: Request,
    staff: Staff,
    submission: NamedSubmission,
    comment_id: RowId,
    way: Annotated[Way, Form()],
) -> Response:
    api.send_comment(staff, submission, comment_id)
    return _go_back(request, submission, way, comment_id)


@router.post("/submissions/{submission_id}/comments/{comment_id}/replies")
def reply(
    request: Request,
    me: Me,
    submission: NamedSubmission,
    comment_id: RowId,
    new: Annotated[ReplyForm, Form()],
) -> Response:
    return _go_back(request, submission, new, api.reply(me, submission, comment_id, new).id)


@router.post("/submissions/{submission_id}/request")
def ask_for_regrade(
    request: Request, me: Me, submission: NamedSubmission, reason: Annotated[TextForm, Form()]
) -> Response:
    asked = requests_api.ask_for_regrade(me, submission, reason)
    return _go_back(request, submission, reason, asked.id)


@router.post("/submissions/{submission_id}/request/close")
def close_request(
    request: Request, staff: Staff, submission: NamedSubmission, read: Annotated[CloseForm, Form()]
) -> Response:
    requests_api.close_request(staff, submission, read)
    return _go_back(request, submission, read)


def _go_back(request: Request, submission: Submission, way: Way, comment_id: int = 0) -> Response:
    page = way.back.partition("#")[0]
    if not _OWN_PATH.fullmatch(page):
        page = url_for(request, "submission_page", submission_id=submission.id)
    address = f"{page}#comment-{comment_id}" if comment_id else f"{page}#comments"
    if way.aside:
        return render(request, "comment_saved.html", address=address)
    return RedirectResponse(address, 303)
