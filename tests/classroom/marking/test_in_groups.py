import json

import pytest
from sqlalchemy import delete

from grader.classroom.storage.tables import Owner, StoredSignature
from tests.classroom.marking.conftest import ITEMS, mark, marks
from tests.classroom.mistakes.conftest import ScriptedGrader
from tests.support.server import assert_problem
from tests.support.toy import send_words

WORDS = "/api/v1/modules/words"


@pytest.fixture
def desk(desk):
    desk.site.jobs.grader = ScriptedGrader
    desk.instructor.put(f"{WORDS}/rubric", json={"items": ITEMS})
    return desk


def send(student, **wrong_answers):
    return send_words(student, json.dumps(wrong_answers)).json()["id"]


def largest_group(desk):
    return desk.ann.get(f"{WORDS}/groups").json()["items"][0]["key"]


def apply(desk, **change):
    return desk.bob.post(f"{WORDS}/marks/group", json={"item": 1} | change)


def states(desk):
    queue = desk.ann.get(f"{WORDS}/marks/queue").json()["items"]
    return {each["submission_id"]: (each["state"], each["marks_percent"]) for each in queue}


def test_an_item_is_added_where_the_counted_submission_makes_the_mistake(desk):
    students = [desk.site.new_client() for _ in range(4)]
    fresh, marked, stale, _ = (send(student, test_count=1) for student in students)
    seen = mark(desk.ann, marked, ["no/docs"]).json()["version"]
    mark(desk.ann, stale, [])
    flagged, mended = send(students[2], test_count=1), send(students[3])
    before, group = states(desk), largest_group(desk)

    applied = apply(desk, group=group).json()
    assert applied == {"changed": 3, "unchanged": 0, "left_out": [], "ungrouped": 0}
    assert states(desk) == {
        fresh: ("unmarked", -2),
        marked: ("marked", -12),
        flagged: ("flagged", -2),
        mended: ("unmarked", None),
    }
    for version in (seen, None):
        assert_problem(mark(desk.ann, marked, [], version=version), 409, "Ann and Bob gave")

    new = {"group": group, "title": "Off by one", "hint": "Count again."}
    mistake = desk.ann.post(f"{WORDS}/mistakes", json=new).json()["id"]
    assert apply(desk, mistake=mistake).json()["unchanged"] == 3
    assert "Give it to all" in desk.bob.get("/dashboard/modules/words/mistakes").text
    form = {"mistake": mistake, "item": 1, "take_away": True}
    page = desk.bob.post("/dashboard/modules/words/marks/group", data=form)
    assert "taken from 3 students" in page.text
    assert states(desk) == before
    assert_problem(apply(desk, group="gone"), 404, "no such group")
    assert_problem(apply(desk, group=group, item=9), 422, 'no item "9"')


def test_what_a_group_cannot_reach_is_reported(desk):
    member, mate, other = (desk.site.new_client() for _ in range(3))
    shared, unsigned = send(member, test_count=1), send(other, test_count=1)
    with desk.site.classroom.sessions.begin() as db:
        db.add(Owner(user_id=mate.id, submission_id=shared))
        db.execute(delete(StoredSignature).filter_by(submission_id=unsigned))
    better = send(mate)
    mark(desk.ann, better, ["no/docs"])

    applied = apply(desk, group=largest_group(desk)).json()
    assert applied == {"changed": 0, "unchanged": 0, "left_out": [shared], "ungrouped": 1}
    assert marks(desk.ann, better)["items"] == ["no/docs"]
