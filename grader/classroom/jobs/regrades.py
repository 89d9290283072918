"""Grading stored submissions again, with their own seeds.

A regrade has one job in the queue at a time, which adds the next. So it never holds more than one
worker, live work goes first, and cancelling needs only a flag.
"""

from sqlalchemy import func, insert, literal, select, update
from sqlalchemy.orm import Session

from grader.classroom.accounts.actor import Actor
from grader.classroom.grades import standings
from grader.classroom.jobs.context import JobContext
from grader.classroom.jobs.results import make_report, store_result
from grader.classroom.storage.queue import Queue
from grader.classroom.storage.tables import (
    EARLIER_TERMS,
    Owner,
    Regrade,
    RegradeEffect,
    RegradeItem,
    Standing,
    State,
    Submission,
    User,
)
from grader.course.model import Module
from grader.errors import NotFoundError
from grader.grading.report import Report, Status


def start(staff: Actor, queue: Queue, module: Module, student: User | None) -> Regrade:
    regrade = Regrade(module=module.id)
    staff.db.add(regrade)
    staff.db.flush()
    position = func.row_number().over(order_by=Submission.received_at) - 1
    chosen = select(literal(regrade.id), position, Submission.id)
    chosen = chosen.where(Submission.module == module.id, Submission.state == State.DONE)
    made_up = select(User.id).filter_by(email=EARLIER_TERMS)
    chosen = chosen.where(Submission.user_id.not_in(made_up))
    if student:
        chosen = chosen.join(Owner).where(Owner.user_id == student.id)
    staff.db.execute(
        insert(RegradeItem).from_select(["regrade_id", "position", "submission_id"], chosen)
    )
    items = select(func.count()).where(RegradeItem.regrade_id == regrade.id)
    regrade.total = staff.db.scalars(items).one()
    queue.add_regrade_step(staff.db, regrade)
    staff.record(
        f"started regrade {regrade.id} of {module.id} for {student.email if student else 'all'}"
    )
    return regrade


def get(staff: Actor, regrade_id: int) -> Regrade:
    if regrade := staff.db.get(Regrade, regrade_id):
        return regrade
    raise NotFoundError("There is no such regrade.")


def recent(staff: Actor, module: Module) -> list[Regrade]:
    query = select(Regrade).filter_by(module=module.id).order_by(Regrade.id.desc()).limit(10)
    return list(staff.db.scalars(query))


def moved(staff: Actor, regrade: Regrade, limit: int, offset: int) -> list[RegradeItem]:
    query = select(RegradeItem).filter_by(regrade_id=regrade.id, moved=True)
    return list(staff.db.scalars(query.order_by(RegradeItem.position).limit(limit).offset(offset)))


def cancel(staff: Actor, regrade: Regrade) -> None:
    """Stop the regrade. The results that it has already given are kept."""
    if regrade.done < regrade.total:
        regrade.cancelled = True
        staff.record(f"cancelled regrade {regrade.id} of {regrade.module}")


def run_job(context: JobContext, regrade_id: int, position: int) -> None:
    its_turn = (
        update(Regrade).filter_by(id=regrade_id, done=position, cancelled=False).returning(Regrade)
    )
    with context.sessions.begin() as session:
        if (regrade := session.scalar(its_turn.values(done=position))) is None:
            return
        if (item := session.get(RegradeItem, (regrade_id, position))) is None:
            regrade.done = position + 1  # Its student has been erased.
            context.queue.add_regrade_step(session, regrade)
            return
        item.tries += 1
    report = make_report(context, item.submission, item.tries)

    def finish(session: Session) -> None:
        regrade = session.scalar(its_turn.values(done=position + 1))
        if regrade is None:
            return
        if report.status == Status.ERROR:
            regrade.errors += 1  # Our fault must not replace a result.
        elif kept := session.get(RegradeItem, (regrade_id, position)):
            _store(session, context, kept, report)
        context.queue.add_regrade_step(session, regrade)

    context.retry_transaction(finish)


def _store(session: Session, context: JobContext, item: RegradeItem, report: Report) -> None:
    submission = item.submission
    standings.lock_standings(session, submission.module, submission.user_id)
    session.refresh(submission)
    old_status, item.old_score = submission.status, submission.score
    before = _grades(session, submission)
    store_result(session, context, submission, report)
    after = _grades(session, submission)
    item.new_score = submission.score
    item.old_grade, item.new_grade = before.get(submission.user_id), after.get(submission.user_id)
    item.moved = (old_status, item.old_score) != (report.status, report.score)
    session.add_all(
        RegradeEffect(
            regrade_id=item.regrade_id,
            user_id=owner,
            position=item.position,
            submission_id=submission.id,
            old_status=old_status,
            new_status=report.status,
            old_score=item.old_score,
            new_score=item.new_score,
            old_grade=before.get(owner),
            new_grade=grade,
        )
        for owner, grade in after.items()
        if item.moved or grade != before.get(owner)
    )


def _grades(session: Session, submission: Submission) -> dict[int, float | None]:
    """Of each of its owners."""
    theirs = select(Standing.grade).filter_by(user_id=Owner.user_id, module=submission.module)
    query = select(Owner.user_id, theirs.scalar_subquery()).where(
        Owner.submission_id == submission.id
    )
    return {owner: grade for owner, grade in session.execute(query)}  # noqa: C416
