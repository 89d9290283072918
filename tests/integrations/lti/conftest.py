import secrets
from contextlib import closing

import pytest

from tests.support.canned_site import CannedSite
from tests.support.linked import Linked, register
from tests.support.lms import Lms


@pytest.fixture(scope="session")
def school(new_database):
    """For each database, a site and the learning system that it has registered."""
    made = {}

    def on(store):
        if store not in made:
            made[store] = CannedSite(new_database(store)), Lms()
            register(*made[store])
        return made[store]

    yield on
    for site, lms in made.values():
        site.close()
        lms.close()


@pytest.fixture
def linked(request, school):
    """A new course, linked. It is on SQLite, unless the test asks for `store`."""
    site, lms = school(
        request.getfixturevalue("store") if "store" in request.fixturenames else "sqlite"
    )
    yield Linked(site.add_course(f"c{secrets.token_hex(4)}"), lms, site)
    lms.trouble = lambda asked: None
    with site.engine.begin() as connection:
        connection.exec_driver_sql("DELETE FROM deliveries")
        connection.exec_driver_sql("UPDATE course_links SET sync_due_at = NULL")


@pytest.fixture
def other_lms():
    with closing(Lms()) as lms:
        yield lms
