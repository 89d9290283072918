"""A change that could publish a hidden test waits for staff."""

import pytest

from grader.course.files import read_course
from tests.support.paths import TOY
from tests.support.server import assert_problem
from tests.support.toy import set_policy


@pytest.fixture
def site(empty_site):
    set_policy(empty_site, "words", hidden_tests=["test_callback"])
    return empty_site


def offer(site, old, new):
    files = {
        path.replace(old, new): content.replace(old.encode(), new.encode())
        for path, content in read_course(TOY).items()
    }
    site.classroom.courses.offer(files, TOY)
    ((latest,),) = site.query("SELECT max(id) FROM courses")
    site.classroom.courses.review(latest, lambda course: "")
    return site.instructor.get("/api/v1/overview").json()


def shown(site):
    return site.new_client().get("/api/v1/modules/words").text


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("test_callback", "test_lambda", "It would show test_lambda."),
        ("def test_callback", "def callback", "It lacks test_callback, which the policy of words"),
        ("words", "terms", "It would show every test of terms."),
    ],
)
def test_it_is_held_with_the_reason(site, old, new, reason):
    before = shown(site)
    overview = offer(site, old, new)
    assert overview["held_version"] and reason in overview["course_problem"]
    assert reason in site.instructor.get("/dashboard").text
    assert shown(site) == before


def test_renaming_a_visible_test_is_not_held(site):
    assert not offer(site, "test_echo", "test_same")["held_version"]
    assert "test_same" in shown(site)


def test_hiding_the_new_name_takes_it_up(site):
    held = offer(site, "test_callback", "test_lambda")["held_version"]
    assert "test_lambda" in site.instructor.get("/dashboard/modules/words/policy").text
    set_policy(site, "words", hidden_tests=["test_callback", "test_lambda"])
    assert site.instructor.get("/api/v1/overview").json()["course_version"] == held
    assert "test_lambda" not in shown(site)


def test_an_instructor_can_take_it_up_as_it_is(site):
    held = offer(site, "test_callback", "test_lambda")["held_version"]
    accept = f"/api/v1/course/versions/{held}/accept"
    assert site.new_client("ta").post(accept).status_code == 403
    assert_problem(site.instructor.post(accept.replace(held, "other")), 409, "not being held")
    assert site.instructor.post(accept).status_code == 204
    assert "test_lambda" in shown(site)
    assert held in site.instructor.get("/api/v1/log").json()[0]["action"]


def test_a_brief_that_cannot_be_shown_is_refused(site):
    files = read_course(TOY) | {"reference/words/brief.md": b"# Words\n\n$\\frac{1}{$\n"}
    site.classroom.courses.offer(files, TOY)
    assert "brief.md:3" in site.instructor.get("/api/v1/overview").json()["course_problem"]
    assert site.new_client().get("/modules/words").status_code == 200
