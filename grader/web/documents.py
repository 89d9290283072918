"""The documents that the API answers with. Pages show the same ones."""

import html
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from grader.classroom.access.additions import more_may_come, with_additions
from grader.classroom.access.caveats import about_other_owners, caveats
from grader.classroom.access.costs import Cost
from grader.classroom.access.viewer import Viewer
from grader.classroom.access.visible_standings import (
    VisibleStanding,
    Worth,
    record_behind,
    visible_standings,
    worths,
)
from grader.classroom.conversations.comments import is_author
from grader.classroom.conversations.news import unread_among
from grader.classroom.conversations.reading import shown_since, visible_comments
from grader.classroom.grades.arithmetic import GradeStep
from grader.classroom.grades.late_days import LateDays
from grader.classroom.grades.record import HistoryEntry, Record
from grader.classroom.jobs.regrade_table import RegradedStudent
from grader.classroom.storage.tables import (
    Comment,
    Progress,
    Purpose,
    Role,
    State,
    Submission,
    User,
)
from grader.classroom.submissions.listing import file_names, place_in_queue
from grader.grading.report import Report, Status


class Document(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Problem(Document):
    """An error, as RFC 9457 describes it."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str


class Person(Document):
    id: int
    email: str
    name: str
    role: Role
    section: str
    student_id: str


class Access(Document):
    """A session or an API token."""

    id: int
    purpose: Purpose
    label: str
    created_at: datetime


class Account(Person):
    access: list[Access]


class Secret(Document):
    secret: str


class CourseDocument(Document):
    title: str
    version: str
    milestones: dict[str, tuple[str, ...]]
    public_files: dict[str, str]
    requirements: list[str]


class OwnFile(Document):
    """One that students write."""

    name: str
    functions: list[str]


class ModuleDocument(Document):
    id: str
    title: str
    file: str
    functions: list[str]
    folder: str
    own_files: list[OwnFile]
    needs: list[str]
    milestones: list[str]
    draft: bool
    progress: Progress
    grade: float | None
    override_reason: str
    attempts: int
    attempts_left: int | None
    attempts_left_today: int | None
    deadline: datetime | None
    late_percent_per_day: float
    counts: str
    points: float
    steps: list[GradeStep]
    """How the grade comes about."""
    counted_id: str | None
    """The submission that it is from."""
    caveats: list[str]
    """What the steps leave out, and what in them is out of date."""
    late_percent_per_hour: float | None
    """If given, it stands in for the one by the day."""
    grace_minutes: int
    late_until: datetime | None
    late_days_spent: int

    @classmethod
    def of(cls, viewer: Viewer, standing: VisibleStanding, **more: object) -> Self:
        module, manifest = standing.module, standing.module.manifest
        milestones = viewer.milestones()
        return cls(
            id=module.id,
            title=manifest.title,
            file=module.path,
            functions=list(manifest.functions),
            folder=module.home,
            own_files=[OwnFile(name=p.own_file, functions=list(p.functions)) for p in module.parts],
            counts=standing.policy.counts,
            needs=list(manifest.needs),
            draft=module.id in viewer.drafts,
            milestones=[name for name, required in milestones.items() if module.id in required],
            progress=standing.tally.progress,
            grade=standing.tally.grade,
            points=standing.policy.points,
            steps=standing.tally.steps,
            counted_id=standing.tally.counted_id,
            caveats=standing.caveats,
            late_percent_per_hour=standing.policy.late_percent_per_hour,
            grace_minutes=standing.policy.grace_minutes,
            late_until=standing.record.deadline.last_at,
            late_days_spent=standing.set_by_staff.late_days,
            override_reason=standing.set_by_staff.override_reason,
            attempts=standing.tally.attempts,
            attempts_left=standing.attempts_left,
            attempts_left_today=standing.attempts_left_today,
            deadline=standing.deadline,
            late_percent_per_day=standing.policy.late_percent_per_day,
            **more,
        )


class TestDocument(Document):
    name: str
    description: str
    kinds: list[str]
    points: float


class ModuleDetail(ModuleDocument):
    brief: str
    given_files: list[str]
    tests: list[TestDocument]
    hidden_tests: int
    late_days: LateDays
    cost: Cost
    """Of a submission that is sent now."""


class PersonDetail(Person):
    modules: list[ModuleDocument]

    @classmethod
    def of(cls, staff: Viewer, user: User) -> Self:
        modules = [
            ModuleDocument.of(staff, each)
            for each in visible_standings(staff, user, staff.modules())
        ]
        return cls(**dict(Person.model_validate(user)), modules=modules)


class OwnerDocument(Document):
    id: int
    email: str
    name: str
    sent_it: bool


class SubmissionSummary(Document):
    id: str
    state: State
    module: str
    email: str
    received_at: datetime
    status: Status | None
    score: float | None
    counts: bool
    """The grade is from this submission."""
    worth: float | None
    """The grade if it counts, and else the grade that it would give. Null if it is no attempt."""
    owners: list[OwnerDocument]
    """Those for whom it counts: its sender's team, as it stood then."""

    @classmethod
    def of_each(cls, viewer: Viewer, submissions: list[Submission]) -> list[Self]:
        known = worths(viewer, submissions)
        return [cls.of(viewer, each, **vars(known.get(each.id, Worth()))) for each in submissions]

    @classmethod
    def of(cls, viewer: Viewer, submission: Submission, **more: Any) -> Self:
        sender = None if submission.sender_is_erased else submission.user
        shown = viewer.entry(submission)
        return cls(
            id=submission.id,
            state=submission.state,
            module=submission.module,
            email=submission.user.email,
            received_at=submission.received_at,
            status=shown.status,
            score=shown.score,
            owners=[
                OwnerDocument(id=u.id, email=u.email, name=u.name, sent_it=u is sender)
                for u in (owner.user for owner in submission.owners)
            ],
            **more,
        )


class CommentDocument(Document):
    id: int
    author: str
    by_staff: bool
    at: datetime
    edited_at: datetime | None
    text: str
    html: str
    file: str | None
    file_number: int | None
    cell: int | None
    line: int | None
    thread: int
    """The id of the comment that began its thread."""
    held: bool
    """Students cannot read it until the module's marks are published."""
    asks_regrade: bool
    waits: bool
    """A student wrote it, and staff have neither answered nor closed it."""
    is_closed: bool
    is_mine: bool
    is_new: bool

    @classmethod
    def of(cls, me: Viewer, submission: Submission, comment: Comment, is_new: bool = False) -> Self:
        since = shown_since(me, submission, comment)
        plain = f'<p class="said">{html.escape(comment.text)}</p>'
        own: dict[str, object] = {
            "author": comment.author.shown_name,
            "at": comment.at if me.user.is_staff else since,
            "html": plain if comment.html is None else comment.html,
            "held": since is None,
            "is_mine": is_author(me, comment),
            "is_new": is_new,
        }
        stored = {key: getattr(comment, key) for key in cls.model_fields.keys() - own}
        return cls.model_validate(own | stored)

    @classmethod
    def all_on(cls, me: Viewer, submission: Submission) -> list[Self]:
        unread = unread_among(me, comments := visible_comments(me, submission))
        return [cls.of(me, submission, each, each.id in unread) for each in comments]


class EarlierResult(Document):
    graded_at: datetime
    report: Report | None
    worth: float | None
    """The grade that it would give under today's rules."""

    @classmethod
    def of(cls, at: datetime, report: Report | None, record: Record, entry: HistoryEntry) -> Self:
        steps = record.would_give(entry.with_result(report)) if report else []
        return cls(graded_at=at, report=report, worth=steps[-1].total if steps else None)


class SubmissionDocument(SubmissionSummary):
    report: Report | None
    more_may_come: bool
    """The report may still gain a line to look at, a hint, or the class's mutants."""
    place_in_queue: int | None
    days_late: int
    late_by: str
    """Such as "3 hours", in the unit of the penalty. Empty if on time or past the last date."""
    steps: list[GradeStep]
    points: float
    counted_id: str | None
    """The submission that the grade is from."""
    caveats: list[str]
    files: list[str]
    comments: list[CommentDocument]
    earlier_results: list[EarlierResult]

    @classmethod
    def in_full(cls, viewer: Viewer, submission: Submission) -> Self:
        report = viewer.report(submission)
        # This is read first, so that a follow-up that ends meanwhile is not missed.
        more = report is not None and more_may_come(viewer, submission, report)
        record, entry = record_behind(viewer, submission)
        steps = record.worth(entry, tally := record.tally())
        module = viewer.course.modules.get(submission.module)
        said = caveats(viewer, module, record, tally) + about_other_owners(viewer, submission)
        return cls.of(
            viewer,
            submission,
            report=report and with_additions(viewer, submission, report),
            more_may_come=more,
            place_in_queue=place_in_queue(viewer, submission),
            days_late=record.lateness(entry).days,
            late_by=record.lateness(entry).by,
            counts=tally.counted_id == entry.id,
            worth=steps[-1].total if steps else None,
            steps=steps,
            points=record.rules.policy.points,
            counted_id=tally.counted_id,
            caveats=said if steps else [],
            files=file_names(viewer, submission),
            comments=CommentDocument.all_on(viewer, submission),
            earlier_results=[
                EarlierResult.of(result.graded_at, viewer.report(submission, index), record, entry)
                for index, result in enumerate(submission.results[:-1])
            ],
        )


class SubmissionPage(Document):
    items: list[SubmissionSummary]
    next_offset: int | None


class RegradeDocument(Document):
    id: int
    module: str
    started_at: datetime
    total: int
    done: int
    errors: int
    cancelled: bool


class Move(Document):
    """A submission whose result changed, and what that did to its owner's grade."""

    submission_id: str
    email: str
    old_score: float | None
    new_score: float | None
    old_grade: float | None
    new_grade: float | None


class RegradeDetail(RegradeDocument):
    moved: list[Move]
    next_offset: int | None
    students: list[RegradedStudent]
    next_students_offset: int | None


class LogLine(Document):
    at: datetime
    email: str
    action: str
