"""What a site's policies keep from students, for a command that runs beside the site."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.grades.policy import Policy
from grader.classroom.storage.database import database_url, open_database
from grader.classroom.storage.tables import StoredPolicy, now
from grader.settings import Settings


def withheld(settings: Settings) -> tuple[dict[str, list[str]] | None, set[str]]:
    """Each module's hidden tests, or None without a database, and the unreleased modules."""
    if not (settings.database_url or (settings.data_dir / "grader.db").exists()):
        return None, set()
    engine = open_database(database_url(settings), must_exist=True)
    try:
        with Session(engine) as db:
            stored = db.scalars(select(StoredPolicy))
            policies = {row.module: Policy.model_validate_json(row.document) for row in stored}
    finally:
        engine.dispose()
    unreleased = {key for key, policy in policies.items() if not policy.is_released(now())}
    return {key: policy.hidden_tests for key, policy in policies.items()}, unreleased
