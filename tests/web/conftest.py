import pytest


@pytest.fixture(scope="session")
def new_client(server):
    return server.new_client


@pytest.fixture(scope="session")
def student(new_client):
    """Never passes M07.0, so that no test depends on another's stored pass."""
    return new_client()
