"""Routes for modules and submissions."""

import importlib.util
from typing import Annotated

from fastapi import APIRouter, Form, Header, Path, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse

from grader.classroom.access.costs import cost_of
from grader.classroom.access.viewer import Viewer
from grader.classroom.access.visible_standings import (
    own_standing,
    visible_standings,
)
from grader.classroom.grades.late_days import budget_of, late_days_on
from grader.classroom.storage.tables import State, Submission, now
from grader.classroom.storage.turns import Turn
from grader.classroom.submissions import listing, source, submitting
from grader.course.locks import without_hashes
from grader.course.stub import files_for_students, stub
from grader.errors import NotFoundError
from grader.submission.uploads import File
from grader.web.context import Me, MyTurn, NamedModule, NamedSubmission, TheClassroom
from grader.web.documents import (
    CourseDocument,
    ModuleDetail,
    ModuleDocument,
    SubmissionDocument,
    SubmissionPage,
    SubmissionSummary,
    TestDocument,
)
from grader.web.downloads import Download, streamed
from grader.web.rendering import url_for

MAX_WAIT_SECONDS = 300

router = APIRouter()

Offset = Annotated[int, Query(ge=0, le=10**9)]
LateDaysToSpend = Annotated[
    int, Form(ge=0, le=365, description="Spend late days too, until the module has this many.")
]
Wait = Annotated[
    float,
    Query(ge=0, allow_inf_nan=False, description=f"Seconds to wait, cut to {MAX_WAIT_SECONDS}."),
]


@router.get("/course")
def get_course(me: Me) -> CourseDocument:
    """What is public of the course: its milestones, and what solutions may import."""
    course = me.course
    return CourseDocument(
        title=me.title,
        version=course.version,
        milestones=me.milestones(),
        public_files={
            path: importlib.util.decode_source(code)
            for path, code in course.public_files.items()
            if path.endswith(".py")
        },
        requirements=list(map(without_hashes, course.pins)),
    )


@router.get("/modules")
def list_modules(me: Me) -> list[ModuleDocument]:
    """The released modules, each after those it needs, with where you stand on them."""
    return [ModuleDocument.of(me, each) for each in visible_standings(me, me.user, me.modules())]


@router.get("/modules/{module}")
def get_module(me: Me, target: NamedModule) -> ModuleDetail:
    tests = [
        TestDocument(
            name=test.name,
            description=test.description,
            kinds=test.kinds,
            points=test.settings.points,
        )
        for test in me.tests(target)
    ]
    hidden = len(target.judged_tests) - len(tests)
    standing, at = own_standing(me, target), now()
    late_days = late_days_on(standing.record, budget_of(me, me.user), at)
    return ModuleDetail.of(
        me,
        standing,
        late_days=late_days,
        cost=cost_of(me, standing, late_days, at),
        brief=target.brief,
        given_files=[*target.given, *target.public_data],
        tests=tests,
        hidden_tests=hidden,
    )


@router.get("/modules/{module}/stub", response_class=Download)
def get_stub(target: NamedModule) -> Download:
    return Download(stub(target), target.file_name)


@router.get("/modules/{module}/files/{name:path}", response_class=Download)
def get_module_file(me: Me, target: NamedModule, name: str) -> Response:
    """One of a module's `own_files`, as a stub, or one of its `given_files`."""
    if not (read := files_for_students(me.course, target).get(name)):
        raise NotFoundError("There is no such file.")
    return streamed(read(), name)


@router.post("/modules/{module}/submissions", status_code=201)
async def submit(
    me: Me,
    target: NamedModule,
    classroom: TheClassroom,
    turn: MyTurn,
    request: Request,
    response: Response,
    files: list[UploadFile],
    ref_deps: Annotated[bool, Form()] = False,
    late_days: LateDaysToSpend = 0,
    wait: Wait = 0,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=200)] = None,
) -> SubmissionDocument:
    """Send Python files, notebooks or a zip. The answer comes once they are stored and queued."""
    uploads = [File(file.filename or "", await file.read()) for file in files]
    sent = await run_in_threadpool(
        submitting.submit,
        classroom,
        me,
        target,
        uploads,
        ref_deps,
        idempotency_key,
        late_days=late_days,
    )
    response.headers["Location"] = url_for(request, "get_submission", submission_id=sent.id)
    return await _when_done(request, turn, me, sent, wait)


@router.get("/submissions")
def list_submissions(me: Me, only: Annotated[listing.Filter, Query()]) -> SubmissionPage:
    """Newest first. A student gets only their own, and their teams'."""
    found, limit, offset = listing.newest(me, only), only.limit, only.offset
    return SubmissionPage(
        items=SubmissionSummary.of_each(me, found[:limit]),
        next_offset=offset + limit if len(found) > limit else None,
    )


@router.get("/submissions/{submission_id}")
async def get_submission(
    me: Me, submission: NamedSubmission, turn: MyTurn, request: Request, wait: Wait = 0
) -> SubmissionDocument:
    """A submission and its report, for its owner and for staff."""
    return await _when_done(request, turn, me, submission, wait)


@router.get("/submissions/{submission_id}/files/{position}", response_class=Download)
def get_file(submission: NamedSubmission, position: Annotated[int, Path(ge=0)]) -> Download:
    """The exact bytes that were sent. Positions count from 0."""
    if position >= len(submission.files):
        raise NotFoundError("There is no such file.")
    return Download(submission.files[position].content, submission.files[position].name)


@router.get("/submissions/{submission_id}/diff", response_class=PlainTextResponse)
def get_diff(me: Me, submission: NamedSubmission, against: str) -> str:
    """A unified diff from `against`: another submission's id, or `reference`."""
    return source.diff(me, submission, against)


async def _when_done(
    request: Request, turn: Turn, me: Viewer, submission: Submission, wait: float
) -> SubmissionDocument:
    if not wait or submission.state == State.DONE:
        return await run_in_threadpool(SubmissionDocument.in_full, me, submission)
    key = submission.id
    async with turn.given_up():
        await request.state.long_polls.wait(key, min(wait, MAX_WAIT_SECONDS))
    me.db.expire_all()
    return await run_in_threadpool(lambda: SubmissionDocument.in_full(me, me.submission(key)))
