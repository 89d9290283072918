"""Posts grades to the outbox, for the modules that fill a column in a learning system."""

from collections.abc import Collection

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from grader.classroom.storage import outbox
from grader.classroom.storage.tables import (
    Delivery,
    DeliveryState,
    GradeColumn,
    Message,
    Sending,
    Standing,
    User,
)

_LINKED = select(GradeColumn.module).where(GradeColumn.sending != Sending.NONE)
_IS_LINKED = _LINKED.filter_by(module=bindparam("module")).limit(1)
_IS_A_GRADE = Delivery.message == Message.GRADE


def post(db: Session, module_id: str, user_ids: Collection[int], and_held: bool = False) -> None:
    """`and_held`: something has changed that may let the module's grades be shown."""
    if (user_ids or and_held) and db.scalar(_IS_LINKED, {"module": module_id}):
        # One that is being looked at may be about to be held.
        unsent = select(Delivery.user_id).where(_IS_A_GRADE, Delivery.subject == module_id)
        unsent = unsent.where(Delivery.state.in_((DeliveryState.HELD, DeliveryState.WAITING)))
        held = db.scalars(unsent).all() if and_held else ()
        outbox.post(db, Message.GRADE, {*user_ids, *held}, module_id)


def post_module(db: Session, module_id: str) -> None:
    graded = select(Standing.user_id).where(
        Standing.module == module_id, Standing.grade.is_not(None)
    )
    post(db, module_id, db.scalars(graded).all(), and_held=True)


def linked_modules(db: Session) -> list[str]:
    return sorted(set(db.scalars(_LINKED)))


def post_held(db: Session) -> None:
    for module_id in linked_modules(db):
        post(db, module_id, (), and_held=True)


def post_all_of(db: Session, user: User, afresh: bool = False) -> None:
    """`afresh`: the platform may have forgotten what it was sent."""
    theirs = select(Standing.module).where(Standing.user_id == user.id, Standing.grade.is_not(None))
    # One that was taken back while they were dropped is still to be cleared.
    sent = select(Delivery.subject).where(_IS_A_GRADE, Delivery.user_id == user.id)
    for module_id in (module_ids := sorted({*db.scalars(theirs), *db.scalars(sent)})):
        post(db, module_id, [user.id])
    if afresh:
        which = (Delivery.user_id == user.id) & Delivery.subject.in_(module_ids)
        outbox.send_again(db, _IS_A_GRADE & which)


def post_over(db: Session, module_id: str, former: str) -> None:
    """A column has another module's grades. Those who have none on this one get theirs cleared."""
    may_have_gone = Delivery.sent_at.is_not(None) | Delivery.is_in_doubt
    theirs = select(Delivery.user_id).where(_IS_A_GRADE, Delivery.subject == former, may_have_gone)
    post(db, module_id, user_ids := db.scalars(theirs).all())
    which = (Delivery.subject == module_id) & Delivery.user_id.in_(user_ids)
    outbox.send_again(db, _IS_A_GRADE & which)


def forget_unlinked(db: Session, course_id: int) -> None:
    """After columns have gone."""
    linked = _LINKED.filter_by(course_id=course_id)
    grades = delete(Delivery).where(Delivery.course_id == course_id, _IS_A_GRADE)
    db.execute(grades.where(Delivery.subject.not_in(linked)))
