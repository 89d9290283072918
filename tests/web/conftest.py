import itertools
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.server import Server
from tests.support import unavailable


@pytest.fixture(scope="session")
def server(tmp_path_factory, pool):
    running = Server(tmp_path_factory.mktemp("data"))
    yield running
    running.stop()


@pytest.fixture(scope="session")
def new_client(server):
    numbers = itertools.count()

    def make(role="student"):
        return server.client(server.add_user(f"{role}{next(numbers)}@example.edu", role))

    return make


@pytest.fixture(scope="session")
def student(new_client):
    """Never passes M07.0, so that no test depends on another's stored pass."""
    return new_client()


@pytest.fixture
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        unavailable("chromium", "it is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
