"""Real faults under load: a web process, two workers and PostgreSQL. Usage: faults [SUBMISSIONS]

Each acknowledged submission must end with one result, equal to an undisturbed grade with its seed.
"""

import contextlib
import json
import os
import select
import signal
import socket
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import httpx
from sqlalchemy.exc import DBAPIError

from grader.grading.engine import Grader
from grader.mutation.student_tests import scorer
from grader.sandbox.host.pool import Pool
from tests.support.courses import COURSE, QR
from tests.support.grading import grade, suspects, verdicts
from tests.support.postgres import Postgres
from tests.support.processes import descendants, eventually, free_port, is_running, parent_of
from tests.support.server import Server, start_worker, submit

STUDENTS = 12
LEASE_SECONDS = 4
# Below a worker come bwrap, its process 1, a template, and then that template's containers.
TEMPLATE_DEPTH = 3
SUBMISSIONS_A_ROUND = 500


class Cable:
    """Relays a worker's connections to the database. While it is cut, bytes go nowhere."""

    def __init__(self, to_port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.whole = True
        threading.Thread(target=self._accept, args=[to_port], daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self, to_port):
        with contextlib.suppress(OSError), self._listener:
            while near := self._listener.accept()[0]:
                threading.Thread(target=self._relay, args=[near, to_port], daemon=True).start()

    def _relay(self, near, to_port):
        address = ("127.0.0.1", to_port)
        with contextlib.suppress(OSError), near, socket.create_connection(address) as far:
            while self.whole:
                for end in select.select([near, far], [], [], 0.1)[0]:
                    if not (data := end.recv(2**16)):
                        return
                    (far if end is near else near).sendall(data)
            while not self.whole:
                time.sleep(0.1)


@dataclass
class Outcome:
    acknowledged: int = 0
    tried_again: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)


class Deployment:
    def __init__(self, stack, runtime):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.postgres = stack.enter_context(Postgres())
        self.cable = stack.enter_context(contextlib.closing(Cable(self.postgres.port)))
        url = self.postgres.new_database()
        settings = {"GRADER_TAKEOVER_SECONDS": LEASE_SECONDS, "GRADER_RUNTIME": runtime}
        self.log = self.folder / "log"
        self.workers = []
        for each in (url, url.replace(str(self.postgres.port), str(self.cable.port), 1)):
            self.workers.append(start_worker(each, log=self.log, **settings))
            stack.callback(self.workers[-1].stop, kill=True)
        self.web = Server(
            self.folder, port=free_port(), log=self.log, GRADER_DATABASE_URL=url, GRADER_WORKERS=0
        )
        stack.callback(self.web.close)
        self.seen = set()

    def count(self, sql):
        with contextlib.suppress(DBAPIError):
            return self.web.query(f"SELECT count(*) FROM {sql}")[0][0]
        return 0

    def busy(self, worker):
        """Its processes, once all four slots are taken."""
        eventually(lambda: self.count("submissions WHERE state = 'RUNNING'") >= 4)
        self.seen.update(found := descendants(worker.process.pid))
        return found

    def until_taken_over(self):
        before = self.log.read_text().count('"took over"')
        eventually(lambda: self.log.read_text().count('"took over"') > before)

    def kill_the_web_process(self):
        self.web.stop(kill=True)
        self.web.start()

    def kill_a_worker(self):
        self.busy(self.workers[0])
        self.workers[0].stop(kill=True)
        self.workers[0].start()

    def pause_a_worker(self):
        self.busy(self.workers[1])
        self.workers[1].process.send_signal(signal.SIGSTOP)
        self.until_taken_over()
        self.workers[1].process.send_signal(signal.SIGCONT)

    def kill_containers(self):
        self.kill_below(lambda depth: depth > TEMPLATE_DEPTH)

    def kill_templates(self):
        self.kill_below(lambda depth: depth == TEMPLATE_DEPTH)

    def kill_all_that_a_worker_started(self):
        self.kill_below(lambda _: True)

    def kill_below(self, is_chosen):
        worker = self.workers[0]
        depths = {worker.process.pid: 0}
        for pid in self.busy(worker):
            with contextlib.suppress(OSError, KeyError):  # It has ended meanwhile.
                depths[pid] = depths[parent_of(pid)] + 1
        chosen = [pid for pid, depth in depths.items() if depth and is_chosen(depth)]
        assert chosen
        for pid in chosen:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def restart_postgresql(self):
        self.busy(self.workers[0])
        self.postgres.control("restart", "--mode=immediate")

    def cut_a_worker_off(self):
        self.busy(self.workers[1])
        self.cable.whole = False
        self.until_taken_over()
        self.cable.whole = True


