from typing import Annotated

from fastapi import APIRouter, Depends, Form, Header, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool

from grader.classroom import submissions
from grader.classroom.service import Classroom
from grader.classroom.tables import User
from grader.grading.uploads import File
from grader.web.context import Caller, Db, NamedModule, Room
from grader.web.documents import (
    ModuleDocument,
    SubmissionDocument,
    SubmissionPage,
    SubmissionSummary,
)
from grader.web.problems import DOCUMENTED

MAX_WAIT_SECONDS = 300

router = APIRouter(prefix="/api/v1", responses=DOCUMENTED)

Wait = Annotated[
    float,
    Query(ge=0, allow_inf_nan=False, description=f"Seconds to wait, cut to {MAX_WAIT_SECONDS}."),
]


@router.get("/modules")
def list_modules(_: Caller, room: Room) -> list[ModuleDocument]:
    """The course's modules, each after those it needs."""
    return [ModuleDocument.of(module) for module in room.course.modules.values()]


@router.post("/modules/{module}/submissions", status_code=201)
async def submit(
    user: Caller,
    target: NamedModule,
    room: Room,
    request: Request,
    response: Response,
    files: list[UploadFile],
    ref_deps: Annotated[bool, Form()] = False,
    wait: Wait = 0,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=200)] = None,
) -> SubmissionDocument:
    """Send Python files or a zip. The answer comes once they are stored and queued."""
    uploads = [File(file.filename or "", await file.read()) for file in files]
    key = await run_in_threadpool(room.submit, user, target, uploads, ref_deps, idempotency_key)
    response.headers["Location"] = f"{router.prefix}/submissions/{key}"
    await request.state.waiting_room.wait(key, min(wait, MAX_WAIT_SECONDS))
    return await run_in_threadpool(_document, room, user, key)


@router.get("/submissions/{submission_id}")
async def get_submission(
    user: Caller, room: Room, request: Request, submission_id: str, wait: Wait = 0
) -> SubmissionDocument:
    """A submission and its report, for its owner and for staff."""
    document = await run_in_threadpool(_document, room, user, submission_id)
    if document.report or not wait:
        return document
    await request.state.waiting_room.wait(submission_id, min(wait, MAX_WAIT_SECONDS))
    return await run_in_threadpool(_document, room, user, submission_id)


@router.get("/submissions")
def list_submissions(
    user: Caller,
    db: Db,
    only: Annotated[submissions.Filter, Depends()],
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> SubmissionPage:
    """Newest first. A student gets only their own."""
    found = submissions.newest(db, user, only, limit + 1, offset)
    return SubmissionPage(
        items=[SubmissionSummary.of(submission) for submission in found[:limit]],
        next_offset=offset + limit if len(found) > limit else None,
    )


def _document(room: Classroom, user: User, submission_id: str) -> SubmissionDocument:
    with room.sessions() as session:
        return SubmissionDocument.with_report(submissions.get(session, user, submission_id))
