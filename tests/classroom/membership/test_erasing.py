import pytest

from grader.classroom.conversations import comments
from grader.classroom.jobs import audits, grade_submission, regrades
from grader.classroom.jobs.follow_ups import steps
from grader.classroom.mistakes.signing import signed
from tests.support.canned import CLASSMATES_WORDS, CannedGrader, canned
from tests.support.server import assert_problem
from tests.support.talking import Talk
from tests.support.teams import new_team
from tests.support.toy import COURSE, WRONG, adjust, ago, send_base, send_words, standing
from tests.support.uploads import uploaded_course


def erase(site, person, typed=None):
    path = f"/api/v1/people/{person.id}/erasure"
    return site.instructor.post(path, json={"email": typed or person.email})


def test_nothing_of_an_erased_person_is_left_in_the_database(empty_site):
    site, details = empty_site, {"name": "Zoë Quill", "student_id": "7700123"}
    staff, person = site.instructor, site.new_client(email="zq@old.example.edu", **details)
    near = site.new_client(email="ezq@example.edu")
    sent = send_words(person, CLASSMATES_WORDS).json()["id"]
    adjust(site, person, "words", override_percent=5, reason="Ask ZOË QUILL, 7700123.")
    adjust(site, near, "words", extension_days=1)
    staff.post(f"/api/v1/submissions/{sent}/comments", json={"text": "A remark"})
    person.post(f"/api/v1/submissions/{sent}/request", json={"text": "A plea"})
    site.client().post("/sign-in", data={"email": person.email, "password": "wrong"})
    person.email = "zq@example.edu"
    staff.post("/api/v1/roster", json={"people": [{"email": person.email, **details}]})
    staff.post(f"/api/v1/people/{person.id}/link")
    staff.post("/api/v1/modules/words/regrades")
    traces = ["'zq@", " zq@", "quill", "7700123", "a classmate's work", "a remark", "a plea"]

    def left():
        stored = site.all_that_is_stored().lower().replace("\\'", "'")
        return [trace for trace in traces if trace in stored]

    assert_problem(erase(site, person, near.email), 422, "Nobody was erased")
    assert left() == traces
    assert erase(site, person, " ZQ@example.edu").status_code == 204
    assert left() == []
    assert near.email in staff.get("/api/v1/log").text
    assert person.get("/api/v1/me").status_code == 401
    assert staff.get(f"/api/v1/people/{person.id}").status_code == 404
    assert staff.get("/api/v1/people?role=dropped").json()["items"] == []


def test_teammates_keep_the_work_and_the_deadline_that_it_had(site):
    ann, bo = new_team(site, due_at=ago(days=1))
    adjust(site, ann, "base", extension_days=3)
    sent = send_base(ann).json()["id"]
    ann.post(f"/api/v1/submissions/{sent}/request", json={"text": "Why?"}).raise_for_status()
    assert erase(site, ann).status_code == 204
    assert sent not in site.instructor.get("/api/v1/requests").text
    assert standing(bo, "base")["grade"] == 1
    assert site.query(f"select grade from standings where user_id = {bo.id}") == [(1,)]
    for client in (bo, site.instructor):
        owners = client.get(f"/api/v1/submissions/{sent}").json()["owners"]
        assert [(each["email"], each["sent_it"]) for each in owners] == [(bo.email, False)]
    erase(site, bo)
    assert site.instructor.get(f"/api/v1/submissions/{sent}").status_code == 404


def test_an_account_that_another_course_has_stays(site):
    person = site.new_client()
    elsewhere = site.add_course("erased-elsewhere").new_client(email=person.email)
    sent = send_base(elsewhere).json()["id"]
    erase(site, person)
    assert person.get("/api/v1/modules").status_code == 404
    assert elsewhere.get(f"/api/v1/submissions/{sent}").status_code == 200


def test_the_marks_that_an_erased_ta_gave_stay(empty_site):
    site = empty_site
    ta, student = site.new_client("ta"), site.new_client()
    rubric = {"items": [{"id": "style", "text": "Style", "percent": -10}]}
    site.instructor.put("/api/v1/modules/base/rubric", json=rubric).raise_for_status()
    sent = send_base(student).json()["id"]
    ta.put(f"/api/v1/submissions/{sent}/marks", json={"items": ["style"]}).raise_for_status()
    assert erase(site, ta).status_code == 204
    assert site.instructor.get(f"/api/v1/submissions/{sent}").json()["worth"] == pytest.approx(0.9)
    assert ta.email not in site.all_that_is_stored()


