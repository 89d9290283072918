from functools import partial

from sqlalchemy import update

from grader.classroom.jobs import regrades
from grader.classroom.storage.tables import State, Submission
from tests.classroom.marking.conftest import ITEMS, MODULE, mark, marks, send
from tests.support.server import assert_problem
from tests.support.talking import news
from tests.support.teams import at_once
from tests.support.toy import WRONG, set_policy, standing


def test_marks_count_for_staff_at_once_and_for_students_when_published(desk):
    student, _ = desk.student(), desk.student()
    assert desk.ann.get(f"{MODULE}/rubric").json() == {"items": ITEMS}
    assert mark(desk.ann, student.sent, ["no/docs", "1", 1]).json()["items"] == [1, "no/docs"]
    assert (desk.grade(student), standing(student, "base")["grade"], news(student)) == (0.88, 1, [])

    left = desk.instructor.post(f"{MODULE}/marks/publish").json()
    assert left["counts"] == {"unmarked": 1, "flagged": 0, "marked": 1}
    assert (standing(student, "base")["grade"], news(student)) == (0.88, ["marks"])
    student.get(f"/submissions/{student.sent}")
    assert desk.instructor.post(f"{MODULE}/marks/publish").json() == left
    assert news(student) == []

    request = f"/api/v1/submissions/{student.sent}/request"
    closed_at = student.get(request).json()["closes_at"]
    desk.set_rubric([ITEMS[0] | {"percent": -5}, ITEMS[1]])
    assert student.get(request).json()["closes_at"] > closed_at
    assert (desk.grade(student), news(student)) == (0.85, ["marks"])
    regrade = desk.ann.post(f"{MODULE}/regrades", params={"email": student.email}).json()
    regrades.run_job(desk.site.jobs, regrade["id"], 0)
    assert student.get(f"/api/v1/submissions/{student.sent}").json()["earlier_results"]
    desk.instructor.post(f"{MODULE}/marks/withdraw")
    assert (desk.grade(student), standing(student, "base")["grade"], news(student)) == (0.85, 1, [])


def test_a_ta_only_adds_items_and_a_used_one_goes_only_knowingly(desk):
    student, more = desk.student(), {"id": 3, "text": "Neat", "percent": 1}
    mark(desk.ann, student.sent, ["no/docs"])
    assert desk.set_rubric([*ITEMS, more], desk.ann).status_code == 200
    assert_problem(desk.set_rubric(ITEMS, desk.ann), 403, '"Neat"')
    assert_problem(desk.instructor.put(f"{MODULE}/rubric", json={}), 422, "items")
    assert_problem(desk.set_rubric([more | {"id": None}]), 422, "items.0.id.text: Input should")
    assert desk.ann.get(f"{MODULE}/rubric/uses").json() == {"1": 0, "no/docs": 1, "3": 0}

    item = f"{MODULE}/rubric/items/no/docs"
    assert_problem(desk.instructor.delete(item), 409, "1 student")
    assert desk.instructor.delete(f"{item}?given_to=1").status_code == 204
    desk.ann.post(f"{MODULE}/rubric/items", json={"text": "No docstring", "percent": -10})
    assert desk.grade(student) == 1
    assert_problem(mark(desk.ann, student.sent, [1, "no/docs"]), 422, 'no item "no/docs"')
    desk.set_rubric(ITEMS)
    assert desk.grade(student) == 0.9


def test_items_that_are_added_at_once_are_all_kept_and_none_twice(desk):
    def add(text):
        return desk.ann.post(f"{MODULE}/rubric/items", json={"text": text, "percent": -1}).json()

    added = at_once(*(partial(add, text) for text in "abcc"))
    assert added[2] == added[3]
    stored = desk.ann.get(f"{MODULE}/rubric").json()["items"]
    assert sorted(item["text"] for item in stored[2:]) == ["a", "b", "c"]


