import pytest

from tests.support.toy import adjust, ago, gradebook_row, send_base, set_policy, standing


def test_lateness_extensions_and_overrides_reach_student_and_gradebook(site):
    student = site.new_client(name="Ada", student_id="007", canvas_id="55", section="A")
    send_base(student)

    def grades():
        return standing(student, "base")["grade"], gradebook_row(site, student)[1][4:]

    set_policy(site, "base", due_at=ago(hours=30), late_percent_per_day=25)
    assert grades() == (0.5, ["50.00", ""])
    adjust(site, student, "base", extension_days=1)
    assert grades() == (0.75, ["75.00", ""])
    assert "needs a reason" in adjust(site, student, "base", override_percent=90).text
    adjust(site, student, "base", override_percent=90, reason="Was ill")
    assert grades() == (0.9, ["90.00", ""])
    assert "override 90%" in site.instructor.get("/api/v1/log").json()[1]["action"]

    (header, points), row = gradebook_row(site, student, "?format=canvas")
    assert header == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "base", "words"]
    assert points[0] == "    Points Possible"
    assert row == ["Ada", "55", "007", student.email, "A", "90.00", ""]


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        ({"hidden_tests": ["test_nothing"]}, "has no test"),
        ({"hidden_tests": ["test_split"]}, "must stay visible"),
        ({"release_at": "2027-02-01T00:00", "due_at": "2027-01-01T00:00"}, "before the release"),
        ({"due_at": "2027-03-14T02:30"}, "clocks change in America/Chicago"),
    ],
)
def test_a_policy_that_makes_no_sense_is_refused(site, policy, words):
    response = site.instructor.put("/api/v1/modules/base/policy", json=policy)
    assert response.status_code == 422 and words in response.json()["detail"]
