"""Takes a person's code out of the named mistakes, which keep their names where they can."""

from sqlalchemy import delete, select

from grader.classroom.accounts.actor import Actor
from grader.classroom.storage import follow_ups
from grader.classroom.storage.database import lock
from grader.classroom.storage.follow_ups import Urgency
from grader.classroom.storage.tables import (
    FollowUp,
    NamedMistake,
    Specimen,
    Step,
    StoredSignature,
    Submission,
    User,
)


def replace_those_of(staff: Actor, user: User) -> list[str]:
    """Returns what staff should know of it."""
    db, notes = staff.db, []
    signed = select(StoredSignature.module, StoredSignature.key).filter_by(user_id=user.id)
    groups = {(module, key) for module, key in db.execute(signed.distinct())}
    for module_id in sorted({module for module, _ in groups}):
        lock(db, f"mistakes {module_id}")
        for mistake in db.scalars(select(NamedMistake).filter_by(module=module_id)).all():
            theirs = [s for s in mistake.specimens if (module_id, s.signature.key) in groups]
            scored_tests = any(specimen.mutant for specimen in theirs)
            lost = [specimen for specimen in theirs if not _renew(staff, specimen, user)]
            what = f'the mistake "{mistake.title}" in {module_id}'
            if lost and lost == mistake.specimens:
                db.delete(mistake)
                notes.append(f"{what} is withdrawn, since nobody else made it")
            elif scored_tests:
                notes.append(f"{what} no longer scores tests, since its code may have been theirs")
    return notes


def _renew(staff: Actor, specimen: Specimen, user: User) -> bool:
    """False if its group has nobody else. A group's mutant may be the code of any member."""
    db, old = staff.db, specimen.signature
    if old.user_id == user.id:
        others = select(StoredSignature).filter_by(
            module=old.module, catalog=old.catalog, key=old.key
        )
        free = StoredSignature.submission_id.not_in(select(Specimen.submission_id))
        others = others.where(StoredSignature.user_id != user.id, free)
        other = db.scalar(others.order_by(StoredSignature.submission_id).limit(1))
        if other is None or not old.key:
            return False
        specimen.signature = other
    specimen.mutant = None
    key = specimen.signature.submission_id
    db.execute(delete(FollowUp).filter_by(submission_id=key, step=Step.MUTANT))
    follow_ups.add(db, db.get_one(Submission, key), Step.MUTANT, Urgency.SPECIMEN)
    return True
