"""For load balancers and Prometheus. Any process gives all figures, from the database."""

from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.classroom.jobs import heartbeats
from grader.classroom.storage.scope import ALL_COURSES, confine, find_offering
from grader.classroom.storage.tables import UNFINISHED, Result, State, Submission, now
from grader.grading.report import Status
from grader.web.context import Db, Staff, TheService

_RECENT = 200

router = APIRouter(tags=["Monitoring"])


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
async def health() -> dict[str, str]:
    """The process is alive. Needs no token."""
    return {"status": "ok"}


@router.head("/readyz", include_in_schema=False)
@router.get("/readyz")
def readiness(service: TheService, db: Db) -> dict[str, str]:
    """The database answers, so submissions can be taken; else 503. Needs no token."""
    confine(db, find_offering(db, None))
    service.classroom().courses.current(db)
    return {"status": "ready"}


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(staff: Staff) -> Response:
    """For staff and Prometheus. The workers and the longest wait are the whole server's."""
    return Response(generate_latest(_Figures(staff.db)), media_type=CONTENT_TYPE_LATEST)


@dataclass(frozen=True)
class _Figures:
    db: Session

    def collect(self) -> Iterator[Gauge]:
        db = self.db
        for column, kind, name in (
            (Submission.state, State, "grader_submissions"),
            (Submission.status, Status, "grader_results"),
        ):
            counts = dict(db.execute(select(column, func.count()).group_by(column)).all())
            gauge = Gauge(name, f"Submissions by {column.key}.", labels=[column.key])
            for member in kind:
                gauge.add_metric([member], counts.get(member, 0))
            yield gauge

        oldest = db.scalar(
            select(func.min(Submission.received_at)).where(UNFINISHED),
            execution_options=ALL_COURSES,
        )
        age = (now() - oldest).total_seconds() if oldest else 0
        yield Gauge("grader_oldest_waiting_seconds", "Age of the oldest without a result.", age)
        workers = heartbeats.alive(db)
        yield Gauge("grader_workers", "Worker processes that are alive.", len(workers))
        yield Gauge("grader_slots", "Grades that can run at once.", sum(w.slots for w in workers))

        about = f"From receipt to result, among the last {_RECENT} submissions."
        gauge = Gauge("grader_turnaround_seconds", about, labels=["percentile"])
        if seconds := self._turnarounds():
            for percentile in (50, 95):
                gauge.add_metric([str(percentile)], seconds[len(seconds) * percentile // 100])
        yield gauge

    def _turnarounds(self) -> list[float]:
        first = select(func.min(Result.graded_at)).where(Result.submission_id == Submission.id)
        done = select(Submission.received_at, first.scalar_subquery()).filter_by(state=State.DONE)
        rows = self.db.execute(done.order_by(Submission.received_at.desc()).limit(_RECENT))
        return sorted((graded - received).total_seconds() for received, graded in rows)
