"""The pages of a course's files and of its drafts."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from grader.classroom.analytics.outdated import outdated_grades
from grader.classroom.courses.stored import latest_of_the_folder
from grader.classroom.jobs import heartbeats
from grader.classroom.storage.tables import FIRST_COURSE, now
from grader.classroom.terms.updates import Publication
from grader.web.api import updates as api
from grader.web.api.courses import get_settings
from grader.web.context import (
    EarlyInstructor,
    EarlyStaff,
    Instructor,
    NamedModule,
    Staff,
    TheService,
)
from grader.web.rendering import redirect, render

router = APIRouter(prefix="/dashboard")


@router.get("/course/update")
def course_files(request: Request, staff: EarlyStaff, still: bool = False) -> Response:
    """`still` keeps the page from refreshing itself."""
    update = api.get_update(staff)
    modules = update.preview.modules if update and update.preview else []
    is_auditing = any(each.audit and not each.audit.done for each in modules)
    is_busy = is_auditing or bool(update and update.state == "checking")
    return render(
        request,
        "course/files.html",
        settings=get_settings(staff),
        update=update,
        drafts=staff.drafts,
        outdated=outdated_grades(staff, staff.modules()),
        is_auditing=is_auditing,
        live=is_busy and not still,
        lacks_a_worker=is_busy and not heartbeats.alive(staff.db),
        is_first=staff.offering.id == FIRST_COURSE,
        is_watched=latest_of_the_folder(staff.db) is not None,
    )


@router.post("/course/update")
def upload_update(
    request: Request, staff: EarlyInstructor, service: TheService, file: UploadFile
) -> Response:
    api.upload_update(staff, service, file)
    return redirect(request, "course_files")


@router.post("/course/update/publish")
def publish_update(
    request: Request, staff: Instructor, service: TheService, asked: Annotated[Publication, Form()]
) -> Response:
    api.publish_update(staff, service, asked)
    return redirect(request, "course_files", "?done=published")


@router.post("/course/update/discard")
def discard_update(request: Request, staff: Instructor) -> Response:
    api.discard_update(staff)
    return redirect(request, "course_files", "?done=discarded")


@router.get("/course/drafts")
def course_drafts(request: Request, staff: Staff) -> Response:
    policies = {key: staff.policy(key) for key in staff.course.modules}
    return render(
        request, "course/drafts.html", drafts=api.list_drafts(staff), policies=policies, now=now()
    )


@router.post("/course/drafts/publish")
def publish_drafts(request: Request, staff: Instructor) -> Response:
    api.publish_drafts(staff)
    return redirect(request, "course_drafts", "?done=published")


@router.post("/modules/{module}/draft")
def set_draft(
    request: Request, staff: Instructor, target: NamedModule, new: Annotated[api.DraftState, Form()]
) -> Response:
    api.set_draft(staff, target, new)
    return redirect(request, "course_drafts", "?done=saved" if new.draft else "?done=published")
