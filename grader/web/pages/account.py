"""Pages for signing in, and for one's own account."""

import re
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, passwords
from grader.classroom.storage.tables import Purpose, User
from grader.errors import ForbiddenError, NotFoundError
from grader.web.api import account as api
from grader.web.context import SESSION_COOKIE, Db, Me, RowId, TheClassroom, address_of, may_hash
from grader.web.rendering import redirect, render, url_for

router = APIRouter()

Typed = Annotated[str, Form()]

_SPENT = "This link has been used or has expired. Ask the course's staff for a new one."


async def _from_our_page(request: Request, classroom: TheClassroom) -> None:
    """With no session to tie a token to, the browser's headers tell where a form came from."""
    ours = str(request.base_url).rstrip("/")
    origin = request.headers.get("Origin", ours)
    # Without a public URL, a proxy that ends TLS may have left us unaware of the scheme.
    is_ours = origin == ours or (
        not classroom.settings.public_url and origin.partition("://")[2] == request.url.netloc
    )
    if request.headers.get("Sec-Fetch-Site", "same-origin" if is_ours else "") != "same-origin":
        raise ForbiddenError("Sign in from this site's own page.")


@router.get("/sign-in")
def sign_in_form(request: Request, then: str = "/") -> Response:
    return render(request, "sign_in.html", then=then, email="", complaint="")


@router.post("/sign-in", dependencies=[Depends(_from_our_page), Depends(may_hash)])
def sign_in(
    request: Request, db: Db, email: Typed = "", password: Typed = "", then: Typed = "/"
) -> Response:
    if user := passwords.authenticate(db, email, password, address_of(request)):
        return _begin_session(request, db, user, then)
    complaint = "The email address or the password is not right."
    return render(request, "sign_in.html", 400, then=then, email=email, complaint=complaint)


@router.post("/sign-out")
def sign_out(request: Request, me: Me) -> Response:
    credentials.redeem(me.db, request.cookies.get(SESSION_COOKIE, ""), Purpose.SESSION)
    me.db.commit()
    response = redirect(request, "sign_in_form")
    response.delete_cookie(SESSION_COOKIE)
    return response


@router.get("/enter/{secret}")
def enter(request: Request, db: Db, secret: str) -> Response:
    if user := credentials.redeem(db, secret, Purpose.SIGN_IN):
        return _begin_session(request, db, user)
    raise NotFoundError(_SPENT)


@router.get("/welcome/{secret}")
def welcome_form(request: Request, db: Db, secret: str) -> Response:
    """Opening a link does not use it up, since mail scanners open links too."""
    if user := credentials.identify(db, secret, Purpose.PASSWORD):
        return render(request, "welcome.html", invited=user, min_chars=passwords.MIN_CHARS)
    raise NotFoundError(_SPENT)


@router.post("/welcome/{secret}", dependencies=[Depends(_from_our_page), Depends(may_hash)])
def welcome(request: Request, db: Db, secret: str, password: Typed = "") -> Response:
    passwords.check_new(password)
    user = credentials.redeem(db, secret, Purpose.PASSWORD)
    if user is None:
        raise NotFoundError(_SPENT)
    passwords.change(db, user, password)
    return _begin_session(request, db, user)


@router.get("/account")
def account(request: Request, me: Me) -> Response:
    return _account_page(request, me)


@router.post("/account/tokens")
def make_token(request: Request, me: Me, new: Annotated[api.NewToken, Form()]) -> Response:
    return _account_page(request, me, api.make_token(me, new).secret)


@router.post("/account/access/{access_id}/revoke")
def revoke(request: Request, me: Me, access_id: RowId) -> Response:
    api.revoke(me, access_id)
    return redirect(request, "account", "?done=revoked")


@router.post("/account/password", dependencies=[Depends(api.may_hash_own)])
def change_password(request: Request, me: Me, new: Annotated[api.NewPassword, Form()]) -> Response:
    api.change_password(me, request, new)
    return _begin_session(request, me.db, me.user, url_for(request, "account") + "?done=saved")


def _account_page(request: Request, me: Me, token: str = "") -> Response:
    account = api.get_account(me)
    return render(
        request, "account.html", account=account, token=token, min_chars=passwords.MIN_CHARS
    )


def _begin_session(request: Request, db: Session, user: User, then: str = "") -> Response:
    secret = credentials.issue(db, user, Purpose.SESSION, f"from {address_of(request)}")
    db.commit()
    is_local = re.fullmatch(r"/(?![/\\])[!-~]*", then)
    response = RedirectResponse(then, 303) if is_local else redirect(request, "course_map")
    response.set_cookie(
        SESSION_COOKIE,
        secret,
        max_age=int(credentials.LIFETIMES[Purpose.SESSION].total_seconds()),
        httponly=True,
        secure=request.url.scheme == "https",
    )
    return response
