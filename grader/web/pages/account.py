"""Pages for signing in, and for one's own account."""

import contextlib
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.responses import RedirectResponse
from sqlalchemy.orm import Session

from grader.classroom.accounts import (
    credentials,
    guessing,
    identities,
    links,
    passwords,
    users,
    ways_in,
)
from grader.classroom.storage.tables import Account, Offering, Purpose
from grader.errors import ForbiddenError, NotFoundError, NoVersionError, TooSoonError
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
from grader.web.pages.sessions import (
    MARKS,
    begin_session,
    end_session,
    from_our_page,
    recall,
    signed_in,
)
from grader.web.rendering import redirect, render, url_for

router = APIRouter()

Typed = Annotated[str, Form()]


@router.get("/sign-in")
def sign_in_form(request: Request, then: str = "") -> Response:
    return sign_in_page(request, then)


@router.post("/sign-in", dependencies=[Depends(from_our_page), Depends(may_hash)])
def sign_in(
    request: Request, db: Db, email: Typed = "", password: Typed = "", then: Typed = ""
) -> Response:
    claimed = users.find_account(db, email)
    source = guessing.source_of(claimed, address_of(request), recall(request, MARKS))
    db.commit()
    try:
        account = passwords.authenticate(db, email, password, source)
    except TooSoonError as error:
        other_ways = " A link, or a browser in which you have signed in before, needs no wait."
        page = sign_in_page(
            request, then, 429, f"{error}{other_ways * (source.kind == 'address')}", email
        )
        page.headers["Retry-After"] = f"{error.seconds:.0f}"
        return page
    if account:
        return begin_session(request, db, account, then)
    return sign_in_page(
        request, then, 400, "The email address or the password is not right.", email
    )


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
    ways_in.need_passwords(db)
    try:
        account = links.use(db, secret, password)
    except ForbiddenError as error:
        return _welcome_page(request, db, secret, str(error))
    return begin_session(request, db, account)


@router.post("/welcome/{secret}/join")
def join_course(request: Request, caller: Caller, db: Db, secret: str) -> Response:
    course = db.get_one(Offering, links.join_by_session(db, secret, caller).issued_in)
    db.commit()
    return RedirectResponse(request.app.state.url_for.in_course(course.slug, "course_map"), 303)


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


@router.post("/account/identities/{identity_id}/remove")
def remove_identity(request: Request, caller: Caller, db: Db, identity_id: RowId) -> Response:
    identities.remove(db, caller, identity_id)
    db.commit()
    return redirect(request, "account", "?done=revoked")


@router.post("/account/password", dependencies=[Depends(api.may_hash_own)])
def change_password(
    request: Request, caller: Caller, db: Db, new: Annotated[api.NewPassword, Form()]
) -> Response:
    api.change_password(caller, db, new)
    return begin_session(request, db, caller, url_for(request, "account") + "?done=saved")


def sign_in_page(
    request: Request, then: str, status: int = 200, complaint: str = "", email: str = ""
) -> Response:
    typed = {"then": then, "email": email, "complaint": complaint}
    return render(
        request, "sign_in.html", status, settings=request.app.state.service.settings, **typed
    )


def _welcome_page(request: Request, db: Session, secret: str, complaint: str = "") -> Response:
    if (link := credentials.find(db, secret, Purpose.PASSWORD)) is None:
        raise NotFoundError(links.SPENT)
    # A name that another course has given them is not for this link's maker to read.
    theirs = users.enrolments(db, link.account)
    user = next((user for user, course in theirs if link.issued_in in (None, course.id)), None)
    has_passwords = ways_in.has_passwords(db)
    return render(
        request,
        "welcome.html",
        400 if complaint else 200,
        name=user.shown_name if user else link.account.email,
        email=link.account.email,
        secret=secret,
        settings=request.app.state.service.settings,
        sets_password=has_passwords and links.sets_a_password(db, link.issued_by, link.account),
        has_password=has_passwords and bool(link.account.password_hash),
        proves_address=ways_in.holds(db, ways_in.proves_address(db), link.account),
        joins_by_session=links.can_join_by_session(db, link),
        is_theirs=signed_in(request, db) is link.account,
        complaint=complaint,
        min_chars=passwords.MIN_CHARS,
    )


def _account_page(request: Request, db: Session, caller: Account, token: str = "") -> Response:
    # Then it has no course's frame.
    with contextlib.suppress(NotFoundError, ForbiddenError, NoVersionError):
        viewer_for(request, request.app.state.service, db, caller)
    settings, theirs = request.app.state.service.settings, identities.of_account(db, caller)
    return render(
        request,
        "account.html",
        account=api.get_account(caller, db, request),
        has_password=bool(caller.password_hash),
        token=token,
        settings=settings,
        identities=[(each, identities.system_of(db, settings, each.issuer)) for each in theirs],
        min_chars=passwords.MIN_CHARS,
    )
