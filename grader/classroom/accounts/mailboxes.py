"""Who can be mailed, and the links that only their mailbox sees.

Nobody else could use such a link, so it is as good as the operator's. See `links.py`.
"""

from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, identities
from grader.classroom.storage.tables import Account, Credential, Message, Purpose, now
from grader.settings import Settings

MAX_LINKS = 5
"""Of one kind and course. A mail that had no answer may have arrived, so its link stays."""


def is_made_up(email: str) -> bool:
    _, at, domain = email.rpartition("@")
    return not at or domain.rstrip(".").rpartition(".")[2] in ("invalid", "localhost")


def signs_on(settings: Settings, email: str) -> bool:
    return bool(settings.oidc_issuer) and identities.is_trusted(settings.oidc_domains, email)


def new_link(
    db: Session,
    account: Account,
    message: Message,
    course_id: int | None = None,
    by: int | None = None,
    lifetime: timedelta = credentials.LIFETIMES[Purpose.PASSWORD],
) -> str:
    """Its secret. The caller holds `lock_accounts`. The last few like it go on working."""
    kind = {"account_id": account.id, "label": message, "issued_in": course_id}
    alike = select(Credential.id).filter_by(purpose=Purpose.PASSWORD, **kind)
    older = db.scalars(alike.order_by(Credential.id.desc()).offset(MAX_LINKS - 1)).all()
    db.execute(delete(Credential).where(Credential.id.in_(older)))
    secret, facts = credentials.new_secret(Purpose.PASSWORD)
    db.add(Credential(**facts | kind | {"issued_by": by, "expires_at": now() + lifetime}))
    return secret