def test_nobody_replaces_marks_unseen_on_any_submission_of_a_student(desk):
    student = desk.student()
    seen = mark(desk.ann, student.sent, [1], version=0).json()["version"]
    newer = send(student)
    for version in (None, 0):
        refused = mark(desk.bob, newer, [], version=version)
        assert_problem(refused, 409, 'Ann gave "Style" (-2%)')
    assert_problem(desk.bob.delete(f"/api/v1/submissions/{newer}/marks"), 409, "Ann gave")
    assert (desk.listed(state="flagged"), desk.grade(student)) == ([newer], 0.98)

    assert mark(desk.bob, newer, [], version=seen).json()["is_marked"]
    assert (desk.listed(state="marked"), desk.grade(student)) == ([newer], 1)
    assert_problem(mark(desk.ann, newer, [1]), 409, "Bob gave no item")
    assert mark(desk.instructor, newer, ["no/docs"]).status_code == 200

    desk.instructor.delete(f"/api/v1/submissions/{newer}/marks").raise_for_status()
    assert (desk.listed(state="unmarked"), desk.grade(student)) == ([newer], 1)
    mark(desk.bob, newer, [1])
    assert_problem(mark(desk.ann, newer, [], version=seen), 409, "Bob gave")


def test_of_markers_who_save_a_teams_work_at_once_one_wins(desk):
    set_policy(desk.site, "base", team_size=2)
    desk.team(*(pair := [desk.site.new_client() for _ in range(2)]))
    sent = [send(member) for member in pair]
    markers = [desk.ann, desk.bob, desk.site.new_client("ta"), desk.site.new_client("ta")]
    for version in (None, 0):
        saves = [partial(mark, m, sent[n % 2], [1], version=version) for n, m in enumerate(markers)]
        assert sorted(each.status_code for each in at_once(*saves)) == [200, 409, 409, 409]
        assert [desk.grade(member) for member in pair] == [0.98, 0.98]
        desk.instructor.delete(f"/api/v1/submissions/{sent[1]}/marks").raise_for_status()
    assert [len(entry["students"]) for entry in desk.queue()] == [2]


def test_marks_from_before_a_team_are_guarded_and_unmarking_spares_others(desk):
    set_policy(desk.site, "base", team_size=2)
    first, second = desk.student(WRONG), desk.student(WRONG)
    mark(desk.ann, first.sent, [1]), mark(desk.bob, second.sent, ["no/docs"])
    desk.team(first, second)
    joint = send(second)
    assert_problem(mark(desk.bob, joint, []), 409, "Ann gave")
    mark(desk.bob, joint, [1], version=marks(desk.bob, joint)["version"]).raise_for_status()
    unmark = partial(desk.instructor.delete, f"/api/v1/submissions/{first.sent}/marks")
    unmark().raise_for_status()
    assert_problem(unmark(), 409, joint)
    assert desk.grade(second) == 0.98


def test_staffs_own_work_is_a_trial_and_work_without_a_result_waits(desk):
    own, student = send(desk.ann), desk.student()
    mark(desk.ann, own, [1])
    sheet = desk.ann.get(f"/api/v1/submissions/{own}/marks/sheet").json()
    assert (sheet["is_trial"], sheet["steps"][-1]["total"]) == (True, 0.98)
    assert desk.listed() == [student.sent]
    assert desk.ann.get(f"{MODULE}/rubric/uses").json()["1"] == 0

    with desk.site.classroom.sessions.begin() as db:
        running = update(Submission).values(state=State.RUNNING, status=None)
        db.execute(running.filter_by(id=student.sent))
    assert_problem(mark(desk.ann, student.sent, [1]), 409, "still being graded")
    assert "still being graded" in desk.ann.get(f"/dashboard/submissions/{student.sent}/marks").text
    with desk.site.classroom.sessions.begin() as db:
        db.execute(running.filter_by(id=student.sent).values(state=State.DONE, status="PASS"))
