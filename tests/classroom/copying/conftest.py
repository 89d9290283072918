from contextlib import closing

import pytest

from tests.support.alike import grade_anything
from tests.support.canned_site import CannedSite


@pytest.fixture
def course(new_database, store):
    with closing(CannedSite(new_database(store))) as own:
        yield grade_anything(own)
