"""An accepted submission always reaches a final state."""

import json
import os
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.submission import limited
from tests.benchmarks import faults
from tests.support.paths import TOY
from tests.support.processes import command_line, descendants, eventually, is_running
from tests.support.server import Server, start_worker
from tests.support.speeds import unavailable
from tests.support.toy import BASE, send_base, send_words

pytestmark = pytest.mark.exhaustive

SLOW = BASE + b"\nimport time\ntime.sleep(2)\n"
QUICK = {"GRADER_COURSE": TOY, "GRADER_TAKEOVER_SECONDS": 3}


@pytest.fixture
def server_on(tmp_path, new_database, started):
    def start(store, **settings):
        settings = {"GRADER_DATABASE_URL": new_database(store), "GRADER_WORKERS": 1} | settings
        return started(Server(tmp_path, **QUICK, **settings))

    return start


def is_reader(pid):
    return limited.__name__.encode() in command_line(pid)


def send_slow(client):
    return send_base(client, SLOW, wait=0).json()["id"]


def state(client, submission_id, wait=0):
    return client.get(f"/api/v1/submissions/{submission_id}?wait={wait}").json()


def test_running_and_waiting_submissions_are_graded_after_kill_9(server_on, store):
    server = server_on(store)
    client = server.new_client()
    first = send_slow(client)
    # It needs the first, and is taken from the queue while a dead worker still holds that.
    second = send_words(client, ref_deps=False, wait=0).json()["id"]
    eventually(lambda: state(client, first)["state"] == "running")
    assert state(client, second)["state"] == "queued"
    containers = descendants(server.process.pid)
    server.stop(kill=True)
    assert containers
    eventually(lambda: not any(map(is_running, containers)))

    server.start()
    client.base_url = server.url
    assert state(client, first, 100)["report"]["status"] == "PASS"
    assert state(client, second, 100)["report"]["dependencies"][0]["detail"] == first
    assert server.query("SELECT count(*) FROM results") == [(2,)]


def test_one_that_kills_workers_stops_after_three_tries_and_spares_its_neighbour(server_on):
    server = server_on("sqlite", GRADER_WORKERS=2)
    deadly, bystander = (send_slow(server.new_client()) for _ in range(2))
    for tries in (1, 2, 3):
        query = f"SELECT tries FROM submissions WHERE id = '{deadly}'"
        eventually(lambda query=query, tries=tries: server.query(query) == [(tries,)])
        server.stop(kill=True)
        server.start()
    assert state(server.instructor, deadly, 100)["report"]["status"] == "ERROR"
    assert state(server.instructor, bystander, 100)["report"]["status"] == "PASS"


def test_a_submission_that_cannot_be_queued_is_not_stored(server_on):
    server = server_on("sqlite")
    client = server.new_client()
    with sqlite3.connect(server.engine.url.database) as database:
        database.execute(
            "CREATE TRIGGER broken BEFORE INSERT ON workflow_status BEGIN SELECT missing(); END"
        )
    assert send_base(client).status_code == 503
    assert client.get("/api/v1/submissions").json()["items"] == []


def test_a_full_disk_refuses_the_upload_and_loses_nothing(tmp_path, request):
    mount = subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", tmp_path], check=False
    )
    if mount.returncode:
        pytest.skip("a small disk can be mounted only by root")
    request.addfinalizer(lambda: subprocess.run(["umount", "--lazy", tmp_path], check=True))
    server = request.getfixturevalue("started")(Server(tmp_path, **QUICK))
    client = server.new_client()
    accepted = send_slow(client)
    with pytest.raises(OSError, match="No space"):
        (tmp_path / "filler").write_bytes(bytes(2**24))

    refused = send_base(client, BASE + b"#" * 400_000, wait=0)
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "5")
    (tmp_path / "filler").unlink()
    assert state(client, accepted, 100)["report"]["status"] == "PASS"
    assert server.query("SELECT id FROM submissions") == [(accepted,)]
    assert send_base(client).json()["status"] == "PASS"


