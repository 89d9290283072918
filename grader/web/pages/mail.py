"""Mailing invitations, and what became of a course's mail."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from grader.classroom.accounts.invitations import Invited
from grader.classroom.conversations.mail import MailFilter
from grader.classroom.storage import outbox
from grader.web.api import mail as api
from grader.web.context import Instructor, NamedPerson, Staff, TheService
from grader.web.rendering import redirect, render

router = APIRouter(prefix="/dashboard")


@router.get("/mail")
def mail_page(request: Request, staff: Staff, only: Annotated[MailFilter, Query()]) -> Response:
    return _page(request, staff, only)


@router.post("/mail/invitations")
def mail_invitations(
    request: Request,
    staff: Instructor,
    service: TheService,
    remind: Annotated[bool, Form()] = False,
) -> Response:
    return _page(request, staff, MailFilter(), api.mail_invitations(staff, service, remind))


@router.post("/mail/invitations/{user_id}")
def mail_invitation(
    request: Request, staff: Instructor, whom: NamedPerson, service: TheService
) -> Response:
    api.mail_invitation(staff, whom, service)
    return redirect(request, "person", user_id=whom.id)


@router.post("/mail/retry")
def retry_mail(request: Request, staff: Instructor) -> Response:
    api.retry_mail(staff)
    return redirect(request, "mail_page")


def _page(
    request: Request, staff: Staff, only: MailFilter, invited: Invited | None = None
) -> Response:
    return render(
        request,
        "dashboard/mail.html",
        mails=api.list_mail(staff, only),
        only=only,
        invited=invited,
        sends_mail=outbox.sends_mail(staff.db),
    )
