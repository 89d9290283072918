"""How many students pass each test of a module, and how many show each known mistake."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import func, select

from grader.classroom.accounts.actor import Actor
from grader.classroom.analytics.sections import in_section
from grader.classroom.grades.standings import SUSPECTED
from grader.classroom.storage.tables import (
    LatestFailure,
    Standing,
)
from grader.course.model import Module


@dataclass(frozen=True)
class Rates:
    """Counts of students, going by each one's latest submission."""

    students: int
    passing: dict[str, int]
    suspected: dict[str, int]


def rates(staff: Actor, module: Module, section: str) -> Rates:
    ran = select(func.count(Standing.latest_id)).where(Standing.module == module.id)
    students = staff.db.scalars(in_section(ran, Standing.user_id, section)).one()
    groups = (LatestFailure.verdict, LatestFailure.name)
    failures = (
        select(*groups, func.count()).where(LatestFailure.module == module.id).group_by(*groups)
    )
    failing, suspected = Counter[str](), Counter[str]()
    for verdict, name, count in staff.db.execute(
        in_section(failures, LatestFailure.user_id, section)
    ):
        (suspected if verdict == SUSPECTED else failing)[name] += count
    passing = {test.name: students - failing[test.name] for test in module.judged_tests}
    return Rates(students, passing, dict(suspected.most_common()))
