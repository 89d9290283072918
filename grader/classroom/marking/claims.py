"""Handing out the next submission. A claim keeps it from other markers for a while."""

from datetime import timedelta

from sqlalchemy import ColumnElement, and_, case, select, update
from sqlalchemy.orm import Session

from grader.classroom.access.viewer import Viewer
from grader.classroom.marking.entries import MarkState, counting_on, entries, present_staff
from grader.classroom.marking.locking import locked
from grader.classroom.storage.tables import STAFF, Share, Standing, Submission, User, now
from grader.course.model import Module
from grader.errors import ConflictError

CLAIM_LASTS = timedelta(minutes=30)


def live_claims(db: Session, module_id: str) -> dict[str, User]:
    """Who is at each submission. A claim is on its students, so it follows them to newer work."""
    query = (
        select(Standing.counted_id, User)
        .select_from(Share)
        .join(Standing, and_(Standing.user_id == Share.user_id, Standing.module == Share.module))
        .join(User, User.id == Share.claimed_by)
        .where(Share.module == module_id, Share.claimed_until > now(), User.role.in_(STAFF))
    )
    return {key: user for key, user in db.execute(query) if key}


def take_next(staff: Viewer, module: Module, after: str = "") -> str | None:
    """From one's own share, then from nobody's, then from the others'. None if nothing is free.

    `after` is a submission to pass over. The order goes on from it, so that several can be.
    """
    db, me = staff.db, staff.user.id
    locked(db, module.id)
    claims = live_claims(db, module.id)
    held = [key for key, user in claims.items() if user.id == me]
    each = entries(module.id, list(present_staff(db))).c
    query = select(each.id).where(
        each.state != MarkState.MARKED.value, each.id.not_in([after, *claims.keys() - held])
    )
    query = query.order_by(
        case((each.marker_id == me, 0), (each.marker_id.is_(None), 1), else_=2),
        each.id.not_in(held),
        each.state == MarkState.FLAGGED.value,
        each.id < after,
        each.id,
    )
    found: str | None = db.scalar(query.limit(1))
    _move_claim(staff, module.id, found)
    return found


def claim(staff: Viewer, submission: Submission) -> None:
    """Take or renew the claim on a submission that one has chosen oneself."""
    locked(staff.db, submission.module)
    holder = live_claims(staff.db, submission.module).get(submission.id)
    if holder and holder.id != staff.user.id:
        raise ConflictError(f"{holder.shown_name} is marking this submission.")
    _move_claim(staff, submission.module, submission.id)


def release(db: Session, module_id: str, which: ColumnElement[bool]) -> None:
    claimed = update(Share).filter_by(module=module_id).where(Share.claimed_until.is_not(None))
    db.execute(claimed.where(which).values(claimed_by=None, claimed_until=None))


def shares_of(db: Session, module_id: str, user_ids: list[int]) -> list[Share]:
    """Those that are missing are made."""
    query = select(Share).filter_by(module=module_id).where(Share.user_id.in_(user_ids))
    stored = {share.user_id: share for share in db.scalars(query)}
    shares = [stored.get(key) or Share(user_id=key, module=module_id) for key in user_ids]
    db.add_all(shares)
    return shares


def _move_claim(staff: Viewer, module_id: str, submission_id: str | None) -> None:
    release(staff.db, module_id, Share.claimed_by == staff.user.id)
    students = list(staff.db.scalars(counting_on(submission_id))) if submission_id else []
    for share in shares_of(staff.db, module_id, students):
        share.claimed_by, share.claimed_until = staff.user.id, now() + CLAIM_LASTS
    staff.db.commit()
