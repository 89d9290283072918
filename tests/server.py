"""The real `grader serve` and `grader worker`, each in a process of its own."""

import functools
import os
import re
import secrets
import subprocess

import httpx
from sqlalchemy import MetaData, select, text
from sqlalchemy.orm import Session

from grader.classroom import people
from grader.classroom.database import open_database
from grader.classroom.tables import Purpose, Role
from tests.support import BIN, as_bytes, run_command


class Process:
    def __init__(self, *arguments, log=None, program=BIN / "grader", **settings):
        self.command_line = [program, *arguments]
        self.log = log
        self.settings = {name: str(value) for name, value in settings.items() if value is not None}
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            self.command_line,
            env=os.environ | self.settings,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self.log and self.log.open("a"),
            text=True,
        )

    def stop(self, kill=False):
        with self.process:
            self.process.kill() if kill else self.process.terminate()


def start_worker(url, **settings):
    worker = Process("worker", GRADER_DATABASE_URL=url, **settings)
    assert "is grading" in worker.process.stdout.readline()
    return worker


class Server(Process):
    def __init__(self, data_dir, *arguments, port=0, **settings):
        self.data_dir = data_dir
        super().__init__(
            "serve", "--port", str(port), *arguments, GRADER_DATA_DIR=data_dir, **settings
        )

    def start(self):
        super().start()
        addresses = (found[0] for s in self.process.stdout if (found := re.search(r"http:\S+", s)))
        self.url, self.link = next(addresses), next(addresses)
        httpx.get(f"{self.url}/healthz", timeout=60).raise_for_status()

    def stop(self, kill=False):
        super().stop(kill)
        if engine := vars(self).pop("engine", None):
            engine.dispose()

    @functools.cached_property
    def engine(self):
        in_data_dir = f"sqlite:///{self.data_dir}/grader.db"
        return open_database(self.settings.get("GRADER_DATABASE_URL", in_data_dir))

    def query(self, sql):
        with self.engine.connect() as connection:
            return [tuple(row) for row in connection.execute(text(sql))]

    def all_that_is_stored(self):
        everything = MetaData()
        everything.reflect(self.engine)
        with self.engine.connect() as connection:
            return repr([connection.execute(select(t)).all() for t in everything.sorted_tables])

    def command(self, *arguments):
        return run_command("grader", *arguments, **self.settings)

    def add_user(self, email, role="student"):
        return self.command("user", "add", email, "--role", role).stdout.splitlines()[-1]

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120)

    def new_client(self, role="student", **details):
        """A new user's client, with their `id` and `email`. Quicker than the command."""
        with Session(self.engine) as session, session.begin():
            user = people.add_user(
                session, f"{role}-{secrets.token_hex(4)}@example.edu", Role(role)
            )
            for name, value in details.items():
                setattr(user, name, value)
            client = self.client(people.issue(session, user, Purpose.API))
            client.id, client.email = user.id, user.email
            client.token = client.headers["Authorization"].split()[1]
        return client

    @functools.cached_property
    def instructor(self):
        return self.new_client("instructor")


def submit(client, files, module="M03.3", wait=100, headers=None, **form):
    return client.post(
        f"/api/v1/modules/{module}/submissions",
        params={"wait": wait},
        files=[("files", (name, as_bytes(content))) for name, content in files.items()],
        data=form,
        headers=headers,
    )
