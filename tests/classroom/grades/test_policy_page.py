import pytest

from grader.classroom.grades.policy import Policy
from grader.web.pages.policy import LABELS
from tests.support.forms import forms_in, send_form, words_of
from tests.support.server import assert_problem
from tests.support.toy import set_policy

PAGE, API = "/dashboard/modules/words/policy", "/api/v1/modules/words/policy"
ODD_SECTION = 'Mon 9:00 "é" & 50%'
EVERY_RULE = {
    "release_at": "2026-01-01T08:00:30.25Z",
    "due_at": "2026-11-01T01:30-06:00",  # The second 01:30 of that night.
    "section_due_at": {ODD_SECTION: "2026-11-02T10:00"},
    "grace_minutes": 5,
    "late_until": "2026-11-09T10:00",
    "late_percent_per_hour": 1 / 3,
    "max_late_days": 2,
    "max_attempts": 9,
    "attempts_per_day": 3,
    "counts": "latest",
    "assisted_counts": False,
    "hidden_tests": ["test_echo", "test_count"],
    "reveal": "after the deadline",
    "show_reference": True,
    "show_line": False,
    "points": 123456.789,
    "tests_percent": 70,
    "own_tests_percent": 0,
    "max_percent": 110,
    "team_size": 3,
    "teams_formed_by": "staff",
    "anonymous_marking": True,
    "request_days": 0,
}
DAILY = {"late_percent_per_day": 12.3456789}


@pytest.mark.parametrize("rules", [{}, EVERY_RULE, DAILY])
def test_saving_the_page_unchanged_changes_nothing(site, rules):
    assert {*EVERY_RULE, *DAILY} == set(Policy.model_fields) == set(LABELS)
    staff, _ = site.instructor, site.new_client(section=ODD_SECTION)
    set_policy(site, "words", **rules)
    before = staff.get(API).json()
    assert send_form(staff, staff.get(PAGE), PAGE).status_code == 303
    assert staff.get(API).json() == before


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"points": "many"}, "Points: Input should be a valid number"),
        ({"due_at": "2027-03-14T02:30"}, "The clocks change"),
        ({"new_section": "Nowhere"}, "needs both a name and a deadline"),
    ],
)
def test_a_refused_form_comes_back_as_it_was_typed(site, wrong, words):
    staff, _ = site.instructor, site.new_client(section="A")
    typed = {"section:A": "2027-05-01T10:00", "counts": "latest", "hidden_tests": "test_echo"}
    refused = send_form(staff, staff.get(PAGE), PAGE, **typed, **wrong)
    assert refused.status_code == 422 and words in words_of(refused)
    assert {name: forms_in(refused)[PAGE][name][0] for name in typed | wrong} == typed | wrong
    assert Policy(**staff.get(API).json()) == Policy()
    assert send_form(staff, refused, PAGE, **dict.fromkeys(wrong, "")).status_code == 303
    assert staff.get(API).json()["section_due_at"] == {"A": "2027-05-01T15:00:00Z"}


def test_an_old_page_does_not_undo_a_newer_policy_unasked(site):
    staff = site.instructor
    old = staff.get(PAGE)
    set_policy(site, "words", points=40)
    refused = send_form(staff, old, PAGE, max_attempts="3")
    assert (refused.status_code, staff.get(API).json()["points"]) == (409, 40)
    assert send_form(staff, refused, PAGE).status_code == 303
    assert "Save the policy" not in site.new_client("ta").get(PAGE).text


DATES = {"due_at": "2027-01-10", "late_until": "2027-01-12", "late_percent_per_day": 10}


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"late_until": "2027-01-09"}, "last date for late work is before the deadline."),
        ({"section_due_at": {"A": "2027-01-13"}}, "before the deadline of section A"),
        ({"section_due_at": {"A": "2027-01-02"}, "release_at": "2027-01-05"}, "before the release"),
        ({"late_percent_per_day": 100}, "worth nothing"),
        ({"due_at": None}, "but no deadline"),
        ({"late_percent_per_hour": 1}, "Give only one"),
        ({"section_due_at": {"Nowhere": "2027-01-11"}}, "Nobody is in the section Nowhere"),
        ({"section_due_at": {"A": "2026-11-01T01:30"}}, "clocks change"),
    ],
)
def test_a_policy_that_contradicts_itself_is_refused(site, rules, words):
    site.new_client(section="A")
    assert_problem(site.instructor.put(API, json=DATES | rules), 422, words)


def test_a_section_may_be_named_before_the_roster_and_stays_after_it(empty_site):
    set_policy(empty_site, "words", section_due_at={"Early": "2027-01-11"})
    empty_site.new_client(section="Other")
    set_policy(empty_site, "words", section_due_at={"Early": "2027-01-12"})
    assert "Nobody is in it now" in empty_site.instructor.get(PAGE).text
