"""The staff's pages about the class and its modules."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from grader.classroom.accounts.log import LogFilter
from grader.classroom.analytics.outdated import outdated_grades
from grader.classroom.analytics.overview import STUCK_AFTER_ATTEMPTS
from grader.classroom.analytics.people import Selection
from grader.classroom.analytics.sections import sections
from grader.classroom.fields import PAGE_SIZE
from grader.integrations.lti import status
from grader.web.api import staff as api
from grader.web.api.coursework import Offset
from grader.web.context import Instructor, NamedModule, RowId, Staff, TheClassroom
from grader.web.rendering import redirect, render

router = APIRouter(prefix="/dashboard")


@router.get("")
def dashboard(request: Request, staff: Staff, section: str = "") -> Response:
    return render(
        request,
        "dashboard/overview.html",
        overview=api.get_overview(staff, section),
        section=section,
        sections=sections(staff),
        returned=status.summary(staff),
        stuck_after=STUCK_AFTER_ATTEMPTS,
    )


@router.post("/course/versions/{version}/accept")
def accept_course(request: Request, staff: Instructor, version: str) -> Response:
    api.accept_course(staff, version)
    return redirect(request, "dashboard", "?done=saved")


@router.get("/log")
def log(request: Request, staff: Staff, only: Annotated[LogFilter, Query()]) -> Response:
    lines = api.get_log(staff, only)
    next_offset = only.offset + len(lines) if len(lines) == PAGE_SIZE else None
    return render(request, "dashboard/log.html", lines=lines, only=only, next_offset=next_offset)


@router.get("/modules/{module}")
def module_results(
    request: Request, staff: Staff, target: NamedModule, only: Annotated[Selection, Query()]
) -> Response:
    return render(
        request,
        "dashboard/results.html",
        module=target,
        only=only,
        sections=sections(staff),
        outdated=outdated_grades(staff, [target]),
        rates=api.get_rates(staff, target, only.section),
        people=api.list_students(staff, target, only),
    )


@router.get("/modules/{module}/catalog")
def catalog(request: Request, staff: Staff, target: NamedModule) -> Response:
    audit, regrades = api.get_audit(staff, target), api.list_regrades(staff, target)
    return render(
        request,
        "dashboard/catalog.html",
        module=target,
        audit=audit,
        regrades=regrades,
        outdated=outdated_grades(staff, [target]),
    )


@router.post("/modules/{module}/audit")
def start_audit(
    request: Request, staff: Staff, target: NamedModule, classroom: TheClassroom
) -> Response:
    api.start_audit(staff, target, classroom)
    return redirect(request, "catalog", module=target.id)


@router.post("/modules/{module}/regrades")
def start_regrade(
    request: Request,
    staff: Staff,
    target: NamedModule,
    classroom: TheClassroom,
    email: Annotated[str, Form()] = "",
) -> Response:
    started = api.start_regrade(staff, target, classroom, email)
    return redirect(request, "regrade", regrade_id=started.id)


@router.get("/regrades/{regrade_id}")
def regrade(request: Request, staff: Staff, regrade_id: RowId, offset: Offset = 0) -> Response:
    found = api.get_regrade(staff, regrade_id, students_offset=offset)
    return render(request, "dashboard/regrade.html", regrade=found)


@router.post("/regrades/{regrade_id}/cancel")
def cancel_regrade(request: Request, staff: Staff, regrade_id: RowId) -> Response:
    api.cancel_regrade(staff, regrade_id)
    return redirect(request, "regrade", regrade_id=regrade_id)
