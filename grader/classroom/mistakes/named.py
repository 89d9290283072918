"""The list of a module's named mistakes."""

from dataclasses import dataclass

from sqlalchemy import func, select

from grader.classroom.access.additions import mistakes_like, named_mistakes, seen_on
from grader.classroom.access.viewer import Viewer
from grader.classroom.mistakes.groups import by_student, is_current, visible_tests
from grader.classroom.mistakes.mutants import mutants_of
from grader.classroom.mistakes.signing import failures_in
from grader.classroom.storage.tables import NamedMistake, StoredSignature
from grader.course.model import Module
from grader.errors import ConflictError
from grader.grading.feedback.signatures import smallest
from grader.grading.report import TestResult


@dataclass(frozen=True)
class Mistake:
    id: int
    title: str
    hint: str
    groups: int
    students: int
    """Those who have ever made it."""
    example: TestResult | None
    """None if the tests have changed, and no longer show it."""
    is_hidden: bool
    """It fails no test that students can see, so they are not told of it."""
    looks_like: list[int]
    """The other mistakes from which students' tests cannot tell it, so that neither is shown."""
    scores_tests: bool
    why_no_mutant: str
    has_witness: bool
    """Whether its exported mutant names the mistake to later students."""


def named(staff: Viewer, module: Module) -> list[Mistake]:
    """Those of the most students first."""
    mistakes = list(named_mistakes(staff.db, module.id))
    listed = [_described(staff, module, mistake, mistakes) for mistake in mistakes]
    return sorted(listed, key=lambda mistake: -mistake.students)


def _described(
    staff: Viewer, module: Module, mistake: NamedMistake, everything: list[NamedMistake]
) -> Mistake:
    visible = visible_tests(staff, module)
    signatures = [each.signature for each in mistake.specimens if not each.signature.is_hole]
    seen = [seen_on(each, visible) for each in signatures]
    failed = [test for each in signatures for test in failures_in(each)]
    alike = {other.id for each in seen for other in mistakes_like(each, everything, visible)}
    keys = {each.key for each in signatures if each.key}
    each = by_student(is_current(staff.course, module) & StoredSignature.key.in_(keys)).subquery()
    students = select(func.count(each.c.user_id.distinct()))
    try:
        mutants, problem = mutants_of(staff.db, staff.course, module, mistake), ""
    except ConflictError as error:
        mutants, problem = {}, str(error)
    return Mistake(
        id=mistake.id,
        title=mistake.title,
        hint=mistake.hint,
        groups=len(keys),
        students=staff.db.scalars(students).one(),
        example=smallest([t for t in failed if t.name in visible] or failed) if failed else None,
        is_hidden=bool(failed) and not any(seen),
        looks_like=sorted(alike - {mistake.id}),
        scores_tests=any(specimen.mutant for specimen in mistake.specimens),
        why_no_mutant=problem,
        has_witness=any(mutant.witnesses for mutant in mutants.values()),
    )
