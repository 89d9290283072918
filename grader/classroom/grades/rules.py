"""All that staff have set for a module: its policy, its rubric, and what is published."""

from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from grader.classroom.grades.policy import Policy
from grader.classroom.grades.rubric import Rubric
from grader.classroom.storage.scope import offering_of
from grader.classroom.storage.tables import StoredPolicy
from grader.course.model import Module

_ALL = select(StoredPolicy).execution_options(populate_existing=True)
_ONE = _ALL.filter_by(module=bindparam("module"))


@dataclass(frozen=True)
class Rules:
    policy: Policy
    own_tests_percent: float = 0
    """The policy's, or else the course's."""
    rubric: Rubric = field(default_factory=Rubric)
    marks_published_at: datetime | None = None
    set_as_draft: bool | None = None

    @property
    def takes_marks(self) -> bool:
        """Whether marks by hand are a part of the grade, even if the rubric is still to come."""
        return bool(self.rubric.items) or self.policy.tests_percent < 100

    @property
    def most_percent(self) -> float:
        """What the tests and every item that adds come to."""
        return round(
            self.policy.tests_percent + sum(max(0, i.percent) for i in self.rubric.items), 9
        )

    def is_draft(self, module: Module) -> bool:
        return module.manifest.draft if self.set_as_draft is None else self.set_as_draft

    def is_released(self, module: Module, at: datetime) -> bool:
        return not self.is_draft(module) and self.policy.is_released(at)


def rules_of(db: Session, module_id: str) -> Rules:
    return read(db, db.scalar(_ONE, {"module": module_id}))


def all_rules(db: Session) -> dict[str, Rules]:
    """Of the modules for which anything has been set."""
    return {row.module: read(db, row) for row in db.scalars(_ALL).all()}


def row_to_change(db: Session, module_id: str) -> StoredPolicy:
    """The caller holds `standings.lock_standings` for the whole module."""
    row = db.scalar(_ONE, {"module": module_id}) or StoredPolicy(module=module_id)
    db.add(row)
    return row


def read(db: Session, row: StoredPolicy | None) -> Rules:
    of_the_course = offering_of(db).own_tests_percent
    if row is None:
        return Rules(Policy(), of_the_course)
    policy = Policy.model_validate_json(row.document)
    return Rules(
        policy,
        of_the_course if policy.own_tests_percent is None else policy.own_tests_percent,
        Rubric.model_validate_json(row.rubric),
        row.marks_published_at,
        row.is_draft,
    )
