"""Routes for staff to manage people, rosters and invitations."""

from dataclasses import asdict, dataclass
from typing import Annotated, Self

from fastapi import APIRouter, Depends, Form, Query, Request, UploadFile
from pydantic import Field

from grader.classroom.accounts import links, users, ways_in
from grader.classroom.accounts import staff_actions as account_actions
from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.enrolment import plan
from grader.classroom.accounts.matching import Listed
from grader.classroom.analytics.people import People, Selection, people
from grader.classroom.fields import Input
from grader.classroom.grades import staff_actions as grade_actions
from grader.classroom.membership import rosters
from grader.classroom.membership.roles import Ids
from grader.integrations import roster
from grader.reports.spreadsheet import spreadsheet
from grader.web.context import Instructor, NamedModule, NamedPerson, Staff
from grader.web.documents import Document, Person, PersonDetail
from grader.web.downloads import CsvDownload
from grader.web.rendering import site_url, url_for

router = APIRouter()


class _Listing(Input):
    people: Annotated[list[Listed], Field(max_length=roster.MAX_PEOPLE)]


class RosterChanges(_Listing):
    drop: Ids = []
    """Of the preview's `absent`."""
    take_back: Ids = []
    """Of the preview's `dropped`."""


class RosterPreview(_Listing):
    changes: dict[str, str]
    absent: list[Person]
    """The students whom the file lacks."""
    dropped: list[Person]
    """Those in the file who have been dropped."""
    old_addresses: dict[str, str]
    """For each person whose address would change, the present one."""
    problems: list[str]
    notes: list[str]
    encoding: str
    headers: list[str]
    columns: dict[str, int]
    """The column that each field is from, counted from 1."""

    @classmethod
    def of(cls, staff: Actor, read: roster.Roster) -> Self:
        planned = plan(staff, read.people)
        clashes = sorted((read.lines[email], why) for email, why in planned.clashes.items())
        return cls(
            people=list(planned.people.values()),
            changes=planned.changes,
            absent=[Person.model_validate(user) for user in planned.absent],
            dropped=[Person.model_validate(user) for user in planned.dropped],
            old_addresses=planned.old_addresses,
            problems=[f"Line {line}: {why}" for line, why in clashes] + read.problems,
            notes=read.notes,
            encoding=read.encoding,
            headers=read.headers,
            columns=read.columns,
        )


_Choice = Annotated[str, Form(max_length=100)]


@dataclass
class RosterChoices:
    domain: _Choice = ""
    encoding: _Choice = ""
    email_column: _Choice = ""
    login_column: _Choice = ""
    name_column: _Choice = ""
    first_column: _Choice = ""
    last_column: _Choice = ""
    student_id_column: _Choice = ""
    section_column: _Choice = ""

    def read(self, content: bytes) -> roster.Roster:
        columns = {
            name.removesuffix("_column"): choice.strip()
            for name, choice in asdict(self).items()
            if name.endswith("_column")
        }
        return roster.read_roster(content, self.domain, self.encoding.strip(), columns)


class Link(Document):
    url: str
    sets_password: bool
    """If not, it only lets an account that is in other courses into this one."""


@router.get("/people")
def list_people(staff: Staff, only: Annotated[Selection, Query()]) -> People:
    return people(staff, only)


@router.post("/people", status_code=201)
def add_person(staff: Instructor, new: account_actions.NewPerson) -> Person:
    return Person.model_validate(account_actions.add_person(staff, new))


@router.get("/people/{user_id}")
def get_person(staff: Staff, person: NamedPerson) -> PersonDetail:
    return PersonDetail.of(staff, person)


@router.put("/people/{user_id}/modules/{module}", status_code=204)
def adjust(
    staff: Staff, person: NamedPerson, target: NamedModule, adjustment: grade_actions.Adjustment
) -> None:
    """Replaces `extension_days` and the override. The other fields change only if they are sent."""
    grade_actions.adjust(staff, person, target, adjustment)


@router.post("/people/{user_id}/link", status_code=201)
def make_link(staff: Instructor, person: NamedPerson, request: Request) -> Link:
    """A single-use link for setting a password: an invitation or a reset."""
    url = _url(request, account_actions.invite(staff, person))
    sets_one = links.sets_a_password(staff.db, staff.user.account_id, users.account_of(person))
    return Link(url=url, sets_password=sets_one and ways_in.has_passwords(staff.db))


@router.delete("/people/{user_id}/access", status_code=204)
def lock_out(staff: Instructor, person: NamedPerson) -> None:
    """Revoke someone's password, sessions, tokens and links. Their work stays.

    If they are also in a course that you do not teach, they lose only their way into this one.
    """
    account_actions.lock_out(staff, person)


@router.post("/invitations.csv", response_class=CsvDownload)
def invite_all(staff: Instructor, request: Request) -> CsvDownload:
    """A new link for each student who cannot sign in yet. Their earlier links go on working."""
    rows = [
        [user.email, user.name, _url(request, secret)]
        for user, secret in account_actions.invite_all(staff)
    ]
    return CsvDownload(spreadsheet([["Email", "Name", "Link"], *rows]), "invitations.csv")


@router.post("/roster/preview")
def preview_roster(
    staff: Instructor, file: UploadFile, choices: Annotated[RosterChoices, Depends()]
) -> RosterPreview:
    """Read a class list, and change nothing. `domain` turns user names into email addresses.

    A column is given by its header, or by its number from 1; 0 means none. What is left empty is
    worked out from the file.
    """
    return RosterPreview.of(staff, choices.read(file.file.read()))


@router.post("/roster")
def import_roster(staff: Instructor, accepted: RosterChanges) -> dict[str, str]:
    """Takes a preview's `people`. If one of them clashes with an account, nothing is imported."""
    return rosters.import_roster(staff, accepted.people, accepted.drop, accepted.take_back)


def _url(request: Request, secret: str) -> str:
    return site_url(request) + url_for(request, "welcome_form", secret=secret)
