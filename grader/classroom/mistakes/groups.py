"""A module's submissions in groups of one signature. The database does the grouping."""

from dataclasses import dataclass

from sqlalchemy import (
    ColumnElement,
    Integer,
    ScalarSelect,
    Select,
    SQLColumnExpression,
    and_,
    exists,
    func,
    select,
    true,
)
from sqlalchemy.orm import Session

from grader.classroom.access.additions import mistakes_like, named_mistakes, seen_on
from grader.classroom.access.viewer import Viewer
from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.mistakes.planning import left_unsigned
from grader.classroom.mistakes.signing import failures_in
from grader.classroom.storage.tables import (
    FollowUp,
    NamedMistake,
    Owner,
    Role,
    Specimen,
    Standing,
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

PAGE_SIZE = 10
MEMBERS_SHOWN = 3
# Grouped in this order, the signatures are read once, from their index alone.
_INDEX_ORDER = (
    StoredSignature.key,
    StoredSignature.is_hole,
    StoredSignature.explained,
    StoredSignature.user_id,
)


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
    """How many latest ones could not be. A worker tries again at a start or a change of course."""


def unexplained(staff: Viewer, module: Module, offset: int = 0, holes: bool = False) -> Groups:
    """The groups that no mistake accounts for, those of the most students first.

    A hole is a group that passes, although it differs from the reference on generated inputs.
    """
    current = is_current(staff.course, module)
    named = select(key_of(Specimen.submission_id, current).label("key")).select_from(Specimen)
    named_keys = {"", *filter(None, staff.db.scalars(named.join(NamedMistake)))}
    # Given equalities, SQLite would not see that its index has the order of the grouping.
    kind = and_(StoredSignature.is_hole != (not holes), StoredSignature.explained != true())
    each = by_student(current & kind).subquery()
    students, sent = func.count(), func.sum(each.c.sent).cast(Integer)
    sizes = (
        select(each.c.key, students, sent)
        .where(each.c.key.not_in(named_keys))
        .group_by(each.c.key)
        .order_by(students.desc(), sent.desc(), each.c.key)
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
    # To look at every submission would take longer than all the rest of the page.
    is_left_out = exists().where(
        Submission.id == Standing.latest_id, left_unsigned(staff.course, module)
    )
    left_out = select(func.count(Standing.latest_id.distinct())).filter_by(module=module.id)
    left_out = left_out.where(is_left_out)
    return Groups(items, more, _waiting(staff.db, module), staff.db.scalars(left_out).one())


def members_of(db: Session, course: Course, module: Module, key: str) -> list[StoredSignature]:
    """A few, of different students."""
    each = by_student(is_current(course, module) & (StoredSignature.key == key))
    ids = [row.first for row in db.execute(each.order_by(*_INDEX_ORDER).limit(MEMBERS_SHOWN))]
    chosen = select(StoredSignature).where(StoredSignature.submission_id.in_(ids))
    return list(db.scalars(chosen.order_by(StoredSignature.submission_id)))


def visible_tests(staff: Viewer, module: Module) -> set[str]:
    """Those that students can see before anything is revealed."""
    hidden = {*staff.policy(module.id).hidden_tests, *module.hidden_tests}
    return {test.name for test in module.tests} - hidden


def is_current(course: Course, module: Module) -> ColumnElement[bool]:
    catalog = catalog_of(course, module).key
    return and_(StoredSignature.module == module.id, StoredSignature.catalog == catalog)


def by_student(which: ColumnElement[bool]) -> Select[str, int, int, str]:
    """For each group and each present student in it: how many they `sent`, and the `first`."""
    first = func.min(StoredSignature.submission_id)
    others = select(User.id).where(User.role != Role.STUDENT).correlate(None)
    shared = select(Owner.submission_id).join(Submission).where(Submission.user_id.in_(others))
    with_a_teammate = shared.where(Owner.user_id.not_in(others)).correlate(None)
    return (
        select(
            StoredSignature.key,
            StoredSignature.user_id,
            func.count().label("sent"),
            first.label("first"),
        )
        .where(which)
        .group_by(*_INDEX_ORDER)
        .having(StoredSignature.user_id.not_in(others) | first.in_(with_a_teammate))
    )


def key_of(
    submission_id: SQLColumnExpression[str | None], which: ColumnElement[bool]
) -> ScalarSelect[str]:
    """As a join, this would let SQLite begin with the signatures, and read them all."""
    its = select(StoredSignature.key).where(StoredSignature.submission_id == submission_id, which)
    return its.correlate_except(StoredSignature).scalar_subquery()


def _member(staff: Viewer, submission_id: str) -> Member:
    files = source.code_files(staff, staff.submission(submission_id))
    graded = [display.code_of(file) for file, name in files if name]
    return Member(submission_id, "\n\n".join(display.texts(graded)))


def _waiting(db: Session, module: Module) -> int:
    due = select(func.count()).select_from(FollowUp).where(FollowUp.urgency > 0)
    here = due.filter_by(step=Step.SIGNATURE).join(Submission).filter_by(module=module.id)
    return db.scalars(here).one()
