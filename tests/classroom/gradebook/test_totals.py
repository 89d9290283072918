import re
import statistics
from dataclasses import replace

import pytest
from sqlalchemy import update

from grader.classroom.gradebook.cells import Total
from grader.classroom.grades.reading import records
from grader.classroom.grades.rules import all_rules
from grader.classroom.storage.tables import State, Submission, now
from grader.reports.spreadsheet import spreadsheet
from tests.support.canned import SHORT_BASE
from tests.support.gradebooks import changing, give, mark, rows_of, set_rubric, set_rules, team_up
from tests.support.server import assert_problem
from tests.support.toy import COURSE, WORDS, WRONG, adjust, ago, send_base, send_words, set_policy


def book(room, **choices):
    response = room.instructor.get("/api/v1/gradebook", params=choices)
    assert response.status_code == 200, response.text
    return response.json()


def sheet(room, path="gradebook.csv", **choices):
    return rows_of(room.instructor.get(f"/api/v1/{path}", params=choices))


def notes(found, module):
    return {row["name"]: row["modules"][module]["notes"] for row in found["items"]}


def test_totals_weigh_modules_by_their_points(room, site):
    give(site, site.new_client(name="Of another course"), "base", 10)
    ada, bo, _ = (room.new_client(name=n, section=n[0]) for n in ("Ada", "Bo", "Cy"))
    set_policy(room, "base", points=40)
    set_policy(room, "words", points=10)
    for student, module, percent in [(ada, "base", 50), (ada, "words", 100), (bo, "words", 90)]:
        give(room, student, module, percent)

    blank, zero = book(room), book(room, missing="zero")
    assert [tuple(row["total"].values()) for row in blank["items"]] == [
        (30, 50, 0.6),
        (9, 10, 0.9),
        (0, 0, None),
    ]
    assert [row["total"]["share"] for row in zero["items"]] == [0.6, 0.18, 0]
    spread = blank["histogram"]
    assert [spread[key] for key in ("students", "left_out", "mean")] == [2, 1, 0.75]
    assert list(spread["bins"].values()) == [0] * 6 + [1, 0, 0, 1]
    assert [zero["histogram"][key] for key in ("students", "mean", "median")] == [3, 0.26, 0.18]
    assert book(room, module="words")["histogram"]["median"] == 0.95
    assert book(room, section="B")["histogram"]["mean"] == 0.9
    assert [row["name"] for row in book(room, q="bo")["items"]] == ["Bo"]

    header, *rows = sheet(room)
    assert header == ["Email", "Name", "Student ID", "Section", "base", "words"]
    assert [row[4:] for row in rows] == [["50.00", "100.00"], ["", "90.00"], ["", ""]]
    _, row = sheet(room, unit="points", missing="zero", totals=True, section="B")
    assert row[4:] == ["0.00", "9.00", "9.00", "50.00", "18.00", "base: missing."]
    assert sheet(room, format="canvas", unit="points")[1][5:] == ["40.00", "10.00"]
    refused = room.instructor.get("/api/v1/gradebook.csv?format=canvas&totals=true")
    assert_problem(refused, 422, "would make assignments")
    assert "30 of 50" in room.instructor.get("/dashboard/gradebook?unit=points").text


def test_full_marks_are_100_percent_however_the_points_add_up():
    assert Total.of([(1.1, 0.1), (0.9, 0.1), (1.0, 0.7), (None, 5)]).share == 1


def test_points_add_up_as_they_are_shown():
    assert Total.of([(1 / 3, 10)] * 3).earned == 9.99
    assert Total.of([(0.9999, 10)]).earned == 9.99


def test_only_work_that_is_due_becomes_0(room):
    room.new_client(name="late")
    room.new_client(name="later section", section="B")
    extended, mate = room.new_client(name="extended"), room.new_client(name="teammate")
    room.new_client(name="accommodated", extra_hours=100)
    adjust(room, extended, "base", extension_days=5)
    adjust(room, room.new_client(name="extension over"), "base", extension_days=1)
    waiting, failed = (send_base(room.new_client(name=n)).json()["id"] for n in ("wait", "fail"))
    set_policy(room, "base", due_at=ago(days=2), section_due_at={"B": ago(days=-2)}, team_size=2)
    team_up(room, "base", extended, mate)

    def rewrite(key, **values):
        with changing(room, "base") as db:
            db.execute(update(Submission).filter_by(id=key).values(**values))

    rewrite(failed, status="ERROR")
    rewrite(waiting, status=None, state=State.RUNNING)
    try:
        found = book(room, missing="zero")
    finally:
        rewrite(waiting, status="ERROR", state=State.DONE)
    assert notes(found, "base") == {
        **{name: ["missing"] for name in ("late", "extension over")},
        **{name: ["not due"] for name in ("later section", "extended", "teammate", "accommodated")},
        "wait": ["waiting"],
        "fail": ["error"],
    }
    zeros = {row["name"] for row in found["items"] if row["modules"]["base"]["grade"] == 0}
    assert zeros == {"late", "extension over"}
    assert found["modules"][0]["caveats"] == {"waiting": 1}
    with room.classroom.sessions() as db:
        theirs = records(db, all_rules(db)).values()
        not_over = {each.user.name for each in theirs if not each.deadline.is_over(now())}
    assert not_over == {name for name, why in notes(found, "base").items() if why == ["not due"]}

    for row in found["items"]:
        path = f"/api/v1/people/{row['id']}/modules/words"
        room.instructor.put(path, json={"override_percent": 80, "reason": "On paper"})
    found = book(room, missing="zero")
    shares = [row["total"]["share"] for row in found["items"]]
    assert sorted(shares) == [0.4] * 2 + [0.8] * 6
    assert found["histogram"]["mean"] == pytest.approx(statistics.mean(shares))


