"""Whose work is on each side of a pair, as far as the reader may know."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from grader.classroom.access.viewer import Viewer
from grader.classroom.accounts.entering import open_to
from grader.classroom.accounts.users import account_of
from grader.classroom.grades.policy import Policy
from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import (
    AlikePair,
    Attempt,
    ComparedWork,
    Comparison,
    KnownSolution,
    Offering,
    Role,
    StoredPolicy,
    Submission,
)

ATTEMPTS = {
    Attempt.COUNTED: "the submission that counted",
    Attempt.LATEST: "their latest submission",
    Attempt.FIRST: "their first submission",
}


@dataclass(frozen=True)
class Author:
    name: str
    email: str
    is_dropped: bool


@dataclass(frozen=True)
class Side:
    kind: Literal["submission", "known solution", "reference"]
    name: str
    submission: str | None = None
    students: list[Author] = field(default_factory=list)
    """Empty if marking is anonymous."""
    is_anonymous: bool = False
    sent_at: datetime | None = None
    attempt: Attempt | None = None
    """What it was to its students when it was compared."""
    course: str | None = None
    """The slug, if it is another course's."""


class Reader:
    """Of another course's work, only that course's present staff are shown anything."""

    def __init__(self, staff: Viewer, comparison: Comparison, with_names: bool = False) -> None:
        """`with_names` overrides anonymous marking."""
        self.staff = staff
        self._comparison = comparison
        self._with_names = with_names
        self.submissions: dict[str, Submission] = {}
        self.works: dict[str, ComparedWork] = {}

    @cached_property
    def courses(self) -> dict[int, Offering]:
        theirs = open_to(self.staff.db, account_of(self.staff.user))
        return {offering.id: offering for user, offering in theirs if user.is_staff}

    def load(self, ids: Collection[str]) -> None:
        works = select(ComparedWork, Submission).join(Submission)
        works = works.where(
            ComparedWork.comparison_id == self._comparison.id,
            Submission.id.in_(ids),
            Submission.course_id.in_(self.courses),
        ).options(selectinload(Submission.owners))
        for work, submission in self.staff.db.execute(works, execution_options=ALL_COURSES):
            self.works[submission.id], self.submissions[submission.id] = work, submission

    def sides(self, pair: AlikePair) -> tuple[Side, Side]:
        first = self.side(pair.submission_id)
        if pair.other_id != pair.submission_id:
            return first, self.side(pair.other_id)
        if pair.known_id is None:
            return first, Side("reference", "The reference")
        return first, Side(
            "known solution", self.staff.db.get_one(KnownSolution, pair.known_id).name
        )

    def side(self, key: str) -> Side:
        sent = self.submissions[key]
        is_anonymous = sent.course_id in self._anonymous
        people = [] if is_anonymous else [owner.user for owner in sent.owners]
        is_ours = sent.course_id == self._comparison.course_id
        return Side(
            "submission",
            ", ".join(user.shown_name for user in people) or f"Submission {key[:8]}",
            key,
            [Author(user.name, user.email, user.role == Role.DROPPED) for user in people],
            is_anonymous,
            sent.received_at,
            self.works[key].attempt,
            None if is_ours else self.courses[sent.course_id].slug,
        )

    def problem(self, key: str) -> str:
        problem = self.works[key].problem
        if problem and self.submissions[key].course_id in self._anonymous:
            return "The reason may name a file, so it is hidden while marking is anonymous."
        return problem

    @cached_property
    def _anonymous(self) -> set[int]:
        if self._with_names:
            return set()
        policies = select(StoredPolicy.course_id, StoredPolicy.document)
        policies = policies.filter_by(module=self._comparison.module)
        policies = policies.where(StoredPolicy.course_id.in_(self.courses))
        rows = self.staff.db.execute(policies, execution_options=ALL_COURSES)
        return {key for key, text in rows if Policy.model_validate_json(text).anonymous_marking}
