"""Until when a student may ask for a regrade, and answer a comment."""

import bisect
from dataclasses import dataclass
from datetime import datetime, timedelta

from grader.classroom.access.hiding import hidden_from
from grader.classroom.access.viewer import Viewer
from grader.classroom.access.visible_standings import record_behind
from grader.classroom.conversations.reading import shown_since
from grader.classroom.grades.deadlines import Deadline
from grader.classroom.grades.policy import days_later
from grader.classroom.storage.tables import Marking, State, Submission, now
from grader.course.model import Module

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
        rules.takes_marks and not rules.marks_published_at,
    )


def _last_news(viewer: Viewer, submission: Submission) -> datetime:
    """The last moment at which the student learns something that they might dispute."""
    record, _ = record_behind(viewer, submission)
    published = record.rules.marks_published_at
    marking = viewer.db.get(Marking, submission.id) if published else None
    moments = [submission.results[-1].graded_at, published, record.deadline.due_at]
    moments += [marking.saved_at, marking.announced_at] if marking else []
    module = viewer.course.modules.get(submission.module)
    moments += [
        _last_reveal(each, module) for each in (record.deadline, *record.deadlines.values())
    ]
    return max(filter(None, moments))


def _last_reveal(deadline: Deadline, module: Module | None) -> datetime | None:
    """The first minute at which no hidden test is still to be shown. None if none ever is."""
    if (start := deadline.due_at) is None:
        return None

    def hidden_after(minutes: int) -> list[str]:
        return hidden_from(deadline, module, start + timedelta(minutes=minutes))

    if (for_good := hidden_after(_MINUTES_SEARCHED)) == hidden_after(0):
        return None
    minutes = range(_MINUTES_SEARCHED)
    first = bisect.bisect_left(minutes, True, key=lambda each: hidden_after(each) == for_good)
    return start + timedelta(minutes=first)
