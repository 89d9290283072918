"""The instructor of one course, with the links and rosters that are theirs to use."""

import functools
import re
import secrets

import pytest
from sqlalchemy import event

from tests.classroom.accounts.test_accounts import PASSWORD, post_form
from tests.support.commands import call_command
from tests.support.uploads import create

OTHER_PASSWORD = "what the instructor chose"


@functools.cache
def _second_course(site):
    return site.add_course("second")


@pytest.fixture
def other(site):
    return _second_course(site)


@pytest.fixture
def email():
    return f"both-{secrets.token_hex(4)}@example.edu"


def add(course, email):
    return course.instructor.post("/api/v1/people", json={"email": email}).json()["id"]


def link(course, user_id):
    return course.instructor.post(f"/api/v1/people/{user_id}/link").json()["url"]


def use(site, url, password=PASSWORD):
    visitor = site.client()
    visitor.answer = visitor.post(url, data={"password": password})
    return visitor


def enters(client):
    """The first course, and the second."""
    return [client.get(f"/courses/{s}/modules/base").status_code == 200 for s in ("main", "second")]


def token_of(site, visitor):
    return site.client(re.search(r"mg_[\w-]+", post_form(visitor, "/account/tokens").text)[0])


def test_a_student_in_two_courses_gets_by_with_each_courses_link(site, other, email):
    here, there = add(site, email), add(other, email)
    first, second = link(site, here), link(other, there)
    student = use(site, first)
    token = token_of(site, student)
    assert enters(student) == [True, False]
    assert "open the link" in student.get("/courses/second/").text
    assert "until they open a link" in other.instructor.get(f"/dashboard/people/{there}").text
    link(site, here)

    wrong = use(site, second, OTHER_PASSWORD).answer
    assert wrong.status_code == 400 and "not the password" in wrong.text and "Join" in wrong.text
    assert use(site, second).answer.headers["location"] == "/courses/second/"
    assert enters(student) == enters(token) == [True, True]


def test_an_account_is_told_nothing_that_a_course_it_has_not_joined_has_of_it(site, other, email):
    there = other.instructor.post("/api/v1/people", json={"email": email, "role": "instructor"})
    listed = {"email": email, "name": "Kept Apart", "student_id": "8675309"}
    site.instructor.post("/api/v1/roster", json={"people": [listed]}).raise_for_status()
    visitor = use(site, link(other, there.json()["id"]))
    token = token_of(site, visitor)
    assert token.get("/api/v1/me").json()["id"] == there.json()["id"]
    create(token, slug := f"c{secrets.token_hex(4)}").raise_for_status()
    assert not token.get(f"/api/v1/courses/{slug}/me").json()["name"]
    assert "Kept Apart" not in visitor.get("/account").text

    token.delete(f"/api/v1/courses/{slug}?confirm={slug}").raise_for_status()
    other.instructor.put(f"/api/v1/people/{there.json()['id']}/role", json={"role": "dropped"})
    assert "8675309" not in token.get("/api/v1/me").raise_for_status().text


def test_a_link_or_a_lock_out_takes_nothing_from_another_course(site, other, email):
    student = use(site, link(other, add(other, email)))
    here = add(site, email)
    made = site.instructor.post(f"/api/v1/people/{here}/link").json()
    assert not made["sets_password"]
    assert enters(use(site, made["url"], OTHER_PASSWORD)) == [False, False]
    use(site, made["url"])
    pending = link(site, here)
    site.instructor.delete(f"/api/v1/people/{here}/access")
    assert enters(student) == [False, True] and site.client().get(pending).status_code == 404
    assert enters(use(site, link(site, here), OTHER_PASSWORD)) == [False, False]


def test_a_reset_link_made_earlier_does_not_reach_a_course_joined_since(site, other):
    student = site.new_client()
    use(site, link(site, student.id))
    reset = link(site, student.id)
    use(site, link(other, add(other, student.email)))
    assert enters(use(site, reset, OTHER_PASSWORD)) == [False, False]


def test_making_the_account_first_gives_no_way_into_later_courses(site, other, email):
    here = add(site, email)
    instructor = use(site, link(site, here), OTHER_PASSWORD)
    token = token_of(site, instructor)
    student = use(site, link(site, here))
    assert enters(token) == [True, False]
    there = add(other, email)
    assert enters(token) == enters(student) == [True, False]
    use(site, link(other, there))
    assert enters(student) == [True, True]
    assert enters(token) == enters(instructor) == [False, False]


