"""The real `grader serve` and `grader worker`, each in a process of its own."""

import contextlib
import copy
import functools
import re
import secrets
import subprocess

import httpx
from sqlalchemy import MetaData, select, text

from grader.classroom.accounts import credentials, users
from grader.classroom.storage.database import open_database, sqlite_url
from grader.classroom.storage.scope import confine, find_offering, sessions_on
from grader.classroom.storage.tables import Purpose, Role
from grader.settings import Settings
from tests.support.commands import environment_for
from tests.support.files import as_bytes
from tests.support.paths import BIN


class Process:
    def __init__(self, *arguments, log=None, program=BIN / "grader", **settings):
        self.command_line = [program, *arguments]
        self.log = log
        self.settings = {name: str(value) for name, value in settings.items() if value is not None}
        self.start()

    def start(self):
        with self.log.open("a") if self.log else contextlib.nullcontext() as log:
            self.process = subprocess.Popen(
                self.command_line,
                env=environment_for("grader", self.settings),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def close(self):
        self.stop(kill=True)

    def stop(self, kill=False):
        with self.process:
            self.process.kill() if kill else self.process.terminate()


def start_worker(url, **settings):
    worker = Process("worker", GRADER_DATABASE_URL=url, **settings)
    assert "is grading" in worker.process.stdout.readline()
    return worker


class Site:
    """What a test can do with a site, given its `engine` and its way to make a `client`."""

    slug, prefix = None, ""

    def in_course(self, slug):
        """The same site, but its new clients and their paths are that course's."""
        other = copy.copy(self)
        vars(other).pop("instructor", None)
        other.slug, other.prefix, other.engine = slug, f"/courses/{slug}", self.engine
        return other

    def sessions(self, course_id=None):
        """With the default settings, whatever the site's own are."""
        return sessions_on(self.engine, Settings.model_construct(), course_id)

    def query(self, sql):
        with self.engine.connect() as connection:
            return [tuple(row) for row in connection.execute(text(sql))]

    def all_that_is_stored(self):
        everything = MetaData()
        everything.reflect(self.engine)
        with self.engine.connect() as connection:
            return repr([connection.execute(select(t)).all() for t in everything.sorted_tables])

    def new_client(self, role="student", email=None, **details):
        """A new user's client, with their `id` and `email`. Quicker than the command."""
        email = email or f"{role}-{secrets.token_hex(4)}@example.edu"
        with self.sessions().begin() as session:
            confine(session, find_offering(session, self.slug))
            user = users.add_user(session, email, Role(role), by_operator=True)
            for name, value in details.items():
                setattr(user, name, value)
            client = self.client(credentials.issue(session, user.account, Purpose.API))
            client.id, client.email = user.id, user.email
            client.token = client.headers["Authorization"].split()[1]
        return client

    @functools.cached_property
    def instructor(self):
        return self.new_client("instructor")


class Server(Process, Site):
    def __init__(self, data_dir, *arguments, port=0, **settings):
        self.data_dir = data_dir
        self._clients = []
        super().__init__(
            "serve", "--port", str(port), *arguments, GRADER_DATA_DIR=data_dir, **settings
        )

    def start(self):
        super().start()
        lines = (line for line in self.process.stdout if re.search("https?://", line))
        self.url = re.findall(r"http://[^\s)]+", next(lines))[-1]
        self.link = next(lines).split()[-1]
        httpx.get(f"{self.url}/healthz", timeout=60).raise_for_status()

    def stop(self, kill=False):
        super().stop(kill)
        if engine := vars(self).pop("engine", None):
            engine.dispose()

    def close(self):
        for client in self._clients:
            client.close()
        super().close()

    @functools.cached_property
    def engine(self):
        in_data_dir = sqlite_url(self.data_dir / "grader.db")
        return open_database(self.settings.get("GRADER_DATABASE_URL", in_data_dir))

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._clients.append(
            httpx.Client(base_url=self.url + self.prefix, headers=headers, timeout=120)
        )
        return self._clients[-1]


def submit(client, files, module="M03.3", wait=100, headers=None, **form):
    return client.post(
        f"/api/v1/modules/{module}/submissions",
        params={"wait": wait},
        files=[("files", (name, as_bytes(content))) for name, content in files.items()],
        data=form,
        headers=headers,
    )


def assert_problem(response, status, words):
    assert response.status_code == status
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    assert words in response.json()["detail"]