def test_drafts_and_unreleased_modules_never_count(room):
    student = room.new_client()
    give(room, student, "base", 50)
    give(room, student, "words", 100)
    set_rules(room, "words", is_draft=True)
    assert book(room, missing="zero")["items"][0]["total"]["share"] == 0.5
    assert student.get("/api/v1/me/total").json()["so_far"]["share"] == 0.5
    assert sheet(room)[0][4:] == ["base", "words"]
    assert sheet(room, format="canvas")[0][5:] == ["base"]

    set_policy(room, "base", release_at=ago(days=-1))
    found = book(room, missing="zero")
    assert (found["modules"], found["left_out"]) == ([], ["base", "words"])
    assert sheet(room, format="canvas")[0][5:] == []
    assert "nothing to export" in room.instructor.get("/dashboard/gradebook").text
    badges = re.findall('"badge">(.*?)<', room.instructor.get("/dashboard").text)
    assert badges == ["not released", "draft"]


def test_a_course_without_modules_has_its_pages(room, monkeypatch):
    student, empty = room.new_client(), replace(COURSE, modules={})
    monkeypatch.setattr(room.classroom.courses, "current", lambda db: empty)
    assert "no modules yet" in room.instructor.get("/dashboard").text
    assert "nothing to export" in room.instructor.get("/dashboard/gradebook").text
    assert student.get("/api/v1/me/total").json()["so_far"]["share"] is None


def test_the_histogram_is_of_every_page(room, monkeypatch):
    monkeypatch.setattr("grader.classroom.gradebook.table.PAGE_SIZE", 2)
    for name, percent in [("Ada", 89.999), ("Bo", 100), ("Cy", 9.99)]:
        give(room, room.new_client(name=name), "base", percent)
    first, last = book(room), book(room, page=2)
    assert (first["next_page"], last["next_page"], list(notes(last, "base"))) == (2, None, ["Cy"])
    assert list(last["histogram"]["bins"].values()) == [1] + [0] * 8 + [2]


def test_staff_are_told_of_marks_and_students_count_only_published_ones(room):
    unmarked, marked, stale = (room.new_client(name=n) for n in ("unmarked", "marked", "stale"))
    set_rubric(room, "base", style=-10)
    send_base(unmarked)
    for student in (marked, stale):
        mark(room, "base", send_base(student).json()["id"], "style")
    send_base(stale, SHORT_BASE)

    found = book(room)
    assert notes(found, "base") == {
        "unmarked": ["unmarked"],
        "marked": ["unpublished"],
        "stale": ["unpublished", "stale marks"],
    }
    assert found["modules"][0]["caveats"] == {"unmarked": 1, "unpublished": 2, "stale marks": 1}
    assert found["items"][0]["total"]["share"] == 0.9
    assert marked.get("/api/v1/me/total").json() == unmarked.get("/api/v1/me/total").json()
    assert "100 of 100 points" in marked.get("/").text
    set_rules(room, "base", marks_published_at=now())
    assert notes(book(room), "base")["marked"] == []
    assert "90 of 100 points" in marked.get("/").text


def test_a_students_total_has_no_hidden_test_and_names_what_is_missing(room):
    student = room.new_client()
    set_policy(room, "base", due_at=ago(days=1))
    set_policy(room, "words", hidden_tests=["test_refusal"])
    send_words(student, WORDS.mutants[0].source)
    total = student.get("/api/v1/me/total").json()
    shown = student.get("/api/v1/modules/words").json()["grade"]
    assert total["so_far"]["share"] == pytest.approx(shown)
    assert book(room)["items"][0]["total"]["share"] != pytest.approx(shown)
    assert (total["missing"], total["may_change"]) == (["base"], ["words"])
    assert total["with_zeros"]["share"] == pytest.approx(shown / 2)


def test_the_exported_steps_are_those_of_the_page(room):
    student = room.new_client(name="=Ada")
    set_rubric(room, "base", **{"-1 for style": -33.333, "bonus": 80})
    sent = send_base(student, WRONG).json()["id"]
    mark(room, "base", sent, "-1 for style", "bonus")
    set_policy(room, "base", due_at=ago(hours=5), late_percent_per_day=25, points=40)

    header, *rows = sheet(room, "gradebook/steps.csv")
    *steps, gap = (dict(zip(header, row, strict=True)) for row in rows)
    assert [step["Change"] for step in steps] == ["0.00", "-33.33", "80.00", "-11.67"]
    assert {(s["Name"], s["Grade"], s["Points"], s["Submission"]) for s in steps} == {
        ("'=Ada", "35.00", "14.00", sent)
    }
    assert (gap["Module"], gap["Grade"], gap["Notes"]) == ("words", "", "missing")
    page = room.instructor.get(f"/submissions/{sent}").text.replace("\N{MINUS SIGN}", "-")
    shown = re.findall('"row">(.*?)</th><td class="number">(.*?)%', page)
    assert [(text, float(change)) for text, change in shown[: len(steps)]] == [
        (step["Description"].lstrip("'"), float(step["Change"])) for step in steps
    ]


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        ("-2.50", "-2.50"),
        ("-2,5%", '"-2,5%"'),
        ("-2+3", "'-2+3"),
        ("-2;=A1", "'-2;'=A1"),
        ("a\r=A1", '"a\r\'=A1"'),
        ("A-", "A-"),
    ],
)
def test_a_negative_number_stays_one_and_a_formula_does_not(cell, written):
    assert spreadsheet([[cell]]) == f"\ufeff{written}\r\n"
