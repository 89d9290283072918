"""Pages for signing in, and for one's own account."""

import contextlib
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, links, passwords, users
from grader.classroom.storage.tables import Account, Purpose
from grader.errors import ForbiddenError, NotFoundError, NoVersionError
from grader.web.api import account as api
from grader.web.context import (
    SESSION_COOKIE,
    Caller,
    Db,
    RowId,
    address_of,
    may_hash,
    viewer_for,
)
from grader.web.pages.sessions import begin_session, end_session, from_our_page
from grader.web.rendering import redirect, render, url_for

router = APIRouter()

Typed = Annotated[str, Form()]


@router.get("/sign-in")
def sign_in_form(request: Request, then: str = "") -> Response:
    return render(request, "sign_in.html", then=then, email="", complaint="")


@router.post("/sign-in", dependencies=[Depends(from_our_page), Depends(may_hash)])
def sign_in(
    request: Request, db: Db, email: Typed = "", password: Typed = "", then: Typed = ""
) -> Response:
    if account := passwords.authenticate(db, email, password, address_of(request)):
        return begin_session(request, db, account, then)
    complaint = "The email address or the password is not right."
    return render(request, "sign_in.html", 400, then=then, email=email, complaint=complaint)


@router.post("/sign-out")
def sign_out(request: Request, account: Caller, db: Db) -> Response:
    end_session(request, db)
    db.commit()
    response = redirect(request, "sign_in_form")
    response.delete_cookie(SESSION_COOKIE)
    return response


@router.get("/enter/{secret}")
def enter(request: Request, db: Db, secret: str) -> Response:
    if link := credentials.redeem(db, secret, Purpose.SIGN_IN):
        return begin_session(request, db, link.account)
    raise NotFoundError(links.SPENT)


@router.get("/welcome/{secret}")
def welcome_form(request: Request, db: Db, secret: str) -> Response:
    """Opening a link does not use it up, since mail scanners open links too."""
    return _welcome_page(request, db, secret)


@router.post("/welcome/{secret}", dependencies=[Depends(from_our_page), Depends(may_hash)])
def welcome(request: Request, db: Db, secret: str, password: Typed = "") -> Response:
    try:
        account = links.use(db, secret, password, address_of(request))
    except ForbiddenError as error:
        return _welcome_page(request, db, secret, str(error))
    return begin_session(request, db, account)


@router.get("/account")
def account(request: Request, caller: Caller, db: Db) -> Response:
    return _account_page(request, db, caller)


@router.post("/account/tokens")
def make_token(
    request: Request, caller: Caller, db: Db, new: Annotated[api.NewToken, Form()]
) -> Response:
    return _account_page(request, db, caller, api.make_token(caller, db, new).secret)


@router.post("/account/access/{access_id}/revoke")
def revoke(request: Request, caller: Caller, db: Db, access_id: RowId) -> Response:
    api.revoke(caller, db, access_id)
    return redirect(request, "account", "?done=revoked")


@router.post("/account/password", dependencies=[Depends(api.may_hash_own)])
def change_password(
    request: Request, caller: Caller, db: Db, new: Annotated[api.NewPassword, Form()]
) -> Response:
    api.change_password(caller, db, request, new)
    return begin_session(request, db, caller, url_for(request, "account") + "?done=saved")


def _welcome_page(request: Request, db: Session, secret: str, complaint: str = "") -> Response:
    if (link := credentials.find(db, secret, Purpose.PASSWORD)) is None:
        raise NotFoundError(links.SPENT)
    # A name that another course has given them is not for this link's maker to read.
    theirs = users.enrolments(db, link.account)
    user = next((user for user, course in theirs if link.issued_in in (None, course.id)), None)
    return render(
        request,
        "welcome.html",
        400 if complaint else 200,
        name=user.shown_name if user else link.account.email,
        email=link.account.email,
        sets_password=links.sets_a_password(db, link.issued_by, link.account),
        has_password=bool(link.account.password_hash),
        complaint=complaint,
        min_chars=passwords.MIN_CHARS,
    )


def _account_page(request: Request, db: Session, caller: Account, token: str = "") -> Response:
    # Then it has no course's frame.
    with contextlib.suppress(NotFoundError, ForbiddenError, NoVersionError):
        viewer_for(request, request.app.state.service, db, caller)
    return render(
        request,
        "account.html",
        account=api.get_account(caller, db, request),
        has_password=bool(caller.password_hash),
        token=token,
        min_chars=passwords.MIN_CHARS,
    )
