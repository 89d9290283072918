import copy
from dataclasses import replace
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest
from fastapi.responses import JSONResponse, Response
from sqlalchemy import select, update

from grader.classroom.access.holding import hold_on
from grader.classroom.accounts import identities
from grader.classroom.grades import standings
from grader.classroom.grades.reading import records
from grader.classroom.storage.tables import Delivery, User, now
from tests.support.linked import STATUS
from tests.support.toy import WRONG, adjust, ago, send_base, send_words, set_policy
from tests.support.whole_term import ok


class Cell:
    """A student, and their place in a column."""

    def __init__(self, linked, link):
        self.linked, self.link, self.member = linked, link, linked.course.add("Ada Byron")
        linked.sync()
        self.client = linked.client_of(self.member)

    @property
    def scores(self):
        self.linked.deliver()
        return self.linked.course.scores.get((self.link, self.member["user_id"]), [])

    @property
    def given(self):
        return [each.get("scoreGiven") for each in self.scores]

    def override(self, percent, module="base"):
        ok(adjust(self.linked.site, self.client, module, override_percent=percent, reason="Seen."))


@pytest.fixture
def ada(linked):
    return Cell(linked, linked.add_assignment())


def counts(linked):
    return {state: n for state, n in linked.status()["grades"][0]["counts"].items() if n}


def set_sending(linked, sending):
    """Of the newest column."""
    column = linked.status()["links"][-1]["columns"][-1]["id"]
    ok(linked.site.instructor.put(f"{STATUS}/columns/{column}", json={"sending": sending}))


def let_time_pass(linked):
    with linked.site.service.sessions.begin() as db:
        db.execute(update(Delivery).where(Delivery.due_at.is_not(None)).values(due_at=now()))


def test_each_change_goes_back_once_and_in_order(linked, ada, store):
    set_policy(linked.site, "base", points=40)
    send_base(ada.client, WRONG)
    assert len(ada.scores) == 1
    sent = send_base(ada.client).json()
    score = ada.scores[-1]
    assert (score["scoreGiven"], score["scoreMaximum"], score["gradingProgress"]) == (
        40,
        40,
        "FullyGraded",
    )
    submitted = datetime.fromisoformat(score["submission"]["submittedAt"])
    assert abs(submitted - datetime.fromisoformat(sent["received_at"])) < timedelta(milliseconds=1)

    send_base(ada.client, WRONG), send_base(linked.site.instructor)
    set_policy(linked.site, "base", points=40, max_attempts=9)
    assert len(ada.scores) == 2
    ada.override(10), ada.override(50)
    assert ada.given[1:] == [40, 20]
    set_policy(linked.site, "base", points=40, due_at=ago(hours=1), late_percent_per_day=25)
    ada.override(None)
    assert ada.given[1:] == [40, 20, 30] and counts(linked) == {"sent": 1}


def test_a_grade_and_its_delivery_are_one_transaction(linked, ada):
    send_base(ada.client)
    assert ada.given == [100]
    with linked.site.classroom.sessions() as db:
        standings.standing_to_change(db, "base", ada.client.id).override = 0.5
        standings.refresh(db, "base", ada.client.id)
        assert db.scalars(select(Delivery.state)).all() == ["waiting"]
        db.rollback()
    assert counts(linked) == {"sent": 1}


def test_a_grade_that_is_taken_back_is_cleared(ada):
    ada.override(70)
    assert ada.given == [70]
    ada.override(None)
    assert ada.given == [70, None]


def test_a_grade_that_is_taken_back_from_someone_dropped_is_cleared_on_their_return(linked, ada):
    ada.override(70)
    assert ada.given == [70]
    ada.member["status"] = "Inactive"
    linked.sync(), ada.override(None), linked.deliver()
    ada.member["status"] = "Active"
    linked.sync()
    assert ada.given == [70, None]