def test_a_colleagues_token_does_not_reach_the_course_that_its_account_makes(site, other, email):
    there = other.instructor.post("/api/v1/people", json={"email": email, "role": "instructor"})
    colleague = token_of(site, use(site, link(other, there.json()["id"]), OTHER_PASSWORD))
    own = token_of(site, use(site, link(other, there.json()["id"])))
    copy = {"slug": "without-colleagues", "shift_days": 0}
    assert own.post("/api/v1/courses/second/course/copy", json=copy).status_code == 201
    path = "/api/v1/courses/without-colleagues/log"
    assert (own.get(path).status_code, colleague.get(path).status_code) == (200, 401)


def test_the_operator_does_not_let_in_an_account_that_an_instructor_may_hold(site, other, email):
    token = token_of(site, instructor := use(site, link(site, add(site, email)), OTHER_PASSWORD))
    said = call_command(
        *("grader", "user", "add", email, "--role", "instructor", "--in", "second"),
        GRADER_DATABASE_URL=site.database_url,
    ).stdout
    assert enters(instructor) == [True, False]
    owner = use(site, re.search(r"/welcome/\S+", said)[0])
    assert enters(owner) == enters(site.client(said.split()[-1])) == [True, True]
    assert enters(token) == enters(instructor) == [False, False]


@pytest.mark.parametrize("is_taken", [False, True])
def test_a_roster_cannot_turn_an_account_into_someone_elses(site, other, email, is_taken):
    held = site.new_client(canvas_id=email)
    if is_taken:
        owner = use(site, link(other, add(other, email)))
    renamed = {"people": [{"email": email, "canvas_id": email}]}
    assert site.instructor.post("/api/v1/roster", json=renamed).json() == {email: "updated"}
    if not is_taken:
        assert enters(held) == [True, False]
        use(site, link(site, held.id))
        owner = use(site, link(other, add(other, email)))
    assert enters(held) == [False, False] and enters(owner)[1]


def test_a_roster_leaves_the_address_that_another_course_has(site, other, email):
    student = site.new_client(canvas_id=email)
    other.new_client(email=student.email)
    site.instructor.post("/api/v1/roster", json={"people": [{"email": email, "canvas_id": email}]})
    assert enters(student) == [False, True]
    assert enters(use(site, link(site, student.id))) == [True, False]


def test_a_reset_while_they_are_dropped_elsewhere_does_not_follow_them_back(site, other):
    student = site.new_client()
    there = f"/api/v1/people/{other.new_client(email=student.email).id}/role"
    other.instructor.put(there, json={"role": "dropped"})
    instructor = use(site, link(site, student.id), OTHER_PASSWORD)
    other.instructor.put(there, json={"role": "student"})
    assert enters(instructor) == [True, False]


def test_a_student_gets_back_into_an_archived_course_after_a_later_courses_link(site, email):
    old = site.add_course("last-year")
    use(site, link(old, there := add(old, email)), OTHER_PASSWORD)
    old.instructor.put("/api/v1/course/archived", json={"archived": True}).raise_for_status()
    student = use(site, link(site, add(site, email)))
    assert student.get(f"{old.prefix}/").status_code == 403
    assert f'/people/{there}/link"' in old.instructor.get(f"/dashboard/people/{there}").text
    assert email in old.instructor.post("/api/v1/invitations.csv").text
    use(site, link(old, there))
    assert student.get(f"{old.prefix}/").status_code == student.get("/").status_code == 200


def test_links_cancel_nobody_elses(site, other):
    ann, bo = other.new_client(), other.new_client()

    def for_all():
        rows = other.instructor.post("/api/v1/invitations.csv").text.splitlines()
        return {row.split(",")[0]: row.split(",")[-1] for row in rows}

    first, late = for_all(), link(other, bo.id)
    second = for_all()
    urls = (first[ann.email], second[ann.email], late, first[bo.email])
    assert [site.client().get(url).status_code for url in urls] == [200, 200, 200, 404]


def test_a_roster_and_its_links_take_as_many_queries_for_many_as_for_few(site, other):
    def queries(size):
        tag, made = secrets.token_hex(4), []
        people = [
            {"email": f"{tag}-{n}@example.edu", "canvas_id": f"{tag}{n}"} for n in range(size)
        ]
        changed = [
            each | [{"email": f"new-{each['email']}"}, {"name": "N"}, {"section": "S"}][n % 3]
            for n, each in enumerate(people)
        ]

        def note(connection, cursor, statement, *_):
            made.append(statement)

        event.listen(site.engine, "before_cursor_execute", note)
        for course, rows in ((other, people), (other, changed), (third, changed)):
            course.instructor.post("/api/v1/roster", json={"people": rows}).raise_for_status()
        third.instructor.post("/api/v1/invitations.csv").raise_for_status()
        event.remove(site.engine, "before_cursor_execute", note)
        return len(made)

    third = site.add_course("third")
    queries(6)
    assert queries(60) == queries(6)
