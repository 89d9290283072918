import os

import pytest
from hypothesis import settings

from grader.course.loading import load_course
from grader.errors import RuntimeUnavailableError
from grader.grading.engine import Grader
from grader.sandbox.pool import Pool
from tests.support import COURSE, DATA, QUICK_COURSE, unavailable

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=300
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    """No test reads or writes the folders of whoever runs it."""
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"):
        os.environ[name] = str(tmp_path_factory.mktemp(name))
    for name in ("GRADER_DATA_DIR", "GRADER_DATABASE_URL", "GRADER_COURSE"):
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
    return load_course(DATA / "toy_course")
