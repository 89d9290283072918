"""Copying, archiving, exporting and deleting a course."""

import io
import json
import re
import zipfile
from collections import defaultdict
from datetime import datetime

import pytest

from grader.classroom.courses.watcher import CourseWatcher
from grader.classroom.storage.tables import Table
from grader.classroom.terms.archiving import refuse_if_archived
from grader.errors import ConflictError
from tests.support.paths import TOY
from tests.support.server import assert_problem
from tests.support.toy import BASE, send_base, set_policy
from tests.support.uploads import (
    TOY_FILES,
    create,
    entered,
    review,
    upload,
    uploaded_course,
    zipped,
)
from tests.web.test_access import routes

OF_NO_COURSE = {
    "accounts",
    "credentials",
    "data_pieces",
    "heartbeats",
    "sign_in_attempts",
    "handshakes",
    "identities",
    "platforms",
    "signing_keys",
}


def with_data(content):
    manifest = b'private = ["data.csv"]\n' + TOY_FILES["reference/base/module.toml"]
    return TOY_FILES | {"reference/base/module.toml": manifest, "reference/base/data.csv": content}


def archive(course, archived=True):
    return course.instructor.put("/api/v1/course/archived", json={"archived": archived})


def test_a_copy_shifts_every_date_by_the_wall_clock_and_has_no_students(site):
    old = uploaded_course(site)
    staff, ta = old.instructor, old.new_client("ta")
    send_base(old.new_client(section="A"))
    dates = {"due_at": "2026-09-10T17:00", "section_due_at": {"A": "2026-09-11T09:00"}}
    set_policy(old, "base", release_at="2026-09-01T08:00", max_attempts=4, **dates)
    staff.put("/api/v1/modules/words/draft", json={"draft": True})
    staff.put("/api/v1/course/settings", json={"late_days": 2})
    rubric = '{"items": [{"id": 1, "text": "Style", "percent": -2}]}'
    with old.engine.begin() as connection:
        changes = f"rubric = '{rubric}', marks_published_at = '2026-10-01 00:00:00'"
        where = f"course_id = {old.classroom.id}"
        connection.exec_driver_sql(f"UPDATE policies SET {changes} WHERE {where}")

    asked = {"slug": f"{old.slug}-b", "old_first_day": "2026-09-01", "with_staff": True}
    assert_problem(staff.post("/api/v1/course/copy", json=asked), 422, "first days of both")
    staff.post("/api/v1/course/copy", json=asked | {"new_first_day": "2027-01-12"})
    new = entered(site, asked["slug"], staff)
    policy = new.instructor.get("/api/v1/modules/base/policy").json()
    shifted = [policy["release_at"], policy["due_at"], policy["section_due_at"]["A"]]
    expected = ["2027-01-12T08:00-06:00", "2027-01-21T17:00-06:00", "2027-01-22T09:00-06:00"]
    assert [*map(datetime.fromisoformat, shifted)] == [*map(datetime.fromisoformat, expected)]
    assert policy["max_attempts"] == 4
    assert new.instructor.get("/api/v1/course/drafts").json()["drafts"] == ["words"]
    assert new.client(ta.token).get("/api/v1/course/settings").json()["late_days"] == 2
    here = f"WHERE course_id = {new.classroom.id}"
    assert {*new.query(f"SELECT rubric, marks_published_at FROM policies {here}")} == {
        (rubric, None)
    }
    assert sorted(new.query(f"SELECT role FROM users {here}")) == [("INSTRUCTOR",), ("TA",)]
    assert not new.query(f"SELECT 1 FROM standings {here}")


def test_an_archived_course_takes_no_change_and_offers_none(site):
    course = uploaded_course(site)
    staff, student = course.instructor, course.new_client()
    sent = send_base(student).json()["id"]
    staff.post(f"/api/v1/submissions/{sent}/comments", json={"text": "Neat"}).raise_for_status()
    upload(course, TOY_FILES | {"reference/base/brief.md": "New"})
    assert_problem(archive(course), 409, "an audit is under way")
    staff.delete("/api/v1/course/update")
    assert archive(course).json()["archived"]
    assert_problem(send_base(student), 409, "archived")

    names = defaultdict(lambda: 1, module="base", submission_id=sent, user_id=student.id)
    still_open = re.compile(
        r"(/api/v1|/dashboard)?/(me\b.*|account.*|sign-.*|welcome/.*|reset|lti/.*|courses?"
        r"|course/(copy|archived|delete)|gradebook/canvas.*|people/[^/]+/link|invitations\.csv)"
    )
    for method, route in routes():
        if method != "GET" and not still_open.fullmatch(route):
            assert staff.request(method, route.format_map(names)).status_code == 409, route
        elif method == "GET" and not route.startswith("/api"):
            for client in (staff, student):
                page = client.get(route.format_map(names)).text
                for action in re.findall(r'method="post"[^>]* action="([^"]*)"', page):
                    assert still_open.fullmatch(action.removeprefix(course.prefix) or "/"), route
    assert "<input disabled" in staff.get("/dashboard/modules/base/policy").text
    assert "is archived" in student.get("/modules/base").text
    copy = {"slug": f"{course.slug}-b", "shift_days": 0}
    assert not staff.post("/api/v1/course/copy", json=copy).json()["archived"]
    archive(course, False)
    assert send_base(student).status_code == 201


