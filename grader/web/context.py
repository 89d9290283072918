"""What a route can ask for: the classroom, a database session, and who is calling."""

import hashlib
import hmac
from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy.orm import Session

from grader.classroom import people
from grader.classroom.service import Classroom
from grader.classroom.tables import Purpose, User
from grader.course.model import Module

SESSION_COOKIE = "grader_session"


async def _classroom(request: Request) -> Classroom:
    classroom: Classroom = request.app.state.classroom
    return classroom


Room = Annotated[Classroom, Depends(_classroom)]


def _database(room: Room) -> Iterator[Session]:
    with room.sessions.begin() as session:
        yield session


# It commits before the answer is sent, so that what is acknowledged is stored.
Db = Annotated[Session, Depends(_database, scope="function")]


async def _module(module: str, room: Room) -> Module:
    return room.course.module(module)


NamedModule = Annotated[Module, Depends(_module)]


def _token_holder(
    room: Room,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> User:
    with room.sessions() as session:
        user = people.identify(session, bearer.credentials, Purpose.API) if bearer else None
    if user is None:
        problem = "This API token is not valid." if bearer else "The API token is missing."
        detail = f"{problem} Send the header `Authorization: Bearer TOKEN`."
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
    return user


Caller = Annotated[User, Depends(_token_holder)]


def csrf_token(request: Request) -> str:
    """Only a page that was served to this session can know it."""
    secret = request.cookies.get(SESSION_COOKIE, "")
    return hmac.new(secret.encode(), b"csrf", hashlib.sha256).hexdigest()


async def _check_form(request: Request) -> None:
    if request.method == "POST":
        sent = str((await request.form()).get("csrf"))
        if not hmac.compare_digest(sent.encode(errors="replace"), csrf_token(request).encode()):
            raise HTTPException(403, "This form has expired. Go back, reload it and try again.")


def _session_holder(request: Request, room: Room) -> User:
    with room.sessions() as session:
        user = people.identify(session, request.cookies.get(SESSION_COOKIE, ""), Purpose.SESSION)
    if user is None:
        raise HTTPException(401, "You are not signed in.")
    request.state.user = user
    return user


async def _visitor(request: Request, user: Annotated[User, Depends(_session_holder)]) -> User:
    await _check_form(request)
    return user


Visitor = Annotated[User, Depends(_visitor)]
