"""Audits that staff ask for on the dashboard. They wait behind live work."""

from dataclasses import dataclass, field

import msgspec
from sqlalchemy import select

from grader.classroom.accounts.actor import Actor
from grader.classroom.jobs.context import JobContext
from grader.classroom.storage.queue import Queue
from grader.classroom.storage.tables import StoredAudit
from grader.course.model import Module
from grader.mutation.audit import DEFAULT_SEEDS, Auditor
from grader.mutation.kill_search import Fate
from grader.reports.audits import caution_texts, difference_texts


@dataclass(frozen=True)
class AuditSummary:
    done: bool = True
    sound: bool = False
    problems: list[str] = field(default_factory=list)
    generated: dict[Fate, int] = field(default_factory=dict)
    kill_matrix: dict[str, list[str]] = field(default_factory=dict)
    cautions: list[str] = field(default_factory=list)


def latest(staff: Actor, module: Module) -> AuditSummary | None:
    """The module's latest audit on the present version of the course."""
    query = select(StoredAudit).filter_by(module=module.id, course_version=staff.course.version)
    stored = staff.db.scalar(query.order_by(StoredAudit.id.desc()).limit(1))
    if stored is None or stored.document is None:
        return AuditSummary(done=False) if stored else None
    return msgspec.json.decode(stored.document, type=AuditSummary)


def start(staff: Actor, queue: Queue, module: Module) -> None:
    if (current := latest(staff, module)) and not current.done:
        return
    stored = StoredAudit(module=module.id, course_version=staff.course.version)
    staff.db.add(stored)
    staff.db.flush()
    queue.add_audit(staff.db, stored.id)
    staff.record(f"started an audit of {module.id}")


def run_job(context: JobContext, audit_id: int) -> None:
    with context.sessions() as session:
        course = context.courses.current(session)
        stored = session.get_one(StoredAudit, audit_id)
    try:
        auditor = Auditor(course, course.module(stored.module), context.pool)
        audit = auditor.audit(DEFAULT_SEEDS, use_cache=False, on_step=lambda done, total: None)
        fates = [judgement.fate for _, judgement in audit.generated]
        survivors = [
            f"{mutant.place} survives as `{mutant.new}`."
            for mutant, judgement in audit.generated
            if judgement.fate == Fate.SURVIVED
        ]
        summary = AuditSummary(
            sound=audit.sound,
            problems=audit.problems + difference_texts(audit) + survivors,
            cautions=caution_texts(audit),
            generated={fate: fates.count(fate) for fate in Fate if fate in fates},
            kill_matrix=auditor.kill_matrix(),
        )
    except Exception as error:  # A job that raises would be tried for ever.
        summary = AuditSummary(problems=[str(error)])
    stored.document, stored.course_version = msgspec.json.encode(summary).decode(), course.version
    with context.sessions.begin() as session:
        session.merge(stored)
