from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response, UploadFile

from grader.classroom import people, submissions
from grader.classroom.tables import Purpose, User
from grader.grading.uploads import File
from grader.web.context import SESSION_COOKIE, Db, Room, Visitor
from grader.web.rendering import redirect, render

router = APIRouter(include_in_schema=False)


@router.get("/")
def home(request: Request, user: Visitor, db: Db) -> Response:
    recent = submissions.newest(db, user, submissions.Filter(), limit=20)
    return render(request, "home.html", recent=recent)


@router.post("/submissions")
def submit(
    user: Visitor,
    room: Room,
    module: Annotated[str, Form()],
    files: list[UploadFile] | None = None,
    ref_deps: Annotated[bool, Form()] = False,
) -> Response:
    uploads = [File(file.filename, file.file.read()) for file in files or () if file.filename]
    submission_id = room.submit(user, room.course.module(module), uploads, ref_deps)
    return redirect(f"/submissions/{submission_id}")


@router.get("/submissions/{submission_id}")
def result(request: Request, user: Visitor, db: Db, submission_id: str) -> Response:
    submission = submissions.get(db, user, submission_id)
    report = submissions.report_of(submission)
    return render(request, "submission.html", submission=submission, report=report)


@router.get("/enter/{secret}")
def enter(request: Request, db: Db, secret: str) -> Response:
    user = people.redeem(db, secret, Purpose.SIGN_IN)
    if user is None:
        raise HTTPException(404, "This link has been used or has expired.")
    return _begin_session(request, db, user)


@router.post("/sign-in")
def sign_in(request: Request, db: Db, token: Annotated[str, Form()]) -> Response:
    if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise HTTPException(403, "Sign in from this site's own page.")
    user = people.identify(db, token.strip(), Purpose.API)
    if user is None:
        raise HTTPException(401, "This token is not valid.")
    return _begin_session(request, db, user)


@router.post("/sign-out")
def sign_out(request: Request, _: Visitor, db: Db) -> Response:
    people.redeem(db, request.cookies[SESSION_COOKIE], Purpose.SESSION)
    response = redirect("/")
    response.delete_cookie(SESSION_COOKIE)
    return response


def _begin_session(request: Request, db: Db, user: User) -> Response:
    response = redirect("/")
    response.set_cookie(
        SESSION_COOKIE,
        people.issue(db, user, Purpose.SESSION),
        max_age=int(people.LIFETIMES[Purpose.SESSION].total_seconds()),
        httponly=True,
        secure=request.url.scheme == "https",
    )
    return response
