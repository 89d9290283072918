"""Named mistakes as mutants, which can score students' tests."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.access.additions import seen_on
from grader.classroom.access.viewer import Viewer
from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.mistakes.groups import visible_tests
from grader.classroom.mistakes.naming import for_changing
from grader.classroom.mistakes.planning import class_mutants
from grader.classroom.mistakes.trials import trial_in
from grader.classroom.storage import follow_ups
from grader.classroom.storage.follow_ups import Urgency
from grader.classroom.storage.tables import (
    FollowUp,
    NamedMistake,
    Specimen,
    Standing,
    Step,
    Submission,
)
from grader.course.model import Course, Module
from grader.errors import ConflictError
from grader.mutation.learned.making import LearnedMutant

MAX_CLASS_MUTANTS = 10


def mutants_of(
    db: Session, course: Course, module: Module, mistake: NamedMistake
) -> dict[Specimen, LearnedMutant]:
    """One for each of its groups that has one. Raises ConflictError if none has."""
    found: dict[Specimen, LearnedMutant] = {}
    problem = "A worker is still trying it as a mutant. Look again in a moment."
    for specimen in mistake.specimens:
        row = db.get(FollowUp, (specimen.submission_id, Step.MUTANT))
        if row and not row.urgency:
            if (trial := trial_in(row)) is None:
                problem = "It could not be tried as a mutant. The worker's log has the cause."
            elif trial.catalog == catalog_of(course, module).key:
                found |= {specimen: trial.mutant} if trial.mutant else {}
                problem = trial.problem
    if not found:
        raise ConflictError(problem)
    return found


def score_tests_with(staff: Viewer, module: Module, mistake_id: int) -> None:
    """From now on, and for each student's latest submission."""
    mistake = for_changing(staff, module, mistake_id)
    if any(specimen.mutant for specimen in mistake.specimens):
        return
    if len(class_mutants(staff.db, module.id)) >= MAX_CLASS_MUTANTS:
        raise ConflictError(f"At most {MAX_CLASS_MUTANTS} of a module's mistakes can score tests.")
    mutants, visible = (
        mutants_of(staff.db, staff.course, module, mistake),
        visible_tests(staff, module),
    )
    specimen = next((each for each in mutants if seen_on(each.signature, visible)), None)
    if specimen is None:
        raise ConflictError("Only hidden tests show this mistake, and a mutant would tell of them.")
    specimen.mutant = mutants[specimen].code.encode()
    latest = Submission.id.in_(select(Standing.latest_id).filter_by(module=module.id))
    follow_ups.add_for_all(staff.db, latest, Step.KILLS, Urgency.BACKLOG)
    staff.record(f'let the mistake "{mistake.title}" in {module.id} score students\' tests')


def stop_scoring_tests_with(staff: Viewer, module: Module, mistake_id: int) -> None:
    mistake = for_changing(staff, module, mistake_id)
    for specimen in mistake.specimens:
        specimen.mutant = None
    staff.record(f'stopped the mistake "{mistake.title}" in {module.id} scoring students\' tests')
