"""Publishing drafts, and taking modules back."""

from collections.abc import Collection
from dataclasses import dataclass

from grader.classroom.access.viewer import Viewer
from grader.classroom.grades import returning, standings
from grader.classroom.grades.rules import row_to_change
from grader.classroom.storage.database import lock


@dataclass(frozen=True)
class Drafts:
    drafts: list[str]
    waiting: dict[str, list[str]]
    """Each published module that students cannot see, with the drafts that it needs."""


def drafts(staff: Viewer) -> Drafts:
    course = staff.course
    return Drafts(
        [key for key in course.modules if key in staff.drafts],
        {
            key: [each.id for each in course.dependencies(module) if each.id in staff.drafts]
            for key, module in course.modules.items()
            if key in staff.kept_from_students - staff.drafts
        },
    )


def set_drafts(staff: Viewer, module_ids: Collection[str], is_draft: bool) -> None:
    if not (changed := sorted(key for key in module_ids if (key in staff.drafts) != is_draft)):
        return
    lock(staff.db, "course")
    for key in changed:
        standings.lock_standings(staff.db, key)
        row_to_change(staff.db, key).is_draft = is_draft
    returning.post_held(staff.db)
    listed = ", ".join(changed)
    staff.record(f"took {listed} back as a draft" if is_draft else f"published {listed}")
