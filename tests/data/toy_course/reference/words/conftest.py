import pytest


@pytest.fixture
def sentence():
    return "to be or not"