def test_a_new_column_and_a_new_member_get_the_grades_that_are_there(linked):
    early, late = linked.site.new_client(), linked.site.new_client(name="Late")
    send_base(early), send_base(late)
    first, link = linked.course.add("Early", email=early.email), linked.add_assignment()
    linked.launch(first, link), linked.deliver()
    assert linked.course.grades(link) == {first["user_id"]: 100}
    (unsent,) = linked.status()["unsent"]
    assert (unsent["name"], unsent["state"]) == ("Late", "failed") and "does not list" in unsent[
        "problem"
    ]

    linked.course.add("Late", email=late.email)
    linked.sync(), linked.deliver()
    assert list(linked.course.grades(link).values()) == [100, 100]


def test_a_teams_grade_goes_to_each_member(linked, ada):
    bo = Cell(linked, ada.link)
    set_policy(linked.site, "base", team_size=2)
    team = {"name": "Pair", "members": [ada.client.email, bo.client.email]}
    ok(linked.site.instructor.post("/api/v1/modules/base/teams", json=team))
    send_base(ada.client)
    assert (ada.given, bo.given) == ([100], [100])


def test_hidden_tests_hold_a_grade_until_they_are_shown(linked, monkeypatch):
    ada = Cell(linked, linked.add_assignment("words"))
    due = now().replace(second=0, microsecond=0) + timedelta(minutes=30)
    hiding = {"hidden_tests": ["test_refusal"], "due_at": due.isoformat(), "own_tests_percent": 0}
    set_policy(linked.site, "words", **hiding, reveal="after the deadline")
    send_words(ada.client)
    assert ada.given == [] and "until after" in linked.status()["grades"][0]["held_because"][0]
    with linked.site.classroom.sessions() as db:
        again = db.scalars(select(Delivery.due_at)).one()
    assert due < again <= due + timedelta(minutes=2)

    for module in ("storage.outbox", "access.holding"):
        monkeypatch.setattr(f"grader.classroom.{module}.now", lambda: again)
    assert ada.given == [100]


def test_tests_that_are_never_shown_hold_a_grade_unless_an_instructor_chooses(linked):
    ada = Cell(linked, linked.add_assignment("words"))
    set_policy(linked.site, "words", hidden_tests=["test_refusal"], own_tests_percent=0)
    send_words(ada.client)
    assert ada.given == [] and "never shown" in linked.status()["grades"][0]["held_because"][0]
    set_sending(linked, "all")
    assert ada.given == [100]

    set_sending(linked, "none")
    ada.override(5, "words"), linked.sync()
    assert ada.given == [100] and linked.status()["grades"] == []


def test_marks_go_back_only_once_they_are_published(linked, ada):
    staff, module = linked.site.instructor, "/api/v1/modules/base"
    bo = Cell(linked, ada.link)
    ok(
        staff.put(
            f"{module}/rubric", json={"items": [{"id": "a", "text": "Untidy", "percent": -10}]}
        )
    )
    marks = [
        f"/api/v1/submissions/{send_base(each.client).json()['id']}/marks" for each in (ada, bo)
    ]
    ok(staff.put(marks[0], json={"items": ["a"]}))
    assert ada.given == [] and counts(linked) == {"held": 2}
    ok(staff.post(f"{module}/marks/publish"))
    assert (ada.given, bo.given) == ([90], [100])
    ok(staff.put(marks[1], json={"items": []}))
    assert [each["gradingProgress"] for each in bo.scores] == ["PendingManual", "FullyGraded"]

    ok(staff.post(f"{module}/marks/withdraw"))
    ok(staff.put(marks[0], json={"items": []}))
    assert ada.given == [90]
    ok(staff.post(f"{module}/marks/publish"))
    assert ada.given == [90, 100]


