from datetime import timedelta
from functools import partial

from grader.classroom.jobs.results import request_of
from grader.classroom.storage.tables import Submission
from tests.support.teams import at_once, make_team, new_team
from tests.support.toy import (
    BASE,
    COURSE,
    WORDS,
    WRONG,
    adjust,
    ago,
    send_base,
    send_words,
    set_policy,
    standing,
)


def set_members(site, module, *clients):
    teams = f"/api/v1/modules/{module}/teams"
    [team] = site.instructor.get(teams).json()["items"]
    members = [client.email for client in clients]
    site.instructor.put(f"{teams}/{team['id']}", json={"members": members}).raise_for_status()
    return f"{teams}/{team['id']}"


def owned(client):
    return {each["id"] for each in client.get("/api/v1/submissions").json()["items"]}


def stored_grade(site, client):
    [row] = site.instructor.get("/api/v1/people", params={"q": client.email}).json()["items"]
    return row["modules"].get("base", {}).get("grade")


def test_teammates_share_attempts_reports_files_and_the_grade(site):
    ann, bo = new_team(site, max_attempts=2)
    sent = send_base(ann).json()
    path = f"/submissions/{sent['id']}"
    assert bo.get(f"/api/v1{path}").json()["report"] == sent["report"]
    assert bo.get(f"{path}/files/0").content == BASE
    assert f"{ann.email} (who sent it) and {bo.email}." in " ".join(bo.get(path).text.split())
    assert standing(bo, "base")["grade"] == stored_grade(site, bo) == 1
    answers = at_once(partial(send_base, ann, WRONG), partial(send_base, bo, WRONG))
    assert sorted(answer.status_code for answer in answers) == [201, 403]


def test_a_former_or_later_member_has_only_what_they_own_until_staff_give_it(site):
    ann, bo = new_team(site)
    first, cy = send_base(ann).json()["id"], site.new_client()
    team = set_members(site, "base", ann, cy)
    second = send_base(cy, WRONG).json()["id"]
    assert (owned(ann), owned(bo), owned(cy)) == ({first, second}, {first}, {second})
    for client, key in ((bo, second), (cy, first)):
        assert client.get(f"/submissions/{key}/files/0").status_code == 404
    assert stored_grade(site, bo) == 1 > stored_grade(site, cy)
    assert "does not count for you: 1 submission" in cy.get("/modules/base").text
    assert (
        f"Not counted for {cy.email}" in site.instructor.get("/dashboard/modules/base/teams").text
    )

    assert site.instructor.post(f"{team}/members/{bo.id}/earlier-work").status_code == 409
    assert site.instructor.post(f"{team}/members/{cy.id}/earlier-work").status_code == 204
    assert owned(cy) == {first, second} and stored_grade(site, cy) == 1
    assert cy.get("/api/v1/modules/base/team").json()["missed"] == 0


def test_a_former_member_sees_no_hidden_test_while_the_other_may_still_submit(site):
    hiding = {"hidden_tests": ["test_refusal"], "reveal": "after the deadline"}
    ann, bo = new_team(site, "words", due_at=ago(hours=1), **hiding)
    adjust(site, bo, "words", extension_days=2)
    path = f"/api/v1/submissions/{send_words(bo).json()['id']}"
    set_members(site, "words", bo)
    assert "test_refusal" not in ann.get(path).text
    assert "leaves out 1 hidden test" in standing(ann, "words")["caveats"][0]
    adjust(site, bo, "words", extension_days=0)
    assert "test_refusal" in ann.get(path).text


def test_a_pass_of_any_member_serves_the_team_as_a_dependency(site):
    ann, bo = new_team(site)
    cy = site.new_client()
    set_policy(site, "words", team_size=2)
    make_team(site, "words", bo, cy)
    # Canned reports have no stored dependency, so the pass is moved before them afterwards.
    by_bo, by_cy, alone = (send_words(each).json()["id"] for each in (bo, cy, site.new_client()))
    passed = send_base(ann).json()["id"]
    with site.classroom.sessions() as db:
        db.get(Submission, passed).received_at -= timedelta(hours=1)
        requests = [request_of(key, COURSE, WORDS, db) for key in (by_bo, by_cy, alone)]
    used = [request.stored("base") for request in requests]
    assert [each and each.submission for each in used] == [passed, passed, None]


def test_staff_are_told_when_the_senders_steps_are_not_every_owners(site):
    ann, bo = new_team(site)
    path = f"/api/v1/submissions/{send_base(ann).json()['id']}"
    assert site.instructor.get(path).json()["caveats"] == []
    adjust(site, bo, "base", adjustment_percent=-50, reason="Did little")
    assert "another of its owners" in site.instructor.get(path).json()["caveats"][0]
    assert ann.get(path).json()["caveats"] == []
