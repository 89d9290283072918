import os
import shutil
import tempfile
from contextlib import ExitStack, closing
from functools import cache

import pytest
from hypothesis import settings

from grader.course.loading import load_course
from grader.errors import RuntimeUnavailableError
from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from grader.sandbox.host.pool import Pool
from tests.support.canned_site import CannedSite
from tests.support.courses import COURSE, SHORT_COURSE
from tests.support.guest_coverage import measuring_the_guest
from tests.support.paths import TOY
from tests.support.postgres import Postgres
from tests.support.server import Server
from tests.support.speeds import exhaustive, unavailable

pytest_plugins = ["pytester", "tests.support.speeds"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=300
)
settings.load_profile("seeded")


def pytest_configure(config):
    # Not in pyproject.toml, which also applies when students' code runs under `pytest reference`.
    config.addinivalue_line("filterwarnings", "error")
    if not hasattr(config, "workerinput"):
        # All processes of a run share what is installed. Other users must be able to reach it.
        os.environ["GRADER_CACHE_DIR"] = cache_folder = tempfile.mkdtemp(dir="/tmp")
        os.chmod(cache_folder, 0o711)
        config.add_cleanup(lambda: shutil.rmtree(cache_folder, ignore_errors=True))


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    """No test reads or writes the folders of whoever runs it."""
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
        os.environ[name] = str(tmp_path_factory.mktemp(name))
    for name in (
        "GRADER_DATA_DIR",
        "GRADER_DATABASE_URL",
        "GRADER_COURSE",
        "GRADER_URL",
        "GRADER_TOKEN",
        "GITHUB_STEP_SUMMARY",
        "GITHUB_WORKSPACE",
    ):
        os.environ.pop(name, None)


@pytest.fixture(scope="session")
def pool_of():
    opened = {}

    def get(name):
        if name not in opened:
            try:
                opened[name] = Pool.open(name)
            except RuntimeUnavailableError as error:
                opened[name] = str(error).partition("\n")[2]
        if isinstance(opened[name], str):
            unavailable(name, opened[name])
        return opened[name]

    yield get
    for pool in opened.values():
        if isinstance(pool, Pool):
            pool.close()


@pytest.fixture(scope="session")
def pool(pool_of):
    """A pool on the best runtime that there is."""
    return pool_of(os.environ.get("GRADER_RUNTIME", "auto"))


@pytest.fixture(params=["bubblewrap", exhaustive("docker")])
def container_pool(request, pool_of):
    return pool_of(request.param)


@pytest.fixture(params=["bubblewrap", exhaustive("docker"), exhaustive("process")])
def any_pool(request, pool_of):
    return pool_of(request.param)


@pytest.fixture(scope="session")
def grader(pool):
    return Grader(COURSE, pool, scorer)


@pytest.fixture(scope="session")
def short_grader(measured_pool):
    return Grader(SHORT_COURSE, measured_pool, scorer)


@pytest.fixture(scope="session")
def measured_pool(pool):
    """The same as `pool`, but what runs in its containers counts towards the coverage."""
    with measuring_the_guest(pool) as measured:
        yield measured


@pytest.fixture(scope="session")
def toy_course():
    """A course that has nothing to do with QR, and is quick to grade."""
    return load_course(TOY)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(scope="session")
def new_database(request, tmp_path_factory):
    """Gives the URL of an empty database of the named kind."""

    def make(kind):
        if kind == "sqlite":
            return f"sqlite:///{tmp_path_factory.mktemp('data')}/grader.db"
        return request.getfixturevalue("postgres").new_database()

    return make


@pytest.fixture(params=["sqlite", exhaustive("postgresql")])
def store(request):
    return request.param


@pytest.fixture(scope="session")
def server(tmp_path_factory, pool):
    """A real server with the bundled course. No test changes its policy."""
    # Follow-ups would take the cores from the tests that come later.
    with closing(Server(tmp_path_factory.mktemp("data"), GRADER_FOLLOW_UPS=False)) as running:
        yield running
        running.stop()  # A killed server would not save its coverage.


@pytest.fixture(scope="session")
def toy_server_on(tmp_path_factory, new_database, pool):
    with ExitStack() as stack:

        @cache
        def on(store):
            running = Server(
                tmp_path_factory.mktemp("toy"),
                GRADER_DATABASE_URL=new_database(store),
                GRADER_COURSE=TOY,
                GRADER_FOLLOW_UPS=False,
                GRADER_TIMEZONE="America/Chicago",
            )
            stack.callback(running.close)
            stack.callback(running.stop)
            return running

        yield on


@pytest.fixture(scope="session")
def site_on(new_database):
    with ExitStack() as stack:
        yield cache(lambda store: stack.enter_context(closing(CannedSite(new_database(store)))))


@pytest.fixture
def toy(toy_server_on, store):
    """A real server with the toy course, on each database."""
    yield toy_server_on(store)
    _clear_policies(toy_server_on(store))


@pytest.fixture
def site(site_on, store):
    """The site in this process, with the toy course and canned reports, on each database."""
    yield site_on(store)
    _clear_policies(site_on(store))


@pytest.fixture
def empty_site(new_database):
    """A site for one test, which may change it as it likes."""
    with closing(CannedSite(new_database("sqlite"))) as own:
        yield own


def _clear_policies(site):
    with site.engine.begin() as connection:
        for table in ("team_invitations", "team_members", "teams"):
            connection.exec_driver_sql(f"DELETE FROM {table}")
    for module in ("base", "words"):
        site.instructor.put(f"/api/v1/modules/{module}/policy", json={}).raise_for_status()


@pytest.fixture
def started(pool):
    """Takes a server or a worker, and ends it after the test."""
    with ExitStack() as stack:
        yield lambda process: stack.enter_context(closing(process))


@pytest.fixture
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        unavailable("chromium", "it is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