def test_a_change_that_began_before_the_archiving_is_not_committed(site):
    course = uploaded_course(site)
    with course.classroom.sessions() as db:
        refuse_if_archived(db)
        archive(course)
        with pytest.raises(ConflictError, match="archived"):
            db.commit()


def test_waiting_work_keeps_a_course_from_the_archive(site, monkeypatch):
    course = uploaded_course(site)
    with monkeypatch.context() as patch:
        patch.setattr(site.service.queue, "wake", lambda: None)
        send_base(course.new_client(), wait=0)
    assert_problem(archive(course), 409, "submissions are waiting")
    site.service.queue.wake()
    assert archive(course).status_code == 200


def test_the_first_course_is_archived_but_not_deleted_or_changed_by_its_folder(empty_site):
    site = empty_site
    assert_problem(site.instructor.delete("/api/v1/course?confirm=main"), 409, "first course")
    archive(site)
    watcher = CourseWatcher(site.classroom.courses, TOY, {"reference/base/brief.md": b"New"})
    assert site.query("SELECT count(*) FROM courses") == [(1,)]
    archive(site, False)
    watcher.look()
    assert site.query("SELECT count(*) FROM courses") == [(2,)]


def test_an_export_is_whole_has_nothing_else_and_can_be_uploaded(site):
    send_base(outsider := site.new_client())
    course = uploaded_course(site, with_data(b"1,2"))
    student = course.new_client()
    sent = send_base(student).json()["id"]
    course.instructor.post(f"/api/v1/submissions/{sent}/comments", json={"text": "Neat"})
    archive(course)
    content = course.instructor.get("/api/v1/course/export.zip").content
    with zipfile.ZipFile(io.BytesIO(content)) as export:
        files = {name: export.read(name) for name in export.namelist()}

    def rows(table):
        return [json.loads(line) for line in files[f"tables/{table}.jsonl"].splitlines()]

    assert {name for name in Table.metadata.tables if f"tables/{name}.jsonl" not in files} == (
        OF_NO_COURSE
    )
    assert [row["report"]["status"] for row in rows("results")] == ["PASS"]
    assert [files[row["path"]] for row in rows("submitted_files")] == [BASE]
    assert [row["text"] for row in rows("comments")] == ["Neat"]
    assert student.email.encode() in files["gradebook.csv"]
    assert files["course/reference/base/data.csv"] == b"1,2"
    everything = b"".join(files.values()).decode()
    digests = [digest for (digest,) in site.query("SELECT digest FROM credentials")]
    assert not [each for each in (outsider.email, "password", *digests) if each in everything]

    create(course.instructor, f"{course.slug}-b", content)
    review(again := entered(site, f"{course.slug}-b", course.instructor))
    versions = [each.instructor.get("/api/v1/course").json()["version"] for each in (course, again)]
    assert versions[0] == versions[1]


def test_deleting_leaves_nothing_of_the_course_and_takes_nothing_else(site):
    def counts():
        return {name: site.query(f"SELECT count(*) FROM {name}") for name in Table.metadata.tables}

    other, founder = uploaded_course(site, with_data(b"shared")), site.instructor
    member, before = other.new_client(), counts()
    create(founder, "doomed", zipped(with_data(b"shared")))
    review(course := entered(site, "doomed", founder))
    staff = course.instructor
    staff.post("/api/v1/course/drafts/publish")
    upload(course, with_data(b"its own"))
    sent = send_base(student := course.new_client()).json()["id"]
    staff.post(f"/api/v1/submissions/{sent}/comments", json={"text": "Neat"})
    staff.post("/api/v1/modules/base/regrades")
    added = staff.post("/api/v1/people", json={"email": member.email}).json()
    staff.post(f"/api/v1/people/{added['id']}/link").raise_for_status()

    assert_problem(staff.delete("/api/v1/course?confirm=main"), 422, "Nothing was deleted")
    assert founder.delete("/api/v1/courses/doomed?confirm=doomed").status_code == 204
    assert counts() == before
    assert student.get("/api/v1/me").status_code == 401
    assert staff.get("/api/v1/modules").status_code == 404
    assert send_base(member).json()["status"] == "PASS"
