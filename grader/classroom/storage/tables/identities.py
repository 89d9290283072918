"""Who people are elsewhere, and the exchanges by which they prove it."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.classroom.storage.tables.base import NEW_IDS_ONLY, Table, now
from grader.classroom.storage.tables.people import Account


class Identity(Table):
    """A way into an account: a sign-on provider's user, or a learning system's."""

    __tablename__ = "identities"
    __table_args__ = (UniqueConstraint("issuer", "subject"), NEW_IDS_ONLY)

    id: Mapped[int] = mapped_column(primary_key=True)
    account_id: Mapped[int] = mapped_column(ForeignKey("accounts.id"), index=True)
    issuer: Mapped[str] = mapped_column(String(800))
    subject: Mapped[str] = mapped_column(String(255))
    proven_email: Mapped[str] = mapped_column(String(254), default="")
    """The account's address, if an issuer that is trusted for it has said that it is theirs."""
    issued_by: Mapped[int | None]
    """As of a token: who vouched for the account when this was joined to it."""
    created_at: Mapped[datetime] = mapped_column(default=now)

    account: Mapped[Account] = relationship(lazy="joined")


class Handshake(Table):
    """What must be remembered while a browser is away at another site. It is used once."""

    __tablename__ = "handshakes"

    digest: Mapped[str] = mapped_column(String(64), primary_key=True)
    kind: Mapped[str] = mapped_column(String(30))
    facts: Mapped[dict[str, Any]] = mapped_column(JSON)
    address: Mapped[str] = mapped_column(String(100), index=True)
    expires_at: Mapped[datetime] = mapped_column(index=True)
