"""Holds back a sound version of the course that could publish a hidden test.

A policy hides tests by name. So a test that is renamed, or whose module is, would be visible.
"""

import json

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.courses.stored import latest_offer, proposal, unpacked
from grader.classroom.storage.database import lock
from grader.classroom.storage.tables import Review, StoredCourse, StoredPolicy
from grader.course.model import Course
from grader.errors import ConflictError


def reason_to_hold(db: Session, current: Course, offered: Course) -> str:
    """Empty if each hidden test that the offer lacks has a new one hidden in its place."""
    for policy in db.scalars(select(StoredPolicy).order_by(StoredPolicy.module)):
        hidden = set(json.loads(policy.document).get("hidden_tests", ()))
        before, after = (_tests(course, policy.module) for course in (current, offered))
        gone, new = sorted(hidden & before - after), after - before
        if len(gone) > len(new & hidden):
            reason = f"It lacks {', '.join(gone)}, which the policy of {policy.module} hides."
            if visible := sorted(new - hidden):
                reason += f" It would show {', '.join(visible)}. If that is the same test, hide it."
            elif modules := sorted(offered.modules.keys() - current.modules.keys()):
                reason += f" It would show every test of {', '.join(modules)}."
            return reason
    return ""


def held_course(db: Session) -> Course | None:
    """A version that is held back, or an upload that waits to be published."""
    upload = proposal(db)
    offer = upload if upload and upload.review == Review.PROPOSED else _held_offer(db)
    return unpacked(offer) if offer else None


def look_again(db: Session, current: Course) -> None:
    """Accept the held version if the policies no longer give a reason to hold it."""
    if offer := _held_offer(db):
        offer.problem = reason_to_hold(db, current, unpacked(offer))
        offer.review = Review.HELD if offer.problem else Review.ACCEPTED


def accept(db: Session, version: str) -> None:
    lock(db, "course")
    offer = _held_offer(db)
    if offer is None or offer.version != version:
        raise ConflictError(f"Version {version[:64]} of the course is not being held back.")
    offer.review, offer.problem = Review.ACCEPTED, ""


def _held_offer(db: Session) -> StoredCourse | None:
    offer = latest_offer(db)
    return offer if offer and offer.review == Review.HELD else None


def _tests(course: Course, module_id: str) -> set[str]:
    module = course.modules.get(module_id)
    return {test.name for test in module.tests} if module else set()