def test_a_worker_that_is_told_to_stop_finishes_its_grade(server_on, started, tmp_path):
    server = server_on("postgresql")
    server.stop(kill=True)
    server.settings["GRADER_WORKERS"] = "0"
    server.start()
    url, log = server.settings["GRADER_DATABASE_URL"], tmp_path / "log"
    client = server.new_client()
    first, second = send_slow(client), send_slow(client)
    worker = started(start_worker(url, log=log, GRADER_WORKERS=1))
    eventually(lambda: state(client, first)["state"] == "running")
    time.sleep(0.5)
    containers = descendants(worker.process.pid)
    for pid in containers:  # As systemd does.
        os.kill(pid, signal.SIGTERM)
    worker.stop()
    assert worker.process.returncode == 0 and not any(map(is_running, containers))
    assert [state(client, each)["state"] for each in (first, second)] == ["done", "queued"]
    events = [json.loads(line) for line in log.read_text().splitlines()]
    assert [each["event"] for each in events] == ["worker started", "graded", "worker stopped"]
    assert events[1].items() >= {"submission": first, "status": "PASS", "tries": 1}.items()

    # A server that stops answers those who wait, and does not cut them off.
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(send_base, client)
        eventually(lambda: server.query("SELECT count(*) FROM submissions") == [(3,)])
        server.stop()
        assert (waiting.result().status_code, waiting.result().json()["state"]) == (201, "queued")


def test_a_worker_and_a_server_end_their_readers_before_they_end(tmp_path, started):
    worker = started(start_worker(f"sqlite:///{tmp_path}/grader.db", GRADER_WORKERS=1))
    server = started(Server(tmp_path, GRADER_WORKERS=0, **QUICK))
    client = server.new_client()
    sent = send_base(client).json()
    assert (sent["status"], client.get(f"/submissions/{sent['id']}").status_code) == ("PASS", 200)
    outcomes = []
    for each in (worker, server):
        readers = list(filter(is_reader, descendants(each.process.pid)))
        for pid in readers:  # A paused one cannot end by itself when its pipe closes.
            os.kill(pid, signal.SIGSTOP)
        each.stop()
        left = list(filter(is_running, readers))
        for pid in left:
            os.kill(pid, signal.SIGKILL)
        outcomes.append((bool(readers), left))
    assert outcomes == [(True, []), (True, [])]


def test_a_full_queue_takes_only_first_submissions_and_those_go_first(server_on, store):
    server = server_on(store, GRADER_MAX_QUEUE=3)
    eager, calm = server.new_client(), server.new_client()
    many = [send_slow(eager), *(send_base(eager, wait=0).json()["id"] for _ in range(2))]
    refused = send_base(eager, wait=0)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "30")
    one = send_base(calm, wait=0).json()["id"]
    state(eager, many[-1], 100)
    order = [key for (key,) in server.query("SELECT submission_id FROM results ORDER BY id")]
    assert order == [many[0], one, *many[1:]]


def test_jobs_that_wait_for_a_dependency_let_it_pass(server_on):
    server = server_on("sqlite", GRADER_WORKERS=1)
    client = server.new_client()
    server.stop(kill=True)
    server.settings["GRADER_WORKERS"] = "0"
    server.start()
    client.base_url = server.url
    # The first dependency waits far back, and a later one that needs it stands at the front.
    sent = [send_base(client, wait=0).json()["id"] for _ in range(2)]
    sent.append(send_words(client, ref_deps=False, wait=0).json()["id"])
    with sqlite3.connect(server.engine.url.database) as database:
        for key, priority in zip(sent, (9, 3, 1), strict=True):
            database.execute("UPDATE submissions SET priority = ? WHERE id = ?", (priority, key))
            update = "UPDATE workflow_status SET priority = ? WHERE workflow_uuid = ?"
            database.execute(update, (priority + 2, key))
    worker = start_worker(server.settings["GRADER_DATABASE_URL"], GRADER_WORKERS=1)
    reports = [state(client, key, 30)["report"] for key in sent]
    worker.stop(kill=True)
    assert all(reports) and reports[2]["dependencies"][0]["detail"] == sent[1]


def test_a_burst_of_more_requests_than_connections_is_accepted(toy_server_on):
    server = toy_server_on("postgresql")
    clients = [server.new_client() for _ in range(3)]
    with ThreadPoolExecutor(150) as threads:
        answers = threads.map(lambda client: send_base(client, b"("), clients * 50)
        assert {(each.status_code, each.json()["status"]) for each in answers} == {(201, "INVALID")}


@pytest.mark.sweep
def test_every_fault_at_once_changes_no_result(pool):
    if pool.runtime.name == "process":
        unavailable("a container runtime", "the faults include killing a container")
    assert faults.run(submissions=48, pool=pool).problems == []
