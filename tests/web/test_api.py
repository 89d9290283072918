from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.server import submit
from tests.support import QR, RV, mutant, zipped


def assert_problem(response, status, words):
    assert response.status_code == status
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    assert words in response.json()["detail"]


def test_a_submission_is_graded_and_can_be_fetched(student):
    response = submit(student, {"qr.py": QR.reference, "rv.py": RV.reference})
    document = response.json()
    assert (response.status_code, document["state"]) == (201, "done")
    report = document["report"]
    assert (report["schema"], report["status"], report["score"]) == (1, "PASS", 1)
    assert student.get(response.headers["location"]).json() == document


def test_a_mistake_is_named(student):
    report = submit(student, {"qr.py": mutant("s02").source}, ref_deps="true").json()["report"]
    assert (report["status"], report["assisted"]) == ("FAIL", True)
    assert (report["mutants"][0]["id"], report["mutants"][0]["verdict"]) == ("s02", "suspected")


def test_without_wait_the_answer_comes_first_and_the_report_later(student):
    document = submit(student, {"qr.py": QR.reference}, wait=0).json()
    assert document["state"] in ("queued", "running") and document["report"] is None
    report = student.get(f"/api/v1/submissions/{document['id']}?wait=100").json()["report"]
    assert report["status"] == "BLOCKED"
    assert report["blocked_on"] == [{"module": "M07.0", "reason": "missing"}]


def test_a_stored_pass_serves_its_owner_only_even_if_sent_a_moment_before(new_client, student):
    owner = new_client()
    passed = submit(owner, {"rv.py": RV.reference}, "M07.0", wait=0).json()["id"]
    submit(owner, {"rv.py": "def normal(rng, n): pass"}, "M07.0", wait=0)
    report = submit(owner, {"qr.py": QR.reference}).json()["report"]
    assert (report["status"], report["assisted"]) == ("PASS", False)
    assert report["dependencies"] == [
        {"module": "M07.0", "file": "rv.py", "source": "stored", "detail": passed}
    ]
    assert submit(student, {"qr.py": QR.reference}).json()["report"]["status"] == "BLOCKED"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("qr.py", b"", "qr.py is empty"),
        ("qr.py", b"x = 1\ndef f(:\n", "qr.py, line 2: syntax error"),
        ("essay.pdf", b"%PDF-1.7", "is a PDF"),
        ("qr.py", b"\x89PNG\r\n\0\0", "binary"),
        ("work.zip", b"not a zip", "damaged"),
    ],
)
def test_what_cannot_be_graded_is_a_stored_report(student, name, content, words):
    response = submit(student, {name: content})
    assert (response.status_code, response.json()["report"]["status"]) == (201, "INVALID")
    assert words in response.json()["report"]["message"]


def test_bad_requests_name_their_cause(server, student):
    files = {"qr.py": QR.reference}
    assert_problem(submit(server.client(), files), 401, "token is missing")
    assert_problem(submit(server.client("wrong"), files), 401, "not valid")
    assert_problem(submit(student, files, "M99"), 404, "There is no module 'M99'")
    assert_problem(submit(student, {}), 422, "files")
    assert_problem(submit(student, files, wait="nan"), 422, "wait")
    assert_problem(student.get("/api/v1/submissions/%00"), 404, "no such submission")


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("work.zip", lambda: bytes(10 * 2**20), "larger than 8 MiB"),
        ("qr.py", lambda: b"#" * 2**20, "larger than 512 KiB"),
        ("work.zip", lambda: zipped({"a.py": bytes(40 * 2**20)}), "unpacks to more"),
    ],
)
def test_an_upload_past_a_limit_is_refused_and_not_stored(student, name, make, words):
    before = student.get("/api/v1/submissions").json()["items"]
    assert_problem(submit(student, {name: make()}), 413, words)
    after = student.get("/api/v1/submissions").json()["items"]
    assert [item["id"] for item in after] == [item["id"] for item in before]


def test_a_body_of_undeclared_length_is_limited_too(student):
    head = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.zip"\r\n\r\n'
    response = student.post(
        "/api/v1/modules/M03.3/submissions",
        content=iter([head, *[bytes(2**20)] * 10]),
        headers={"Content-Type": "multipart/form-data; boundary=b"},
    )
    assert_problem(response, 413, "larger than 8 MiB")


def test_an_idempotency_key_makes_retries_safe(student):
    def send(content):
        return submit(student, {"qr.py": content}, wait=0, headers={"Idempotency-Key": "k"})

    with ThreadPoolExecutor(4) as threads:
        assert len({response.json()["id"] for response in threads.map(send, [""] * 4)}) == 1
    assert_problem(send("# changed"), 409, "different submission")


def test_students_see_only_their_own_and_staff_see_all(new_client, student):
    owner, assistant = new_client(), new_client("ta")
    sent = [submit(owner, {"qr.py": ""}).json() for _ in range(3)]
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


def test_tokens_are_stored_hashed(server):
    token = server.add_user("hashed@example.edu")
    dump = server.all_that_is_stored()
    assert "hashed@example.edu" in dump and token not in dump
    assert server.client(token).get("/api/v1/modules").json()[1]["needs"] == ["M07.0"]


def test_the_api_documents_itself_without_other_hosts(server):
    anyone = server.client()
    assert "/api/v1/modules/{module}/submissions" in anyone.get("/openapi.json").json()["paths"]
    page = anyone.get("/docs")
    assert page.status_code == 200 and "https://" not in page.text
