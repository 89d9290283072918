"""Saves a small class in the present schema, as tests/data/databases/REVISION.sql.

Run it once for each new migration: python -m tests.classroom.storage.keep_schema
"""

import sqlite3
import tempfile
from pathlib import Path

from sqlalchemy import text

from tests.support.alike import leave_a_comparison
from tests.support.courses import copy_course
from tests.support.paths import DATA, TOY
from tests.support.processes import eventually
from tests.support.server import Server
from tests.support.toy import BASE, WORDS, send_base, send_words, set_policy
from tests.support.whole_term import link_to_a_platform, mark_and_talk

PASSWORD = "a password to keep"


def live_a_little(server):
    """Leaves a row in each table. The student's last submission is still to be graded."""
    student, staff = server.new_client(name="Zoë Null", student_id="007"), server.instructor
    set_policy(server, "words", max_attempts=9, due_at="2099-01-01T12:00")
    sent = [send_words(student, ref_deps=False), send_base(student)]
    sent += [send_words(student, WORDS.reference + b"def echo(value): pass  # \xc3\xa9\r\n")]
    with server.engine.begin() as connection:  # So that the regrade moves something.
        connection.execute(text("UPDATE submissions SET score = 0.5 WHERE module = 'base'"))
    adjustment = {"override_percent": 80, "reason": "Shown in person."}
    for response in (
        student.put("/api/v1/me/password", json={"password": PASSWORD}),
        staff.put(f"/api/v1/people/{student.id}/modules/words", json=adjustment),
        staff.post(f"/api/v1/submissions/{sent[2].json()['id']}/comments", json={"text": "Close."}),
        staff.post("/api/v1/modules/base/regrades"),
        staff.post("/api/v1/modules/base/audit"),
    ):
        response.raise_for_status()
    student.put("/api/v1/me/password", json={"current": "wrong", "password": PASSWORD})
    eventually(lambda: staff.get("/api/v1/modules/base/audit").json()["done"])
    eventually(lambda: staff.get("/api/v1/modules/base/regrades").json()[0]["done"])
    (group,) = staff.get("/api/v1/modules/words/groups").json()["items"]
    name = {"group": group["key"], "title": "No echo", "hint": "Give it back."}
    staff.post("/api/v1/modules/words/mistakes", json=name).raise_for_status()
    mark_and_talk(server, student, sent[1].json()["id"])
    leave_a_comparison(server, sent[1].json()["id"])
    link_to_a_platform(server, student)
    send_base(student, BASE + b"import time; time.sleep(1)", wait=0).raise_for_status()
    return student


def assert_the_class_goes_on(server):
    """The class that `live_a_little` leaves."""
    staff = server.instructor
    sent = staff.get("/api/v1/submissions").json()["items"][::-1]
    documents = [staff.get(f"/api/v1/submissions/{each['id']}?wait=60").json() for each in sent]
    assert [each["report"]["status"] for each in documents] == ["BLOCKED", "PASS", "FAIL", "PASS"]
    assert documents[1]["earlier_results"] and documents[2]["comments"][0]["text"] == "Close."
    assert staff.get(f"/api/v1/submissions/{sent[2]['id']}/files/0").content.endswith(b"\xa9\r\n")
    assert "Zoë Null,007,,100.00,80.00" in staff.get("/api/v1/gradebook.csv").text
    visitor = server.client()
    csrf = visitor.get("/sign-in").text.partition('name="csrf" value="')[2].partition('"')[0]
    form = {"email": sent[0]["email"], "password": PASSWORD, "csrf": csrf}
    assert visitor.post("/sign-in", data=form).status_code == 303
    assert send_base(server.new_client()).json()["status"] == "PASS"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with_data = [("reference/base/module.toml", "title =", 'given = ["a.csv"]\ntitle =')]
        course = copy_course(Path(folder, "course"), TOY, with_data)
        (course / "reference/base/python/a.csv").write_text("1,2\n")
        server = Server(Path(folder), GRADER_COURSE=course, GRADER_CACHE_DIR=f"{folder}/cache")
        live_a_little(server)
        server.stop(kill=True)
        database = sqlite3.connect(f"{folder}/grader.db")
        (revision,) = database.execute("SELECT version_num FROM alembic_version").fetchone()
        (DATA / f"databases/{revision}.sql").write_text("\n".join(database.iterdump()) + "\n")
