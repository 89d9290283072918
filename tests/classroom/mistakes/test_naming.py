from dataclasses import replace

import pytest

from grader.grading.feedback.findings import findings
from grader.sandbox.host.outcomes import Outcome, RunResult, Verdict
from grader.submission.static_analysis import Violation
from tests.classroom.mistakes import conftest
from tests.classroom.mistakes.conftest import MISTAKES, ScriptedGrader, on_both_databases, titles
from tests.support.canned import MARKUP
from tests.support.server import assert_problem
from tests.support.toy import set_policy


@on_both_databases
def test_groups_go_by_students_and_a_name_reaches_present_and_future_members(room):
    keen = room.site.new_client()
    others = [room.send(keen, test_count=7) for _ in range(3)]
    present = [room.send(test_count=1, test_callback=2) for _ in range(2)]
    room.send()
    room.send(room.staff, test_count=7)
    groups = room.groups()
    assert [(g["students"], g["submissions"], len(g["members"])) for g in groups] == [
        (2, 2, 2),
        (1, 3, 1),
    ]
    assert [groups[0]["example"][key] for key in ("code", "expected", "actual")] == [
        "count()",
        "0",
        "1",
    ]
    before, stored = present[0](), room.site.query("SELECT report FROM results")

    key = room.name("Off by one")
    assert room.site.query("SELECT report FROM results") == stored
    assert present[0]()["score"] == before["score"]
    for read in (*present, room.send(test_count=1, test_callback=2)):
        (named,) = (f for f in read()["report"]["findings"] if f["title"] == "Off by one")
        assert named["hint"] == "Hint: Off by one" and "test_count" in named["tests"]
    assert "Off by one" not in titles(others[0])
    assert [group["key"] for group in room.groups()] == [groups[1]["key"]]
    rates = room.staff.get("/api/v1/modules/words/rates").json()
    assert rates["named"] == [{"id": key, "title": "Off by one", "students": 3}]
    listed = room.staff.get(f"/api/v1/modules/words/students?mistake={key}").json()
    assert len(listed["items"]) == 3
    again = room.staff.post(MISTAKES, json={"group": groups[0]["key"], "title": "x", "hint": "y"})
    assert_problem(again, 409, 'already named "Off by one"')


@on_both_databases
def test_a_name_is_edited_merged_and_withdrawn(room):
    members = [room.send(test_count=answer) for answer in (1, 2, 3)]
    kept, merged = room.name("Kept"), room.name("Merged")
    for response in (
        room.staff.post(f"{MISTAKES}/{kept}/merge", json={"mistake": merged}),
        room.staff.post(f"{MISTAKES}/{kept}/merge", json={"group": room.groups()[0]["key"]}),
        room.staff.put(f"{MISTAKES}/{kept}", json={"title": "Edited", "hint": "Again."}),
    ):
        assert response.status_code == 204
    assert [titles(read) for read in members] == [["Edited"]] * 3
    assert [(m["id"], m["groups"], m["students"]) for m in room.mistakes()] == [(kept, 3, 3)]
    assert_problem(
        room.staff.post(f"{MISTAKES}/{kept}/merge", json={"mistake": kept}), 422, "itself"
    )
    assert_problem(room.staff.delete(f"/api/v1/modules/base/mistakes/{kept}"), 404, "no such")

    assert room.staff.delete(f"{MISTAKES}/{kept}").status_code == 204
    assert len(room.groups()) == 3 and "Edited" not in titles(members[0])
    log = [line["action"].split()[0] for line in room.staff.get("/api/v1/log").json()]
    assert log == ["withdrew", "changed", "merged", "merged", "named", "named"]


