"""Giving an item to all who make one mistake, or taking it from them."""

from collections import defaultdict
from dataclasses import dataclass, field

from pydantic import ConfigDict
from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session

from grader.classroom.access.viewer import Viewer
from grader.classroom.grades import standings
from grader.classroom.grades.rubric import ItemId, Rubric
from grader.classroom.marking.locking import locked, new_version
from grader.classroom.marking.publishing import tell_of_change
from grader.classroom.marking.rubrics import check_known, named
from grader.classroom.mistakes import naming
from grader.classroom.mistakes.groups import is_current
from grader.classroom.storage.tables import (
    Marking,
    Owner,
    Role,
    Standing,
    StoredSignature,
    Submission,
    User,
)
from grader.course.model import Module
from grader.errors import NotFoundError
from grader.grading.report import Status


class GroupChange(naming.Addition):
    """For a group's `key`, or a named mistake's `id`."""

    model_config = ConfigDict(extra="forbid")

    item: ItemId
    take_away: bool = False


@dataclass
class Applied:
    changed: int = 0
    """How many students' marks."""
    unchanged: int = 0
    """Students who had the item already, or did not have it to lose."""
    left_out: list[str] = field(default_factory=list)
    """Submissions whose marks are also those of a student outside the group."""
    ungrouped: int = 0
    """Failing submissions that count and are in no group yet, so that they may have been missed."""


def apply(staff: Viewer, module: Module, change: GroupChange) -> Applied:
    """Only where the submission that counts is in the group. No other item is touched."""
    db, item = staff.db, str(change.item)
    row = locked(db, module.id)
    rubric = Rubric.model_validate_json(row.rubric)
    check_known(rubric, module.id, [item])
    which, title = _members(staff, module, change)
    members = select(Standing.user_id, Standing.counted_id, Standing.marked_id).join(
        StoredSignature, StoredSignature.submission_id == Standing.counted_id
    )
    # Marks are changed where they are, so that those of an older submission stay flagged.
    targets = defaultdict[str, dict[int, str]](dict)
    for user_id, counted_id, marked_id in db.execute(members.where(which)):
        targets[str(marked_id or counted_id)][user_id] = str(counted_id)
    stored = select(Marking).where(Marking.submission_id.in_(targets))
    markings = {marking.submission_id: marking for marking in db.scalars(stored)}
    reached = _reached(db, list(markings), list(targets.keys() - markings))

    applied, version = Applied(ungrouped=_ungrouped(staff, module)), new_version(row)
    touched = []
    for key, students in sorted(targets.items()):
        marking = markings.get(key)
        if (marking is not None and item in marking.items) != change.take_away:
            applied.unchanged += len(students)
        elif reached[key] - students.keys():
            applied.left_out += sorted(set(students.values()))
        else:
            applied.changed += len(students)
            touched.append(key)
            marking = marking or Marking(
                submission_id=key,
                module=module.id,
                items=[],
                marker_id=staff.user.id,
                is_finished=False,
            )
            _toggle(staff, marking, item, version)
    standings.refresh(db, module.id)
    tell_of_change(db, row, touched)
    what = named(rubric.among([item]))
    did = f"took {what} from" if change.take_away else f"gave {what} to"
    staff.record(f"{did} {applied.changed} in {title} of {module.id}")
    return applied


def _toggle(staff: Viewer, marking: Marking, item: str, version: int) -> None:
    marking.items, marking.version = sorted({*marking.items} ^ {item}), version
    if staff.user.id != marking.marker_id:
        marking.amended_by = staff.user.id
    if marking.items or marking.is_finished:
        staff.db.add(marking)
    else:
        staff.db.delete(marking)


def _members(staff: Viewer, module: Module, change: GroupChange) -> tuple[ColumnElement[bool], str]:
    current = is_current(staff.course, module)
    if change.mistake:
        mistake = naming.get(staff, module, change.mistake)
        signatures = [specimen.signature for specimen in mistake.specimens]
        keys = {each.key for each in signatures if each.key and not each.is_hole}
        return and_(current, StoredSignature.key.in_(keys)), f'the mistake "{mistake.title}"'
    which = and_(current, StoredSignature.key == change.group, ~StoredSignature.explained)
    if staff.db.scalar(select(StoredSignature.key).where(which).limit(1)) is None:
        raise NotFoundError("There is no such group. The tests may have changed: load them again.")
    return which, f"the group {change.group}"


def _reached(db: Session, marked: list[str], unmarked: list[str]) -> dict[str, set[int]]:
    """Whose marks change with each submission's. A new marking becomes that of all its owners."""
    present = select(Standing.marked_id, Standing.user_id).where(Standing.marked_id.in_(marked))
    future = select(Owner.submission_id, Owner.user_id).join(User).filter_by(role=Role.STUDENT)
    future = future.where(Owner.submission_id.in_(unmarked))
    reached = defaultdict[str, set[int]](set)
    for key, user_id in [*db.execute(present), *db.execute(future)]:
        reached[str(key)].add(user_id)
    return reached


def _ungrouped(staff: Viewer, module: Module) -> int:
    signed = select(StoredSignature.key).filter_by(submission_id=Submission.id)
    failing = (
        select(func.count(Submission.id.distinct()))
        .join(Standing, Standing.counted_id == Submission.id)
        .where(Standing.module == module.id, Submission.status == Status.FAIL)
    )
    unsigned = ~signed.where(is_current(staff.course, module)).exists()
    return staff.db.scalars(failing.where(unsigned)).one()
