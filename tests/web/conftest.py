import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.server import Server
from tests.support import DATA, unavailable


@pytest.fixture(scope="session")
def server(tmp_path_factory, pool):
    """The bundled course. No test changes its policy."""
    running = Server(tmp_path_factory.mktemp("data"))
    yield running
    running.stop()


@pytest.fixture(scope="session")
def new_client(server):
    return server.new_client


@pytest.fixture(scope="session")
def student(new_client):
    """Never passes M07.0, so that no test depends on another's stored pass."""
    return new_client()


@pytest.fixture(scope="session")
def _toy_server(tmp_path_factory, pool):
    settings = {"GRADER_COURSE": DATA / "toy_course", "GRADER_TIMEZONE": "America/Chicago"}
    running = Server(tmp_path_factory.mktemp("toy"), **settings)
    yield running
    running.stop()


@pytest.fixture
def toy(_toy_server):
    """A server with a quick course, whose policies are put back after each test."""
    yield _toy_server
    for module in ("base", "words"):
        _toy_server.instructor.put(f"/api/v1/modules/{module}/policy", json={}).raise_for_status()


@pytest.fixture
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        unavailable("chromium", "it is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