def test_a_grade_is_held_no_longer_once_the_rubric_is_gone(linked, ada):
    staff, module = linked.site.instructor, "/api/v1/modules/base"
    ok(
        staff.put(
            f"{module}/rubric", json={"items": [{"id": "a", "text": "Untidy", "percent": -10}]}
        )
    )
    send_base(ada.client)
    assert ada.given == []
    ok(staff.put(f"{module}/rubric", json={"items": []}))
    assert ada.given == [100]


def test_a_hidden_test_that_the_course_has_lost_holds_the_grades_that_count_it(linked):
    ada = linked.site.new_client()
    set_policy(linked.site, "words", hidden_tests=["test_refusal"])
    send_words(ada)
    with linked.site.classroom.sessions() as db:
        viewer = linked.site.classroom.viewer(db, db.get(User, ada.id))
        record = records(db, {"words": viewer.rules("words")}, [ada.id])[ada.id, "words"]
        viewer.course = SimpleNamespace(modules={})
        assert "never shown" in hold_on(viewer, "words", record, False).reason
        assert hold_on(viewer, "words", replace(record, history=[]), False) is None


def test_a_draft_sends_nothing(linked, ada):
    draft = "/api/v1/modules/base/draft"
    ok(linked.site.instructor.put(draft, json={"draft": True}))
    ada.override(70)
    assert ada.given == []
    ok(linked.site.instructor.put(draft, json={"draft": False}))
    assert ada.given == [70]


def test_an_outage_is_shown_costs_one_request_and_is_outlasted(linked, ada, store):
    bo = Cell(linked, ada.link)
    ada.override(70), bo.override(60)
    linked.lms.trouble = lambda asked: Response("<b>Upkeep", 503, {"Retry-After": "120"})
    linked.lms.calls.clear()
    assert ada.given == [] and len(linked.lms.calls) == 1
    unsent = linked.status()["unsent"]
    assert ["503: <b>Upkeep" in each["problem"] for each in unsent] == [True, True]
    assert datetime.fromisoformat(unsent[0]["next_try_at"]) > now() + timedelta(seconds=60)
    assert "2 grades</a> could not be sent" in linked.site.instructor.get("/dashboard").text
    assert "&lt;b&gt;Upkeep" in linked.site.instructor.get("/dashboard/learning-system").text

    linked.lms.trouble = lambda asked: None
    let_time_pass(linked)
    assert (ada.given, bo.given) == ([70], [60]) and linked.status()["unsent"] == []


def test_a_refusal_stops_one_grade_and_can_be_tried_again(linked, ada):
    bo = Cell(linked, ada.link)
    ada.override(70), bo.override(60)
    member = linked.course.members.pop(ada.member["user_id"])
    assert (ada.given, bo.given) == ([], [60]) and counts(linked) == {"sent": 1, "failed": 1}
    linked.course.members[member["user_id"]] = member
    ok(linked.site.instructor.post(f"{STATUS}/resend", json={}))
    assert (ada.given, bo.given) == ([70], [60])
    ok(linked.site.instructor.post(f"{STATUS}/resend", json={"module": "base"}))
    assert bo.given == [60, 60]


def test_a_grade_whose_answer_was_lost_is_put_right_when_it_changes_back(linked, ada):
    def take_it_and_fail(asked):
        if asked.path.endswith("/scores"):
            linked.lms._answer(asked)
            return Response(status_code=504)
        return None

    ada.override(70)
    assert ada.given == [70]
    linked.lms.trouble = take_it_and_fail
    ada.override(20)
    assert ada.given == [70, 20]
    linked.lms.trouble = lambda asked: None
    ada.override(70)
    assert ada.given == [70, 20, 70]


def test_one_token_serves_many_grades_and_a_revoked_one_is_replaced(linked, ada):
    others = [Cell(linked, ada.link) for _ in range(2)]
    for each in (ada, *others):
        each.override(70)
    calls = linked.lms.calls
    calls.clear()
    linked.lms.trouble = lambda asked: Response(status_code=401) if len(calls) == 4 else None
    assert ada.given == [70] and counts(linked) == {"sent": 3}
    kinds = [each.path.rpartition("/")[2] for each in calls]
    assert kinds == ["token", "scores", "scores", "scores", "token", "scores"]


