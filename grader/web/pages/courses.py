"""The list of one's courses, and the pages that set, copy, archive and delete a course."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Request, Response
from fastapi.responses import RedirectResponse

from grader.classroom.fields import Line
from grader.classroom.storage.tables import FIRST_COURSE
from grader.classroom.terms import archiving, copying, creating, settings
from grader.web.api import courses as api
from grader.web.context import Caller, Db, EarlyInstructor, Instructor, Staff, TheService
from grader.web.rendering import redirect, render

router = APIRouter()
router.get("/dashboard/course/export.zip")(api.export_course)


class SettingsForm(settings.SettingsChange):
    """A blank term clears it."""

    term: Line = ""
    csrf: str = ""


@router.get("/courses")
def courses(request: Request, account: Caller, db: Db, service: TheService) -> Response:
    return render(
        request,
        "courses.html",
        courses=api.list_courses(account, db, service),
        may_create=creating.may_create(db, account),
        zones=settings.zone_names().values(),
    )


@router.post("/courses")
def create_course(
    request: Request,
    account: api.Founder,
    db: Db,
    service: TheService,
    new: Annotated[api.ZippedCourse, File()],
) -> Response:
    return _go_to(request, api.create_course(account, db, service, new).slug, "course_files")


@router.get("/dashboard/course")
def course_settings(request: Request, staff: Staff) -> Response:
    zones = settings.zone_names().values()
    return render(request, "course/settings.html", settings=api.get_settings(staff), zones=zones)


@router.post("/dashboard/course/settings")
def change_settings(
    request: Request, staff: Instructor, form: Annotated[SettingsForm, Form()]
) -> Response:
    api.change_settings(staff, settings.SettingsChange(**form.model_dump(exclude={"csrf"})))
    return redirect(request, "course_settings", "?done=saved")


@router.get("/dashboard/course/copy")
def copy_form(request: Request, staff: Instructor) -> Response:
    return render(request, "course/copy.html")


@router.post("/dashboard/course/copy")
def copy_course(
    request: Request, staff: Instructor, service: TheService, asked: Annotated[copying.Copy, Form()]
) -> Response:
    slug = api.copy_course(staff, service, asked).slug
    return _go_to(request, slug, "course_drafts", "?done=copied")


@router.get("/dashboard/course/archived")
def end_of_term(request: Request, staff: Instructor) -> Response:
    return render(
        request,
        "course/end.html",
        slug=staff.offering.slug,
        is_first=staff.offering.id == FIRST_COURSE,
        unfinished=archiving.unfinished_work(staff.db),
    )


@router.post("/dashboard/course/archived")
def set_archived(
    request: Request, staff: Instructor, new: Annotated[api.Archived, Form()]
) -> Response:
    api.set_archived(staff, new)
    return redirect(request, "end_of_term", "?done=saved")


@router.post("/dashboard/course/delete")
def delete_course(
    request: Request, staff: EarlyInstructor, service: TheService, confirm: Annotated[Line, Form()]
) -> Response:
    api.delete_course(staff, service, confirm)
    return redirect(request, "courses", "?done=deleted")


def _go_to(request: Request, slug: str, route: str, suffix: str = "") -> Response:
    return RedirectResponse(request.app.state.url_for.in_course(slug, route) + suffix, 303)
