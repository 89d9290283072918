from tests.support.server import assert_problem
from tests.support.teams import new_team


def test_the_size_cannot_go_below_a_team(site):
    ann, _, _ = new_team(site, size=3)
    refused = site.instructor.put("/api/v1/modules/base/policy", json={"team_size": 2})
    assert_problem(refused, 409, ann.email)
    assert site.instructor.get("/api/v1/modules/base/policy").json()["team_size"] == 3
