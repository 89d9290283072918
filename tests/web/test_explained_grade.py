"""What a submission will cost, and what it is then worth, wherever that is shown."""

import re

import pytest
from sqlalchemy import event

from tests.support.forms import forms_in, send_form, words_of
from tests.support.teams import make_team
from tests.support.toy import (
    WRONG,
    adjust,
    ago,
    send_base,
    send_words,
    set_policy,
    standing,
    stored_grade,
)


def steps_on(page):
    table = re.search(r'<table class="steps".*?</table>', page.text, re.DOTALL)[0]
    return re.findall(r'<th scope="row">(.*?)</th><td class="number">(.*?)</td>', table)


def test_three_pages_show_the_same_steps(site):
    student = site.new_client()
    rules = {"due_at": ago(hours=1), "late_percent_per_day": 10, "own_tests_percent": 25}
    set_policy(site, "words", **rules, points=40)
    sent = send_words(student).json()
    adjust(site, student, "words", adjustment_percent=5, reason="Helped")
    pages = [student.get("/modules/words"), student.get(f"/submissions/{sent['id']}")]
    for page in (*pages, site.instructor.get(f"/dashboard/people/{student.id}")):
        assert steps_on(page) == [
            ("Tests: score 100%", "100%"),
            ("Own tests: they miss the bar, and kill 0% of the mutants", "\N{MINUS SIGN}25%"),
            ("1 day late, at 10% each", "\N{MINUS SIGN}7.5%"),
            ("Adjusted by staff: Helped", "+5%"),
            ("Grade: 29 of 40 points", "72.5%"),
        ]
    assert "score 100%, worth 72.5%</h1>" in pages[1].text
    assert "Grade 72.5%: 29 of 40 points." in student.get("/").text


@pytest.mark.parametrize(("percent", "grade"), [(None, 0.8), (50, 0.5), (0, 1)])
def test_a_missed_bar_costs_what_the_policy_or_the_course_says(site, percent, grade):
    student = site.new_client()
    set_policy(site, "words", own_tests_percent=percent)
    sent = send_words(student).json()
    assert (sent["status"], sent["score"], sent["worth"]) == ("FAIL", 1, grade)
    assert stored_grade(site, student, "words") == grade


def test_nothing_is_green_that_is_worth_nothing(site):
    student = site.new_client()
    set_policy(site, "base", due_at=ago(hours=1))
    assert "Sent now, it earns nothing: 1 day late" in student.get("/modules/base").text
    path = f"/submissions/{send_base(student).json()['id']}"
    assert "score 100%, worth 0%</h1>" in student.get(path).text
    pages = [student.get(each) for each in ("/", "/modules/base", "/submissions", path)]
    for page in (*pages, site.instructor.get(f"/dashboard/people/{student.id}")):
        assert not re.search(r'class="[^"]*good', page.text), page.url
        assert re.search(r"\b0%", page.text), page.url


def test_a_list_says_what_each_is_worth_in_a_fixed_number_of_queries(site):
    set_policy(site, "base", due_at=ago(hours=1), late_percent_per_day=10)
    for student in (site.new_client(), site.new_client()):
        send_base(student, WRONG)
        send_base(student)
    staff, queries = site.instructor, []

    def note(*_):
        queries[-1] += 1

    event.listen(site.engine, "before_cursor_execute", note)
    try:
        for limit in (1, 4):
            queries.append(0)
            items = staff.get(f"/api/v1/submissions?limit={limit}").json()["items"]
    finally:
        event.remove(site.engine, "before_cursor_execute", note)
    assert queries[0] == queries[1]
    assert [(each["worth"], each["counts"]) for each in items] == [(0.9, True), (0, False)] * 2


def test_what_a_grade_leaves_out_is_said_to_each_side(empty_site):
    site, student = empty_site, empty_site.new_client()
    set_policy(site, "words", hidden_tests=["test_refusal"], counts="latest")
    first = send_words(student).json()["id"]
    rubric = {"items": [{"id": 1, "text": "Untidy", "percent": -2}]}
    site.instructor.put("/api/v1/modules/words/rubric", json=rubric).raise_for_status()
    site.instructor.put(
        f"/api/v1/submissions/{first}/marks", json={"items": [1]}
    ).raise_for_status()
    send_words(student)
    own = words_of(student.get("/modules/words"))
    assert "leaves out 1 hidden test" in own and "which are not published yet" in own
    assert "Untidy" not in own and "another submission" not in own
    theirs = words_of(site.instructor.get(f"/dashboard/people/{student.id}"))
    for words in ("Untidy", "counts 1 hidden test", "are not published", "another submission"):
        assert words in theirs


def test_the_cost_names_lateness_the_attempt_the_grade_at_risk_and_teammates(site):
    student, mate = site.new_client(), site.new_client(name="Bo Li")
    rules = {"due_at": ago(minutes=90), "late_percent_per_hour": 5, "counts": "latest"}
    set_policy(site, "base", **rules, max_attempts=2, team_size=2)
    make_team(site, "base", student, mate)
    send_base(mate)
    notes = standing(student, "base")["cost"]["notes"]
    assert notes == [
        "Sent now, it is 2 hours late, at 5% each, so it keeps 90% of its grade.",
        "It uses attempt 2 of 2, the last.",
        "The latest submission counts, so it replaces your 90% even if it is worse.",
        "It is sent for Bo Li too: you share attempts and a grade.",
    ]
    assert " ".join(notes) in words_of(student.get("/modules/base"))


@pytest.mark.parametrize("limit", ["max_attempts", "attempts_per_day"])
def test_with_no_attempt_left_no_page_has_a_form_to_send(site, limit):
    student, action = site.new_client(), "/modules/words/submissions"
    set_policy(site, "words", **{limit: 1}, assisted_counts=False)
    blocked = f"/submissions/{send_words(student, ref_deps=False).json()['id']}"
    assert "Assisted work does not count, so this earns nothing" in student.get(blocked).text
    old = student.get("/modules/words")
    send_form(student, student.get(blocked), f"{blocked}/with-reference")
    stale = send_form(student, old, action, code="# mine")
    for page in (student.get("/modules/words"), student.get(blocked), stale):
        assert "You have no attempts left" in page.text
        assert not {action, f"{blocked}/with-reference"} & forms_in(page).keys()
    assert "# mine" in stale.text and "Forbidden" not in stale.text
