"""What a route can ask for: the classroom, a database session, and who is calling."""

import hashlib
import hmac
import sys
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Path, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy.orm import Session

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts import credentials, users
from grader.classroom.service import Classroom
from grader.classroom.storage.tables import Purpose, Role, Submission, User
from grader.classroom.storage.turns import Turn
from grader.course.model import Module
from grader.errors import ForbiddenError
from grader.submission.uploads import MAX_FILES

SESSION_COOKIE = "grader_session"

FORM_LIMITS: Any = {
    "max_files": MAX_FILES,
    "max_fields": 1000,
    "max_part_size": sys.maxsize,  # The limit on a whole body is enough.
}

RowId = Annotated[int, Path(ge=1, lt=2**31)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def is_api(request: Request) -> bool:
    return request.url.path.startswith(("/api/", "/metrics", "/readyz"))


def address_of(request: Request) -> str:
    return request.client.host[:100] if request.client else ""


async def _classroom(request: Request) -> Classroom:
    classroom: Classroom = request.app.state.classroom
    return classroom


TheClassroom = Annotated[Classroom, Depends(_classroom)]


async def _turn(classroom: TheClassroom, request: Request) -> AsyncIterator[Turn]:
    # Each route commits its own writes, so that no lock is held while a thread is waited for.
    async with Turn(request.state.turns, classroom.sessions()) as turn:
        yield turn


# With this scope, a turn ends before the answer is sent, however slowly the client reads.
MyTurn = Annotated[Turn, Depends(_turn, scope="function")]


async def _database(turn: MyTurn) -> Session:
    return turn.db


Db = Annotated[Session, Depends(_database)]


async def may_hash(request: Request, turn: MyTurn) -> None:
    """For every route that hashes a password. If it asks who is calling, that must come first."""
    await turn.claim_hashing(address_of(request))


def csrf_token(request: Request) -> str:
    """A token for forms, which only a page that was served to this session can know."""
    secret = request.cookies.get(SESSION_COOKIE, "")
    return hmac.new(secret.encode(errors="replace"), b"csrf", hashlib.sha256).hexdigest()


async def _form_is_ours(request: Request, bearer: Bearer) -> AsyncIterator[bool]:
    if request.method == "GET" or bearer or is_api(request):
        yield True
        return
    async with request.form(**FORM_LIMITS) as form:
        sent = str(form.get("csrf"))
        yield hmac.compare_digest(sent.encode(errors="replace"), csrf_token(request).encode())


def _caller(request: Request, db: Session, bearer: Bearer) -> User:
    """The API takes only tokens. Pages take sessions too."""
    if bearer:
        user = credentials.identify(db, bearer.credentials, Purpose.API)
    elif is_api(request):
        user = None
    else:
        user = credentials.identify(db, request.cookies.get(SESSION_COOKIE, ""), Purpose.SESSION)
    if user is None:
        problem = "This API token is not valid." if bearer else "The API token is missing."
        detail = f"{problem} Send the header `Authorization: Bearer TOKEN`."
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
    # The role is kept by itself, since error pages are made after the session has closed.
    request.state.user, request.state.role = user, user.role
    return user


async def _viewer(
    request: Request,
    classroom: TheClassroom,
    bearer: Bearer,
    # This comes before the turn, so that no turn is held while a form is parsed.
    form_is_ours: Annotated[bool, Depends(_form_is_ours)],
    turn: MyTurn,
) -> Viewer:
    user = await run_in_threadpool(_caller, request, turn.db, bearer)
    if not form_is_ours:
        raise ForbiddenError("This form has expired. Go back, reload it and try again.")
    if not user.is_staff and await turn.claim_share(user.id):
        # The token may have been revoked during the wait.
        user = await run_in_threadpool(_caller, request, turn.db, bearer)
    return await run_in_threadpool(classroom.viewer, turn.db, user)


Me = Annotated[Viewer, Depends(_viewer)]


async def _staff(me: Me) -> Viewer:
    if not me.user.is_staff:
        raise ForbiddenError("This is for the course's staff.")
    return me


async def _instructor(me: Me) -> Viewer:
    if me.user.role != Role.INSTRUCTOR:
        raise ForbiddenError("This is for instructors.")
    return me


Staff = Annotated[Viewer, Depends(_staff)]
Instructor = Annotated[Viewer, Depends(_instructor)]


def _module(module: str, me: Me) -> Module:
    return me.module(module)


def _submission(submission_id: str, me: Me) -> Submission:
    return me.submission(submission_id)


def _person(user_id: RowId, staff: Staff) -> User:
    return users.get_user(staff.db, user_id)


NamedModule = Annotated[Module, Depends(_module)]
NamedSubmission = Annotated[Submission, Depends(_submission)]
NamedPerson = Annotated[User, Depends(_person)]
