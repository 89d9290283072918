"""Audits that staff ask for on the dashboard. They wait behind live work."""

from dataclasses import dataclass, field

import msgspec
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader.classroom.accounts.actor import Actor
from grader.classroom.courses.proposals import queue_next_audit
from grader.classroom.courses.stored import proposal
from grader.classroom.jobs.context import JobContext
from grader.classroom.storage.queue import Queue
from grader.classroom.storage.tables import Review, StoredAudit
from grader.course.model import Course, Module
from grader.environments.building import build
from grader.mutation.audit import DEFAULT_SEEDS, Auditor
from grader.mutation.kill_search import Fate
from grader.reports.audits import caution_texts, difference_texts
from grader.sandbox.host.pool import Pool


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
    return _read(stored) if stored else None


def of_version(db: Session, version: str) -> dict[str, AuditSummary]:
    """Each module's latest."""
    query = select(StoredAudit).filter_by(course_version=version).order_by(StoredAudit.id)
    return {stored.module: _read(stored) for stored in db.scalars(query)}


def _read(stored: StoredAudit) -> AuditSummary:
    if stored.document is None:
        return AuditSummary(done=False)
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
    with context.sessions() as db:
        stored, upload = db.get_one(StoredAudit, audit_id), proposal(db)
        if upload and upload.review == Review.PROPOSED and upload.version == stored.course_version:
            course = context.courses.offered(upload.id)
        else:
            course = context.courses.current(db)
    document = msgspec.json.encode(summary_of(course, stored.module, context.pool)).decode()
    its_row = update(StoredAudit).filter_by(id=audit_id)
    with context.sessions.begin() as db:
        db.execute(its_row.values(document=document, course_version=course.version))
        queue_next_audit(db, context.queue, stored.course_version)


def summary_of(course: Course, module_id: str, pool: Pool) -> AuditSummary:
    try:
        # Another worker may have checked a proposed version, and this one has not built it.
        build(course, pool.runtime, lambda step: None, [module := course.module(module_id)])
        auditor = Auditor(course, module, pool)
        audit = auditor.audit(DEFAULT_SEEDS, use_cache=False, on_step=lambda done, total: None)
        fates = [judgement.fate for _, judgement in audit.generated]
        survivors = [
            f"{mutant.place} survives as `{mutant.new}`."
            for mutant, judgement in audit.generated
            if judgement.fate == Fate.SURVIVED
        ]
        return AuditSummary(
            sound=audit.sound,
            problems=audit.problems + difference_texts(audit) + survivors,
            cautions=caution_texts(audit),
            generated={fate: fates.count(fate) for fate in Fate if fate in fates},
            kill_matrix=auditor.kill_matrix(),
        )
    except Exception as error:  # A job that raises would be tried for ever.
        return AuditSummary(problems=[str(error)])
