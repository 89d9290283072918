"""Staff changing a module's rubric, as a whole or an item at a time."""

import json
import secrets
from collections import Counter
from collections.abc import Iterable
from typing import Annotated

from pydantic import Field
from sqlalchemy import Text, cast, func, select

from grader.classroom.accounts.actor import Actor
from grader.classroom.fields import WholeInput
from grader.classroom.grades import returning, standings
from grader.classroom.grades.rubric import MAX_ITEMS, ItemPercent, ItemText, Rubric, RubricItem
from grader.classroom.marking.locking import locked
from grader.classroom.marking.publishing import tell_of_change
from grader.classroom.storage.tables import Marking, Role, Standing, StoredPolicy
from grader.course.model import Module
from grader.errors import ConflictError, ForbiddenError, NotFoundError, UsageError


class NewRubric(Rubric):
    items: Annotated[list[RubricItem], Field(max_length=MAX_ITEMS)] = Field()


class NewItem(WholeInput):
    text: ItemText
    percent: ItemPercent


class ItemChange(NewItem):
    was: NewItem | None = None
    """The item as you last saw it. If it has changed since, your change is refused."""


def replace(staff: Actor, module: Module, new: Rubric) -> Rubric:
    row = locked(staff.db, module.id)
    old = _items_of(row)
    if staff.user.role != Role.INSTRUCTOR:
        kept = set(map(_essence, new.items))
        if lost := [item for item in old if _essence(item) not in kept]:
            raise ForbiddenError(
                f"A TA may add items, but only an instructor may change or remove {named(lost)}."
            )
    return _store(staff, row, new.items)


def add(staff: Actor, module: Module, new: NewItem) -> RubricItem:
    """An item that is there already is returned, so that two markers do not make twins."""
    row = locked(staff.db, module.id)
    items = _items_of(row)
    if twin := next((item for item in items if _says(item) == _says(new)), None):
        staff.db.commit()
        return twin
    if len(items) >= MAX_ITEMS:
        raise UsageError(f"A rubric holds at most {MAX_ITEMS} items.")
    item = RubricItem(id=f"item-{secrets.token_hex(6)}", text=new.text, percent=new.percent)
    _store(staff, row, [*items, item])
    return item


def change(staff: Actor, module: Module, item_id: str, new: ItemChange) -> RubricItem:
    row = locked(staff.db, module.id)
    items = _items_of(row)
    old = _find(items, item_id)
    if new.was and _says(old) not in (_says(new.was), _says(new)):
        raise ConflictError(f"Someone has changed this item meanwhile, to {named([old])}.")
    item = RubricItem(id=old.id, text=new.text, percent=new.percent)
    _store(staff, row, [item if each is old else each for each in items])
    return item


def remove(staff: Actor, module: Module, item_id: str, given_to: int = 0) -> None:
    """`given_to` is how many students the caller knows to have it."""
    row = locked(staff.db, module.id)
    items = _items_of(row)
    old = _find(items, item_id)
    if (count := uses(staff, module)[item_id]) > given_to:
        who = "1 student, who" if count == 1 else f"{count} students, who"
        raise ConflictError(f"{named([old])} is given to {who} would lose it.")
    _store(staff, row, [each for each in items if each is not old])


def uses(staff: Actor, module: Module) -> Counter[str]:
    """How many students have each item."""
    given = cast(Marking.items, Text)
    query = select(given, func.count()).join(Standing, Standing.marked_id == Marking.submission_id)
    counts = Counter[str]()
    for ids, students in staff.db.execute(query.where(Marking.module == module.id).group_by(given)):
        counts.update(dict.fromkeys(json.loads(ids), students))
    return counts


def check_known(rubric: Rubric, module_id: str, ids: Iterable[str]) -> None:
    if unknown := sorted(set(ids) - {str(item.id) for item in rubric.items}):
        listed = ", ".join(f'"{key}"' for key in unknown[:5])
        raise UsageError(f"The rubric of {module_id} has no item {listed}.")


def named(items: Iterable[RubricItem]) -> str:
    return ", ".join(f'"{item.text[:200]}" ({item.percent:+g}%)' for item in items) or "no item"


def _store(staff: Actor, row: StoredPolicy, items: list[RubricItem]) -> Rubric:
    old = {str(item.id): item for item in _items_of(row)}
    changes = {}
    for item in items:
        if (before := old.pop(str(item.id), None)) is None:
            changes[str(item.id)] = f"added {named([item])}"
        elif _says(before) != _says(item):
            changes[str(item.id)] = f"changed {named([before])} to {named([item])}"
    changes |= {key: f"removed {named([item])}" for key, item in old.items()}
    rubric = Rubric(items=items)
    row.rubric = rubric.model_dump_json()
    given = select(Marking.submission_id, Marking.items).filter_by(module=row.module)
    if touched := [key for key, ids in staff.db.execute(given) if changes.keys() & ids]:
        standings.refresh(staff.db, row.module)
        tell_of_change(staff.db, row, touched)
    if changes and not items:
        returning.post_module(staff.db, row.module)  # Nothing awaits marks any more.
    staff.record(f"set the rubric of {row.module}: {'; '.join(changes.values()) or 'no change'}")
    return rubric


def _items_of(row: StoredPolicy) -> list[RubricItem]:
    return Rubric.model_validate_json(row.rubric).items


def _find(items: list[RubricItem], item_id: str) -> RubricItem:
    if found := next((item for item in items if str(item.id) == item_id), None):
        return found
    raise NotFoundError(f'The rubric has no item "{item_id[:200]}". It may have been removed.')


def _says(item: RubricItem | NewItem) -> tuple[list[str], float]:
    """A form gives text back with other line breaks than it was sent."""
    return item.text.splitlines(), item.percent


def _essence(item: RubricItem) -> tuple[str, str, float]:
    return str(item.id), item.text, item.percent
