"""Until when a student may ask for a regrade, and answer a comment."""

import bisect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from grader.classroom.access.viewer import Viewer
from grader.classroom.access.visible_standings import record_behind
from grader.classroom.conversations.reading import shown_since
from grader.classroom.grades.policy import days_later
from grader.classroom.grades.record import Record
from grader.classroom.storage.tables import Marking, State, Submission, now

_MINUTES_SEARCHED = 800 * 24 * 60


@dataclass(frozen=True)
class Window:
    days: int
    """0 if the module takes no requests."""
    closes_at: datetime | None
    """For a regrade request. None without a result."""
    threads: dict[int, datetime]
    """For a reply, by thread."""
    marks_to_come: bool
    """It will open again, or stay open for longer."""

    @property
    def is_open(self) -> bool:
        return self.closes_at is not None and now() <= self.closes_at

    def takes_reply(self, thread: int) -> bool:
        return thread in self.threads and now() <= self.threads[thread]


def window_of(viewer: Viewer, submission: Submission) -> Window:
    """A student's own. Staff get that of whoever sent the submission."""
    rules = viewer.rules(submission.module)
    if not (days := rules.policy.request_days):
        return Window(0, None, {}, False)
    start = _last_news(viewer, submission) if submission.state == State.DONE else None
    starts: dict[int, datetime] = {}
    for comment in submission.comments:
        if since := shown_since(viewer, submission, comment):
            moments = (start, starts.get(comment.thread), since if comment.by_staff else None)
            if latest := max(filter(None, moments), default=None):
                starts[comment.thread] = latest
    return Window(
        days,
        start and days_later(start, days, viewer.zone),
        {thread: days_later(each, days, viewer.zone) for thread, each in starts.items()},
        bool(rules.rubric.items) and not rules.marks_published_at,
    )


def _last_news(viewer: Viewer, submission: Submission) -> datetime:
    """The last moment at which the student learns something that they might dispute."""
    record, _ = record_behind(viewer, submission)
    published = record.rules.marks_published_at
    marking = viewer.db.get(Marking, submission.id) if published else None
    moments = [submission.results[-1].graded_at, published, record.deadline.due_at]
    moments += [marking.saved_at] if marking else []
    return max(filter(None, [*moments, *_reveals(viewer, record, submission)]))


def _reveals(viewer: Viewer, record: Record, submission: Submission) -> list[datetime | None]:
    """The moments at which `Viewer.hidden_tests` gives some up."""
    policy, deadline = record.rules.policy, record.deadline
    module = viewer.course.modules.get(submission.module)
    by_course = set(module.hidden_tests.values()) if module else set()
    if deadline.due_at is None:
        return []
    if policy.reveal == "after the deadline":
        hides_some = policy.hidden_tests or by_course - {"hidden"}
        return [_first_minute(deadline.due_at, deadline.is_over)] if hides_some else []
    if "after_due_date" in by_course:
        return [_first_minute(deadline.due_at, deadline.is_closed)]
    return []


def _first_minute(start: datetime, has_come: Callable[[datetime], bool]) -> datetime | None:
    minutes = bisect.bisect_left(
        range(_MINUTES_SEARCHED), True, key=lambda each: has_come(start + timedelta(minutes=each))
    )
    return start + timedelta(minutes=minutes) if minutes < _MINUTES_SEARCHED else None
