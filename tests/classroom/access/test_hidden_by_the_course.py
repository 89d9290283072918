import pytest

from grader.course.files import read_course
from tests.support.paths import TOY
from tests.support.toy import ago, send_words, set_policy

OVER = {"due_at": ago(days=1, hours=2)}
PUBLISHED = OVER | {"reveal": "after the deadline"}


@pytest.mark.parametrize(
    ("visibility", "shown_under"),
    [("hidden", []), ("after_published", [PUBLISHED]), ("after_due_date", [OVER, PUBLISHED])],
)
def test_a_test_is_shown_when_the_course_says(empty_site, visibility, shown_under):
    files, path = read_course(TOY), "reference/words/module.toml"
    files[path] += f'\n[tests.test_refusal]\nvisibility = "{visibility}"\n'.encode()
    empty_site.classroom.courses.offer(files, TOY)
    empty_site.classroom.courses.review(2, lambda course: "")
    student = empty_site.new_client()
    sent = send_words(student).json()["id"]
    for policy in ({}, OVER | {"late_percent_per_day": 10}, OVER, PUBLISHED):
        set_policy(empty_site, "words", **policy)
        for route in ("modules/words", f"submissions/{sent}"):
            assert ("test_refusal" in student.get(f"/api/v1/{route}").text) == (
                policy in shown_under
            )
