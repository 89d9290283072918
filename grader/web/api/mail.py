"""Mailing invitations, and what became of a course's mail."""

from typing import Annotated

from fastapi import APIRouter, Query

from grader.classroom.accounts import invitations
from grader.classroom.conversations import mail
from grader.web.context import Instructor, NamedPerson, Staff, TheService

router = APIRouter()


@router.get("/mail")
def list_mail(staff: Staff, only: Annotated[mail.MailFilter, Query()]) -> mail.Mails:
    """Each person's latest mail on each thing. A TA sees only invitations."""
    return mail.mails(staff, only)


@router.post("/mail/invitations", status_code=202)
def mail_invitations(
    staff: Instructor, service: TheService, remind: bool = False
) -> invitations.Invited:
    """To each student who cannot sign in yet. With `remind`, even if they have had one."""
    return invitations.invite_all(staff, service.settings, remind)


@router.post("/mail/invitations/{user_id}", status_code=204)
def mail_invitation(staff: Instructor, person: NamedPerson, service: TheService) -> None:
    invitations.invite(staff, service.settings, person)


@router.post("/mail/retry", status_code=202)
def retry_mail(staff: Instructor) -> dict[str, int]:
    """Try at once all that has failed, or waits after a failure."""
    return {"posted": mail.try_again(staff)}
