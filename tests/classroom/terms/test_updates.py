"""An upload changes nothing until it is published."""

from grader.classroom.courses.stored import in_use_and_pending, latest_offer
from grader.classroom.courses.watcher import CourseWatcher
from grader.classroom.jobs import audits
from tests.support.paths import TOY
from tests.support.server import assert_problem
from tests.support.toy import COURSE, send_base, set_policy, standing
from tests.support.uploads import TOY_FILES, publish, upload, uploaded_course, zipped

CATALOG = "reference/base/test_base.py"
NEW_TEST = {CATALOG: TOY_FILES[CATALOG] + b"\ndef test_more(): assert split('a') == ['a']\n"}
NEW_MODULE = {
    name.replace("base", "extra"): content.replace(b"base", b"extra")
    for name, content in TOY_FILES.items()
    if name.startswith("reference/base/")
}


def version(site):
    return site.instructor.get("/api/v1/course").json()["version"]


def test_an_update_is_shown_and_audited_before_it_is_published(site, monkeypatch):
    course = uploaded_course(site)
    send_base(student := course.new_client())
    send_base(course.instructor)
    edited = {CATALOG: NEW_TEST[CATALOG].replace(b'"b"]', b'"b"][:]')}
    update = upload(course, TOY_FILES | edited | NEW_MODULE)
    modules = {each["module"]: each for each in update["preview"]["modules"]}
    changes = {key: each["change"] for key, each in modules.items()}
    assert changes == {"base": "changed", "extra": "added", "words": "affected"}
    base, (old_test,) = modules["base"], COURSE.module("base").tests
    assert (base["tests_added"], base["tests_changed"]) == (["test_more"], [old_test.name])
    assert (base["points_before"], base["points_after"], base["students"]) == (1, 2, 1)
    assert "+def test_more" in update["preview"]["files"][0]["diff"]
    assert len(standing(student, "base")["tests"]) == 1

    def summary_of(audited, module, pool):
        return audits.AuditSummary(problems=[f"Audited {module} of {audited.version}"])

    monkeypatch.setattr(audits, "summary_of", summary_of)
    for (key,) in course.query(f"SELECT id FROM audits WHERE course_id = {course.classroom.id}"):
        audits.run_job(course.jobs, key)
    page = course.instructor.get("/dashboard/course/update").text
    assert f"Audited extra of {update['version']}" in page and "1 student has submitted" in page

    assert_problem(publish(course, update, replaces="other"), 409, "changed meanwhile")
    assert publish(course, update, replaces=COURSE.version).status_code == 204
    assert len(standing(student, "base")["tests"]) == 2
    assert [each["id"] for each in student.get("/api/v1/modules").json()] == ["base", "words"]
    assert course.instructor.get("/api/v1/modules/base/audit").json()["problems"]
    assert_problem(publish(course, update), 409, "not waiting")


def test_only_the_latest_sound_upload_can_be_published(site):
    course = uploaded_course(site)
    staff, replaced = course.instructor, upload(course, TOY_FILES | NEW_MODULE)
    assert_problem(publish(course, upload(course, TOY_FILES | NEW_TEST, None)), 409, "still being")
    assert_problem(publish(course, upload(course, TOY_FILES | NEW_TEST, "No.")), 409, "refused")
    assert_problem(publish(course, replaced), 409, "not waiting")
    assert staff.get("/api/v1/overview").json()["course_problem"] == ""
    assert staff.delete("/api/v1/course/update").status_code == 204
    assert staff.get("/api/v1/course/update").json() is None
    assert not course.query(f"SELECT id FROM audits WHERE course_id = {course.classroom.id}")
    same = staff.post("/api/v1/course/update", files={"file": ("c.zip", zipped())})
    assert_problem(same, 409, "nothing would change")


def test_an_update_that_would_show_a_hidden_test_is_held(site):
    set_policy(course := uploaded_course(site), "words", hidden_tests=["test_callback"])
    files = {name: text.replace(b"test_callback", b"test_new") for name, text in TOY_FILES.items()}
    assert_problem(publish(course, update := upload(course, files)), 409, "would show test_new")
    assert "Publish it despite this" in course.instructor.get("/dashboard/course/update").text
    set_policy(course, "words", hidden_tests=["test_callback", "test_new"])
    assert version(course) == COURSE.version
    assert publish(course, update).status_code == 204


def test_the_watcher_undoes_no_upload_and_an_upload_outruns_the_folder(empty_site):
    site, courses = empty_site, empty_site.classroom.courses
    update = upload(site, TOY_FILES | NEW_TEST)
    publish(site, update)
    CourseWatcher(courses, TOY)
    with site.classroom.sessions() as db:
        assert latest_offer(db).version == version(site) == update["version"]

    update = upload(site, TOY_FILES | NEW_MODULE, problem=None)
    courses.offer(TOY_FILES | {"reference/base/brief.md": b"Changed"}, TOY)
    with site.classroom.sessions() as db:
        pending = in_use_and_pending(db)[1][1]
    for key in pending:
        courses.review(key, lambda course: "")
    assert len(pending) == 2 and standing(site.instructor, "base")["brief"] == "Changed"
    publish(site, update)
    assert version(site) == update["version"]
