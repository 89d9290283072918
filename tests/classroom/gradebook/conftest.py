import pytest

from tests.support.gradebooks import own_course


@pytest.fixture
def room(site):
    return own_course(site)
