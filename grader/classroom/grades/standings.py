"""Stores each student's tally as their standing, so that no page has to read a class's work."""

from dataclasses import fields

from sqlalchemy import bindparam, delete, insert, inspect, select
from sqlalchemy.orm import Session, aliased

from grader.classroom.grades import returning
from grader.classroom.grades.reading import new_standing, records
from grader.classroom.grades.record import Tally
from grader.classroom.grades.rules import all_rules, rules_of
from grader.classroom.storage.database import lock, lock_for_writing
from grader.classroom.storage.scope import course_id_of
from grader.classroom.storage.tables import (
    LatestFailure,
    Owner,
    Result,
    Role,
    Standing,
    Submission,
)
from grader.grading.report import Report
from grader.reports.stored import from_json
from grader.sandbox.host.outcomes import Verdict

SUSPECTED = "suspected"

_STORED = [field.name for field in fields(Tally) if field.name != "steps"]
_OTHER = aliased(Owner)
_PARTNERS = (
    select(_OTHER.user_id, Submission.module)
    .select_from(Owner)
    .join(_OTHER, _OTHER.submission_id == Owner.submission_id)
    .join(Submission, Submission.id == _OTHER.submission_id)
    .where(Owner.user_id == bindparam("user_id"), _OTHER.user_id != Owner.user_id)
    .distinct()
)
_FORGET_FAILURES = (
    delete(LatestFailure)
    .filter_by(user_id=bindparam("user_id"), module=bindparam("module"))
    .execution_options(synchronize_session=False)
)


def lock_standings(db: Session, module_id: str, user_id: int | None = None) -> set[int] | None:
    """Lock a student's standing on a module, or everyone's, and return whose that is.

    Those who share a submission with the student are included, since each one's deadline is all's.
    """
    name = f"standings {course_id_of(db)} {module_id}"
    if user_id is None:
        lock_for_writing(db, name)
        return None
    rows = db.execute(_PARTNERS, {"user_id": user_id})
    partners = {key for key, module in rows if module == module_id}
    lock(db, name, shared=not partners)
    lock(db, f"standing {module_id} {user_id}")
    return {user_id, *partners}


def standing_to_change(db: Session, module_id: str, user_id: int) -> Standing:
    """Locked, and stored if it is new. Call `refresh` after the change."""
    lock_standings(db, module_id, user_id)
    lock_for_writing(db, f"standing {module_id} {user_id}")
    standing = db.get(Standing, (user_id, module_id), populate_existing=True)
    db.add(standing := standing or new_standing(user_id, module_id))
    return standing


def refresh(db: Session, module_id: str, user_id: int | None = None) -> list[Standing]:
    """Bring a student's standing and their partners', or everyone's, up to date.

    Those of staff and of dropped students are empty, so that no count has to leave them out.
    """
    whose, refreshed, to_return = lock_standings(db, module_id, user_id), [], []
    for record in records(db, {module_id: rules_of(db, module_id)}, whose).values():
        tally = record.tally() if record.user.role == Role.STUDENT else Tally()
        if tally != Tally() or inspect(record.standing).persistent:
            stored = record.standing.grade, record.standing.counted_id, record.standing.marked_id
            # One student's change may also be of what is shown, or of whether marking is done.
            is_news = whose or stored != (tally.grade, tally.counted_id, tally.marked_id)
            if is_news and (tally.grade, record.standing.grade) != (None, None):
                to_return.append(record.user.id)
            for name in _STORED:
                setattr(record.standing, name, getattr(tally, name))
            db.add(record.standing)
            refreshed.append(record.standing)
    returning.post(db, module_id, to_return, and_held=whose is None)
    return refreshed


def refresh_with_failures(db: Session, module_id: str, user_id: int) -> None:
    """After a change of which submissions count for a person, or of whether any do."""
    for standing in refresh(db, module_id, user_id):
        last = select(Result.report).filter_by(submission_id=standing.latest_id)
        stored = standing.latest_id and db.scalar(last.order_by(Result.id.desc()).limit(1))
        note_failures(db, standing, from_json(stored) if stored else None)


def modules_of(db: Session, user_ids: list[int] | None) -> list[str]:
    """Those on which these people, or any, have work or a standing, in the order of locking."""
    sent, stored = select(Submission.module), select(Standing.module)
    if user_ids is not None:
        sent = sent.join(Owner).where(Owner.user_id.in_(user_ids))
        stored = stored.where(Standing.user_id.in_(user_ids))
    return sorted({*db.scalars(sent.distinct()), *db.scalars(stored.distinct())})


def refresh_modules(db: Session, user_id: int | None = None) -> None:
    """On every module, after a change to a person or to the course's settings."""
    for module_id in modules_of(db, [user_id] if user_id else None):
        refresh(db, module_id, user_id)


def refresh_sections(db: Session) -> None:
    """After any number of students have changed section. Only some modules' grades can move."""
    for module_id, rules in sorted(all_rules(db).items()):
        if rules.policy.section_due_at:
            refresh(db, module_id)


def refresh_where_due(db: Session) -> None:
    """A stored grade may have been worked out in another zone, or by another release's rule."""
    dated = {key for key, rules in all_rules(db).items() if rules.policy.has_deadlines}
    uncounted = select(Standing.module).where(Standing.attempts > 0, Standing.counted_id.is_(None))
    for module_id in sorted(dated.union(db.scalars(uncounted.distinct()))):
        refresh(db, module_id)


def count_result(db: Session, submission: Submission, report: Report) -> None:
    """Bring its owners' standings and latest failures up to date with a new result."""
    for standing in refresh(db, submission.module, submission.user_id):
        if standing.latest_id == submission.id:
            note_failures(db, standing, report)


def note_failures(db: Session, standing: Standing, latest: Report | None) -> None:
    whose = {"user_id": standing.user_id, "module": standing.module}
    db.execute(_FORGET_FAILURES, whose)
    if latest is None:
        return
    failures = [(t.verdict.value, t.name) for t in latest.tests if t.verdict != Verdict.PASSED]
    failures += [(SUSPECTED, row.id) for row in latest.mutants if row.verdict == SUSPECTED]
    whose["course_id"] = standing.course_id
    if rows := [whose | {"verdict": verdict, "name": name} for verdict, name in failures]:
        db.execute(insert(LatestFailure), rows)
