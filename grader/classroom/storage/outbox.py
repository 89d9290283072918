"""The outbox: grades and mail that wait to be sent, written in the transaction that calls for them.

A person has one row for each thing, however often it is posted, and one courier has it at a time.
Since its words are read when it is sent, an older grade never follows a newer one.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from sqlalchemy import ColumnElement, Select, delete, select, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from grader.classroom.storage.scope import course_id_of, settings_of
from grader.classroom.storage.tables import MAIL, Delivery, DeliveryState, Message, now
from grader.text import clean

FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=2), timedelta(minutes=10)
_MAX_PROBLEM_CHARS = 500


@dataclass(frozen=True)
class Claim:
    id: int
    course_id: int
    user_id: int
    message: Message
    subject: str
    posted_at: datetime
    posts: int
    tries: int
    """Those that have failed since it was posted."""
    sent_at: datetime | None
    receipt: str
    is_in_doubt: bool


@dataclass(frozen=True)
class Outcome:
    state: DeliveryState | None
    """None if there is nothing to send after all."""
    problem: str = ""
    again_at: datetime | None = None
    receipt: str | None = None
    is_outage: bool = False

    @classmethod
    def sent(cls, receipt: str) -> Self:
        return cls(DeliveryState.SENT, receipt=receipt)

    @classmethod
    def as_before(cls) -> Self:
        """The other side has it already."""
        return cls(DeliveryState.SENT)

    @classmethod
    def needless(cls) -> Self:
        return cls(None)

    @classmethod
    def held(cls, reason: str, look_again_at: datetime) -> Self:
        return cls(DeliveryState.HELD, reason, look_again_at)

    @classmethod
    def refused(cls, problem: str, again_at: datetime | None = None) -> Self:
        return cls(DeliveryState.FAILED, problem, again_at)

    @classmethod
    def try_again(cls, problem: str, not_before: datetime | None = None) -> Self:
        return cls(DeliveryState.WAITING, problem, not_before)

    @classmethod
    def outage(cls, problem: str, not_before: datetime | None = None) -> Self:
        """The course's other deliveries of this sort wait too, so that each need not time out."""
        return cls(DeliveryState.WAITING, problem, not_before, is_outage=True)


def sends_mail(db: Session) -> bool:
    return settings_of(db).sends_mail


def post(
    db: Session,
    message: Message,
    user_ids: Collection[int],
    subject: str = "",
    due_at: datetime | None = None,
) -> None:
    """The caller commits. Mail is left out on a site that sends none."""
    if not user_ids or (message in MAIL and not sends_mail(db)):
        return
    db.flush()
    afresh = {"posted_at": now(), **_due_now(), "due_at": due_at or now()}
    same = {"course_id": course_id_of(db), "message": message, "subject": subject, **afresh}
    dialect = postgresql if db.get_bind().dialect.name == "postgresql" else sqlite
    upsert = dialect.insert(Delivery).on_conflict_do_update(
        index_elements=["user_id", "message", "subject"],
        set_={**afresh, "posts": Delivery.posts + 1},
    )
    db.connection().execute(upsert, [{"user_id": key, **same} for key in sorted(set(user_ids))])


def send_again(db: Session, which: ColumnElement[bool]) -> int:
    """Even what has been sent. Returns how many they are."""
    afresh = {"posted_at": now(), "posts": Delivery.posts + 1, "is_in_doubt": True, **_due_now()}
    return len(
        db.scalars(update(Delivery).where(which).values(afresh).returning(Delivery.id)).all()
    )


def any_is_due(db: Session, messages: Collection[Message]) -> bool:
    return db.scalar(_due(messages).limit(1)) is not None


def claim(
    db: Session, messages: Collection[Message], courier: str, lease: timedelta
) -> Claim | None:
    """Take the one that has waited longest, of any course. Another courier may be quicker."""
    first = _due(messages).order_by(Delivery.due_at, Delivery.id).limit(1)
    chosen = Delivery.id == first.with_for_update(skip_locked=True).scalar_subquery()
    taking = update(Delivery).where(chosen).values(courier=courier, claimed_until=now() + lease)
    if (row := db.scalar(taking.returning(Delivery))) is None:
        return None
    claimed = Claim(**{name: getattr(row, name) for name in Claim.__annotations__})
    row.is_in_doubt = True
    return claimed


def renew(db: Session, claimed: Collection[int], lease: timedelta) -> None:
    ours = select(Delivery.id).where(Delivery.id.in_(claimed), Delivery.courier != "")
    db.execute(update(Delivery).where(_unlocked(ours)).values(claimed_until=now() + lease))


def settle(db: Session, claimed: Claim, courier: str, outcome: Outcome) -> None:
    """What was posted again meanwhile stays due."""
    facts: dict[str, object] = {"courier": "", "claimed_until": None}
    if outcome.receipt is not None:
        facts |= {"receipt": outcome.receipt, "sent_at": now(), "is_in_doubt": False}
    elif outcome.state in (None, DeliveryState.SENT, DeliveryState.HELD):
        facts["is_in_doubt"] = claimed.is_in_doubt
    ours = (Delivery.id == claimed.id) & (Delivery.courier == courier)
    if (
        posts := db.scalar(update(Delivery).where(ours).values(facts).returning(Delivery.posts))
    ) is None:
        # Our lease ran out, so this may have arrived after what the next courier sent.
        may_have_arrived = outcome.receipt is not None or outcome.state == DeliveryState.WAITING
        if may_have_arrived and claimed.message == Message.GRADE:
            send_again(db, Delivery.id == claimed.id)
    elif posts != claimed.posts:
        db.execute(update(Delivery).filter_by(id=claimed.id).values(is_in_doubt=True))
    elif outcome.state is None:
        db.execute(delete(Delivery).filter_by(id=claimed.id))
    else:
        _note(db, claimed, outcome)


def _note(db: Session, claimed: Claim, outcome: Outcome) -> None:
    problem = clean(outcome.problem[:_MAX_PROBLEM_CHARS])
    facts: dict[str, object] = {"state": outcome.state, "problem": problem}
    facts |= {"due_at": outcome.again_at, "tries": 0}
    which = Delivery.id == claimed.id
    if outcome.state == DeliveryState.WAITING:
        soonest = now() + min(FIRST_PAUSE * 2 ** min(claimed.tries, 20), LONGEST_PAUSE)
        due_at = max(soonest, outcome.again_at or soonest)
        facts |= {"due_at": due_at, "tries": Delivery.tries + 1}
    if outcome.is_outage:
        alike = _due(MAIL if claimed.message in MAIL else [claimed.message])
        alike = alike.filter_by(course_id=claimed.course_id, state=DeliveryState.WAITING)
        db.execute(update(Delivery).where(_unlocked(alike), ~which).values(facts))
        # It goes behind them, in case the fault is its own.
        facts["due_at"] = due_at + timedelta(milliseconds=1)
    db.execute(update(Delivery).where(which).values(facts))


def _due(messages: Collection[Message]) -> Select[int]:
    is_free = Delivery.claimed_until.is_(None) | (Delivery.claimed_until < now())
    due = select(Delivery.id).where(Delivery.due_at <= now(), Delivery.message.in_(messages))
    return due.where(is_free).correlate(None)


def _unlocked(rows: Select[int]) -> ColumnElement[bool]:
    """A courier never waits for a transaction that posts, and so cannot deadlock with it."""
    return Delivery.id.in_(rows.correlate(None).with_for_update(skip_locked=True))


def _due_now() -> dict[str, object]:
    return {"state": DeliveryState.WAITING, "due_at": now(), "tries": 0, "problem": ""}
