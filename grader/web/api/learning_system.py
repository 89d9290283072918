"""Routes for a course's links to learning systems."""

from fastapi import APIRouter

from grader.classroom.fields import Input, Line
from grader.classroom.storage.tables import Sending
from grader.integrations.lti import links, status
from grader.web.api.coursework import Offset
from grader.web.context import Instructor, RowId, Staff

router = APIRouter(prefix="/learning-system")


class NewSending(Input):
    sending: Sending


class Resend(Input):
    module: Line | None = None
    """All of this module's grades. Without it, those of any module that are in trouble."""


@router.get("")
def get_learning_system(staff: Staff, offset: Offset = 0) -> status.LinkStatus:
    """The linked courses, and what has become of the grades that go to them."""
    return status.status(staff, offset)


@router.post("/sync", status_code=202)
def sync_rosters(staff: Instructor) -> None:
    """Read each linked course's roster and columns now."""
    status.sync_now(staff)


@router.post("/resend", status_code=202)
def resend_grades(staff: Instructor, which: Resend) -> None:
    status.send_again(staff, which.module and staff.module(which.module).id)


@router.put("/columns/{column_id}", status_code=204)
def set_sending(staff: Instructor, column_id: RowId, new: NewSending) -> None:
    links.set_sending(staff, column_id, new.sending)


@router.delete("/links/{link_id}", status_code=204)
def remove_link(staff: Instructor, link_id: RowId) -> None:
    """People and their grades stay, here and in the learning system."""
    links.remove(staff, links.get(staff.db, link_id))
