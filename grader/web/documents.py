"""What the API answers with."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel

from grader.classroom.submissions import report_of
from grader.classroom.tables import State, Submission
from grader.course.model import Module
from grader.grading.report import Report, Status


class Problem(BaseModel):
    """RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str


class ModuleDocument(BaseModel):
    id: str
    title: str
    file: str
    functions: list[str]
    needs: list[str]

    @classmethod
    def of(cls, module: Module) -> Self:
        manifest = module.manifest
        return cls(
            id=module.id,
            title=manifest.title,
            file=module.path,
            functions=list(manifest.functions),
            needs=list(manifest.needs),
        )


class SubmissionSummary(BaseModel):
    id: str
    state: State
    module: str
    email: str
    received_at: datetime
    status: Status | None
    score: float | None

    @classmethod
    def of(cls, submission: Submission, **more: object) -> Self:
        return cls(
            id=submission.id,
            state=submission.state,
            module=submission.module,
            email=submission.user.email,
            received_at=submission.received_at,
            status=submission.status,
            score=submission.score,
            **more,
        )


class SubmissionDocument(SubmissionSummary):
    report: Report | None

    @classmethod
    def with_report(cls, submission: Submission) -> Self:
        return cls.of(submission, report=report_of(submission))


class SubmissionPage(BaseModel):
    items: list[SubmissionSummary]
    next_offset: int | None
