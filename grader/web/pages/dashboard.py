from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from grader.classroom import decisions, insight
from grader.classroom.policy import Policy
from grader.web.api import staff as api
from grader.web.api.work import Offset
from grader.web.context import Instructor, NamedModule, NamedSubmission, Room, RowId, Staff
from grader.web.rendering import redirect, render

router = APIRouter(prefix="/dashboard")
router.get("/gradebook.csv")(api.get_gradebook)


@router.get("")
def overview(request: Request, staff: Staff, section: str = "") -> Response:
    return render(
        request,
        "dashboard/overview.html",
        overview=api.get_overview(staff, section),
        section=section,
        sections=insight.sections(staff),
        stuck_after=insight.STUCK_AFTER_ATTEMPTS,
    )


@router.get("/log")
def log(request: Request, staff: Staff, offset: Offset = 0) -> Response:
    lines = api.get_log(staff, offset)
    next_offset = offset + len(lines) if len(lines) == insight.PAGE_SIZE else None
    return render(request, "dashboard/log.html", lines=lines, next_offset=next_offset)


@router.get("/modules/{module}")
def results(
    request: Request, staff: Staff, target: NamedModule, only: Annotated[insight.Selection, Query()]
) -> Response:
    return render(
        request,
        "dashboard/results.html",
        module=target,
        only=only,
        sections=insight.sections(staff),
        rates=api.get_rates(staff, target, only.section),
        people=api.list_students(staff, target, only),
    )


@router.get("/modules/{module}/policy")
def policy(request: Request, staff: Staff, target: NamedModule) -> Response:
    return render(
        request, "dashboard/policy.html", module=target, policy=api.get_policy(staff, target)
    )


@router.post("/modules/{module}/policy")
def set_policy(staff: Instructor, target: NamedModule, new: Annotated[Policy, Form()]) -> Response:
    api.set_policy(staff, target, new)
    return redirect(f"/dashboard/modules/{target.id}/policy?done=saved")


@router.get("/modules/{module}/catalog")
def catalog(request: Request, staff: Staff, target: NamedModule) -> Response:
    audit, regrades = api.get_audit(staff, target), api.list_regrades(staff, target)
    return render(request, "dashboard/catalog.html", module=target, audit=audit, regrades=regrades)


@router.post("/modules/{module}/audit")
def start_audit(staff: Staff, target: NamedModule, room: Room) -> Response:
    api.start_audit(staff, target, room)
    return redirect(f"/dashboard/modules/{target.id}/catalog")


@router.post("/modules/{module}/regrades")
def start_regrade(
    staff: Staff, target: NamedModule, room: Room, email: Annotated[str, Form()] = ""
) -> Response:
    return redirect(f"/dashboard/regrades/{api.start_regrade(staff, target, room, email).id}")


@router.get("/regrades/{regrade_id}")
def regrade(request: Request, staff: Staff, regrade_id: RowId, offset: Offset = 0) -> Response:
    return render(
        request, "dashboard/regrade.html", regrade=api.get_regrade(staff, regrade_id, offset)
    )


@router.post("/regrades/{regrade_id}/cancel")
def cancel_regrade(staff: Staff, regrade_id: RowId) -> Response:
    api.cancel_regrade(staff, regrade_id)
    return redirect(f"/dashboard/regrades/{regrade_id}")


@router.post("/submissions/{submission_id}/comments")
def comment(
    staff: Staff, submission: NamedSubmission, new: Annotated[decisions.NewComment, Form()]
) -> Response:
    api.comment(staff, submission, new)
    return redirect(f"/submissions/{submission.id}#comments")
