"""What staff are told before a grade surprises a student."""

from tests.support.forms import words_of
from tests.support.gradebooks import own_course
from tests.support.toy import ago, set_policy


def test_a_rubric_that_cannot_reach_full_marks_is_pointed_out(site):
    room = own_course(site)
    set_policy(room, "base", tests_percent=70)
    for gain, is_short in ((20, True), (30, False)):
        items = [{"id": n, "text": "t", "percent": p} for n, p in enumerate((-10, gain))]
        room.instructor.put("/api/v1/modules/base/rubric", json={"items": items})
        page = words_of(room.instructor.get("/dashboard/modules/base/rubric"))
        assert ("Nobody can earn more than" in page) == ("more than 90%" in page) == is_short


def test_tests_that_no_date_will_show_are_pointed_out(site):
    hiding = {"hidden_tests": ["test_refusal"]}
    showing = hiding | {"reveal": "after the deadline"}
    for policy, is_told in (
        (hiding, True),
        (showing, True),
        (showing | {"due_at": ago(days=-9)}, False),
    ):
        set_policy(site, "words", **policy)
        for path in ("/dashboard/modules/words/marks", "/dashboard/course/archived"):
            assert (
                "words has 1 test that no date" in words_of(site.instructor.get(path))
            ) == is_told


def test_the_log_has_what_changed_in_a_policy_in_the_courses_time(site):
    set_policy(site, "base", points=40)
    set_policy(site, "base", points=40, due_at="2099-12-29", show_line=False)
    said = site.instructor.get("/api/v1/log").json()[0]["action"]
    assert said == "set the policy of base: due at 2099-12-29 23:59, show line no"


def test_a_form_that_is_sent_while_signed_out_says_that_it_was_not_saved(site):
    answer = site.client().post("/submissions/any/request", data={"text": "Why?"})
    assert answer.status_code == 401 and "nothing was saved" in answer.text
