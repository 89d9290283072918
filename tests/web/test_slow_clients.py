"""Clients that send or read slowly, or not at all, on real sockets."""

import contextlib
import time

import pytest

from grader.classroom.storage.turns import MAX_TURNS
from grader.submission.uploads import MAX_UPLOAD_BYTES
from grader.web.middleware import patience
from tests.support.listening import Listening
from tests.support.processes import eventually
from tests.support.server import submit

pytestmark = pytest.mark.integration


@pytest.fixture
def site(site_on):
    return site_on("sqlite")


@pytest.fixture
def live(site):
    with contextlib.closing(Listening(site.service)) as listening:
        yield listening


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(patience, "SILENT_SECONDS", 0.2)


def post(path, length=100):
    kind = "Content-Type: application/x-www-form-urlencoded"
    return f"POST {path} HTTP/1.1\r\nHost: x\r\n{kind}\r\nContent-Length: {length}\r\n\r\n"


def read_all(connection):
    return b"".join(iter(lambda: connection.recv(2**16), b""))


def test_bodies_that_never_arrive_keep_nobody_waiting(site, live):
    paths = ["/sign-out", "/sign-in", "/dashboard/invitations.csv", "/api/v1/me/tokens"]
    for path in paths * MAX_TURNS:
        live.connect(post(path))
    eventually(lambda: len(live.server.server_state.tasks) == len(paths) * MAX_TURNS)
    assert live.client.get("/api/v1/me", headers=site.new_client().headers).status_code == 200


def test_a_body_that_stops_gets_408_however_much_has_come(live, impatient):
    page = live.connect(post("/sign-out"))
    api = live.connect(post("/api/v1/me/tokens", 2**21) + "x" * 2**20)
    for connection, kind in ((page, b"text/html"), (api, b"application/problem+json")):
        answer = read_all(connection)
        assert answer.startswith(b"HTTP/1.1 408") and kind in answer and b"4 KiB a second" in answer


@pytest.mark.parametrize(
    "start",
    [post("/sign-in", 10**6), "GET /", "GET /healthz HTTP/1.1\r\nHost: x\r\n\r\nGET /"],
    ids=["body", "headers", "second headers"],
)
def test_a_trickle_is_cut_off(live, impatient, start):
    connection = live.connect(start)
    with pytest.raises(ConnectionError):
        eventually(lambda: connection.sendall(b"x"), 20)


def test_a_client_that_says_nothing_is_dropped(live, impatient):
    assert read_all(live.connect()) == b""


def test_a_steady_upload_may_take_longer_than_any_pause(live, monkeypatch):
    assert patience.seconds_for(MAX_UPLOAD_BYTES) > MAX_UPLOAD_BYTES / (56_000 / 8)
    monkeypatch.setattr(patience, "SILENT_SECONDS", 1)

    def slowly():
        yield b"padding="
        for _ in range(24):
            time.sleep(0.05)
            yield b"x" * 2**16
        yield b"&email=the+end"

    kind = {"Content-Type": "application/x-www-form-urlencoded"}
    answer = live.client.post("/sign-in", content=slowly(), headers=kind)
    assert answer.status_code == 422 and "the end" in answer.text


def test_answers_that_are_never_read_keep_nobody_waiting_and_are_dropped(site, live, monkeypatch):
    student, state = site.new_client(), live.server.server_state
    sent = submit(student, {"base.py": b"(", "data.bin": bytes(6 * 2**20)}, "base").json()["id"]
    get = (
        f"GET /api/v1/submissions/{sent}/files/1 HTTP/1.1\r\n"
        f"Host: x\r\nAuthorization: Bearer {student.token}\r\n\r\n"
    )
    # The second answer on each connection cannot even be begun.
    unread = [live.connect(get * 2) for _ in range(MAX_TURNS)]
    eventually(lambda: state.total_requests == MAX_TURNS)
    assert live.client.get("/api/v1/me", headers=student.headers).status_code == 200
    for connection in (*unread, live.client):
        connection.close()
    eventually(lambda: not state.connections)

    monkeypatch.setattr(patience, "seconds_for", lambda size: 0.2 if size else 60)
    before = state.total_requests
    live.connect(get)
    live.connect(get * 2)
    eventually(lambda: state.total_requests == before + 2 and not state.connections, 20)
