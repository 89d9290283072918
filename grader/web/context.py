"""What a route can ask for: the classroom, a database session, and who is calling."""

import asyncio
import hashlib
import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy.orm import Session

from grader.classroom import decisions, people
from grader.classroom.service import Classroom
from grader.classroom.tables import Purpose, Role, Submission, User
from grader.classroom.viewer import Viewer
from grader.course.model import Module
from grader.errors import ForbiddenError

SESSION_COOKIE = "grader_session"

TURNS = 12
"""Requests that use the database at once.

One holds a connection while it waits for a thread. With more of them than connections, every thread
could be waiting for a connection.
"""

RowId = Annotated[int, Path(ge=1, lt=2**31)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def is_api(request: Request) -> bool:
    return request.url.path.startswith(("/api/", "/metrics", "/readyz"))


async def _classroom(request: Request) -> Classroom:
    classroom: Classroom = request.app.state.classroom
    return classroom


Room = Annotated[Classroom, Depends(_classroom)]


async def _database(room: Room, request: Request) -> AsyncIterator[Session]:
    # Whatever writes commits by itself, so that no lock is held while a thread is waited for.
    async with request.state.turns:
        session = room.sessions()
        try:
            yield session
        finally:
            await run_in_threadpool(session.close)


Db = Annotated[Session, Depends(_database, scope="function")]


@asynccontextmanager
async def off_the_database(request: Request, db: Session) -> AsyncIterator[None]:
    """Give up the request's connection and its turn for a while."""
    await run_in_threadpool(db.commit)
    request.state.turns.release()
    try:
        yield
    finally:
        await asyncio.shield(request.state.turns.acquire())


def csrf_token(request: Request) -> str:
    """Only a page that was served to this session can know it."""
    secret = request.cookies.get(SESSION_COOKIE, "")
    return hmac.new(secret.encode(errors="replace"), b"csrf", hashlib.sha256).hexdigest()


async def _form_is_ours(request: Request, bearer: Bearer) -> bool:
    if request.method == "GET" or bearer or is_api(request):
        return True
    sent = str((await request.form()).get("csrf"))
    return hmac.compare_digest(sent.encode(errors="replace"), csrf_token(request).encode())


def _viewer(
    request: Request,
    room: Room,
    db: Db,
    bearer: Bearer,
    form_is_ours: Annotated[bool, Depends(_form_is_ours)],
) -> Viewer:
    """The API takes only tokens. Pages take sessions too."""
    if bearer:
        user = people.identify(db, bearer.credentials, Purpose.API)
    elif is_api(request):
        user = None
    else:
        user = people.identify(db, request.cookies.get(SESSION_COOKIE, ""), Purpose.SESSION)
    if user is None:
        problem = "This API token is not valid." if bearer else "The API token is missing."
        detail = f"{problem} Send the header `Authorization: Bearer TOKEN`."
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
    # The role apart, since an error page is made after the session has let go of the user.
    request.state.user, request.state.role = user, user.role
    if not form_is_ours:
        raise ForbiddenError("This form has expired. Go back, reload it and try again.")
    return room.viewer(db, user)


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
    return decisions.person(staff, user_id)


NamedModule = Annotated[Module, Depends(_module)]
NamedSubmission = Annotated[Submission, Depends(_submission)]
NamedPerson = Annotated[User, Depends(_person)]
