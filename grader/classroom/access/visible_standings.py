"""A person's standing on a module, worked out from only what the viewer may see."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from grader.classroom.access.caveats import caveats
from grader.classroom.access.viewer import Viewer
from grader.classroom.grades.policy import Policy, day_around
from grader.classroom.grades.reading import records
from grader.classroom.grades.record import HistoryEntry, Marks, Record, Tally
from grader.classroom.storage.tables import Standing, Submission, User, now
from grader.course.model import Module


@dataclass(frozen=True)
class Worth:
    worth: float | None = None
    counts: bool = False


@dataclass(frozen=True)
class VisibleStanding:
    module: Module
    record: Record
    tally: Tally
    attempts_left: int | None
    attempts_left_today: int | None
    caveats: list[str]

    @property
    def policy(self) -> Policy:
        return self.record.rules.policy

    @property
    def set_by_staff(self) -> Standing:
        return self.record.standing

    @property
    def deadline(self) -> datetime | None:
        return self.record.deadline.due_at

    @property
    def history(self) -> list[HistoryEntry]:
        return self.record.history


def visible_records(viewer: Viewer, of: User, module_ids: Collection[str]) -> dict[str, Record]:
    """A student's have no hidden test, and no mark that is not published."""
    whole = records(viewer.db, {key: viewer.rules(key) for key in module_ids}, [of.id])
    found = {module_id: record for (_, module_id), record in whole.items()}
    if viewer.user.is_staff:
        return found
    redacted = [
        entry.id
        for module_id, record in found.items()
        for entry in record.history
        if viewer.sees_less_of(module_id, entry.status)
    ]
    query = select(Submission).where(Submission.id.in_(redacted))
    sent = viewer.db.scalars(query.options(selectinload(Submission.results))) if redacted else ()
    shown = {submission.id: viewer.entry(submission) for submission in sent}
    return {
        module_id: replace(
            record,
            history=[shown.get(entry.id, entry) for entry in record.history],
            markings=_visible_marks(viewer, module_id, record),
        )
        for module_id, record in found.items()
    }


def _visible_marks(student: Viewer, module_id: str, record: Record) -> list[Marks]:
    """Without hidden tests another submission may seem to count, but the marks stay the grade's."""
    if not record.rules.marks_published_at:
        return []
    if record.markings[1:] and student.hidden_tests(module_id):
        marked_id = record.tally().marked_id
        return [each for each in record.markings if each.submission_id == marked_id]
    return record.markings


def record_behind(viewer: Viewer, submission: Submission) -> tuple[Record, HistoryEntry]:
    """The viewer's own record if they are a student, and else that of whoever sent it."""
    whose = submission.user if viewer.user.is_staff else viewer.user
    record = visible_records(viewer, whose, [submission.module])[submission.module]
    return record, record.entry(submission.id)


def worths(viewer: Viewer, submissions: Collection[Submission]) -> dict[str, Worth]:
    """For a page of a list, by id, in a fixed number of queries. Each is as in `record_behind`."""
    if not (module_ids := {each.module for each in submissions}):
        return {}
    if viewer.user.is_staff:
        rules = {key: viewer.rules(key) for key in module_ids}
        found = records(viewer.db, rules, {each.user_id for each in submissions})
        behind = {each.id: (each.user_id, each.module) for each in submissions}
    else:
        own = visible_records(viewer, viewer.user, module_ids)
        found = {(viewer.user.id, key): record for key, record in own.items()}
        behind = {each.id: (viewer.user.id, each.module) for each in submissions}
    known = {}
    for key in set(behind.values()):
        record, tally = found[key], found[key].tally()
        for entry in record.history:
            if behind.get(entry.id) == key:
                steps = record.worth(entry, tally)
                known[entry.id] = Worth(
                    steps[-1].total if steps else None, entry.id == tally.counted_id
                )
    return known


def visible_standings(viewer: Viewer, of: User, modules: list[Module]) -> list[VisibleStanding]:
    found = visible_records(viewer, of, [module.id for module in modules])
    midnight, _ = day_around(now(), viewer.zone)
    standings = []
    for module in modules:
        record = found[module.id]
        policy, spent = record.rules.policy, record.attempts_used
        today = [entry for entry in spent if entry.received_at >= midnight]
        left = _left(policy.max_attempts and policy.max_attempts + record.extra_attempts, spent)
        left_today = _left(policy.attempts_per_day, today)
        said = caveats(viewer, module, record, tally := record.tally())
        standings.append(VisibleStanding(module, record, tally, left, left_today, said))
    return standings


def own_standing(viewer: Viewer, module: Module) -> VisibleStanding:
    return visible_standings(viewer, viewer.user, [module])[0]


def _left(limit: int | None, spent: list[HistoryEntry]) -> int | None:
    return limit and max(0, limit - len(spent))
