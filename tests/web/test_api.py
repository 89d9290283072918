from tests.support.commands import call_command
from tests.support.courses import QR, RV, mutant
from tests.support.server import assert_problem, submit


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
        {"module": "M07.0", "file": "rv.py", "source": "stored", "detail": passed, "closed": False}
    ]
    assert submit(student, {"qr.py": QR.reference}).json()["report"]["status"] == "BLOCKED"


def test_a_body_of_undeclared_length_is_limited_too(student):
    head = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.zip"\r\n\r\n'
    response = student.post(
        "/api/v1/modules/M03.3/submissions",
        content=iter([head, *[bytes(2**20)] * 66]),
        headers={"Content-Type": "multipart/form-data; boundary=b"},
    )
    assert_problem(response, 413, "larger than 64 MiB")


def test_tokens_are_stored_hashed(server):
    token = call_command(
        "grader", "user", "add", "hashed@example.edu", **server.settings
    ).stdout.split()[-1]
    dump = server.all_that_is_stored()
    assert "hashed@example.edu" in dump and token not in dump
    assert server.client(token).get("/api/v1/modules").json()[1]["needs"] == ["M07.0"]


def test_the_api_documents_itself_without_other_hosts(site):
    anyone = site.client()
    assert "/api/v1/modules/{module}/submissions" in anyone.get("/openapi.json").json()["paths"]
    page = anyone.get("/docs")
    assert page.status_code == 200 and "https://" not in page.text
