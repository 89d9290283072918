from functools import partial

from tests.support.forms import send_form, words_of
from tests.support.server import assert_problem
from tests.support.teams import at_once
from tests.support.toy import BASE, ago, send_base, set_policy, standing, stored_grade

LATE = {"due_at": ago(hours=30), "late_percent_per_day": 10, "max_late_days": 2}


def spend(student, days, module="base"):
    return student.put(f"/api/v1/modules/{module}/late-days", json={"days": days})


def test_late_days_are_spent_and_taken_back_within_both_limits(term):
    student = term.new_client()
    assert_problem(spend(student, 1), 422, "no deadline")
    for module in ("base", "words"):
        set_policy(term, module, **LATE)
    send_base(student)
    assert_problem(spend(student, 3), 422, "at most 2 late days")
    assert (spend(student, 2).json()["left"], stored_grade(term, student)) == (1, 1)
    assert_problem(spend(student, 2, "words"), 409, "with 1 left in the term")
    page = student.get("/modules/base")
    assert "You have spent 2 here, and have 1 of 3 left" in words_of(page)
    assert send_form(student, page, "/modules/base/late-days", days="1").status_code == 303
    assert stored_grade(term, student) == 0.9
    assert spend(student, 2, "words").json()["left"] == 0


def test_requests_at_once_cannot_overdraw_the_term(term):
    students = [term.new_client() for _ in range(3)]
    for module in ("base", "words"):
        set_policy(term, module, **LATE)
    asked = [(student, 2, module) for student in students for module in ("base", "words")]
    codes = [answer.status_code for answer in at_once(*(partial(spend, *each) for each in asked))]
    assert [sorted(codes[n : n + 2]) for n in (0, 2, 4)] == [[200, 409]] * 3


def test_past_their_reach_only_staff_can_change_them(term):
    staff, student = term.instructor, term.new_client()
    set_policy(term, "base", **LATE, late_until=ago(hours=10))
    assert_problem(spend(student, 1), 409, "Only staff can change them now")
    assert "/late-days" not in student.get("/modules/base").text
    path = f"/dashboard/people/{student.id}"
    page, action = staff.get(path), f"{path}/modules/base/late-days"
    assert "has use for 1" in send_form(staff, page, action, days="2").text
    assert send_form(staff, page, action, days="1").status_code == 303
    assert standing(student, "base")["late_days"]["left"] == 2


def test_the_submit_form_spends_them_only_together_with_a_submission(term):
    student, action = term.new_client(), "/modules/base/submissions"
    set_policy(term, "base", **LATE | {"max_late_days": 3})
    page = student.get("/modules/base")
    assert 'name="late_days" value="2"' in page.text
    assert (
        "If you spend 2 late days of the 3 that you have left, it would lose nothing" in page.text
    )
    assert send_form(student, page, action, late_days="2").status_code == 422
    refused = send_form(student, page, action, late_days="4", code="# mine")
    assert "Nothing was sent" in refused.text and "# mine" in refused.text
    assert (standing(student, "base")["late_days_spent"], stored_grade(term, student)) == (0, None)
    send_form(student, page, action, late_days="2", code=BASE.decode())
    assert stored_grade(term, student) == 1
    assert 'name="late_days"' not in student.get("/modules/base").text
