"""An accepted submission always reaches a final state."""

import sqlite3

import pytest

from tests.server import Server, submit
from tests.support import QR, RV, descendants, eventually, is_running

SLOW = QR.reference + b"\nimport time\ntime.sleep(2)\n"


@pytest.fixture
def server(tmp_path, pool):
    running = Server(tmp_path, GRADER_WORKERS=1)
    yield running
    running.stop()


def state(client, submission_id, wait=0):
    return client.get(f"/api/v1/submissions/{submission_id}?wait={wait}").json()


def test_running_and_waiting_submissions_are_graded_after_kill_9(server):
    token = server.add_user("ada@example.edu")
    client = server.client(token)
    files = {"qr.py": SLOW, "rv.py": RV.reference}
    ids = [submit(client, files, wait=0).json()["id"] for _ in range(2)]
    eventually(lambda: state(client, ids[0])["state"] == "running")
    assert state(client, ids[1])["state"] == "queued"
    containers = descendants(server.process.pid)
    server.stop(kill=True)
    assert containers
    eventually(lambda: not any(map(is_running, containers)))

    server.start()
    for submission_id in ids:
        assert state(server.client(token), submission_id, 100)["report"]["status"] == "PASS"
    database = sqlite3.connect(server.data_dir / "grader.db")
    assert database.execute("SELECT count(*) FROM results").fetchone() == (2,)


def test_a_submission_that_is_cut_short_three_times_ends_as_error(server):
    token = server.add_user("ada@example.edu")
    submission_id = submit(server.client(token), {"qr.py": SLOW}, wait=0).json()["id"]
    database = sqlite3.connect(server.data_dir / "grader.db")
    for tries in (1, 2, 3):
        eventually(
            lambda n=tries: database.execute("SELECT tries FROM submissions").fetchone() == (n,)
        )
        server.stop(kill=True)
        server.start()
    assert state(server.client(token), submission_id, 100)["report"]["status"] == "ERROR"


def test_a_submission_that_cannot_be_queued_is_not_stored(server):
    client = server.client(server.add_user("ada@example.edu"))
    with sqlite3.connect(server.data_dir / "grader.db") as database:
        database.execute(
            "CREATE TRIGGER broken BEFORE INSERT ON workflow_status BEGIN SELECT missing(); END"
        )
    assert submit(client, {"qr.py": QR.reference}).status_code == 503
    assert client.get("/api/v1/submissions").json()["items"] == []
