import os

import pytest
from hypothesis import settings

from grader.course.loading import load_course
from grader.errors import RuntimeUnavailableError
from grader.grading.engine import Grader
from grader.sandbox.pool import Pool
from tests.postgres import Postgres
from tests.server import Server
from tests.support import COURSE, QUICK_COURSE, TOY, unavailable

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=300
)
settings.load_profile("seeded")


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
                opened[name] = str(error)
        if isinstance(opened[name], str):
            unavailable(name, opened[name])
        return opened[name]

    yield get
    for pool in opened.values():
        if isinstance(pool, Pool):
            pool.close()


@pytest.fixture(scope="session")
def pool(pool_of):
    """On the best runtime there is."""
    return pool_of(os.environ.get("GRADER_RUNTIME", "auto"))


@pytest.fixture(params=["bubblewrap", "docker"])
def container_pool(request, pool_of):
    return pool_of(request.param)


@pytest.fixture(params=["bubblewrap", "docker", "process"])
def any_pool(request, pool_of):
    return pool_of(request.param)


@pytest.fixture(scope="session")
def grader(pool):
    return Grader(COURSE, pool)


@pytest.fixture(scope="session")
def quick_grader(pool):
    return Grader(QUICK_COURSE, pool)


@pytest.fixture(scope="session")
def toy_course():
    """Nothing to do with QR, and quick to grade."""
    return load_course(TOY)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(scope="session")
def new_database(request, tmp_path_factory):
    """Gives the URL of an empty one, by the name of its kind."""

    def make(kind):
        if kind == "sqlite":
            return f"sqlite:///{tmp_path_factory.mktemp('data')}/grader.db"
        return request.getfixturevalue("postgres").new_database()

    return make


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request):
    return request.param


@pytest.fixture(scope="session")
def server(tmp_path_factory, pool):
    """The bundled course. No test changes its policy."""
    running = Server(tmp_path_factory.mktemp("data"))
    yield running
    running.stop()


@pytest.fixture(scope="session")
def toy_server_on(tmp_path_factory, new_database, pool):
    running = {}

    def get(store):
        if store not in running:
            running[store] = Server(
                tmp_path_factory.mktemp("toy"),
                GRADER_DATABASE_URL=new_database(store),
                GRADER_COURSE=TOY,
                GRADER_TIMEZONE="America/Chicago",
            )
        return running[store]

    yield get
    for each in running.values():
        each.stop(kill=True)


@pytest.fixture
def toy(toy_server_on, store):
    """A server with a quick course, on each database. Its policies are put back after each test."""
    running = toy_server_on(store)
    yield running
    for module in ("base", "words"):
        running.instructor.put(f"/api/v1/modules/{module}/policy", json={}).raise_for_status()


@pytest.fixture
def started(pool):
    """Takes a server or a worker, and ends it after the test."""
    processes = []
    yield lambda process: processes.append(process) or process
    for process in processes:
        process.stop(kill=True)
