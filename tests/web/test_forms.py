"""Our limits on forms apply, and not Starlette's."""

import json

import pytest

from grader.submission.uploads import MAX_FILES
from tests.classroom.accounts.test_accounts import PASSWORD, invitation, post_form
from tests.support.server import assert_problem

SUBMISSIONS = "/modules/base/submissions"


def loose(count):
    return [("files", (f"{n}.txt", b"") if n else ("base.py", b"(")) for n in range(count)]


@pytest.mark.parametrize(("prefix", "accepted"), [("/api/v1", 201), ("", 303)])
def test_loose_files_meet_our_limit(site, prefix, accepted):
    student = site.new_client()
    assert student.post(prefix + SUBMISSIONS, files=loose(MAX_FILES)).status_code == accepted
    refused = student.post(prefix + SUBMISSIONS, files=loose(MAX_FILES + 1))
    assert refused.status_code == 413 and "more than 2000 files. Send only" in refused.text


@pytest.mark.parametrize("files", [None, {"unused": b""}], ids=["urlencoded", "multipart"])
def test_a_field_may_be_as_long_as_a_body(site, files):
    email = f"long-{bool(files)}@example.edu".lower()
    accepted = json.dumps({"people": [{"email": email}]}) + " " * 7 * 2**20
    answer = site.instructor.post("/dashboard/roster", data={"accepted": accepted}, files=files)
    assert answer.status_code == 303
    assert site.query(f"SELECT count(*) FROM users WHERE email = '{email}'") == [(1,)]

    pasted = site.new_client().post(SUBMISSIONS, data={"code": "x" * 2**21}, files=files)
    assert pasted.status_code == 413 and "base.py is larger than 512 KiB" in pasted.text


def test_a_form_that_is_read_only_for_its_token_has_the_same_limits(site):
    visitor = site.client()
    visitor.post(invitation(site, site.new_client()), data={"password": PASSWORD})
    assert post_form(visitor, "/sign-out", padding="x" * 2**21).status_code == 303


@pytest.mark.parametrize(
    ("kind", "part", "words"),
    [
        ("application/x-www-form-urlencoded", b"a=&", "1000 fields"),
        (
            "multipart/form-data",
            b"--b\r\nContent-Disposition: x; name=a\r\n\r\n\r\n",
            "1000 fields",
        ),
        (
            "multipart/form-data",
            b"--b\r\nContent-Disposition: x; name=a; filename=a\r\n\r\n\r\n",
            "2000 files",
        ),
    ],
)
def test_very_many_tiny_parts_are_refused(site, kind, part, words):
    headers = {"Content-Type": f"{kind}; boundary=b"}
    answer = site.client().post(f"/api/v1{SUBMISSIONS}", content=part * 100_000, headers=headers)
    assert_problem(answer, 413, words)


def test_a_form_that_is_costly_to_decode_is_refused(site):
    kind = {"Content-Type": "application/x-www-form-urlencoded"}
    answer = site.client().post("/sign-in", content=b"email=" + b"%41" * 2**20, headers=kind)
    assert answer.status_code == 413 and "Send it as multipart/form-data" in answer.text
