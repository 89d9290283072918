"""Grades that come from files which the course has changed since."""

from collections import Counter
from collections.abc import Collection

from sqlalchemy import func, select

from grader.classroom.accounts.actor import Actor
from grader.classroom.courses.catalogs import catalog_of
from grader.classroom.storage.tables import Standing, Submission
from grader.course.model import Module


def outdated_grades(staff: Actor, modules: Collection[Module]) -> dict[str, int]:
    """For each module that has any, how many students'."""
    present = {module.id: catalog_of(staff.course, module).files for module in modules}
    its_files = select(Submission.graded_by).where(Submission.id == Standing.counted_id)
    each = select(Standing.module, its_files.scalar_subquery().label("files"))
    graded = each.where(Standing.module.in_(present)).subquery()
    counts = select(graded.c.module, graded.c.files, func.count()).group_by(*graded.c)
    found = Counter[str]()
    for module_id, files, students in staff.db.execute(counts):
        if files not in (None, present[module_id]):
            found[module_id] += students
    return dict(sorted(found.items()))
