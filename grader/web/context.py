"""What a route can ask for: the service, a database session, and who is calling in which course."""

import hashlib
import hmac
import sys
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from fastapi import Depends, HTTPException, Path, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy.orm import Session

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts import credentials, users
from grader.classroom.accounts.entering import enter, is_staff_anywhere
from grader.classroom.conversations import news
from grader.classroom.marking.entries import count_flagged
from grader.classroom.service import Classroom, Service
from grader.classroom.storage.tables import Account, Purpose, Role, Submission, User
from grader.classroom.storage.turns import Turn
from grader.classroom.terms.archiving import refuse_if_archived
from grader.course.model import Course, Module
from grader.errors import ForbiddenError, NoVersionError
from grader.submission.uploads import MAX_FILES
from grader.web.archived import is_open_in_an_archive

SESSION_COOKIE = "grader_session"

FORM_LIMITS: Any = {
    "max_files": MAX_FILES,
    "max_fields": 1000,
    "max_part_size": sys.maxsize,  # The limit on a whole body is enough.
}

RowId = Annotated[int, Path(ge=1, lt=2**31)]
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


@dataclass(frozen=True)
class Place:
    """What frames a course's page. It holds no row, since error pages outlive the session."""

    course: Course
    title: str
    term: str
    zone: ZoneInfo
    role: Role
    archived: bool

    @classmethod
    def of(cls, me: Viewer) -> Self:
        about = me.course, me.title, me.offering.term, me.zone, me.user.role
        return cls(*about, me.offering.archived)


def is_api(request: Request) -> bool:
    return request.url.path.startswith(("/api/", "/metrics", "/readyz"))


def is_background(request: Request) -> bool:
    """Whether `site.js` asks, or a browser that fetches ahead. Nobody is reading the answer."""
    return "x-background" in request.headers or "sec-purpose" in request.headers


def address_of(request: Request) -> str:
    return request.client.host[:100] if request.client else ""


def slug_of(request: Request) -> str | None:
    """The course that the path names."""
    return request.scope.get("course")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


async def _turn(service: TheService, request: Request) -> AsyncIterator[Turn]:
    # Each route commits its own writes, so that no lock is held while a thread is waited for.
    async with Turn(request.state.turns, service.sessions()) as turn:
        yield turn


# With this scope, a turn ends before the answer is sent, however slowly the client reads.
MyTurn = Annotated[Turn, Depends(_turn, scope="function")]


async def _database(turn: MyTurn) -> Session:
    return turn.db


Db = Annotated[Session, Depends(_database)]
"""It sees every course, unless the route also asks for `Me`."""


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


def _identify(request: Request, db: Session, bearer: Bearer) -> tuple[Account, bool]:
    """The account, and whether it is of staff. The API takes only tokens."""
    if bearer:
        found = credentials.find(db, bearer.credentials, Purpose.API)
    elif is_api(request):
        found = None
    else:
        found = credentials.find(db, request.cookies.get(SESSION_COOKIE, ""), Purpose.SESSION)
    if found is None:
        problem = "This API token is not valid." if bearer else "The API token is missing."
        detail = f"{problem} Send the header `Authorization: Bearer TOKEN`."
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
    request.state.is_signed_in = True
    return found.account, is_staff_anywhere(db, found.account)


async def _caller(
    request: Request,
    bearer: Bearer,
    # This comes before the turn, so that no turn is held while a form is parsed.
    form_is_ours: Annotated[bool, Depends(_form_is_ours)],
    turn: MyTurn,
) -> Account:
    account, is_staff = await run_in_threadpool(_identify, request, turn.db, bearer)
    if not form_is_ours:
        raise ForbiddenError("This form has expired. Go back, reload it and try again.")
    if not is_staff and await turn.claim_share(account.id):
        # The token may have been revoked during the wait.
        account, _ = await run_in_threadpool(_identify, request, turn.db, bearer)
    return account


Caller = Annotated[Account, Depends(_caller)]
"""For a route that belongs to no course."""


def _early_viewer(request: Request, service: TheService, db: Db, account: Caller) -> Viewer:
    """From here on, the session sees only the course of the path."""
    user = enter(db, account, slug_of(request))
    me = service.classroom(user.course_id).early_viewer(db, user)
    request.state.user, request.state.is_staff = user, user.is_staff
    if me.course.version:
        request.state.place, request.state.viewer = Place.of(me), me
        if not is_api(request):
            request.state.news = news.count(me)
            request.state.count_flagged = partial(count_flagged, db)
    if request.method not in ("GET", "HEAD") and not is_open_in_an_archive(request.scope["path"]):
        refuse_if_archived(db)
    return me


def viewer_for(request: Request, service: TheService, db: Db, account: Caller) -> Viewer:
    if not (me := _early_viewer(request, service, db, account)).course.version:
        raise NoVersionError
    return me


Me = Annotated[Viewer, Depends(viewer_for)]


async def _classroom(service: TheService, me: Me) -> Classroom:
    return service.classroom(me.user.course_id)


TheClassroom = Annotated[Classroom, Depends(_classroom)]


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


async def _early_staff(me: Annotated[Viewer, Depends(_early_viewer)]) -> Viewer:
    return await _staff(me)


async def _early_instructor(me: Annotated[Viewer, Depends(_early_viewer)]) -> Viewer:
    return await _instructor(me)


# These two also reach a course whose first files have not been accepted.
EarlyStaff = Annotated[Viewer, Depends(_early_staff)]
EarlyInstructor = Annotated[Viewer, Depends(_early_instructor)]


def _module(module: str, me: Me) -> Module:
    return me.module(module)


def _submission(submission_id: str, me: Me) -> Submission:
    return me.submission(submission_id)


def _person(user_id: RowId, staff: Staff) -> User:
    return users.get_user(staff.db, user_id)


NamedModule = Annotated[Module, Depends(_module)]
NamedSubmission = Annotated[Submission, Depends(_submission)]
NamedPerson = Annotated[User, Depends(_person)]
