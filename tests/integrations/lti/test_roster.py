import copy

import pytest
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from grader.integrations.lti.connection import next_in
from tests.support.lms import INSTRUCTOR, LEARNER, ROLE, TA
from tests.support.toy import send_base, stored_grade

NAMES = [f"Student {letter}" for letter in "ABCDEFGH"]


def set_role(linked, member, role):
    path = f"/api/v1/people/{linked.client_of(member).id}/role"
    linked.site.instructor.put(path, json={"role": role}).raise_for_status()


def test_the_roster_is_read_through_every_page_and_followed(linked, store):
    course = linked.course
    known = linked.site.new_client(section="Lab A")
    ada = course.add("Ada", email=known.email.upper(), lis_person_sourcedid="007")
    a, b, c, *_ = [course.add(name) for name in NAMES]
    course.add("Ob", [f"{ROLE}#Mentor"]), course.add("Gone", status="Inactive")
    course.add("Tom", TA, email=None, lis_person_sourcedid=None)
    send_base(known)

    assert linked.sync()["members"] == 11
    everyone = dict.fromkeys(["Ada", *NAMES], "student") | {
        "Tom": "ta",
        "Grace Hopper": "instructor",
    }
    assert linked.roles() == everyone
    (row,) = linked.site.instructor.get("/api/v1/people?q=007").json()["items"]
    assert (row["id"], row["section"]) == (known.id, "Lab A")

    a["roles"], b["status"], c["name"] = TA, "Inactive", "Renamed"
    del course.members[ada["user_id"]], everyone[NAMES[2]]
    by_hand = linked.site.new_client(name="Auditor")
    linked.sync()
    changes = {NAMES[0]: "ta", NAMES[1]: "dropped", "Renamed": "student", "Ada": "dropped"}
    assert linked.roles() == everyone | changes | {"Auditor": "student"}
    assert by_hand.get("/api/v1/modules").status_code == 200
    assert f"dropped {known.email}" in linked.site.instructor.get("/api/v1/log").text

    course.members[ada["user_id"]] = ada
    linked.sync()
    assert stored_grade(linked.site, known) == 1


def test_a_role_that_staff_set_stays_until_the_platform_changes_its_own(linked):
    ada, bo = linked.course.add("Ada"), linked.course.add("Bo")
    linked.sync()
    set_role(linked, ada, "ta"), set_role(linked, bo, "dropped")
    linked.sync(), linked.launch(ada)
    assert "no longer in this course" in linked.launch(bo).page.text
    assert (linked.roles()["Ada"], linked.roles()["Bo"]) == ("ta", "dropped")
    ada["roles"] = INSTRUCTOR
    linked.launch(ada)
    assert linked.roles()["Ada"] == "instructor"


def test_the_last_instructor_stays(linked):
    linked.course.add("Ada")
    linked.teacher["roles"] = LEARNER
    linked.sync()
    assert linked.roles()["Grace Hopper"] == "instructor"


def test_someone_who_moves_between_linked_sections_stays(linked):
    ada = linked.course.add("Ada")
    linked.sync()
    second = copy.copy(linked)
    second.course = linked.lms.add_course()
    second.course.members[linked.teacher["user_id"]] = linked.teacher
    second.link()
    second.course.members[ada["user_id"]] = linked.course.members.pop(ada["user_id"])
    linked.sync()
    assert linked.roles()["Ada"] == "student"
    assert "dropped" not in linked.site.instructor.get("/api/v1/log").text
    assert [each["members"] for each in linked.status()["links"]] == [1, 2]


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("answered 500: Sorry", Response("Sorry", 500)),
        ("not JSON", HTMLResponse("<p>Sign in")),
        ("answered 307", RedirectResponse("/keys")),
        ("members", JSONResponse({"error": "Try later"})),
        ("user_id", JSONResponse({"members": [{"roles": LEARNER}]})),
        (
            "does not end",
            JSONResponse({"members": []}, 200, {"Link": '<?limit=3&page=2>; rel="next"'}),
        ),
        (
            "another site",
            JSONResponse({"members": []}, 200, {"Link": "<http://localhost.invalid/>; rel=next"}),
        ),
    ],
)
def test_a_bad_page_drops_nobody_and_is_named(linked, words, answer):
    for name in NAMES[:4]:
        linked.course.add(name)
    linked.sync()
    before = linked.roles()
    linked.lms.trouble = lambda asked: answer if asked.get_data.get("page") == "2" else None
    assert words in linked.sync()["problem"]
    assert linked.roles() == before
    assert words in linked.site.instructor.get("/dashboard").text
    linked.lms.trouble = lambda asked: None
    assert linked.sync()["problem"] == ""


def test_an_empty_roster_drops_nobody(linked):
    linked.course.add("Ada")
    linked.sync()
    linked.course.members.clear()
    assert "nobody was dropped" in linked.sync()["problem"]
    assert linked.roles()["Ada"] == "student"


def test_a_roster_that_has_lost_its_whole_class_drops_nobody(linked):
    everyone = [linked.course.add(name) for name in NAMES[:5]]
    linked.sync()
    for member in everyone:
        member["status"] = "Inactive"
    assert "nobody was dropped" in linked.sync()["problem"]
    assert "dropped" not in linked.roles().values()
    set_role(linked, everyone[0], "dropped")
    assert linked.sync()["problem"] == ""


@pytest.mark.parametrize(
    ("header", "url"),
    [
        ('<a>; rel="current",<b?x=1,2;y>; rel="next",<c>; rel="last"', "b?x=1,2;y"),
        ('<b>; rel="last NEXT"', "b"),
        ('<a>; title="x, <c>; rel=next"; rel=prev, <b> ; title="a=b"; REL = next', "b"),
        ('<a>; rel="differences", <c>; rel=next-archive', ""),
    ],
)
def test_the_next_page_is_found_in_any_form_of_the_header(header, url):
    assert next_in(header) == url


def test_columns_are_read_as_the_platforms_library_gives_them(linked, monkeypatch):
    monkeypatch.setattr(linked.lms, "unwraps_columns", False)
    linked.add_assignment()
    linked.course.add_link({"lineItem": {"resourceId": 7, "label": 2025}})
    assert [each["module"] for each in linked.sync()["columns"]] == ["base"]