def test_hidden_tests_have_no_say_in_who_sees_a_name(room):
    set_policy(room.site, "words", hidden_tests=["test_refusal"])
    both = [room.send(test_count=1, test_refusal=1) for _ in range(3)]
    visible_only = [room.send(test_count=1) for _ in range(2)]
    hidden_only, right = room.send(test_refusal=1), room.send()

    def seen(read):
        return read()["report"] | {"seed": 0}, read()["more_may_come"]

    first = room.name("First")
    assert [(g["looks_like"], g["is_hidden"]) for g in room.groups()] == [
        ([first], False),
        ([], True),
    ]
    room.name("Hidden", group=1)
    assert titles(both[0]) == ["First"] and seen(both[0]) == seen(visible_only[0])
    assert seen(hidden_only) == seen(right)

    second = room.name("Second")
    assert seen(both[0]) == seen(visible_only[0])
    assert not {"First", "Second"} & {*titles(both[0])}
    assert [mistake["looks_like"] for mistake in room.mistakes()] == [[second], [first], []]

    set_policy(room.site, "words")
    assert "First" in titles(both[0])
    assert (titles(visible_only[0]), titles(hidden_only)) == (["Second"], ["Hidden"])


@pytest.mark.parametrize("new", [{"title": " "}, {"title": "two\nlines"}, {"hint": "x" * 4001}])
def test_a_name_has_limits(site, new):
    response = site.instructor.post(MISTAKES, json={"group": "g", "title": "t", "hint": "h"} | new)
    assert_problem(response, 422, next(iter(new)))


def test_what_staff_and_students_write_stays_text(room):
    read = room.send(test_count=MARKUP)
    room.send(test_callback=MARKUP)
    room.name(MARKUP, group=[g["tests"] for g in room.groups()].index(["test_count"]))
    for path in (
        f"/submissions/{read()['id']}",
        "/dashboard/modules/words",
        "/dashboard/modules/words/mistakes",
        "/dashboard/log",
    ):
        page = room.staff.get(path).text
        assert "&lt;script&gt;" in page and "<script>" not in page, path


@on_both_databases
def test_a_withdrawn_mistakes_id_is_not_used_again(room):
    room.send(test_count=1)
    room.staff.delete(stale := f"{MISTAKES}/{room.name('Old')}")
    room.name("New")
    assert_problem(room.staff.put(stale, json={"title": "Old", "hint": "h"}), 404, "withdrawn")


def test_staff_see_the_name_that_the_student_was_given(room):
    set_policy(room.site, "words", hidden_tests=["test_refusal"])
    room.send(test_count=1, test_refusal=1)
    room.name("Told")
    told, untold = room.send(test_count=1), room.send(test_count=2, test_refusal=1)
    for read, is_told in ((told, True), (untold, False)):
        by_staff = room.staff.get(f"/api/v1/submissions/{read()['id']}").json
        assert ("Told" in titles(read), "Told" in titles(by_staff)) == (is_told, is_told)
    assert "going by every test" in room.staff.get("/dashboard/modules/words").text


def test_a_name_hides_neither_a_failed_import_nor_a_forbidden_function(room, monkeypatch):
    grade = ScriptedGrader.grade

    def not_importing(grader, request):
        report = grade(grader, request)
        run = RunResult(stopped=Outcome(Verdict.FAILED, "NameError"), stopped_at_import=True)
        used = [Violation(name="eval", line=1, file="words.py")]
        return replace(report, violations=used, findings=findings(request.module, run, [], used))

    monkeypatch.setattr(ScriptedGrader, "grade", not_importing)
    read = room.send(test_count=1)
    forbidden, no_import = titles(read)
    room.name("Named")
    assert titles(read) == [forbidden, no_import, "Named"]


def test_a_group_with_no_call_to_compare_carries_a_warning(room, monkeypatch):
    def warnings():
        return room.staff.get("/dashboard/modules/words/mistakes").text.count("Only the verdicts")

    room.send(test_count=1)
    assert warnings() == 0
    monkeypatch.setattr(conftest, "failure", lambda *_: {"message": "It failed."})
    room.send(test_callback=1)
    assert warnings() == 1
