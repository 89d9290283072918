"""Submissions that no container has to run."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.files import zipped
from tests.support.server import assert_problem, submit
from tests.support.toy import BASE


@pytest.fixture
def student(site):
    return site.new_client()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("base.py", b"", "base.py is empty"),
        ("base.py", b"x = 1\ndef f(:\n", "base.py, line 2: syntax error"),
        ("essay.pdf", b"%PDF-1.7", "is a PDF"),
        ("base.py", b"\x89PNG\r\n\0\0", "binary"),
        ("work.zip", b"not a zip", "damaged"),
    ],
)
def test_what_cannot_be_graded_is_a_stored_report(student, name, content, words):
    response = submit(student, {name: content}, "base")
    assert (response.status_code, response.json()["report"]["status"]) == (201, "INVALID")
    assert words in response.json()["report"]["message"]


def test_bad_requests_name_their_cause(site, student, store):
    files = {"base.py": BASE}
    assert_problem(submit(site.client(), files, "base"), 401, "token is missing")
    assert_problem(submit(site.client("wrong"), files, "base"), 401, "not valid")
    assert_problem(submit(student, files, "M99"), 404, "There is no module 'M99'")
    assert_problem(submit(student, {}, "base"), 422, "files")
    assert_problem(submit(student, files, "base", wait="nan"), 422, "wait")
    # PostgreSQL refuses to compare a text that holds NUL.
    refusal = (404, "no such submission") if store == "sqlite" else (422, "NUL character")
    assert_problem(student.get("/api/v1/submissions/%00"), *refusal)


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("work.pdf", lambda: bytes(10 * 2**20), "larger than 8 MiB"),
        ("base.ipynb", lambda: bytes(66 * 2**20), "larger than 64 MiB"),
        ("base.py", lambda: b"#" * 2**20, "larger than 512 KiB"),
        ("work.zip", lambda: zipped({"a.py": bytes(40 * 2**20)}), "unpacks to more"),
    ],
)
def test_an_upload_past_a_limit_is_refused_and_not_stored(student, name, make, words):
    before = student.get("/api/v1/submissions").json()["items"]
    assert_problem(submit(student, {name: make()}, "base"), 413, words)
    after = student.get("/api/v1/submissions").json()["items"]
    assert [item["id"] for item in after] == [item["id"] for item in before]


def test_an_idempotency_key_makes_retries_safe(student):
    def send(content):
        return submit(
            student, {"base.py": content}, "base", wait=0, headers={"Idempotency-Key": "k"}
        )

    with ThreadPoolExecutor(4) as threads:
        assert len({response.json()["id"] for response in threads.map(send, [""] * 4)}) == 1
    assert_problem(send("# changed"), 409, "different submission")


def test_students_see_only_their_own_and_staff_see_all(site, student):
    owner, assistant = site.new_client(), site.new_client("ta")
    sent = [submit(owner, {"base.py": ""}, "base").json() for _ in range(3)]
    path = f"/api/v1/submissions/{sent[0]['id']}"
    assert (student.get(path).status_code, assistant.get(path).status_code) == (404, 200)

    def listed(client, **query):
        return client.get("/api/v1/submissions", params={"email": sent[0]["email"], **query}).json()

    assert listed(student)["items"] == []
    first = listed(assistant, limit=2)
    second = listed(assistant, limit=2, offset=first["next_offset"])
    assert [i["id"] for i in first["items"] + second["items"]] == [s["id"] for s in sent[::-1]]
    assert second["next_offset"] is None
    assert listed(owner, status="PASS")["items"] == []
