"""Named mistakes as files of a course, so that later classes get their hints."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sqlalchemy.orm import Session

from grader.classroom.access.additions import named_mistakes
from grader.classroom.mistakes.mutants import mutants_of
from grader.classroom.storage.tables import NamedMistake
from grader.course.files import read_course
from grader.course.loading import course_from
from grader.course.model import Course, Module
from grader.errors import ConflictError, UsageError
from grader.mutation.learned.making import LearnedMutant


def mutant_of(db: Session, course: Course, module: Module, mistake: NamedMistake) -> LearnedMutant:
    """It has the code of one of the mistake's groups, and the witnesses of all."""
    mutants = list(mutants_of(db, course, module, mistake).values())
    first = next((mutant for mutant in mutants if mutant.witnesses), mutants[0])
    witnesses = dict.fromkeys(witness for mutant in mutants for witness in mutant.witnesses)
    return replace(first, witnesses=tuple(witnesses))


def export_all(db: Session, course: Course, module: Module, folder: Path) -> Iterator[str]:
    """Gives a line for each mistake. A file that is there may have been edited, and stays."""
    present = read_course(folder)
    target = course_from(present, folder).module(module.id)
    if target.references != module.references:
        raise UsageError(f"The reference of {module.id} in {folder} is not the one on the server.")
    new, lines = {}, []
    for mistake in named_mistakes(db, module.id):
        try:
            mutant = mutant_of(db, course, module, mistake)
        except ConflictError as error:
            lines.append(f'Left out "{mistake.title}". {error}')
            continue
        if (path := mutant.path(module)) in present:
            lines.append(f'Kept {folder / path}, which is there already: "{mistake.title}".')
            continue
        new[path] = mutant.toml(module, mistake.title, mistake.hint).encode()
        lack = "" if mutant.witnesses else " Give it a witness, or no student sees its hint."
        lines.append(f'Wrote {folder / path}: "{mistake.title}".{lack}')
    course_from(present | new, folder)  # Nothing is written that would stop the course loading.
    for path, content in new.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    yield from lines or [f"No mistake of {module.id} has a name."]
    settings = target.manifest.mutation
    if new and settings.bar and settings.mutants is None:
        yield f"The bar of {module.id} now counts these too, unless you list its `mutants`."
