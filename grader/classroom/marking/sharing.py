"""Sharing out what is unmarked among staff."""

from collections import defaultdict
from typing import Annotated, Self

from pydantic import Field, model_validator
from sqlalchemy import func, select

from grader.classroom.access.viewer import Viewer
from grader.classroom.analytics.sections import sections
from grader.classroom.fields import Line, WholeInput
from grader.classroom.marking.claims import shares_of
from grader.classroom.marking.entries import entries, present_staff
from grader.classroom.marking.locking import locked
from grader.classroom.storage.tables import Role, Share, Standing, User
from grader.course.model import Module
from grader.errors import UsageError


class Sharing(WholeInput):
    """One of the two. Markers are given by their ids as people."""

    markers: Annotated[list[int], Field(max_length=500)] | None = None
    """They get even shares. An empty list takes all shares away."""
    sections: Annotated[dict[Line, int], Field(max_length=500)] | None = None
    """Each section's marker. A section that is left out is in nobody's share."""

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.markers is None) == (self.sections is None):
            raise ValueError("give either markers or sections")
        return self


def share_out(staff: Viewer, module: Module, sharing: Sharing) -> None:
    """What is marked stays with whoever marked it."""
    db, by_section = staff.db, sharing.sections
    locked(db, module.id)
    present = present_staff(db)
    chosen = set(by_section.values() if by_section else sharing.markers or ())
    if strangers := chosen - present.keys():
        raise UsageError(f"Person {min(strangers)} is not on this course's staff.")
    markers = [key for key in present if key in chosen]
    given: dict[int, int | None]
    if by_section is None:
        each = entries(module.id, list(present)).c
        unmarked = select(each.id, each.marker_id).where(~each.is_finished).order_by(each.id)
        dealt = deal(dict(db.execute(unmarked).all()), markers)
        rows = db.execute(select(Standing.user_id, Standing.counted_id).filter_by(module=module.id))
        given = {user_id: dealt.get(key or "") for user_id, key in rows}
    else:
        if unknown := by_section.keys() - {"", *sections(staff)}:
            raise UsageError(f'No student is in the section "{min(unknown)}".')
        # Those who have sent nothing are included, so that late work finds its marker.
        students = db.execute(select(User.id, User.section).filter_by(role=Role.STUDENT))
        given = {user_id: by_section.get(section) for user_id, section in students}
    for share in shares_of(db, module.id, list(given)):
        share.marker_id = given[share.user_id]
    how, names = "evenly" if by_section is None else "by section", map(present.__getitem__, markers)
    staff.record(
        f"shared out the marking of {module.id} {how} among {', '.join(names) or 'nobody'}"
    )


def section_markers(staff: Viewer, module: Module) -> dict[str, int]:
    """For each section whose shared students all have one marker."""
    query = select(User.section, func.min(Share.marker_id)).join(Share, Share.user_id == User.id)
    query = query.where(Share.module == module.id, User.role == Role.STUDENT).group_by(User.section)
    rows = staff.db.execute(query.having(func.count(Share.marker_id.distinct()) == 1))
    return {section: marker for section, marker in rows if marker}


def deal(before: dict[str, int | None], markers: list[int]) -> dict[str, int]:
    """Shares that differ by one at most, with as few moves as that allows."""
    had = defaultdict[int | None, list[str]](list)
    for key, marker in before.items():
        had[marker].append(key)
    size, larger = divmod(len(before), len(markers) or 1)
    fullest_first = sorted(markers, key=lambda marker: -len(had[marker]))
    room = {marker: size + (place < larger) for place, marker in enumerate(fullest_first)}
    kept = {key: marker for marker in markers for key in had[marker][: room[marker]]}
    free = [marker for marker in markers for _ in range(room[marker] - len(had[marker]))]
    return kept | dict(zip((key for key in before if key not in kept), free, strict=False))
