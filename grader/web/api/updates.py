"""Routes for updating a course's files, and for its drafts."""

from fastapi import APIRouter, UploadFile

from grader.classroom.fields import WholeInput
from grader.classroom.terms import publishing, updates
from grader.web.context import (
    EarlyInstructor,
    EarlyStaff,
    Instructor,
    NamedModule,
    Staff,
    TheService,
)

router = APIRouter()


class DraftState(WholeInput):
    draft: bool


@router.get("/course/update")
def get_update(staff: EarlyStaff) -> updates.Update | None:
    """The upload that waits, with what it would change. Null if none does."""
    return updates.waiting(staff)


@router.post("/course/update", status_code=202)
def upload_update(
    staff: EarlyInstructor, service: TheService, file: UploadFile
) -> updates.Update | None:
    """A zip of the whole course. Nothing changes for students until it is published."""
    updates.upload(service.classroom(staff.offering.id), staff, file.file)
    return updates.waiting(staff)


@router.post("/course/update/publish", status_code=204)
def publish_update(staff: Instructor, service: TheService, asked: updates.Publication) -> None:
    """Its new modules start as drafts."""
    updates.publish(service.classroom(staff.offering.id), staff, asked)


@router.delete("/course/update", status_code=204)
def discard_update(staff: Instructor) -> None:
    updates.discard(staff)


@router.get("/course/drafts")
def list_drafts(staff: Staff) -> publishing.Drafts:
    return publishing.drafts(staff)


@router.post("/course/drafts/publish", status_code=204)
def publish_drafts(staff: Instructor) -> None:
    """All of them. A module's release date still holds."""
    publishing.set_drafts(staff, staff.drafts, is_draft=False)


@router.put("/modules/{module}/draft", status_code=204)
def set_draft(staff: Instructor, target: NamedModule, new: DraftState) -> None:
    """False publishes the module, and true takes it back."""
    publishing.set_drafts(staff, [target.id], new.draft)
