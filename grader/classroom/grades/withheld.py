"""What a site's policies keep from students, for a command that runs beside the site."""

from grader.classroom.grades.drafts import kept_from_students
from grader.classroom.grades.rules import Rules, all_rules, read
from grader.classroom.storage.database import database_url, open_database
from grader.classroom.storage.scope import confine, find_offering, sessions_on
from grader.classroom.storage.tables import now
from grader.course.model import Course
from grader.settings import Settings


def withheld(
    settings: Settings, course: Course, slug: str | None
) -> tuple[dict[str, list[str]] | None, set[str]]:
    """Each module's hidden tests, or None without a database, and the unreleased modules."""
    if not (slug or settings.database_url or (settings.data_dir / "grader.db").exists()):
        return None, kept_from_students(course, {})
    engine = open_database(database_url(settings), must_exist=True)
    try:
        with sessions_on(engine, settings)() as db:
            confine(db, find_offering(db, slug))
            rules: dict[str, Rules] = dict.fromkeys(course.modules, read(db, None)) | all_rules(db)
    finally:
        engine.dispose()
    unreleased = {key for key, m in course.modules.items() if not rules[key].is_released(m, now())}
    unreleased |= kept_from_students(course, rules)
    return {key: each.policy.hidden_tests for key, each in rules.items()}, unreleased
