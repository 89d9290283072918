"""Routes for staff: the overview, policy, audits and regrades."""

from typing import Annotated

from fastapi import APIRouter, Query

from grader.classroom.accounts import log, users
from grader.classroom.analytics.outdated import outdated_grades
from grader.classroom.analytics.overview import Overview, overview
from grader.classroom.analytics.people import People, Selection, people
from grader.classroom.analytics.rates import Rates, rates
from grader.classroom.courses import holds
from grader.classroom.fields import PAGE_SIZE
from grader.classroom.grades import staff_actions as grade_actions
from grader.classroom.grades.policy import Policy
from grader.classroom.jobs import audits, regrades
from grader.classroom.jobs.regrade_table import regraded_students
from grader.errors import NotFoundError
from grader.web.api.coursework import Offset
from grader.web.context import Instructor, NamedModule, RowId, Staff, TheClassroom
from grader.web.documents import LogLine, Move, RegradeDetail, RegradeDocument

router = APIRouter()


@router.get("/overview")
def get_overview(staff: Staff, section: str = "") -> Overview:
    return overview(staff, section)


@router.post("/course/versions/{version}/accept", status_code=204)
def accept_course(staff: Instructor, version: str) -> None:
    """Take up the overview's `held_version`, although it may show a test that is hidden now."""
    holds.accept(staff.db, version)
    staff.record(f"took up version {version} of the course, which was held back")


@router.get("/log")
def get_log(staff: Staff, only: Annotated[log.LogFilter, Query()]) -> list[LogLine]:
    """What staff have done, newest first, 50 at a time."""
    return [
        LogLine(at=e.at, email=e.actor.email, action=e.action) for e in log.entries(staff, only)
    ]


@router.get("/course/outdated")
def list_outdated(staff: Staff) -> dict[str, int]:
    """For each module, how many grades are from files that have changed since. Regrade those."""
    return outdated_grades(staff, staff.modules())


@router.get("/modules/{module}/rates")
def get_rates(staff: Staff, target: NamedModule, section: str = "") -> Rates:
    """How many students pass each test, and how many show each mutant's mistake."""
    return rates(staff, target, section)


@router.get("/modules/{module}/students")
def list_students(staff: Staff, target: NamedModule, only: Annotated[Selection, Query()]) -> People:
    """The heat map's rows."""
    return people(staff, only, target)


@router.get("/modules/{module}/policy")
def get_policy(staff: Staff, target: NamedModule) -> Policy:
    return staff.policy(target.id)


@router.put("/modules/{module}/policy")
def set_policy(staff: Instructor, target: NamedModule, policy: Policy) -> Policy:
    """Replaces the whole policy, and works every grade out again."""
    return grade_actions.set_policy(staff, target, policy)


@router.get("/modules/{module}/audit")
def get_audit(staff: Staff, target: NamedModule) -> audits.AuditSummary | None:
    return audits.latest(staff, target)


@router.post("/modules/{module}/audit", status_code=202)
def start_audit(
    staff: Staff, target: NamedModule, classroom: TheClassroom
) -> audits.AuditSummary | None:
    audits.start(staff, classroom.queue, target)
    return audits.latest(staff, target)


@router.post("/modules/{module}/regrades", status_code=201)
def start_regrade(
    staff: Staff, target: NamedModule, classroom: TheClassroom, email: str | None = None
) -> RegradeDocument:
    """Grade one student's submissions again, or everyone's, behind live work."""
    student = users.find_user(staff.db, email) if email else None
    if email and student is None:
        raise NotFoundError("There is no such person.")
    return RegradeDocument.model_validate(regrades.start(staff, classroom.queue, target, student))


@router.get("/modules/{module}/regrades")
def list_regrades(staff: Staff, target: NamedModule) -> list[RegradeDocument]:
    """The module's last ten regrades."""
    return [RegradeDocument.model_validate(regrade) for regrade in regrades.recent(staff, target)]


@router.get("/regrades/{regrade_id}")
def get_regrade(
    staff: Staff, regrade_id: RowId, offset: Offset = 0, students_offset: Offset = 0
) -> RegradeDetail:
    """What has changed: `moved` by submission, and `students` by student."""
    regrade, limit = regrades.get(staff, regrade_id), PAGE_SIZE
    items = regrades.moved(staff, regrade, limit + 1, offset)
    students = regraded_students(staff, regrade, limit + 1, students_offset)
    return RegradeDetail(
        **dict(RegradeDocument.model_validate(regrade)),
        moved=[Move(**vars(item), email=item.submission.user.email) for item in items[:limit]],
        next_offset=offset + limit if len(items) > limit else None,
        students=students[:limit],
        next_students_offset=students_offset + limit if len(students) > limit else None,
    )


@router.delete("/regrades/{regrade_id}", status_code=204)
def cancel_regrade(staff: Staff, regrade_id: RowId) -> None:
    """Stop a regrade. The results that it has already given are kept."""
    regrades.cancel(staff, regrades.get(staff, regrade_id))
