from functools import partial

import pytest

from grader.classroom.teams.lists import read_list
from tests.support.server import assert_problem
from tests.support.teams import make_team, new_team
from tests.support.toy import set_policy


def test_the_size_cannot_go_below_a_team(site):
    ann, _, _ = new_team(site, size=3)
    refused = site.instructor.put("/api/v1/modules/base/policy", json={"team_size": 2})
    assert_problem(refused, 409, ann.email)
    assert site.instructor.get("/api/v1/modules/base/policy").json()["team_size"] == 3


def members(site, module="base", **query):
    listed = site.instructor.get(f"/api/v1/modules/{module}/teams", params=query).json()["items"]
    return [(team["name"], {each["email"] for each in team["members"]}) for team in listed]


def paste(site, text, **more):
    return site.instructor.post("/api/v1/modules/base/teams/list", json={"text": text} | more)


def test_staff_change_and_dissolve_a_team(site):
    set_policy(site, "base", team_size=2)
    ann, bo, cy = (site.new_client() for _ in range(3))
    path = f"/api/v1/modules/base/teams/{make_team(site, 'base', ann, bo)}"
    twice = site.instructor.post("/api/v1/modules/base/teams", json={"members": [bo.email]})
    assert_problem(twice, 409, f"{bo.email} is already in a team")
    site.instructor.put(path, json={"name": "Red", "members": [ann.email.upper(), cy.email]})
    assert members(site, q=cy.email) == members(site, q="red") == [("Red", {ann.email, cy.email})]
    assert members(site, q=bo.email) == []
    site.instructor.put(path, json={"name": "Équipe", "members": [ann.email, cy.email]})
    assert members(site, q="équipe") == [("Équipe", {ann.email, cy.email})]
    assert site.instructor.delete(path.replace("base", "words")).status_code == 404
    assert site.instructor.delete(path).status_code == 204
    assert members(site) == []


@pytest.mark.parametrize(
    "text",
    [
        "Red: a@x.edu, b@x.edu\n\nc@x.edu d@x.edu",
        "\ufeffRed\ta@x.edu\t\r\nb@x.edu\tred\r\n\t\r\nc@x.edu\td@x.edu\r\n",
        '"Red",a@x.edu,b@x.edu,\n"c@x.edu, d@x.edu"',
        "Red; Ann Lee <a@x.edu>; b@x.edu\nc@x.edu;d@x.edu",
    ],
)
def test_a_list_is_read_as_people_paste_it(text):
    assert [(team.name, team.addresses) for team in read_list(text)] == [
        ("Red", ["a@x.edu", "b@x.edu"]),
        ("", ["c@x.edu", "d@x.edu"]),
    ]


def test_one_bad_line_stops_the_whole_list(site):
    ann, bo = new_team(site)
    cy, di, gone = site.new_client(), site.new_client(), site.new_client("dropped")
    for line, cause in {
        "nobody@example.edu": "nobody@example.edu is not the address of anyone here",
        ann.email: f"{ann.email} is listed in two teams",
        gone.email: f"{gone.email} was dropped",
        site.instructor.email: f"{site.instructor.email} is of the staff",
        f"{bo.email}, {di.email}, {site.new_client().email}": f"{bo.email} would be in a team of 3",
        f"{di.email.replace('@', '.')}, {bo.email}": f"'{di.email.replace('@', '.')}' seems to",
        "Team, Members": "there is no address",
    }.items():
        refused = paste(site, f"{ann.email} {cy.email}\n{line}", replace=True)
        assert_problem(refused, 422, f"Line 2: {cause}")
    assert_problem(paste(site, f"{ann.email} {cy.email}"), 409, "already in a team")
    page = site.instructor.post("/dashboard/modules/base/teams/list", data={"text": "A: b@c"})
    assert "Line 1: b@c is not" in page.text and ">A: b@c</textarea>" in page.text
    assert members(site) == [("", {ann.email, bo.email})]

    assert paste(site, f"{ann.email} {cy.email}\nB: {bo.email}", replace=True).json()["teams"] == 2
    assert members(site) == [("", {ann.email, cy.email}), ("B", {bo.email})]


def test_teams_are_copied_from_another_module(site):
    new_team(site, size=3)
    copy = partial(
        site.instructor.post, "/api/v1/modules/words/teams/copy", json={"source": "base"}
    )
    assert_problem(copy(), 409, "words is done alone")
    set_policy(site, "words", team_size=2)
    assert_problem(copy(), 422, "the team size of words is 2")
    set_policy(site, "words", team_size=3)
    assert copy().json() == {"teams": 1}
    assert members(site, "words") == members(site)
