"""How many students pass each test of a module, and how many show each known mistake."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Select, func, select

from grader.classroom.accounts.actor import Actor
from grader.classroom.analytics.sections import in_section
from grader.classroom.grades.standings import SUSPECTED
from grader.classroom.mistakes.groups import key_of
from grader.classroom.storage.tables import (
    LatestFailure,
    NamedMistake,
    Specimen,
    Standing,
    StoredSignature,
)
from grader.course.model import Module


@dataclass(frozen=True)
class NamedRate:
    id: int
    title: str
    students: int


@dataclass(frozen=True)
class Rates:
    """Counts of students, going by each one's latest submission."""

    students: int
    passing: dict[str, int]
    suspected: dict[str, int]
    named: list[NamedRate]
    """The mistakes that staff have named."""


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
    return Rates(students, passing, dict(suspected.most_common()), _named(staff, module, section))


def _named(staff: Actor, module: Module, section: str) -> list[NamedRate]:
    making = making_named_mistakes(module).subquery()
    students = func.count(making.c.user_id.distinct())
    counts = (
        select(NamedMistake.id, NamedMistake.title, students)
        .join(making, making.c.mistake_id == NamedMistake.id)
        .group_by(NamedMistake.id)
        .order_by(students.desc(), NamedMistake.id)
    )
    rows = staff.db.execute(in_section(counts, making.c.user_id, section))
    return [NamedRate(*row) for row in rows]


def making_named_mistakes(module: Module) -> Select[int, int]:
    """Each (user, named mistake) where the user's latest submission is in one of its groups."""
    its_key = key_of(Specimen.submission_id, ~StoredSignature.is_hole)
    named = select(Specimen.mistake_id, its_key.label("key")).join(NamedMistake)
    groups = named.filter_by(module=module.id).distinct().subquery()
    latest = key_of(Standing.latest_id, StoredSignature.key != "")
    making = select(Standing.user_id, groups.c.mistake_id).select_from(groups)
    return making.join(Standing, groups.c.key == latest).where(Standing.module == module.id)
