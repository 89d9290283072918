import pytest

from tests.support.talking import Talk


@pytest.fixture
def talk(site):
    return Talk(site)