FAULTS = [
    Deployment.kill_the_web_process,
    Deployment.kill_a_worker,
    Deployment.pause_a_worker,
    Deployment.kill_all_that_a_worker_started,
    Deployment.restart_postgresql,
    Deployment.cut_a_worker_off,
]
WITH_TEMPLATES = [Deployment.kill_templates, Deployment.kill_containers]


def source(number):
    kinds = [QR.reference, *(mutant.source for mutant in QR.mutants[:3])]
    return kinds[number % len(kinds)] + f"# {number}\n".encode()


def run(submissions, pool):
    """At least so many are sent, and more for as long as a fault is still to come."""
    outcome, sent, all_injected = Outcome(), {}, threading.Event()
    faults = FAULTS + ([] if pool.runtime.why_no_templates else WITH_TEMPLATES)
    faults *= max(1, submissions // SUBMISSIONS_A_ROUND)
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(STUDENTS) as threads:
        stack.callback(all_injected.set)
        deployment = Deployment(stack, pool.runtime.name)
        web = deployment.web

        def study(client, number):
            while number < submissions or not all_injected.is_set():
                key = {"Idempotency-Key": str(number)}
                with contextlib.suppress(httpx.TransportError):
                    files = {"qr.py": source(number)}
                    response = submit(client, files, wait=20, headers=key, ref_deps="true")
                    assert response.status_code in (201, 503), response.text
                    if response.status_code == 201:
                        sent[response.json()["id"]] = number
                        number += STUDENTS
                        continue
                time.sleep(0.3)

        students = [threads.submit(study, web.new_client(), n) for n in range(STUDENTS)]
        try:
            for turn, fault in enumerate(faults, 1):
                due = max(deployment.count("results") + 4, submissions * turn // (len(faults) + 1))
                eventually(lambda due=due: deployment.count("results") >= due, 600)
                fault(deployment)
                outcome.faults[fault.__name__.replace("_", " ")] += 1
        finally:
            all_injected.set()
        for student in students:
            student.result()
        eventually(lambda: deployment.count("submissions WHERE state = 'DONE'") == len(sent), 300)

        for worker in deployment.workers:
            deployment.seen.update(descendants(worker.process.pid))
            worker.stop()
        if left := list(filter(is_running, deployment.seen)):
            outcome.problems.append(f"processes are left: {left}")
        results = web.query("SELECT submission_id, report FROM results")
        if sorted(key for key, _ in results) != sorted(sent):
            outcome.problems.append("the results are not one for each acknowledged submission")
        outcome.acknowledged = len(sent)
        outcome.tried_again = deployment.count("submissions WHERE tries > 1")

    def differs(row):
        stored = json.loads(row[1])
        files = {"qr.py": source(sent[row[0]])}
        calm = grade(Grader(COURSE, pool, scorer), files, ref_deps=True, seed=stored["seed"])
        return (calm.status, verdicts(calm), suspects(calm)) != (
            stored["status"],
            {test["name"]: test["verdict"] for test in stored["tests"]},
            [mutant["id"] for mutant in stored["mutants"] if mutant["verdict"] == "suspected"],
        )

    with ThreadPoolExecutor(2) as threads:
        changed = zip(results, threads.map(differs, results), strict=True)
        outcome.problems += [f"another result: {row[1][:300]}" for row, other in changed if other]
    if not outcome.tried_again:
        outcome.problems.append("no fault met a running grade")
    return outcome


if __name__ == "__main__":
    with contextlib.closing(Pool.open(os.environ.get("GRADER_RUNTIME", "auto"))) as pool:
        print(outcome := run(int(sys.argv[1]) if sys.argv[1:] else 2000, pool))
    sys.exit(bool(outcome.problems))
