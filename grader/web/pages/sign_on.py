"""Signing in through the school's provider, and joining an identity to one's account."""

import logging
import re
import secrets
from dataclasses import asdict
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, handshakes, identities, users
from grader.classroom.accounts.identities import Claim, MustSignInError
from grader.errors import ConflictError, NotFoundError, ServerError
from grader.integrations import oidc
from grader.web.context import Caller, Db, MyTurn, TheService, address_of, slug_of
from grader.web.pages import sessions
from grader.web.pages.account import sign_in_page
from grader.web.pages.sessions import JOINING
from grader.web.rendering import redirect, render, url_for

router = APIRouter()

_SIGN_ON = "sign-on"
# They may have to wait for a link by mail.
_TIME_TO_JOIN = timedelta(hours=1)
_NOTHING_TO_JOIN = "Nothing waits to be joined in this browser. Begin again where you came from."

_log = logging.getLogger(__name__)


async def _provider(request: Request, service: TheService) -> oidc.Provider:
    state, settings = request.app.state, service.settings
    if not settings.oidc_issuer:
        raise NotFoundError("This server has no sign-on provider.")
    if not hasattr(state, "provider"):
        state.provider = oidc.Provider(settings, settings.public_url + state.url_for("signed_on"))
    provider: oidc.Provider = state.provider
    return provider


TheProvider = Annotated[oidc.Provider, Depends(_provider)]


@router.get("/sign-on")
async def sign_on(
    request: Request, provider: TheProvider, turn: MyTurn, then: str = "", adding: bool = False
) -> Response:
    """`adding`: for the account that is signed in. A link can do no more than lead to the form."""
    then = (then if len(then) <= 2000 else "") or url_for(request, "course_map") * bool(
        slug_of(request)
    )
    try:
        async with turn.given_up():
            found = await provider.discover()
    except ServerError as error:
        return _failed(request, then, error)
    # Sign-ins in several tabs share the cookie.
    browser = sessions.recall(request, _SIGN_ON)
    browser = browser if re.fullmatch("[0-9a-f]{64}", browser) else secrets.token_hex(32)
    ours = oidc.Secrets()
    facts = {"browser": credentials.digest_of(browser), "secrets": asdict(ours)}

    def begin() -> str:
        asked = {"then": then, "adding": adding}
        state = handshakes.begin(turn.db, _SIGN_ON, facts | asked, address_of(request))
        turn.db.commit()
        return state

    state = await run_in_threadpool(begin)
    response = RedirectResponse(provider.sign_in_url(found, state, ours, afresh=adding), 303)
    sessions.remember(request, response, _SIGN_ON, browser, handshakes.LIFETIME)
    return response


@router.get("/sign-on/callback")
async def signed_on(
    request: Request,
    provider: TheProvider,
    turn: MyTurn,
    state: str = "",
    code: str = "",
    error: str = "",
) -> Response:
    def redeem() -> handshakes.Facts | None:
        facts = handshakes.redeem(turn.db, _SIGN_ON, state)
        turn.db.commit()
        return facts

    facts = await run_in_threadpool(redeem)
    if not facts or facts["browser"] != credentials.digest_of(sessions.recall(request, _SIGN_ON)):
        complaint = "That sign-in has expired, was used, or began in another browser. Try again."
        return sign_in_page(request, "", 400, complaint)
    if error or not code:
        # Anyone can write the query, so only a word of it is shown.
        word = f" ({error})" * bool(re.fullmatch("[a-z_]{1,40}", error))
        return sign_in_page(request, facts["then"], 403, f"The provider did not sign you in{word}.")
    try:
        async with turn.given_up():
            claim = await provider.claim_for(code, oidc.Secrets(**facts["secrets"]))
    except ServerError as failure:
        return _failed(request, facts["then"], failure)
    return await run_in_threadpool(_let_in, request, turn.db, claim, facts["then"], facts["adding"])


def _let_in(request: Request, db: Session, claim: Claim, then: str, adding: bool) -> Response:
    if adding:
        return ask_to_join(request, db, claim, url_for(request, "account"), "")
    users.lock_accounts(db)
    try:
        account = identities.account_for(db, claim)
    except MustSignInError as error:
        return ask_to_join(request, db, claim, then, str(error))
    if account is None:
        db.rollback()
        complaint = (
            f"You signed in as {claim.email}, but no course here lists that address. "
            "Ask your course's staff to add it."
            if claim.email
            else "The provider did not give your email address, so no course can be found for you."
        )
        cure = " If you have an account here already, sign in to it and use its Account page."
        return sign_in_page(request, then, 403, complaint + cure)
    identities.arrive(db, claim, account)
    return sessions.begin_session(request, db, account, then)


def _failed(request: Request, then: str, error: ServerError) -> Response:
    _log.warning("sign-on failed", extra={"cause": str(error)})
    advice = "Sign-on is not working. Try again, and if it lasts, tell whoever runs this server:"
    return sign_in_page(request, then, 502, f"{advice} {error}")


def ask_to_join(request: Request, db: Session, claim: Claim, then: str, reason: str) -> Response:
    """Have them sign in to their account and confirm, and go on to `then`. Commits."""
    facts = {"claim": asdict(claim), "then": then, "reason": reason}
    secret = handshakes.begin(db, JOINING, facts, address_of(request), _TIME_TO_JOIN)
    db.commit()
    response = redirect(request, "join_form")
    sessions.remember(request, response, JOINING, secret, _TIME_TO_JOIN)
    return response


@router.get("/sign-on/join")
def join_form(request: Request, service: TheService, db: Db) -> Response:
    secret = sessions.recall(request, JOINING)
    if (facts := handshakes.find(db, JOINING, secret)) is None:
        raise NotFoundError(_NOTHING_TO_JOIN)
    claim, account = Claim(**facts["claim"]), sessions.signed_in(request, db)
    request.state.is_signed_in = account is not None
    return render(
        request,
        "join.html",
        claim=claim,
        system=identities.system_of(db, service.settings, claim.issuer),
        reason=facts["reason"],
        has_passwords=service.settings.passwords,
        signed_in_as=account and account.email,
        shown=credentials.digest_of(secret),
    )


@router.post("/sign-on/join")
def join_identity(
    request: Request,
    caller: Caller,
    db: Db,
    shown: Annotated[str, Form()] = "",
    agreed: Annotated[bool, Form()] = False,
) -> Response:
    users.lock_accounts(db)
    db.expire_all()
    secret = sessions.recall(request, JOINING)
    if (facts := handshakes.redeem(db, JOINING, secret)) is None:
        raise NotFoundError(_NOTHING_TO_JOIN)
    if not agreed:
        db.commit()
        return redirect(request, "courses")
    claim, account = Claim(**facts["claim"]), sessions.signed_in(request, db)
    # Another tab may have put another claim in the place of the one that the form named.
    if shown != credentials.digest_of(secret) or not account:
        raise ConflictError("Nothing was joined: that page is out of date. Go back and reload it.")
    identities.join(db, claim, account)
    identities.arrive(db, claim, account)
    sessions.end_session(request, db)
    return sessions.begin_session(request, db, account, facts["then"])
