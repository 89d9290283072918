"""Staff naming a group, and editing, merging and withdrawing names. No grade changes."""

from typing import Annotated, Self

from pydantic import Field, model_validator
from sqlalchemy import select, update

from grader.classroom.access.viewer import Viewer
from grader.classroom.fields import Input, Line, Prose
from grader.classroom.mistakes.groups import is_current, members_of
from grader.classroom.storage import follow_ups
from grader.classroom.storage.database import lock_for_writing
from grader.classroom.storage.follow_ups import Urgency
from grader.classroom.storage.tables import (
    NamedMistake,
    Specimen,
    Step,
    StoredSignature,
    Submission,
)
from grader.course.model import Module
from grader.errors import ConflictError, NotFoundError, UsageError


class Name(Input):
    title: Annotated[Line, Field(min_length=1, pattern=r"^[^\r\n]*$")]
    hint: Annotated[Prose, Field(min_length=1)]


class NewName(Name):
    group: Line
    """Its `key`."""


class Addition(Input):
    """What is merged into a named mistake: a group's `key`, or another mistake's `id`."""

    group: Line = ""
    mistake: Annotated[int, Field(ge=1, lt=2**31)] | None = None

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if bool(self.group) == bool(self.mistake):
            raise ValueError("give either a group or a mistake")
        return self


def get(staff: Viewer, module: Module, mistake_id: int) -> NamedMistake:
    if found := staff.db.scalar(select(NamedMistake).filter_by(id=mistake_id, module=module.id)):
        return found
    raise NotFoundError("There is no such mistake. It may have been merged or withdrawn.")


def for_changing(staff: Viewer, module: Module, mistake_id: int) -> NamedMistake:
    lock_for_writing(staff.db, f"mistakes {module.id}")
    return get(staff, module, mistake_id)


def name(staff: Viewer, module: Module, new: NewName) -> NamedMistake:
    lock_for_writing(staff.db, f"mistakes {module.id}")
    mistake = NamedMistake(module=module.id, title=new.title, hint=new.hint)
    mistake.specimens = [_specimen_of(staff, module, new.group)]
    staff.db.add(mistake)
    staff.record(f'named a mistake in {module.id}: "{new.title}". Hint: {new.hint}')
    return mistake


def edit(staff: Viewer, module: Module, mistake_id: int, new: Name) -> None:
    mistake = for_changing(staff, module, mistake_id)
    old, mistake.title, mistake.hint = mistake.title, new.title, new.hint
    staff.record(f'changed the mistake "{old}" in {module.id} to "{new.title}". Hint: {new.hint}')


def merge(staff: Viewer, module: Module, mistake_id: int, addition: Addition) -> None:
    mistake = for_changing(staff, module, mistake_id)
    if addition.mistake == mistake.id:
        raise UsageError("A mistake cannot be merged into itself.")
    if addition.mistake:
        other = get(staff, module, addition.mistake)
        what = f'"{other.title}"'
        its_specimens = update(Specimen).filter_by(mistake_id=other.id)
        staff.db.execute(its_specimens.values(mistake_id=mistake.id))
        staff.db.expire_all()
        staff.db.delete(other)
    else:
        what = "a group"
        mistake.specimens.append(_specimen_of(staff, module, addition.group))
    staff.record(f'merged {what} into the mistake "{mistake.title}" in {module.id}')


def withdraw(staff: Viewer, module: Module, mistake_id: int) -> None:
    """Its groups are unexplained again."""
    staff.db.delete(mistake := for_changing(staff, module, mistake_id))
    staff.record(f'withdrew the mistake "{mistake.title}" in {module.id}')


def _specimen_of(staff: Viewer, module: Module, key: str) -> Specimen:
    members = members_of(staff.db, staff.course, module, key) if key else []
    if not members:
        raise NotFoundError("There is no such group. The tests may have changed: load them again.")
    if members[0].is_hole:
        raise UsageError("This group passes, so it has no finding to name. Add its test first.")
    taken = select(NamedMistake.title).join(Specimen).join(StoredSignature)
    if title := staff.db.scalar(taken.where(is_current(staff.course, module)).filter_by(key=key)):
        raise ConflictError(f'This group is already named "{title}".')
    submission = staff.db.get_one(Submission, members[0].submission_id)
    follow_ups.add(staff.db, submission, Step.MUTANT, Urgency.SPECIMEN)
    return Specimen(signature=members[0])
