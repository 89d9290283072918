"""Beginning a browser's session, by whichever way it has signed in."""

import re
from datetime import timedelta

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, guessing, handshakes
from grader.classroom.storage.tables import Account, Purpose
from grader.errors import ForbiddenError
from grader.web.context import SESSION_COOKIE, TheService, address_of
from grader.web.rendering import redirect, site_url

JOINING = "joining"
"""The handshake, and its cookie, of an identity that waits for its account's owner to sign in."""
MARKS = "known"
"""The cookie that tells a browser which has signed in before from a guesser's."""


async def from_our_page(request: Request, service: TheService) -> None:
    """With no session to tie a token to, the browser's headers tell where a form came from."""
    ours = site_url(request)
    origin = request.headers.get("Origin", ours)
    # Without a public URL, a proxy that ends TLS may have left us unaware of the scheme.
    is_ours = origin == ours or (
        not service.settings.public_url and origin.partition("://")[2] == request.url.netloc
    )
    if request.headers.get("Sec-Fetch-Site", "same-origin" if is_ours else "") != "same-origin":
        raise ForbiddenError("Sign in from this site's own page.")


def begin_session(request: Request, db: Session, account: Account, then: str = "") -> Response:
    """Commits, and goes on to `then` if that is a path of this site."""
    secret = credentials.issue(db, account, Purpose.SESSION, f"from {address_of(request)}")
    if re.fullmatch(r"/(?![/\\])[!-~]*", then):
        response = RedirectResponse(then, 303)
    elif handshakes.find(db, JOINING, recall(request, JOINING)):
        response = redirect(request, "join_form")
    else:
        response = redirect(request, "course_map")
    db.commit()
    _set_cookie(request, response, SESSION_COOKIE, secret, credentials.LIFETIMES[Purpose.SESSION])
    if marks := guessing.marked(recall(request, MARKS), account):
        remember(request, response, MARKS, marks, guessing.MARK_LIFETIME)
    return response


def signed_in(request: Request, db: Session) -> Account | None:
    """For a page that anyone may open."""
    session = credentials.find(db, request.cookies.get(SESSION_COOKIE, ""), Purpose.SESSION)
    return session.account if session else None


def end_session(request: Request, db: Session) -> None:
    credentials.redeem(db, request.cookies.get(SESSION_COOKIE, ""), Purpose.SESSION)


def remember(
    request: Request, response: Response, what: str, value: str, lifetime: timedelta
) -> None:
    _set_cookie(request, response, _cookie_for(request, what), value, lifetime)


def recall(request: Request, what: str) -> str:
    return request.cookies.get(_cookie_for(request, what), "")


def _cookie_for(request: Request, what: str) -> str:
    # With this prefix, no other site of the school's domain can set it.
    return "__Host-" * (request.url.scheme == "https") + f"grader_{what}"


def _set_cookie(
    request: Request, response: Response, name: str, value: str, lifetime: timedelta
) -> None:
    seconds, is_secure = int(lifetime.total_seconds()), request.url.scheme == "https"
    response.set_cookie(name, value, max_age=seconds, httponly=True, secure=is_secure)
