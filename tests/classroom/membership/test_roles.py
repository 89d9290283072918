import json
from functools import partial

from tests.support.server import assert_problem
from tests.support.teams import at_once, new_team
from tests.support.toy import WRONG, ago, send_base, set_policy, standing


def set_role(staff, person, role):
    return staff.put(f"/api/v1/people/{person.id}/role", json={"role": role})


def counted(site):
    """All that staff are told of the class."""
    paths = ("overview", "modules/base/rates", "modules/base/groups", "people", "requests")
    overview, *others = (site.instructor.get(f"/api/v1/{path}").json() for path in paths)
    assert not [each for each in others if "detail" in each]
    return overview["modules"], *others, site.instructor.get("/api/v1/gradebook.csv").text


def test_a_dropped_student_is_out_of_everything_until_taken_back(site):
    without, student = counted(site), site.new_client()
    sent = send_base(student, WRONG).json()["id"]
    student.post(f"/api/v1/submissions/{sent}/request", json={"text": "Why?"}).raise_for_status()
    within = counted(site)
    assert within[1] != without[1]
    for role in ("ta", "dropped"):
        assert set_role(site.instructor, student, role).status_code == 204
        assert counted(site) == without
        assert (student.get("/api/v1/modules").status_code == 404) == (role == "dropped")
        assert site.instructor.get(f"/submissions/{sent}/files/0").content == WRONG
        set_role(site.instructor, student, "student")
        assert counted(site) == within


def test_many_are_dropped_at_once_and_leave_their_team(site):
    ann, bo, cy = new_team(site, size=3)
    send_base(ann)
    drop = partial(site.instructor.post, "/api/v1/people/roles")
    assert_problem(drop(json={"ids": [ann.id, 10**9], "role": "dropped"}), 404, str(10**9))
    assert ann.get("/api/v1/modules").status_code == 200
    drop(json={"ids": [ann.id, bo.id], "role": "dropped"})
    assert cy.get("/api/v1/modules/base/team").json()["teammates"] == []
    assert standing(cy, "base")["grade"] == 1
    assert_problem(site.instructor.post(f"/api/v1/people/{bo.id}/link"), 409, "was dropped")
    listed = site.instructor.get("/dashboard/people", params={"role": "dropped", "q": bo.email})
    assert f"/people/{bo.id}" in listed.text


def test_a_course_keeps_an_instructor_whatever_two_do_at_once(site):
    course = site.add_course("last-instructor")
    ann = course.instructor
    ann.post("/api/v1/people", json={"email": "never-came@example.edu", "role": "instructor"})
    assert_problem(set_role(ann, ann, "ta"), 409, "only instructor who can sign in")
    for act in (
        lambda own, other: set_role(own, other, "dropped"),
        lambda own, other: set_role(own, own, "student"),
        lambda own, other: own.delete(f"/api/v1/people/{other.id}/access"),
        lambda own, other: own.post(
            f"/api/v1/people/{other.id}/erasure", json={"email": other.email}
        ),
    ):
        bo = course.new_client("instructor")
        answers = at_once(partial(act, ann, bo), partial(act, bo, ann))
        assert sorted(answer.status_code // 100 for answer in answers) == [2, 4]
        [ann] = [each for each in (ann, bo) if each.get("/api/v1/log").status_code == 200]


def test_a_roster_drops_and_takes_back_only_those_who_are_ticked(site):
    course = site.add_course("ticked")
    staff, stays, goes = course.instructor, course.new_client(), course.new_client()
    back, out = course.new_client("dropped"), course.new_client("dropped")
    file = {"file": f"Email\n{back.email}\n{out.email}\n"}
    preview = staff.post("/api/v1/roster/preview", files=file).json()
    assert {each["id"] for each in preview["absent"]} == {stays.id, goes.id}
    assert (
        f'name="drop" value="{goes.id}"' in staff.post("/dashboard/roster/preview", files=file).text
    )

    def inside():
        return [each for each in (stays, goes, back, out) if each.get("/").status_code == 200]

    assert set(staff.post("/api/v1/roster", json=preview).json().values()) == {"dropped"}
    assert_problem(
        staff.post("/api/v1/roster", json=preview | {"drop": [staff.id]}), 409, "Nothing"
    )
    assert inside() == [stays, goes]
    ticked = {"accepted": json.dumps(preview), "drop": goes.id, "take_back": back.id}
    assert staff.post("/dashboard/roster", data=ticked).status_code == 303
    assert inside() == [stays, back]


def test_a_section_from_a_roster_brings_its_deadline_into_the_grade(site):
    student = site.new_client(section="early")
    site.new_client(section="late")
    set_policy(site, "base", due_at=ago(days=2), section_due_at={"late": ago(days=-2)})
    send_base(student)
    moved = {"people": [{"email": student.email, "section": "late"}]}
    site.instructor.post("/api/v1/roster", json=moved).raise_for_status()
    assert site.query(f"select grade from standings where user_id = {student.id}") == [(1,)]
