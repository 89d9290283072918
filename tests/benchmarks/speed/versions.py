"""A version of this grader, used only by its commands and routes, which every version has."""

import contextlib
import itertools
import random
import secrets
import sqlite3
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.speed.timing import timed
from tests.support.commands import run_command
from tests.support.courses import QR, RV
from tests.support.paths import BIN
from tests.support.processes import descendants
from tests.support.server import Server, submit

NUMBERS = itertools.count()
STUDENTS = 6
REST_SECONDS = 0.4
CHECK = ("check", QR.id, "--ref-deps")


def distinct(code):
    return code + f"# {next(NUMBERS)}\n".encode()


@dataclass(frozen=True)
class Version:
    name: str
    bin: Path

    def run(self, program, *arguments, **options):
        done = run_command(self.bin / program, *arguments, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @contextlib.contextmanager
    def service(self, runtime="bubblewrap", **settings):
        with tempfile.TemporaryDirectory() as folder:
            server = Service(self, Path(folder), GRADER_RUNTIME=runtime, **settings)
            try:
                yield server
            finally:
                server.stop()

    def cold_check(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "qr.py").write_bytes(distinct(QR.reference))
            return timed(lambda: self.run("ol", *CHECK, cwd=folder))

    @contextlib.contextmanager
    def watching(self):
        """Gives a function for the seconds from saving a file to the end of its report."""

        def read_report():
            lines = []
            while not (line := process.stdout.readline()).startswith("Watching"):
                assert line, lines
                lines.append(line)
            assert "PASS" in lines[0], lines

        def save():
            (draft := folder / "draft").write_bytes(distinct(QR.reference))
            draft.rename(folder / "work/qr.py")

        def seconds():
            # Or each save would come at the same point between two looks at the file.
            time.sleep(random.uniform(0, 0.3))
            taken = timed(lambda: (save(), read_report()))
            rest(process.pid)
            return taken

        with tempfile.TemporaryDirectory() as name:
            (folder := Path(name)).joinpath("work").mkdir()
            save()
            with subprocess.Popen(
                [self.bin / "ol", *CHECK, "--watch"],
                cwd=folder / "work",
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            ) as process:
                try:
                    read_report()
                    yield seconds
                finally:
                    process.terminate()


TODAY = Version("today", BIN)


class Service(Server):
    """It keeps today's code away from the database, which that would migrate."""

    def __init__(self, version, folder, **settings):
        self.version = version
        super().__init__(folder, log=folder / "log", program=version.bin / "grader", **settings)

    def student(self):
        email = f"{secrets.token_hex(4)}@example.edu"
        said = self.version.run("grader", "user", "add", email, **self.settings)
        return self.client(said.split()[-1])

    def sender(self, files=None, status="PASS", module=QR.id, ref_deps=False):
        """Sends these files once more from a new student, who has passed what they need."""
        client = self.student()
        if module == QR.id and not ref_deps:
            assert submit(client, {"rv.py": RV.reference}, RV.id).json()["status"] == "PASS"

        def send(wait=100):
            sent = {n: distinct(code) for n, code in (files or {"qr.py": QR.reference}).items()}
            document = submit(client, sent, module, wait, ref_deps=str(ref_deps)).json()
            assert document["status"] == status if wait else "id" in document, document
            return document

        return send

    def senders(self, **what):
        return [self.sender(**what) for _ in range(STUDENTS)]

    def seconds(self, send, pause=REST_SECONDS):
        taken = timed(send)
        rest(self.process.pid, pause)
        return taken

    def seconds_each(self, senders, count):
        """For a burst that is sent all at once, until the last is graded."""
        with contextlib.closing(sqlite3.connect(self.data_dir / "grader.db", 60)) as database:
            start = time.perf_counter()
            with ThreadPoolExecutor(len(senders)) as threads:
                list(threads.map(lambda n: senders[n % len(senders)](wait=0), range(count)))
            unfinished = "SELECT 1 FROM submissions WHERE state IN ('QUEUED', 'RUNNING') LIMIT 1"
            while database.execute(unfinished).fetchall():
                time.sleep(0.05)
            taken = time.perf_counter() - start
            statuses = database.execute("SELECT DISTINCT status FROM submissions").fetchall()
        assert statuses == [("PASS",)]
        rest(self.process.pid)
        return taken / count

    def megabytes(self):
        """Proportional set size, of the server and all its containers, once they are at rest."""
        rest(self.process.pid, 2)
        rollups = _of_each_process(self.process.pid, "smaps_rollup")
        return sum(int(text.partition("\nPss:")[2].split()[0]) for text in rollups) / 1000


def rest(pid, at_least=REST_SECONDS):
    """Wait out what a grader does after a report, which would slow the next contender."""

    def ticks():
        fields = (text.rpartition(")")[2].split() for text in _of_each_process(pid, "stat"))
        return sum(int(each[11]) + int(each[12]) for each in fields)

    time.sleep(at_least - 0.1)
    for _ in range(300):
        before = ticks()
        time.sleep(0.1)
        if 0 <= ticks() - before <= 1:
            return
    raise AssertionError("the grader never came to rest")


def _of_each_process(pid, name):
    for each in (pid, *descendants(pid)):
        with contextlib.suppress(OSError):
            if text := Path(f"/proc/{each}/{name}").read_text():
                yield text
