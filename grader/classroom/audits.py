"""Audits that staff ask for on the dashboard. They wait behind live work."""

from dataclasses import dataclass, field

import msgspec
from sqlalchemy import select

from grader.audit.hunt import Fate
from grader.audit.soundness import DEFAULT_SEEDS, Auditor
from grader.classroom.marking import Marker
from grader.classroom.queue import BEHIND_LIVE_WORK, Queue
from grader.classroom.tables import StoredAudit
from grader.classroom.viewer import Viewer
from grader.course.model import Module

JOB = "audit"


@dataclass(frozen=True)
class AuditSummary:
    done: bool = True
    sound: bool = False
    problems: list[str] = field(default_factory=list)
    generated: dict[Fate, int] = field(default_factory=dict)
    kill_matrix: dict[str, list[str]] = field(default_factory=dict)


def latest(staff: Viewer, module: Module) -> AuditSummary | None:
    """Of the course as it is now."""
    query = select(StoredAudit).filter_by(module=module.id, course_version=staff.course.version)
    stored = staff.db.scalar(query.order_by(StoredAudit.id.desc()).limit(1))
    if stored is None or stored.document is None:
        return AuditSummary(done=False) if stored else None
    return msgspec.json.decode(stored.document, type=AuditSummary)


def start(staff: Viewer, queue: Queue, module: Module) -> None:
    if (current := latest(staff, module)) and not current.done:
        return
    stored = StoredAudit(module=module.id, course_version=staff.course.version)
    staff.db.add(stored)
    staff.db.flush()
    queue.add(staff.db, f"{JOB}:{stored.id}", BEHIND_LIVE_WORK)
    staff.record(f"started an audit of {module.id}")


def work(marker: Marker, audit_id: int) -> None:
    with marker.sessions() as session:
        course = marker.courses.current(session)
        stored = session.get_one(StoredAudit, audit_id)
    try:
        auditor = Auditor(course, course.module(stored.module), marker.pool)
        audit = auditor.audit(DEFAULT_SEEDS, use_cache=False, progress=lambda done, total: None)
        fates = [judgement.fate for _, judgement in audit.generated]
        survivors = [
            f"Line {mutant.line} survives as `{mutant.new}`."
            for mutant, judgement in audit.generated
            if judgement.fate == Fate.SURVIVED
        ]
        summary = AuditSummary(
            sound=audit.sound,
            problems=audit.problems + survivors,
            generated={fate: fates.count(fate) for fate in Fate if fate in fates},
            kill_matrix=auditor.kill_matrix(),
        )
    except Exception as error:  # Or the job would be tried for ever.
        summary = AuditSummary(problems=[str(error)])
    stored.document, stored.course_version = msgspec.json.encode(summary).decode(), course.version
    with marker.sessions.begin() as session:
        session.merge(stored)
