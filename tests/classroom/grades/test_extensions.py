import pytest

from grader.classroom.grades.extensions import Extension
from tests.support.forms import forms_in, send_form, words_of
from tests.support.server import assert_problem
from tests.support.toy import adjust, ago, send_base, set_policy, standing, stored_grade

MANY = "/api/v1/modules/base/extensions"
LATE = {"due_at": ago(hours=30), "late_percent_per_day": 10, "max_attempts": 1}


def set_for(site, student):
    return site.instructor.get(f"/api/v1/people/{student.id}/modules/base").json()


def test_one_student_gets_time_attempts_and_an_adjustment_that_an_old_script_keeps(site):
    student = site.new_client()
    set_policy(site, "base", **LATE)
    send_base(student)
    assert_problem(adjust(site, student, "base", adjustment_percent=-5), 422, "needs a reason")
    assert_problem(adjust(site, student, "base", extended_to=ago(days=9)), 422, "moves nothing")
    assert_problem(adjust(site, student, "base", override_percent=101, reason="A"), 422, "highest")
    assert_problem(adjust(site, student, "words", extra_attempts=1), 422, "no limit on attempts")
    given = {"extended_to": ago(hours=-1), "extra_attempts": 2, "adjustment_percent": -5}
    adjust(site, student, "base", **given, reason="Did less")
    adjust(site, student, "base", extension_days=1)
    own = standing(student, "base")
    assert (own["attempts_left"], own["steps"][-1]["text"]) == (2, "Adjusted by staff: Did less")
    assert own["grade"] == stored_grade(site, student) == 0.95


def test_the_form_for_one_student_keeps_clears_and_loses_nothing(site):
    staff, student = site.instructor, site.new_client()
    set_policy(site, "base", **LATE)
    given = {"extended_to": ago(hours=1), "extra_attempts": 2, "adjustment_percent": 100 / 7}
    adjust(site, student, "base", **given, override_percent=29, reason="Ill")
    path, before = f"/dashboard/people/{student.id}", set_for(site, student)
    page, action = staff.get(path), f"{path}/modules/base"
    assert send_form(staff, page, action).status_code == 303
    assert set_for(site, student) == before

    refused = send_form(staff, page, action, reason="", extra_attempts="7")
    assert "needs a reason" in refused.text and forms_in(refused)[action]["extra_attempts"] == ["7"]
    assert send_form(staff, page, action, **dict.fromkeys(before, "")).status_code == 303
    assert not any(set_for(site, student).values())
    assert send_form(staff, page, action).status_code == 409


def test_many_are_extended_all_or_nothing_and_nobody_loses_anything(site):
    staff, (plain, excused, other) = site.instructor, (site.new_client() for _ in range(3))
    set_policy(site, "base", **LATE)
    send_base(plain)
    adjust(
        site, excused, "base", extension_days=9, extra_attempts=1, override_percent=5, reason="A"
    )
    before, path = set_for(site, excused), "/dashboard/modules/base/extensions"
    pasted = f"{plain.email.upper()}\r\nEx Cused <{excused.email}>; {plain.email}"
    given = {"extended_to": ago(days=-1), "extra_attempts": "1"}

    refused = send_form(staff, staff.get(path), path, emails=f"{pasted} x@y.edu z@y.edu", **given)
    assert "No student has the address x@y.edu, z@y.edu." in words_of(refused)
    assert "z@y.edu" in forms_in(refused)[path]["emails"][0] and stored_grade(site, plain) == 0.8

    done = staff.get(send_form(staff, refused, path, emails=pasted).headers["location"])
    assert "Saved for 2 students" in done.text and f"none: {excused.email}." in words_of(done)
    assert (stored_grade(site, plain), standing(plain, "base")["attempts_left"]) == (1, 1)
    assert set_for(site, excused) == before | {"extra_attempts": 2}
    assert not any(set_for(site, other).values())


def test_a_slip_for_many_is_mended_by_replacing(site):
    student = site.new_client()
    set_policy(site, "base", **LATE)
    send_base(student)
    whom = {"emails": [student.email]}
    site.instructor.post(MANY, json=whom | {"extended_to": "2099-01-01", "extra_attempts": 9})
    meant = whom | {"extended_to": ago(hours=2)}
    assert_problem(site.instructor.post(MANY, json=meant), 422, "choose to replace")
    for asked, grade in ((meant, 0.9), (whom, 0.8)):
        site.instructor.post(MANY, json=asked | {"replace": True}).raise_for_status()
        now = standing(student, "base")
        assert (now["grade"], now["attempts_left"]) == (pytest.approx(grade), 0)


def test_a_section_or_everyone_is_extended(empty_site):
    site, until = empty_site, ago(days=-1)
    for section in ("A", "A", "B"):
        site.new_client(section=section)
    set_policy(site, "base", **LATE)

    def extend(**whom):
        return site.instructor.post(MANY, json={"extended_to": until, **whom})

    assert_problem(extend(), 422, "Choose one")
    assert_problem(extend(section="A", everyone=True), 422, "Choose one")
    assert_problem(extend(section="C"), 422, "Nobody is in the section C")
    assert extend(section="A").json() == {"students": 2, "kept": []}
    assert [each["section"] for each in extend(everyone=True).json()["kept"]] == ["A", "A"]
    assert_problem(extend(everyone=True), 422, "moves nobody's deadline")
    assert len(site.instructor.get(MANY).json()["items"]) == 3


@pytest.mark.parametrize(
    ("pasted", "found"),
    [
        ('\ufeff"a@x"\tb@x,\r\n\r\n', ["a@x", "b@x"]),
        ('"Lee, Ann" <a@x>, Bo Li<b@x>', ["a@x", "b@x"]),
        ("a@x b.x", ["a@x", "b.x"]),
    ],
)
def test_addresses_are_read_as_people_paste_them(pasted, found):
    assert Extension(emails=pasted).emails == found


def test_an_accommodation_moves_stored_grades_and_is_private(site):
    staff, student, other = site.instructor, site.new_client(), site.new_client()
    set_policy(site, "base", **LATE)
    send_base(student)
    path = f"/dashboard/people/{student.id}"
    given = {"extra_hours": "48", "extra_attempts": "1", "extra_late_days": "2"}
    refused = send_form(staff, staff.get(path), f"{path}/accommodation", extra_hours="-1")
    assert "Extra hours on each deadline: Input should be greater" in refused.text
    assert send_form(staff, refused, f"{path}/accommodation", **given).status_code == 303
    assert (stored_grade(site, student), standing(student, "base")["attempts_left"]) == (1, 1)
    assert "48 extra hours on each deadline" in student.get("/").text
    assert student.get("/api/v1/me/allowances").json()["late_days"] == {"in_term": 2, "left": 2}
    assert other.get(f"/api/v1/people/{student.id}/allowances").status_code == 403


def test_a_roster_that_changes_a_section_moves_the_stored_grade(site):
    student, _ = site.new_client(section="A"), site.new_client(section="B")
    set_policy(site, "base", **LATE, section_due_at={"B": ago(days=-1)})
    send_base(student)
    assert stored_grade(site, student) == 0.8
    moved = {"people": [{"email": student.email, "section": "B"}]}
    site.instructor.post("/api/v1/roster", json=moved).raise_for_status()
    assert stored_grade(site, student) == 1
