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

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts import credentials, users
from grader.classroom.service import Classroom
from grader.classroom.storage.tables import Purpose, Role, Submission, User
from grader.course.model import Module
from grader.errors import ForbiddenError

SESSION_COOKIE = "grader_session"

MAX_DATABASE_USERS = 12
"""The most requests that use the database at once.

A request holds a connection while it waits for a thread. With more requests than connections,
every thread could be waiting for a connection.
"""

RowId = Annotated[int, Path(ge=1, lt=2**31)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def is_api(request: Request) -> bool:
    return request.url.path.startswith(("/api/", "/metrics", "/readyz"))


async def _classroom(request: Request) -> Classroom:
    classroom: Classroom = request.app.state.classroom
    return classroom


TheClassroom = Annotated[Classroom, Depends(_classroom)]


async def _database(classroom: TheClassroom, request: Request) -> AsyncIterator[Session]:
    # Each route commits its own writes, so that no lock is held while a thread is waited for.
    async with request.state.database_users:
        session = classroom.sessions()
        try:
            yield session
        finally:
            await run_in_threadpool(session.close)


Db = Annotated[Session, Depends(_database, scope="function")]


@asynccontextmanager
async def off_the_database(request: Request, db: Session) -> AsyncIterator[None]:
    """Give up the request's connection, and its place among the database's users, for a while."""
    await run_in_threadpool(db.commit)
    request.state.database_users.release()
    try:
        yield
    finally:
        await asyncio.shield(request.state.database_users.acquire())


def csrf_token(request: Request) -> str:
    """A token for forms, which only a page that was served to this session can know."""
    secret = request.cookies.get(SESSION_COOKIE, "")
    return hmac.new(secret.encode(errors="replace"), b"csrf", hashlib.sha256).hexdigest()


async def _form_is_ours(request: Request, bearer: Bearer) -> bool:
    if request.method == "GET" or bearer or is_api(request):
        return True
    sent = str((await request.form()).get("csrf"))
    return hmac.compare_digest(sent.encode(errors="replace"), csrf_token(request).encode())


def _viewer(
    request: Request,
    classroom: TheClassroom,
    db: Db,
    bearer: Bearer,
    form_is_ours: Annotated[bool, Depends(_form_is_ours)],
) -> Viewer:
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
    if not form_is_ours:
        raise ForbiddenError("This form has expired. Go back, reload it and try again.")
    return classroom.viewer(db, user)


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
