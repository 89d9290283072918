"""Which marks apply where a student has several submissions, and when work counts as marked."""

from sqlalchemy import update

from grader.classroom.storage.tables import Marking, Submission
from tests.classroom.marking.conftest import ITEMS, MODULE, mark, marks, send
from tests.support.server import assert_problem
from tests.support.toy import WRONG, send_words, set_policy, standing


def notes(desk):
    book = desk.ann.get("/api/v1/gradebook").json()
    return book["items"][0]["modules"]["base"]["notes"], book["modules"][0]["caveats"]


def test_teammates_whose_grades_are_from_different_submissions_each_keep_its_marks(desk):
    set_policy(desk.site, "base", team_size=2)
    alone, newcomer = desk.student(), desk.site.new_client()
    desk.team(alone, newcomer)
    joint = send(newcomer, WRONG)
    mark(desk.ann, alone.sent, ["no/docs"]), mark(desk.ann, joint, [1])
    assert desk.grade(alone) == 0.9
    assert sorted(desk.listed(state="marked")) == sorted([alone.sent, joint])

    desk.ann.delete(f"/api/v1/submissions/{joint}/marks").raise_for_status()
    assert (desk.grade(alone), desk.listed(state="unmarked")) == (0.9, [joint])


def test_marks_on_older_work_leave_those_of_the_work_that_counts(desk):
    student = desk.student()
    newer, older = send(student), f"/api/v1/submissions/{student.sent}"
    mark(desk.ann, newer, [1])
    assert_problem(desk.ann.delete(f"{older}/marks"), 409, newer)
    mark(desk.ann, student.sent, ["no/docs"]).raise_for_status()
    desk.instructor.post(f"{MODULE}/marks/publish")
    assert desk.grade(student) == standing(student, "base")["grade"] == 0.98
    assert (student.get(older).json()["worth"], marks(desk.ann, newer)["items"]) == (0.9, [1])
    desk.ann.delete(f"{older}/marks").raise_for_status()
    assert (desk.grade(student), desk.listed(state="marked")) == (0.98, [newer])


def test_a_student_has_their_grades_marks_where_hidden_tests_choose_the_submission(desk):
    set_policy(desk.site, "words", hidden_tests=["test_refusal"])
    desk.instructor.put("/api/v1/modules/words/rubric", json={"items": ITEMS})
    student = desk.site.new_client()
    better, newer = (send_words(student).json()["id"] for _ in range(2))
    with desk.site.classroom.sessions.begin() as db:
        db.execute(update(Submission).filter_by(id=newer).values(score=0.5))
    mark(desk.ann, better, [1]), mark(desk.ann, newer, ["no/docs"])
    desk.instructor.post("/api/v1/modules/words/marks/publish")
    seen = standing(student, "words")
    assert (seen["counted_id"], seen["steps"][-1]["text"]) == (newer, "Style")
    assert seen["caveats"][-1].endswith("the one that counts by the visible tests.")


def test_work_with_only_its_groups_items_is_unmarked_everywhere(desk):
    student = desk.student()
    mark(desk.ann, student.sent, [1])
    with desk.site.classroom.sessions.begin() as db:
        db.execute(update(Marking).filter_by(submission_id=student.sent).values(is_finished=False))
    desk.instructor.post(f"{MODULE}/marks/publish")
    assert desk.listed(state="unmarked") == [student.sent]
    assert notes(desk) == (["unmarked"], {"unmarked": 1})
    assert standing(student, "base")["caveats"] == ["It has not been marked by hand yet."]


def test_a_share_left_to_marks_is_pointed_out_before_there_is_a_rubric(desk):
    desk.set_rubric([])
    set_policy(desk.site, "base", tests_percent=70)
    student = desk.student()
    assert notes(desk) == (["unmarked"], {"unmarked": 1})
    assert student.get("/api/v1/me/total").json()["may_change"] == ["base"]
