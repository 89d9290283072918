"""What the API answers with. Pages show the same."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, ConfigDict

from grader.classroom.submissions import place_in_queue
from grader.classroom.tables import Progress, Purpose, Role, State, Submission, User
from grader.classroom.viewer import Position, Viewer
from grader.grading.report import Report, Status


class Document(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Problem(Document):
    """RFC 9457."""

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


class ModuleDocument(Document):
    id: str
    title: str
    file: str
    functions: list[str]
    needs: list[str]
    milestones: list[str]
    progress: Progress
    grade: float | None
    override_reason: str
    attempts: int
    attempts_left: int | None
    attempts_left_today: int | None
    deadline: datetime | None
    late_percent_per_day: float

    @classmethod
    def of(cls, viewer: Viewer, position: Position, **more: object) -> Self:
        module, manifest = position.module, position.module.manifest
        milestones = viewer.course.manifest.milestones
        return cls(
            id=module.id,
            title=manifest.title,
            file=module.path,
            functions=list(manifest.functions),
            needs=list(manifest.needs),
            milestones=[name for name, required in milestones.items() if module.id in required],
            progress=position.tally.progress,
            grade=position.tally.grade,
            override_reason=position.set_by_staff.override_reason,
            attempts=position.tally.attempts,
            attempts_left=position.attempts_left,
            attempts_left_today=position.attempts_left_today,
            deadline=position.deadline,
            late_percent_per_day=position.policy.late_percent_per_day,
            **more,
        )


class TestDocument(Document):
    name: str
    description: str
    kinds: list[str]
    points: float


class ModuleDetail(ModuleDocument):
    brief: str
    tests: list[TestDocument]
    hidden_tests: int


class PersonDetail(Person):
    modules: list[ModuleDocument]

    @classmethod
    def of(cls, staff: Viewer, user: User) -> Self:
        modules = [ModuleDocument.of(staff, p) for p in staff.positions(user, staff.modules())]
        return cls(**dict(Person.model_validate(user)), modules=modules)


class SubmissionSummary(Document):
    id: str
    state: State
    module: str
    email: str
    received_at: datetime
    status: Status | None
    score: float | None

    @classmethod
    def of(cls, viewer: Viewer, submission: Submission, **more: object) -> Self:
        shown = viewer.entry(submission)
        return cls(
            id=submission.id,
            state=submission.state,
            module=submission.module,
            email=submission.user.email,
            received_at=submission.received_at,
            status=shown.status,
            score=shown.score,
            **more,
        )


class CommentDocument(Document):
    author: str
    at: datetime
    text: str


class EarlierResult(Document):
    graded_at: datetime
    report: Report | None


class SubmissionDocument(SubmissionSummary):
    report: Report | None
    place_in_queue: int | None
    days_late: int
    files: list[str]
    comments: list[CommentDocument]
    earlier_results: list[EarlierResult]

    @classmethod
    def in_full(cls, viewer: Viewer, submission: Submission) -> Self:
        return cls.of(
            viewer,
            submission,
            report=viewer.report(submission),
            place_in_queue=place_in_queue(viewer, submission),
            days_late=viewer.days_late(submission),
            files=[file.name for file in submission.files],
            comments=[
                CommentDocument(author=comment.author.shown_name, at=comment.at, text=comment.text)
                for comment in submission.comments
            ],
            earlier_results=[
                EarlierResult(graded_at=result.graded_at, report=viewer.report(submission, index))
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


class LogLine(Document):
    at: datetime
    email: str
    action: str
