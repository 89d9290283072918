"""A new course, its drafts and its settings."""

import re
from collections import defaultdict

import pytest

from grader.classroom.courses.zips import MAX_ZIP_BYTES
from tests.support.server import assert_problem
from tests.support.toy import ago, send_base, send_words, set_policy, standing
from tests.support.uploads import TOY_FILES, create, upload, uploaded_course, zipped
from tests.web.test_access import routes


def test_an_instructor_creates_a_course_whose_modules_are_drafts(site):
    course = uploaded_course(site, published=False, term="Autumn", timezone="europe/paris")
    staff, student = course.instructor, course.new_client()
    settings = staff.get("/api/v1/course/settings").json()
    assert (settings["title"], settings["timezone"]) == ("Toy course", "Europe/Paris")
    set_policy(course, "base", max_attempts=3)
    assert send_base(staff).json()["status"] == "PASS"
    assert standing(staff, "base")["draft"] and "is a draft" in staff.get("/modules/base").text
    assert student.get("/api/v1/modules").json() == []
    assert send_base(student).status_code == 404

    staff.put("/api/v1/modules/base/draft", json={"draft": False})
    assert standing(student, "base")["attempts_left"] == 3


def test_no_route_tells_a_student_of_a_draft(site):
    course = uploaded_course(site)
    staff, student = course.instructor, course.new_client()
    sent, kept = send_words(student).json()["id"], send_base(student).json()["id"]
    staff.post(f"/api/v1/submissions/{sent}/comments", json={"text": "Neat"}).raise_for_status()
    staff.put("/api/v1/modules/words/draft", json={"draft": True})
    for key in (sent, kept):
        names = defaultdict(int, module="base", submission_id=key)
        for path in {route.format_map(names) for method, route in routes() if method == "GET"}:
            assert not re.search(r"\bwords\b|Neat", student.get(path).text), path


def test_a_module_that_is_taken_back_hides_its_work_and_what_needs_it(site):
    course = uploaded_course(site)
    staff, student = course.instructor, course.new_client()
    sent = send_base(student).json()["id"]
    staff.put("/api/v1/modules/base/draft", json={"draft": True})
    assert staff.get("/api/v1/course/drafts").json()["waiting"] == {"words": ["base"]}
    assert "needs the draft base" in staff.get("/dashboard/course/drafts").text
    assert student.get("/api/v1/modules").json() == []
    assert student.get("/api/v1/submissions").json()["items"] == []
    assert student.get(f"/api/v1/submissions/{sent}").status_code == 404
    staff.post("/dashboard/course/drafts/publish")
    assert standing(student, "base")["grade"] == 1


def test_what_is_refused_leaves_no_course(site):
    staff, before = site.instructor, site.query("SELECT count(*) FROM offerings")
    assert_problem(create(site.new_client("ta"), "new"), 403, "Only an instructor")
    assert_problem(create(staff, " MAIN "), 409, "a course main already")
    for slug in ("-a", "a b", "a/b", "a" * 41, "é"):
        assert_problem(create(staff, slug), 422, "up to 40 letters")
    assert_problem(create(staff, "new", timezone="../zone"), 422, "no time zone")
    assert_problem(create(staff, "new", zipped({"qr.py": ""})), 422, "a student's work")
    assert site.query("SELECT count(*) FROM offerings") == before


def test_only_a_course_may_be_so_large(site):
    def status(path, size):
        headers = {"Content-Length": str(size), "Content-Type": "multipart/form-data; boundary=x"}
        return site.instructor.post(f"/api/v1{path}", headers=headers).status_code

    assert status("/courses/main/course/update", MAX_ZIP_BYTES) == 422
    assert status("/courses", 2 * MAX_ZIP_BYTES) == status("/roster", MAX_ZIP_BYTES) == 413


@pytest.mark.parametrize(("problem", "said"), [(None, "being checked"), ("It fails.", "It fails.")])
def test_a_course_without_a_version_says_so(site, problem, said):
    course = uploaded_course(site, problem=problem)
    page = course.instructor.get("/", follow_redirects=True).text
    assert said in page and "Upload again" in page and "Delete the course" in page
    assert_problem(course.new_client().get("/api/v1/modules"), 409, "not ready")
    assert course.slug in site.client(course.instructor.token).get("/courses").text
    assert upload(course, TOY_FILES) is None
    assert course.instructor.get("/api/v1/course/drafts").json()["drafts"] == ["base", "words"]


def test_no_route_fails_on_a_course_without_a_version(site):
    staff = uploaded_course(site, problem="It fails.").instructor
    names = defaultdict(lambda: 1, access_id=0)
    for method, route in routes():
        assert staff.request(method, route.format_map(names)).status_code < 500, route


def test_settings_change_only_what_is_given_and_grades_follow(site):
    course = uploaded_course(site, term="Autumn")
    staff, student = course.instructor, course.new_client()
    set_policy(course, "words", due_at=ago(days=-1))
    sent = send_words(student).json()["id"]
    with course.engine.begin() as connection:
        connection.exec_driver_sql(f"UPDATE submissions SET own_tests = 0 WHERE id = '{sent}'")
    changed = staff.put("/api/v1/course/settings", json={"own_tests_percent": 40}).json()
    assert (changed["term"], changed["timezone"]) == ("Autumn", "America/Chicago")
    assert course.query(f"SELECT grade FROM standings WHERE user_id = {student.id}") == [(0.6,)]

    form = {"title": "Words", "term": "", "timezone": "UTC", "late_days": 3}
    assert staff.post("/dashboard/course/settings", data=form).status_code == 303
    assert staff.get("/api/v1/course/settings").json().items() >= form.items()
    assert student.get("/api/v1/course").json()["title"] == "Words"
    assert "late days 3" in staff.get("/api/v1/log").json()[0]["action"]
