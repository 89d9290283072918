import pytest
from sqlalchemy import text


@pytest.fixture
def term(site):
    """The site, with three late days for each student."""

    def give(days):
        with site.engine.begin() as db:
            db.execute(text("UPDATE offerings SET late_days = :days"), {"days": days})

    give(3)
    yield site
    give(0)
