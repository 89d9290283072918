"""The steps of a launch, each of which hands the browser a secret that leads to the next.

The platform posts its token from another site, so that request brings none of our cookies. It is
answered by a redirect, which does bring them, and only then is the browser known to be the one that
began. No cookie is ever needed within a frame, or from a third party.
"""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlencode

from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.accounts import handshakes
from grader.classroom.storage.tables import Account, Platform
from grader.errors import NotFoundError, UsageError
from grader.integrations.lti.messages import Launch, Url
from grader.integrations.lti.tokens import RefusedLaunchError

_LOGIN, _ARRIVAL, _SETUP = "lti login", "lti arrival", "lti setup"
_SETUP_LIFETIME = timedelta(hours=1)


class Login(BaseModel):
    iss: Url = ""
    client_id: str = Field("", max_length=255)
    login_hint: str = Field("", max_length=4000)
    lti_message_hint: str = Field("", max_length=8000)


@dataclass(frozen=True)
class Begun:
    platform: Platform
    nonce: str
    cookie: str
    """The name of a cookie that only the browser which began has."""


@dataclass(frozen=True)
class Verified:
    platform: Platform
    launch: Launch


def platform_for(db: Session, login: Login) -> Platform:
    if not (login.iss and login.login_hint):
        raise UsageError("This address is for learning systems. Open the grader from within yours.")
    found = db.scalars(select(Platform).filter_by(issuer=login.iss)).all()
    found = [each for each in found if login.client_id in ("", each.client_id)]
    if len(found) != 1:
        client = f"the client id {login.client_id!r}" if login.client_id else "no client id"
        how_many = "several platforms" if found else "no platform"
        raise NotFoundError(
            f"This server has {how_many} for the issuer {login.iss!r} and {client}."
        )
    return found[0]


def begin(db: Session, login: Login, return_to: str, address: str) -> tuple[str, str]:
    """Where the browser is to go, and the name of its cookie."""
    platform, nonce = platform_for(db, login), secrets.token_urlsafe(32)
    cookie = f"lti_{secrets.token_hex(16)}"
    facts = {"platform": platform.id, "nonce": nonce, "cookie": cookie}
    query = login.model_dump(include={"login_hint", "lti_message_hint"}, exclude_defaults=True) | {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": return_to,
        "state": handshakes.begin(db, _LOGIN, facts, address),
        "nonce": nonce,
    }
    return (
        f"{platform.auth_url}{'&' if '?' in platform.auth_url else '?'}{urlencode(query)}",
        cookie,
    )


def resume(db: Session, state: str) -> Begun:
    """This uses the state up, and so its nonce."""
    facts = handshakes.redeem(db, _LOGIN, state)
    if facts is None or (platform := db.get(Platform, facts["platform"])) is None:
        raise RefusedLaunchError("its state and nonce have been used, or have expired")
    return Begun(platform, facts["nonce"], facts["cookie"])


def keep(db: Session, begun: Begun, launch: Launch, address: str) -> str:
    facts = _facts(Verified(begun.platform, launch)) | {"cookie": begun.cookie}
    secret = handshakes.begin(db, _ARRIVAL, facts, address)
    db.commit()
    return secret


def arrived(db: Session, secret: str) -> tuple[Verified, str]:
    """This uses the secret up, unless the caller rolls back. The browser must have the cookie."""
    if (facts := handshakes.redeem(db, _ARRIVAL, secret)) is None:
        raise RefusedLaunchError("it has been used, or has expired")
    return _verified(db, facts), facts["cookie"]


def keep_for_setup(db: Session, verified: Verified, account: Account) -> str:
    """An instructor's launch, while they link a course or choose modules."""
    facts = _facts(verified) | {"account": account.id}
    return handshakes.begin(db, _SETUP, facts, f"account {account.id}", _SETUP_LIFETIME)


def in_setup(db: Session, secret: str, account: Account) -> Verified:
    facts = handshakes.find(db, _SETUP, secret)
    if facts is None or facts["account"] != account.id:
        raise NotFoundError("This page has expired. Open it again from your learning system.")
    return _verified(db, facts)


def _facts(verified: Verified) -> handshakes.Facts:
    return {"platform": verified.platform.id, "launch": verified.launch.model_dump()}


def _verified(db: Session, facts: handshakes.Facts) -> Verified:
    if (platform := db.get(Platform, facts["platform"])) is None:
        raise RefusedLaunchError("its platform is no longer registered")
    return Verified(platform, Launch.model_validate(facts["launch"]))
