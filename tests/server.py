"""The real `grader serve`, in a process of its own."""

import functools
import os
import re
import secrets
import subprocess

import httpx
from sqlalchemy import create_engine
from sqlalchemy.orm import Session

from grader.classroom import people
from grader.classroom.tables import Purpose, Role
from tests.support import BIN, as_bytes, run_command


class Server:
    def __init__(self, data_dir, *arguments, **settings):
        self.arguments = arguments
        self.settings = {"GRADER_DATA_DIR": str(data_dir)} | {
            k: str(v) for k, v in settings.items()
        }
        self.data_dir = data_dir
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            [BIN / "grader", "serve", "--port", "0", *self.arguments],
            env=os.environ | self.settings,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.url = re.search(r"http://\S+", self.process.stdout.readline())[0]
        self.link = re.search(r"http://\S+", self.process.stdout.readline())[0]
        httpx.get(f"{self.url}/healthz", timeout=60).raise_for_status()

    def stop(self, kill=False):
        with self.process:
            self.process.kill() if kill else self.process.terminate()

    def command(self, *arguments):
        return run_command("grader", *arguments, **self.settings)

    def add_user(self, email, role="student"):
        return self.command("user", "add", email, "--role", role).stdout.splitlines()[-1]

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=120)

    def new_client(self, role="student", **details):
        """A new user's client, with their `id` and `email`. Quicker than the command."""
        engine = create_engine(f"sqlite:///{self.data_dir}/grader.db", connect_args={"timeout": 30})
        with Session(engine) as session, session.begin():
            user = people.add_user(
                session, f"{role}-{secrets.token_hex(4)}@example.edu", Role(role)
            )
            for name, value in details.items():
                setattr(user, name, value)
            client = self.client(people.issue(session, user, Purpose.API))
            client.id, client.email = user.id, user.email
        engine.dispose()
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
