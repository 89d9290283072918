"""What a regrade has done to each student."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import select

from grader.classroom.accounts.actor import Actor
from grader.classroom.storage.tables import Regrade, RegradeEffect, Role, User
from grader.grading.report import Status


@dataclass(frozen=True)
class RegradedSubmission:
    submission_id: str
    old_score: float | None
    new_score: float | None
    old_status: Status | None
    new_status: Status | None


@dataclass(frozen=True)
class RegradedStudent:
    user_id: int
    name: str
    email: str
    old_grade: float | None
    new_grade: float | None
    submissions: list[RegradedSubmission]
    """Those whose status or score changed, or that changed the grade in another way."""


def regraded_students(
    staff: Actor, regrade: Regrade, limit: int, offset: int
) -> list[RegradedStudent]:
    effects = select(RegradeEffect).filter_by(regrade_id=regrade.id)
    is_affected = effects.filter_by(user_id=User.id).exists()
    query = select(User).where(User.role == Role.STUDENT, is_affected)
    users = staff.db.scalars(
        query.order_by(User.name, User.email).limit(limit).offset(offset)
    ).all()
    theirs = defaultdict[int, list[RegradeEffect]](list)
    for effect in staff.db.scalars(effects.where(RegradeEffect.user_id.in_([u.id for u in users]))):
        theirs[effect.user_id].append(effect)
    return [_row(user, theirs[user.id]) for user in users if theirs[user.id]]


def _row(user: User, effects: list[RegradeEffect]) -> RegradedStudent:
    effects.sort(key=lambda effect: effect.position)
    submissions = [
        RegradedSubmission(e.submission_id, e.old_score, e.new_score, e.old_status, e.new_status)
        for e in effects
    ]
    before, after = effects[0].old_grade, effects[-1].new_grade
    return RegradedStudent(user.id, user.name, user.email, before, after, submissions)
