"""The staff's inbox, and a student's list of what is new."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from grader.classroom.analytics.sections import sections
from grader.classroom.conversations.inbox import Filter, own_conversations
from grader.classroom.marking.sheet import sheet_of
from grader.web.api import requests as api
from grader.web.context import Me, NamedSubmission, Staff, TheClassroom
from grader.web.documents import SubmissionDocument
from grader.web.pages.work import code_and_comments
from grader.web.rendering import redirect, render, url_for

router = APIRouter()


@router.get("/news")
def news(request: Request, me: Me) -> Response:
    return render(request, "news.html", news=api.get_news(me), asked=own_conversations(me))


@router.get("/dashboard/requests")
def inbox(request: Request, staff: Staff, only: Annotated[Filter, Query()]) -> Response:
    modules = [module.id for module in staff.modules()]
    return render(
        request,
        "dashboard/inbox.html",
        inbox=api.list_requests(staff, only),
        only=only,
        modules=modules,
        anonymous=[key for key in modules if staff.policy(key).anonymous_marking],
        sections=sections(staff),
    )


@router.get("/dashboard/requests/{submission_id}")
def request_page(request: Request, staff: Staff, submission: NamedSubmission) -> Response:
    document = SubmissionDocument.in_full(staff, submission)
    anonymous = staff.policy(submission.module).anonymous_marking
    back = url_for(request, "request_page", submission_id=submission.id)
    return render(
        request,
        "dashboard/request.html",
        submission=document,
        steps=sheet_of(staff, submission).steps if anonymous else document.steps,
        owners=[] if anonymous else [owner.user for owner in submission.owners],
        is_in_course=submission.module in staff.course.modules,
        **code_and_comments(
            request,
            staff,
            submission,
            anonymous=anonymous,
            back=back,
            document=document,
            beside_a_form=False,
        ),
    )


@router.post("/dashboard/requests/{submission_id}/regrade")
def regrade_sender(
    request: Request, staff: Staff, submission: NamedSubmission, classroom: TheClassroom
) -> Response:
    started = api.regrade_sender(staff, submission, classroom)
    if staff.policy(submission.module).anonymous_marking:  # The regrade's page has names.
        return redirect(request, "request_page", "?done=regrading", submission_id=submission.id)
    return redirect(request, "regrade", regrade_id=started.id)
