"""What has become of a course's mail. Resets are nobody's business there."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from sqlalchemy import ColumnElement, case, func, select
from sqlalchemy.orm import contains_eager

from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.invitations import check_sends_mail
from grader.classroom.accounts.searching import has_word
from grader.classroom.fields import PAGE_SIZE, Input, Line, PageNumber
from grader.classroom.storage import outbox
from grader.classroom.storage.tables import Delivery, DeliveryState, Message, Role, User

_HAS_TROUBLE = (Delivery.problem != "") & (Delivery.state != DeliveryState.SENT)


class MailFilter(Input):
    q: Line = ""
    """Words of a name, an address or a student id."""
    state: DeliveryState | None = None
    page: PageNumber = 1


@dataclass(frozen=True)
class Mail:
    user_id: int
    email: str
    name: str
    kind: Message
    subject: str
    """The module of marks, or the submission of an answer."""
    state: DeliveryState
    problem: str
    posted_at: datetime
    next_try_at: datetime | None
    sent_at: datetime | None
    sent_to: str
    """These two are of the last such mail that the mail server took."""

    @classmethod
    def of(cls, row: Delivery) -> Self:
        about = row.user_id, row.user.email, row.user.name, row.message, row.subject
        times = row.posted_at, row.due_at, row.sent_at
        return cls(*about, row.state, row.problem, *times, row.receipt)


@dataclass(frozen=True)
class Mails:
    items: list[Mail]
    """Those with a problem come first, and then the newest."""
    next_page: int | None
    counts: dict[DeliveryState, int]
    with_problems: int


def mails(staff: Actor, only: MailFilter) -> Mails:
    db, seen = staff.db, _seen_by(staff)
    query = select(Delivery).join(User).options(contains_eager(Delivery.user))
    query = query.where(seen, *map(has_word, only.q.split()))
    if only.state:
        query = query.where(Delivery.state == only.state)
    query = query.order_by(case((_HAS_TROUBLE, 0), else_=1), Delivery.posted_at.desc(), User.email)
    rows = db.scalars(query.limit(PAGE_SIZE + 1).offset((only.page - 1) * PAGE_SIZE)).all()
    counted = select(Delivery.state, func.count()).where(seen).group_by(Delivery.state)
    return Mails(
        [Mail.of(row) for row in rows[:PAGE_SIZE]],
        only.page + 1 if len(rows) > PAGE_SIZE else None,
        dict.fromkeys(DeliveryState, 0) | dict(db.execute(counted).all()),
        count_problems(staff),
    )


def count_problems(staff: Actor) -> int:
    troubled = select(func.count(Delivery.id)).where(_seen_by(staff), _HAS_TROUBLE)
    return staff.db.scalars(troubled).one()


def try_again(staff: Actor) -> int:
    """All that has failed, or waits after a failure. Returns how many they are."""
    check_sends_mail(staff.db)
    how_many = outbox.send_again(staff.db, _seen_by(staff) & _HAS_TROUBLE)
    staff.record(f"had {how_many} mails tried again")
    return how_many


def _seen_by(staff: Actor) -> ColumnElement[bool]:
    """Who is mailed of marks or an answer would tell a TA whose work they marked anonymously."""
    news = [Message.MARKS, Message.ANSWER] if staff.user.role == Role.INSTRUCTOR else []
    return Delivery.message.in_([Message.INVITATION, *news])