def test_a_named_mistake_lasts_while_anyone_has_made_it(empty_site):
    site, path = empty_site, "/api/v1/modules/base"
    ann, bo = site.new_client(), site.new_client()
    send_base(ann, WRONG)
    [group] = site.instructor.get(f"{path}/groups").json()["items"]
    name = {"group": group["key"], "title": "Splits nothing", "hint": "Split."}
    site.instructor.post(f"{path}/mistakes", json=name).raise_for_status()
    sent = send_base(bo, WRONG).json()["id"]
    erase(site, ann)
    assert "Splits nothing" in bo.get(f"/api/v1/submissions/{sent}").text
    erase(site, bo)
    assert site.instructor.get(f"{path}/mistakes").json() == []
    assert "is withdrawn" in site.instructor.get("/api/v1/log").json()[0]["action"]


@pytest.mark.parametrize("job", ["grade", "regrade"])
def test_work_under_way_ends_when_its_student_is_erased(empty_site, monkeypatch, job):
    site, grade = empty_site, CannedGrader.grade
    ann, bo = site.new_client(), site.new_client()
    if job == "grade":
        site.classroom.queue.wake = lambda: None
    sent = [send_base(each, wait=0).json()["id"] for each in (ann, ann, bo)]

    def erase_meanwhile(grader, request):
        erase(site, ann)
        return grade(grader, request)

    monkeypatch.setattr(CannedGrader, "grade", erase_meanwhile)
    if job == "grade":
        assert [grade_submission.run_job(site.jobs, key) for key in sent] == [False, False, True]
    else:
        key = site.instructor.post("/api/v1/modules/base/regrades").json()["id"]
        for position in range(3):
            regrades.run_job(site.jobs, key, position)
        assert site.instructor.get(f"/api/v1/regrades/{key}").json()["done"] == 3


def test_a_comment_that_meets_an_erasure_is_refused_by_name(site, monkeypatch):
    talk = Talk(site)
    monkeypatch.setattr(comments, "to_html", lambda text: erase(site, talk.student).text)
    assert_problem(talk.try_comment(), 404, "no such submission")


def test_any_other_change_that_meets_a_deletion_is_refused_by_name(site, monkeypatch):
    course = uploaded_course(site)

    def delete_meanwhile(*_):
        course.instructor.delete(f"/api/v1/course?confirm={course.slug}").raise_for_status()

    monkeypatch.setattr(audits, "latest", delete_meanwhile)
    assert_problem(course.instructor.post("/api/v1/modules/base/audit"), 409, "just been deleted")


def test_a_teams_submission_is_graded_although_its_sender_is_erased_meanwhile(site, monkeypatch):
    (ann, bo), grade, queued = new_team(site), CannedGrader.grade, []
    monkeypatch.setattr(site.classroom.queue, "wake", lambda: None)
    first, second = (send_base(each, wait=0).json()["id"] for each in (ann, bo))

    def erase_meanwhile(grader, request):
        erase(site, ann)
        return grade(grader, request)

    monkeypatch.setattr(CannedGrader, "grade", erase_meanwhile)
    monkeypatch.setattr(site.classroom.queue, "add", lambda db, job, *_, **__: queued.append(job))
    assert grade_submission.run_job(site.jobs, first)
    assert standing(bo, "base")["grade"] == 1 and queued[-1] == second
    assert grade_submission.run_job(site.jobs, second)


def test_a_follow_up_under_way_stores_nothing_of_an_erased_student(empty_site, monkeypatch):
    site, ann = empty_site, empty_site.new_client()
    send_base(ann, WRONG)

    def erase_meanwhile(context, course, submission, claimed):
        erase(site, ann)
        return signed(submission, "catalog", canned("base_wrong"))

    monkeypatch.setattr(steps, "_result", erase_meanwhile)
    assert [steps.take_next(site.jobs, COURSE, "worker") for _ in range(2)] == [True, False]
    assert site.query("select * from signatures") == []
