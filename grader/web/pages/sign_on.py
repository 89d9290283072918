"""Signing in through the school's provider, and joining an identity to one's account."""

from dataclasses import asdict
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, handshakes, identities, users
from grader.classroom.accounts.identities import Claim
from grader.errors import ConflictError, NotFoundError
from grader.web.context import Caller, Db, TheService, address_of
from grader.web.pages import sessions
from grader.web.pages.sessions import JOINING
from grader.web.rendering import redirect, render

router = APIRouter()

# They may have to wait for a link by mail.
_TIME_TO_JOIN = timedelta(hours=1)
_NOTHING_TO_JOIN = "Nothing waits to be joined in this browser. Begin again where you came from."


def ask_to_join(request: Request, db: Session, claim: Claim, then: str, reason: str) -> Response:
    """Have the owner of the claim's address sign in and confirm, and go on to `then`. Commits."""
    facts = {"claim": asdict(claim), "then": then, "reason": str(reason)}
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
    return render(
        request,
        "join.html",
        claim=claim,
        system=identities.system_of(db, service.settings, claim.issuer),
        reason=facts["reason"],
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
    if shown != credentials.digest_of(secret) or not account or account.email != claim.email:
        raise ConflictError("Nothing was joined: that page is out of date. Go back and reload it.")
    identities.join(db, claim, account)
    identities.arrive(db, claim, account)
    sessions.end_session(request, db)
    return sessions.begin_session(request, db, account, facts["then"])
