"""Whether a student's whole grade may be shown to them yet, as another system would show it."""

from bisect import bisect_left
from dataclasses import dataclass
from datetime import datetime, timedelta

from grader.classroom.access.hiding import hidden_from
from grader.classroom.access.viewer import Viewer
from grader.classroom.grades.record import Record
from grader.classroom.storage.tables import Submission, now
from grader.reports.stored import from_json

# A change of the course's files may end a hold, and posts nothing.
_LOOK_WITHIN_MINUTES = 120
_FAR = timedelta(days=100 * 365)


@dataclass(frozen=True)
class Hold:
    reason: str
    look_again_at: datetime


def hold_on(student: Viewer, module_id: str, record: Record, may_count_unseen: bool) -> Hold | None:
    """`may_count_unseen`: tests that will never be shown are no reason."""
    module, start = student.course.modules.get(module_id), now()

    judged = {test.name for test in module.judged_tests} if module else set()
    if not judged.issuperset(hidden_from(record.last_deadline, module, start)):
        # The work may have been graded by an earlier version of the course, which had them.
        judged |= _counted_tests(student, record)

    def hidden(at: datetime) -> set[str]:
        return judged.intersection(hidden_from(record.last_deadline, module, at))

    def reason(at: datetime) -> str:
        if module and not student.is_out(module, at):
            return "Students do not have the module yet."
        if record.standing.override is not None:
            return ""
        if record.rules.takes_marks and not record.rules.marks_published_at:
            return "Its marks by hand are not published."
        if (unseen := hidden(start + _FAR)) and not may_count_unseen:
            return "It counts tests that students are never shown."
        return "It counts tests that are hidden until after the deadline." * (hidden(at) != unseen)

    def at(minutes: int) -> datetime:
        return start + timedelta(minutes=minutes)

    if not (now_because := reason(start)):
        return None
    minutes = bisect_left(range(_LOOK_WITHIN_MINUTES), True, key=lambda n: not reason(at(n)))
    return Hold(now_because, at(minutes))


def _counted_tests(student: Viewer, record: Record) -> set[str]:
    if (key := record.tally().counted_id) is None:
        return set()
    latest = student.db.get_one(Submission, key).results[-1:]
    return {
        test.name for each in latest for test in from_json(each.report).tests if not test.informs
    }
