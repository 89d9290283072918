"""A student's pages: the course, a module, and a submission."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile

from grader.classroom.access.costs import Cost, cost_of
from grader.classroom.access.viewer import Viewer
from grader.classroom.access.visible_standings import (
    own_standing,
)
from grader.classroom.accounts import ways_in
from grader.classroom.analytics.sections import sections
from grader.classroom.grades.late_days import Spending, budget_of, late_days_on
from grader.classroom.service import Classroom
from grader.classroom.storage.tables import Progress, State, Submission, now
from grader.classroom.submissions import listing, submitting
from grader.classroom.teams import forming
from grader.course.model import Module
from grader.errors import UsageError
from grader.grading.report import Report, Status
from grader.submission.uploads import File
from grader.web.api import coursework as api
from grader.web.api import deadlines
from grader.web.api.gradebook import get_own_total
from grader.web.context import Me, NamedModule, NamedSubmission, TheClassroom
from grader.web.documents import SubmissionDocument
from grader.web.pages.teams import team_card
from grader.web.pages.work import code_and_comments
from grader.web.problems import status_of
from grader.web.rendering import redirect, render, url_for

router = APIRouter()
router.get("/modules/{module}/stub")(api.get_stub)
router.get("/modules/{module}/files/{name:path}")(api.get_module_file)
router.get("/submissions/{submission_id}/files/{position}")(api.get_file)


@router.get("/")
def course_map(request: Request, me: Me) -> Response:
    modules = api.list_modules(me)
    depths: dict[str, int] = {}
    for module in me.course.modules.values():
        depths[module.id] = max((depths[needed] + 1 for needed in module.manifest.needs), default=0)
    stages = [
        [m for m in modules if depths[m.id] == depth] for depth in sorted(set(depths.values()))
    ]
    passed = {module.id for module in modules if module.progress == Progress.PASSED}
    total = None if me.user.is_staff else get_own_total(me)
    return render(
        request,
        "course.html",
        stages=list(filter(None, stages)),
        passed=passed,
        total=total,
        needs_password=me.user.is_staff
        and ways_in.has_passwords(me.db)
        and not ways_in.can_return(me.db, me.user),
        invited_on=forming.invited_on(me),
        allowances=deadlines.get_own_allowances(me),
    )


@router.get("/modules/{module}")
def module_page(request: Request, me: Me, target: NamedModule) -> Response:
    return _module_page(request, me, target)


@router.post("/modules/{module}/late-days")
def spend_late_days(
    request: Request, me: Me, target: NamedModule, spending: Annotated[Spending, Form()]
) -> Response:
    try:
        deadlines.spend_late_days(me, target, spending)
    except UsageError as error:
        me.db.rollback()
        return _module_page(request, me, target, status_of(error), str(error))
    return redirect(request, "module_page", "?done=saved", module=target.id)


def _module_page(
    request: Request,
    me: Viewer,
    target: Module,
    status: int = 200,
    problem: str = "",
    code: str = "",
) -> Response:
    module, standing = api.get_module(me, target), own_standing(me, target)
    names = [*(file.name for file in module.own_files), *module.given_files]
    files = {n: url_for(request, "get_module_file", module=target.id, name=n) for n in names}
    return render(
        request,
        "module.html",
        status,
        problem=problem,
        code=code,
        module=module,
        standing=standing,
        files=files,
        team=team_card(me, target),
    )


@router.post("/modules/{module}/submissions")
def submit(
    request: Request,
    me: Me,
    classroom: TheClassroom,
    target: NamedModule,
    files: list[UploadFile] | None = None,
    code: Annotated[str, Form()] = "",
    ref_deps: Annotated[bool, Form()] = False,
    late_days: api.LateDaysToSpend = 0,
) -> Response:
    uploads = [File(file.filename, file.file.read()) for file in files or () if file.filename]
    uploads += [File(target.file_name, code.encode())] if code.strip() else []
    return _send(request, classroom, me, target, uploads, ref_deps, late_days, code)


def _send(
    request: Request,
    classroom: Classroom,
    me: Viewer,
    module: Module,
    uploads: list[File],
    ref_deps: bool,
    late_days: int,
    code: str = "",
) -> Response:
    """A page may be old, and a teammate may have used the last attempt since."""
    try:
        sent = submitting.submit(classroom, me, module, uploads, ref_deps, late_days=late_days)
    except UsageError as error:
        return _module_page(
            request, me, module, status_of(error), f"Nothing was sent. {error}", code
        )
    return redirect(request, "submission_page", submission_id=sent.id)


@router.get("/submissions")
def history(request: Request, me: Me, only: Annotated[listing.Filter, Query()]) -> Response:
    return render(
        request,
        "submissions.html",
        page=api.list_submissions(me, only),
        only=only,
        modules=[module.id for module in me.modules()],
        statuses=list(Status),
        states=list(State),
        sections=sections(me) if me.user.is_staff else [],
    )


@router.get("/submissions/{submission_id}")
def submission_page(request: Request, me: Me, submission: NamedSubmission) -> Response:
    document = SubmissionDocument.in_full(me, submission)
    return render(
        request,
        "submission.html",
        submission=document,
        report=document.report,
        owner=submission.user,
        unreleased=me.course.modules.keys() - {module.id for module in me.modules()},
        cost=_cost_with_reference(me, submission, document.report),
        **code_and_comments(request, me, submission, document=document),
    )


@router.post("/submissions/{submission_id}/with-reference")
def again_with_reference(
    request: Request,
    me: Me,
    classroom: TheClassroom,
    submission: NamedSubmission,
    late_days: api.LateDaysToSpend = 0,
) -> Response:
    module, uploads = me.module(submission.module), listing.uploads_of(submission)
    return _send(request, classroom, me, module, uploads, True, late_days)


def _cost_with_reference(me: Viewer, submission: Submission, report: Report | None) -> Cost | None:
    """None where the page has nothing to offer."""
    module = next((each for each in me.modules() if each.id == submission.module), None)
    if not (module and report and report.blocked_on and me.owns(submission)):
        return None
    standing, at = own_standing(me, module), now()
    late_days = late_days_on(standing.record, budget_of(me, me.user), at)
    return cost_of(me, standing, late_days, at, assisted=True)


@router.get("/submissions/{submission_id}/diff")
def diff(request: Request, me: Me, submission: NamedSubmission, against: str) -> Response:
    text = api.get_diff(me, submission, against)
    return render(request, "diff.html", submission=submission, against=against, diff=text)
