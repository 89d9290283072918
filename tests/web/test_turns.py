"""Nobody holds more than their share of the database."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.classroom.accounts import passwords
from grader.classroom.storage.turns import MAX_HASHING, MAX_SHARE, MAX_TURNS, Turn
from grader.classroom.submissions import listing
from grader.web.long_polls import LongPolls
from tests.support.processes import eventually
from tests.support.toy import send_base

MANY = MAX_TURNS + 2


class Gate:
    """Stands in for slow work, and counts the requests that have got as far as it."""

    def __init__(self):
        self.inside, self.open = [], threading.Event()

    def __call__(self, *_):
        self.inside.append(None)
        assert self.open.wait(60)
        return []


@pytest.fixture
def threads():
    with ThreadPoolExecutor(MANY) as pool:
        yield pool


@pytest.fixture
def gate(threads):
    made = Gate()
    yield made
    made.open.set()


def calls_of(monkeypatch, owner, name):
    calls, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or method(*given))
    return calls


def test_a_student_has_two_turns_over_all_their_tokens(site, monkeypatch, threads, gate):
    student, other = site.new_client(), site.new_client()
    tokens = [student.post("/api/v1/me/tokens", json={}).json()["secret"] for _ in range(MANY)]
    monkeypatch.setattr(listing, "newest", gate)
    claims = calls_of(monkeypatch, Turn, "claim_share")
    answers = [threads.submit(site.client(token).get, "/api/v1/submissions") for token in tokens]
    eventually(lambda: len(claims) == MANY and len(gate.inside) >= MAX_SHARE, 20)
    eventually(lambda: site.engine.pool.checkedout() == MAX_SHARE, 20)
    assert other.get("/api/v1/me").status_code == 200
    assert len(gate.inside) == MAX_SHARE

    site.instructor.delete(f"/api/v1/people/{student.id}/access")
    gate.open.set()
    codes = sorted(answer.result().status_code for answer in answers)
    assert codes == [200] * MAX_SHARE + [401] * (MANY - MAX_SHARE)


def test_long_polls_hold_nothing(site, monkeypatch, threads):
    student, grade = site.new_client(), site.classroom.queue.wake
    monkeypatch.setattr(site.classroom.queue, "wake", lambda: None)
    waits = calls_of(monkeypatch, LongPolls, "wait")
    answers = [threads.submit(send_base, student, wait=30) for _ in range(MANY)]
    eventually(lambda: len(waits) == MANY, 20)
    assert student.get("/api/v1/me").status_code == 200
    grade()
    assert {answer.result().json()["state"] for answer in answers} == {"done"}


def test_sign_ins_wait_for_hashing_without_a_turn(site, monkeypatch, threads, gate):
    student = site.new_client()
    monkeypatch.setattr(passwords._ARGON2, "verify", gate)
    claims = calls_of(monkeypatch, Turn, "claim_hashing")
    answers = [
        threads.submit(site.client().post, "/sign-in", data={"email": f"{n}@example.edu"})
        for n in range(MANY)
    ]
    eventually(lambda: len(claims) == MANY and len(gate.inside) == MAX_HASHING, 20)
    eventually(lambda: site.engine.pool.checkedout() <= MAX_HASHING, 20)
    assert student.get("/api/v1/me").status_code == 200
    gate.open.set()
    assert {answer.result().status_code for answer in answers} == {400}
