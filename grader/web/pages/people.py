from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from pydantic import ValidationError

from grader.classroom import decisions, insight
from grader.classroom.tables import User
from grader.errors import UsageError
from grader.web.api import people as api
from grader.web.context import Instructor, NamedModule, NamedPerson, Staff
from grader.web.rendering import redirect, render

router = APIRouter(prefix="/dashboard")
router.post("/invitations.csv")(api.invite_all)


@router.get("/people")
def people(request: Request, staff: Staff, only: Annotated[insight.Selection, Query()]) -> Response:
    found, sections = api.list_people(staff, only), insight.sections(staff)
    return render(request, "dashboard/people.html", people=found, only=only, sections=sections)


@router.post("/people")
def add_person(staff: Instructor, new: Annotated[decisions.NewPerson, Form()]) -> Response:
    return redirect(f"/dashboard/people/{api.add_person(staff, new).id}?done=added")


@router.get("/people/{user_id}")
def person(request: Request, staff: Staff, whom: NamedPerson) -> Response:
    return _person_page(request, staff, whom)


@router.post("/people/{user_id}/modules/{module}")
def adjust(
    staff: Staff,
    whom: NamedPerson,
    target: NamedModule,
    new: Annotated[decisions.Adjustment, Form()],
) -> Response:
    api.adjust(staff, whom, target, new)
    return redirect(f"/dashboard/people/{whom.id}?done=saved")


@router.post("/people/{user_id}/link")
def make_link(request: Request, staff: Instructor, whom: NamedPerson) -> Response:
    return _person_page(request, staff, whom, api.make_link(staff, whom, request).url)


@router.post("/people/{user_id}/lock-out")
def lock_out(staff: Instructor, whom: NamedPerson) -> Response:
    api.lock_out(staff, whom)
    return redirect(f"/dashboard/people/{whom.id}?done=revoked")


@router.post("/roster/preview")
def preview_roster(
    request: Request, staff: Instructor, file: UploadFile, domain: Annotated[str, Form()] = ""
) -> Response:
    return render(request, "dashboard/roster.html", preview=api.preview_roster(staff, file, domain))


@router.post("/roster")
def import_roster(staff: Instructor, accepted: Annotated[str, Form()]) -> Response:
    try:
        changes = api.RosterChanges.model_validate_json(accepted)
    except ValidationError as error:
        raise UsageError("This preview is damaged. Send the roster again.") from error
    api.import_roster(staff, changes)
    return redirect("/dashboard/people?done=imported")


def _person_page(request: Request, staff: Staff, whom: User, link: str = "") -> Response:
    positions = staff.positions(whom, staff.modules())
    return render(request, "dashboard/person.html", person=whom, positions=positions, link=link)
