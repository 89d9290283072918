"""The staff's pages about people."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response, UploadFile
from pydantic import ValidationError

from grader.classroom.accounts import invitations, links, users, ways_in
from grader.classroom.accounts import staff_actions as account_actions
from grader.classroom.accounts.mailboxes import is_made_up
from grader.classroom.analytics.people import Selection
from grader.classroom.analytics.sections import sections
from grader.classroom.conversations import mail
from grader.classroom.storage import outbox
from grader.classroom.storage.tables import User
from grader.errors import UsageError
from grader.integrations import roster
from grader.integrations.lti.links import of_the_course, title_of
from grader.web.api import people as api
from grader.web.context import Instructor, NamedPerson, Staff
from grader.web.pages.deadlines import standing_cards
from grader.web.pages.kept_files import packed, unpacked
from grader.web.rendering import redirect, render

_DAMAGED = "This preview is damaged. Send the roster again."
# Two lists of these must fit in the fields that a form may have.
_MAX_TICKS = 400

router = APIRouter(prefix="/dashboard")
router.post("/invitations.csv")(api.invite_all)


@router.get("/people")
def people(request: Request, staff: Staff, only: Annotated[Selection, Query()]) -> Response:
    found = api.list_people(staff, only)
    sends_mail = outbox.sends_mail(staff.db)
    return render(
        request,
        "dashboard/people.html",
        people=found,
        only=only,
        sections=sections(staff),
        sends_mail=sends_mail,
        has_passwords=ways_in.has_passwords(staff.db),
        linked=[title_of(link) for link in of_the_course(staff.db)],
        invitations=invitations.latest(staff.db, [each.id for each in found.items])
        if sends_mail
        else {},
        mail_problems=sends_mail and mail.count_problems(staff),
    )


@router.post("/people")
def add_person(
    request: Request, staff: Instructor, new: Annotated[account_actions.NewPerson, Form()]
) -> Response:
    return redirect(request, "person", "?done=added", user_id=api.add_person(staff, new).id)


@router.get("/people/{user_id}")
def person(request: Request, staff: Staff, whom: NamedPerson) -> Response:
    return _person_page(request, staff, whom)


@router.post("/people/{user_id}/link")
def make_link(request: Request, staff: Instructor, whom: NamedPerson) -> Response:
    return _person_page(request, staff, whom, api.make_link(staff, whom, request))


@router.post("/people/{user_id}/lock-out")
def lock_out(request: Request, staff: Instructor, whom: NamedPerson) -> Response:
    api.lock_out(staff, whom)
    return redirect(request, "person", "?done=revoked", user_id=whom.id)


@router.post("/roster/preview")
def preview_roster(
    request: Request,
    staff: Instructor,
    choices: Annotated[api.RosterChoices, Depends()],
    file: UploadFile | None = None,
    kept: Annotated[str, Form()] = "",
) -> Response:
    content = file.file.read() if file else unpacked(kept)
    try:
        read, refusal = choices.read(content), ""
    except roster.NoAddressesError as error:
        read, refusal = error.roster, str(error)
    return render(
        request,
        "dashboard/roster.html",
        status=422 if refusal else 200,
        preview=api.RosterPreview.of(staff, read),
        refusal=refusal,
        choices=choices,
        max_ticks=_MAX_TICKS,
        encodings=roster.ENCODINGS,
        kept=packed(content),
    )


@router.post("/roster")
def import_roster(
    request: Request,
    staff: Instructor,
    accepted: Annotated[str, Form()],
    drop: Annotated[list[str] | None, Form()] = None,
    take_back: Annotated[list[str] | None, Form()] = None,
) -> Response:
    try:
        people = api.RosterChanges.model_validate_json(accepted).people
        ticked = {"drop": _ticked(drop), "take_back": _ticked(take_back)}
        changes = api.RosterChanges.model_validate({"people": people, **ticked})
    except ValidationError as error:
        raise UsageError(_DAMAGED) from error
    api.import_roster(staff, changes)
    return redirect(request, "people", "?done=imported")


def _ticked(values: list[str] | None) -> list[str]:
    """The tick for all of a list has all their ids."""
    return list({key for value in values or () for key in value.split(",")})


def _person_page(
    request: Request, staff: Staff, whom: User, link: api.Link | None = None
) -> Response:
    maker, account = staff.user.account_id, users.account_of(whom)
    can_be_mailed = outbox.sends_mail(staff.db) and not is_made_up(whom.email)
    invitation = can_be_mailed and invitations.latest(staff.db, [whom.id]).get(whom.id)
    return render(
        request,
        "dashboard/person.html",
        person=whom,
        link=link,
        can_be_mailed=can_be_mailed,
        has_passwords=ways_in.has_passwords(staff.db),
        proves_address=ways_in.holds(staff.db, ways_in.proves_address(staff.db), account),
        invitation=invitation and mail.Mail.of(invitation),
        governs=links.governs(staff.db, maker, account),
        sets_password=links.sets_a_password(staff.db, maker, account),
        **standing_cards(staff, whom, staff.modules()),
    )
