"""A real PostgreSQL server of the tests' own, from Debian's package."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.processes import free_port
from tests.support.speeds import unavailable


class Postgres:
    def __enter__(self):
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        if not found:
            unavailable("postgresql", "Debian's postgresql package is not installed")
        self._programs = found[-1].parent
        # It refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        self._folder = tempfile.mkdtemp(prefix="grader-postgres-", dir="/tmp")
        if self._user:
            shutil.chown(self._folder, self._user)
        self.port = free_port()
        self._run("initdb", "--no-sync", "--auth=trust", "--username=grader", "--encoding=UTF8")
        self.control("start")
        return self

    def __exit__(self, *_):
        self.control("stop", "--mode=immediate")
        shutil.rmtree(self._folder)

    def control(self, *action):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -k {self._folder}"
        self._run("pg_ctl", *action, "--wait", f"--log={self._folder}/log", "-o", options)

    def new_database(self, options=""):
        name, server = f"class_{secrets.token_hex(4)}", f"postgresql://grader@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, f"--pgdata={self._folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)
