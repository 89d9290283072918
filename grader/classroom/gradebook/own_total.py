"""A student's own total, from only what they may see."""

from dataclasses import dataclass

from grader.classroom.access.viewer import Viewer
from grader.classroom.access.visible_standings import visible_records
from grader.classroom.gradebook.cells import Total
from grader.classroom.grades.record import Record
from grader.classroom.storage.tables import now
from grader.grading.report import Status


@dataclass(frozen=True)
class OwnTotal:
    so_far: Total
    """Of the modules that have a grade."""
    missing: list[str]
    """Those that have none, and are past their deadline."""
    with_zeros: Total
    """With a 0 for each of those."""
    may_change: list[str]
    """Those whose grade leaves out hidden tests, or marks that are not published."""


def own_total(me: Viewer) -> OwnTotal:
    released = [m.id for m in me.modules() if me.is_out(m, now())]
    found = visible_records(me, me.user, released)
    grades = {key: found[key].tally().grade for key in released}
    points = {key: me.policy(key).points for key in released}
    missing = [key for key in released if grades[key] is None and _is_missing(found[key])]
    return OwnTotal(
        so_far=Total.of((grades[key], points[key]) for key in released),
        missing=missing,
        with_zeros=Total.of(
            (0 if key in missing else grades[key], points[key]) for key in released
        ),
        may_change=[key for key in released if grades[key] is not None and _is_partial(me, key)],
    )


def _is_missing(record: Record) -> bool:
    awaits_us = any(entry.status in (None, Status.ERROR) for entry in record.history)
    return record.deadline.is_over(now()) and not awaits_us


def _is_partial(me: Viewer, module_id: str) -> bool:
    """By the rules alone, so that it does not tell whether there are marks."""
    rules = me.rules(module_id)
    return bool(me.hidden_tests(module_id) or (rules.takes_marks and not rules.marks_published_at))