def test_a_score_may_be_answered_with_any_text_but_a_page(linked, ada):
    answers = [Response(status_code=204), Response("OK"), Response("\n<!doctype html>Sign in")]
    for percent, (answer, state) in enumerate(
        zip(answers, ["sent", "sent", "waiting"], strict=True)
    ):
        linked.lms.trouble = lambda asked, it=answer: it if asked.json else None
        ada.override(percent), linked.deliver()
        assert counts(linked) == {state: 1}


def test_a_deleted_assignment_is_named_troubles_no_other_and_is_then_forgotten(linked, ada):
    remade = linked.add_assignment()
    linked.sync()
    del linked.course.links[ada.link]
    ada.link = remade
    ada.override(70), linked.deliver(), let_time_pass(linked)
    assert ada.given == [70] and "“base”" in linked.status()["unsent"][0]["problem"]

    # The other is only missing from the list, and stays.
    linked.lms.trouble = lambda asked: JSONResponse([]) if asked.path.endswith("columns") else None
    assert len(linked.sync()["columns"]) == 1
    assert ada.given == [70] and counts(linked) == {"sent": 1}


def test_a_column_that_is_given_to_another_module_keeps_nothing_of_the_first(linked, ada):
    def give_it_to(module):
        linked.course.links[ada.link]["custom"]["module"] = module
        linked.launch(linked.teacher, ada.link)

    set_sending(linked, "all")
    linked.add_assignment(), linked.sync(), ada.override(70)
    assert ada.given == [70]
    give_it_to("words")
    assert ada.given == [70, None]
    assert {each["sending"] for each in linked.status()["links"][0]["columns"]} == {"shown"}
    give_it_to("base")
    assert ada.given == [70, None, 70]


def test_someone_who_has_left_is_not_counted_and_is_sent_again_on_their_return(linked, ada):
    ada.override(70)
    assert ada.given == [70]
    ada.override(80)
    ada.member["status"] = "Inactive"
    linked.sync()
    assert ada.given == [70] and counts(linked) == {}

    for status in ("Active", "Inactive", "Active"):
        linked.course.scores.clear()  # As a platform may, when someone leaves.
        ada.member["status"] = status
        linked.sync()
        assert ada.given == [80] * (status == "Active")


def test_a_section_whose_column_is_turned_off_has_no_failures(linked, ada):
    second = copy.copy(linked)
    second.course = linked.lms.add_course()
    second.course.members[linked.teacher["user_id"]] = linked.teacher
    second.link()
    bo = Cell(second, second.add_assignment())
    set_sending(linked, "none")
    ada.override(70), bo.override(60)
    assert (ada.given, bo.given) == ([70], []) and counts(linked) == {"sent": 1}


def test_no_grade_goes_to_a_user_whose_way_into_the_account_has_ended(linked, ada):
    eve = linked.course.add("Eve", email=f"bo@{linked.site.slug}.example.org")
    linked.launch(eve)
    bo = linked.client_of(eve)
    with linked.site.classroom.sessions.begin() as db:
        for each in (ada.client, bo):
            identities.remove_all(db, db.get(User, each.id).account)
    for each in (ada.client, bo):
        ok(adjust(linked.site, each, "base", override_percent=70, reason="Seen."))
    linked.deliver()
    assert linked.course.grades(ada.link) == {} and counts(linked) == {"failed": 2}

    # The roster mends it where the platform is trusted for the address.
    assert "Eve" in linked.sync()["left_out"][0]
    let_time_pass(linked), linked.deliver()
    assert linked.course.grades(ada.link) == {ada.member["user_id"]: 70}
    assert "no longer joined" in linked.status()["unsent"][0]["problem"]
