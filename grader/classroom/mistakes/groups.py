"""A module's submissions in groups of one signature. The database does the grouping."""

from dataclasses import dataclass
from typing import TypeVarTuple

from sqlalchemy import ColumnElement, Select, and_, func, select
from sqlalchemy.orm import Session

from grader.classroom.access.additions import mistakes_like, named_mistakes, seen_on
from grader.classroom.access.viewer import Viewer
from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.mistakes.planning import left_unsigned
from grader.classroom.mistakes.signing import failures_in
from grader.classroom.storage.tables import (
    FollowUp,
    Owner,
    Role,
    Specimen,
    Step,
    StoredSignature,
    Submission,
    User,
)
from grader.classroom.submissions import source
from grader.course.model import Course, Module
from grader.grading.feedback.signatures import smallest
from grader.grading.report import TestResult
from grader.submission import display

Columns = TypeVarTuple("Columns")

PAGE_SIZE = 10
MEMBERS_SHOWN = 3


@dataclass(frozen=True)
class Member:
    submission: str
    code: str


@dataclass(frozen=True)
class Group:
    key: str
    students: int
    submissions: int
    tests: list[str]
    """Those that it fails."""
    example: TestResult
    """The failure with the smallest input: of a test that students can see, if there is one."""
    is_hidden: bool
    """It fails no test that students can see."""
    looks_like: list[int]
    """The named mistakes from which it differs only in hidden tests."""
    members: list[Member]
    test_to_add: str
    """For a hole."""


@dataclass(frozen=True)
class Groups:
    items: list[Group]
    next_offset: int | None
    waiting: int
    """How many submissions are still to be put in their groups."""
    left_out: int
    """How many could not be. A worker tries them again when it starts or the course changes."""


def unexplained(staff: Viewer, module: Module, offset: int = 0, holes: bool = False) -> Groups:
    """The groups that no mistake accounts for, those of the most students first.

    A hole is a group that passes, although it differs from the reference on generated inputs.
    """
    current = is_current(staff.course, module)
    named = select(StoredSignature.key).join(Specimen).where(current).correlate(None)
    students = func.count(StoredSignature.user_id.distinct())
    sizes = (
        of_students(select(StoredSignature.key, students, func.count()))
        .where(current, StoredSignature.key != "", StoredSignature.key.not_in(named))
        .where(StoredSignature.is_hole == holes, ~StoredSignature.explained)
        .group_by(StoredSignature.key)
        .order_by(students.desc(), func.count().desc(), StoredSignature.key)
    )
    rows = staff.db.execute(sizes.limit(PAGE_SIZE + 1).offset(offset)).all()
    mistakes, visible = named_mistakes(staff.db, module.id), visible_tests(staff, module)
    items = []
    for key, student_count, count in rows[:PAGE_SIZE]:
        members = members_of(staff.db, staff.course, module, key)
        failed, seen = failures_in(members[0]), seen_on(members[0], visible)
        example = smallest([test for test in failed if test.name in seen] or failed)
        items.append(
            Group(
                key=key,
                students=student_count,
                submissions=count,
                tests=[test.name for test in failed],
                example=example,
                is_hidden=not (seen or holes),
                looks_like=[mistake.id for mistake in mistakes_like(seen, mistakes, visible)],
                members=[_member(staff, each.submission_id) for each in members],
                test_to_add=members[0].test_to_add,
            )
        )
    more = offset + PAGE_SIZE if len(rows) > PAGE_SIZE else None
    left_out = select(func.count(Submission.id)).where(left_unsigned(staff.course, module))
    return Groups(items, more, _waiting(staff.db, module), staff.db.scalars(left_out).one())


def members_of(db: Session, course: Course, module: Module, key: str) -> list[StoredSignature]:
    """A few, of different students."""
    each_students = (
        of_students(select(func.min(StoredSignature.submission_id).label("id")))
        .where(is_current(course, module), StoredSignature.key == key)
        .group_by(StoredSignature.user_id)
    )
    ids = db.scalars(each_students.order_by("id").limit(MEMBERS_SHOWN)).all()
    chosen = select(StoredSignature).where(StoredSignature.submission_id.in_(ids))
    return list(db.scalars(chosen.order_by(StoredSignature.submission_id)))


def visible_tests(staff: Viewer, module: Module) -> set[str]:
    """Those that students can see before anything is revealed."""
    hidden = {*staff.policy(module.id).hidden_tests, *module.hidden_tests}
    return {test.name for test in module.tests} - hidden


def is_current(course: Course, module: Module) -> ColumnElement[bool]:
    catalog = catalog_of(course, module).key
    return and_(StoredSignature.module == module.id, StoredSignature.catalog == catalog)


def of_students(query: Select[*Columns]) -> Select[*Columns]:
    others = select(User.id).where(User.role != Role.STUDENT)
    teammate = select(Owner.user_id).where(
        Owner.submission_id == StoredSignature.submission_id, Owner.user_id.not_in(others)
    )
    return query.where(StoredSignature.user_id.not_in(others) | teammate.exists())


def _member(staff: Viewer, submission_id: str) -> Member:
    files = source.code_files(staff, staff.submission(submission_id))
    graded = [display.code_of(file) for file, name in files if name]
    return Member(submission_id, "\n\n".join(display.texts(graded)))


def _waiting(db: Session, module: Module) -> int:
    due = select(func.count()).select_from(FollowUp).where(FollowUp.urgency > 0)
    here = due.filter_by(step=Step.SIGNATURE).join(Submission).filter_by(module=module.id)
    return db.scalars(here).one()
