"""The released commit runs a class. Then this code takes its database over, and its clients."""

import json
import re

import pytest

from tests.support.commands import run_command
from tests.support.release import unpack_release
from tests.support.server import Server
from tests.support.toy import BASE, TESTS, WORDS, WRONG, ago, send_base, send_words

pytestmark = pytest.mark.exhaustive

PASSWORD = "a password to keep"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return unpack_release(tmp_path_factory.mktemp("release"))


def with_a_token(server, visitor):
    csrf = re.search(r'name="csrf" value="(\w+)"', visitor.get("/account").text)[1]
    page = visitor.post("/account/tokens", data={"csrf": csrf}).text
    return server.client(re.search(r"<code>(mg_\S+)</code>", page)[1])


def hold_a_class(server):
    """Returns the instructor's client, the students', a browser's cookies and an unused link."""
    visitor = server.client()
    visitor.get(server.link)
    staff, students, links = with_a_token(server, visitor), [], []
    for name in ("ada", "bo", "cy"):
        key = staff.post("/api/v1/people", json={"email": f"{name}@example.edu"}).json()["id"]
        links.append(staff.post(f"/api/v1/people/{key}/link").json()["url"])
    for link in links[:2]:
        (visitor := server.client()).post(link, data={"password": PASSWORD})
        students.append(with_a_token(server, visitor))
    ada, bo = students
    send_base(ada, WRONG), send_base(ada), send_base(bo)
    missed_the_bar = send_words(ada).json()
    assert (missed_the_bar["status"], missed_the_bar["score"]) == ("FAIL", 1)
    send_words(bo, WORDS.mutants[1].source, **{"test_words.py": TESTS})
    for method, path, body in [
        ("PUT", "modules/base/policy", {"due_at": ago(hours=50), "late_percent_per_day": 7}),
        ("PUT", "modules/words/policy", {"hidden_tests": ["test_refusal"], "max_attempts": 5}),
        ("PUT", "people/2/modules/base", {"extension_days": 1}),
        ("PUT", "people/4/modules/base", {"override_percent": 40, "reason": "On paper."}),
        ("POST", f"submissions/{missed_the_bar['id']}/comments", {"text": "Send tests."}),
    ]:
        staff.request(method, f"/api/v1/{path}", json=body).raise_for_status()
    return staff, students, visitor.cookies, links[2]


def what_they_read(staff, students, prefix="/api/v1"):
    found = [staff.get(f"{prefix}/gradebook.csv?format={f}").text for f in ("plain", "canvas")]
    paths = ["people", "people/2", "people/4", "modules/base/policy", "modules/words/rates"]
    found += [staff.get(f"{prefix}/{path}").json() for path in paths]
    for client in (staff, *students):
        found += [client.get(f"{prefix}/{p}").json() for p in ("me", "modules", "submissions")]
        for each in found[-1]["items"]:
            document = client.get(f"{prefix}/submissions/{each['id']}").json()
            # What a student's report says of a failure has been reworded.
            report = {key: document["report"][key] for key in ("status", "score", "seed")}
            found.append(document | {"report": report})
    return found


def cut_to(old, new):
    """`new`, without the fields that `old` did not have."""
    if isinstance(old, dict):
        return {key: cut_to(old[key], new[key]) for key in old}
    if isinstance(old, list):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return new


@pytest.mark.parametrize("store", ["sqlite", "postgresql"])
def test_the_released_class_becomes_the_first_course(
    release, store, new_database, tmp_path, started
):
    settings = {
        "GRADER_DATABASE_URL": new_database(store),
        "GRADER_COURSE": release / "tests/data/toy_course",
        "GRADER_TIMEZONE": "America/Chicago",
        "GRADER_FOLLOW_UPS": False,
    }
    old = started(Server(tmp_path, program=release / "bin/grader", **settings))
    staff, students, cookies, link = hold_a_class(old)
    before, log = what_they_read(staff, students), staff.get("/api/v1/log").json()
    assert "ada@example.edu,,,,86.00,100.00" in before[0]
    old.stop()

    new = started(Server(tmp_path, port=old.url.rpartition(":")[2], **settings))
    assert cut_to(log, staff.get("/api/v1/log").json()) == log
    for prefix in ("/api/v1", "/api/v1/courses/main"):
        assert cut_to(before, what_they_read(staff, students, prefix)) == before
    (visitor := new.client()).cookies = cookies
    assert "bo@example.edu" in visitor.get("/account").text
    assert new.client().post(link, data={"password": PASSWORD}).status_code == 303
    signing_in = {"email": "ada@example.edu", "password": PASSWORD}
    assert new.client().post("/sign-in", data=signing_in).status_code == 303
    assert send_base(new.new_client()).json()["worth"] == pytest.approx(0.79)

    # The release's missed bars begin to cost something only once the course says so.
    staff.put("/api/v1/modules/words/policy", json={"own_tests_percent": 30}).raise_for_status()
    assert students[0].get("/api/v1/modules/words").json()["grade"] == pytest.approx(0.7)

    def ol(*arguments):
        done = run_command(release / "bin/ol", *arguments, cwd=tmp_path, XDG_CONFIG_HOME=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    token = students[1].headers["Authorization"].split()[1]
    ol("login", new.url if store == "sqlite" else f"{new.url}/courses/main", "--token", token)
    ol("start", "base", "--remote")
    (stub,) = (path for path in tmp_path.rglob("base.py"))
    stub.write_bytes(BASE)
    assert json.loads(ol("submit", "base", "--json"))["status"] == "PASS"
    assert "words" in ol("status", "--remote")
