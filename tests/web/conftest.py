import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.speeds import unavailable


@pytest.fixture(scope="session")
def new_client(server):
    return server.new_client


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
