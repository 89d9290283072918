from functools import partial

from tests.support.server import assert_problem
from tests.support.teams import at_once, new_team
from tests.support.toy import WRONG, adjust, ago, send_base, set_policy, standing

TEAM = "/api/v1/modules/base/team"


def invite(sender, invitee):
    sent = sender.post(f"{TEAM}/invitations", json={"email": invitee.email})
    assert sent.status_code == 201, sent.text
    return f"{TEAM}/invitations/{sent.json()['sent'][-1]['id']}"


def accept(invitee, invitation):
    return invitee.post(f"{invitation}/acceptance")


def teammates(client):
    return {each["email"] for each in client.get(TEAM).json()["teammates"]}


def students(site, count, **policy):
    set_policy(site, "base", **{"team_size": 2} | policy)
    return [site.new_client() for _ in range(count)]


def test_an_invitation_is_accepted_declined_or_withdrawn(site):
    ann, bo, cy, di = students(site, 4, team_size=3)
    to_bo, to_cy, to_di = invite(ann, bo), invite(ann, cy), invite(ann, di)
    assert f"({ann.email}) invites you" in bo.get("/modules/base").text
    assert accept(cy, to_bo).status_code == cy.delete(to_bo).status_code == 404
    assert accept(ann, to_bo).status_code == 422
    assert accept(bo, to_bo).status_code == cy.delete(to_cy).status_code == 204
    assert ann.delete(to_di).status_code == 204
    assert accept(cy, to_cy).status_code == accept(di, to_di).status_code == 404
    assert accept(cy, invite(bo, cy)).status_code == 204
    assert teammates(ann) == {bo.email, cy.email}
    assert_problem(ann.post(f"{TEAM}/invitations", json={"email": di.email}), 409, "is full")
    assert_problem(accept(ann, invite(di, ann)), 409, "in a team already")
    for email in ("nobody@example.edu", site.instructor.email):
        assert_problem(di.post(f"{TEAM}/invitations", json={"email": email}), 422, "No student")


def test_accepts_at_once_do_not_overfill_a_team(site):
    ann, *others = students(site, 5, team_size=3)
    answers = at_once(*(partial(accept, each, invite(ann, each)) for each in others))
    assert sorted(answer.status_code for answer in answers) == [204, 204, 409, 409]
    assert len(teammates(ann)) == 2


def test_one_can_leave_until_the_team_has_submitted(site):
    ann, bo = students(site, 2)
    send_base(ann, WRONG)
    accept(bo, invite(ann, bo))
    assert bo.delete(TEAM).status_code == 204
    assert site.instructor.get("/api/v1/modules/base/teams").json()["teams_in_all"] == 0
    accept(bo, invite(ann, bo))
    send_base(ann, WRONG)
    assert_problem(bo.delete(TEAM), 409, "has submitted")
    assert "Leave the team" not in bo.get("/modules/base").text


def test_only_staff_change_teams_after_the_deadline_or_where_the_policy_says_so(site):
    ann, bo = new_team(site, team_size=3)
    invitation = invite(ann, cy := site.new_client())
    for policy in ({"due_at": ago(hours=1)}, {"teams_formed_by": "staff"}):
        set_policy(site, "base", team_size=3, **policy)
        again = bo.post(f"{TEAM}/invitations", json={"email": cy.email})
        for refused in (accept(cy, invitation), bo.delete(TEAM), again):
            assert_problem(refused, 409, "taff")
        assert "/acceptance" not in cy.get("/modules/base").text


def test_joining_gives_nobody_a_later_deadline_or_more_attempts(site):
    ann, bo, cy = students(site, 3, due_at=ago(days=-1), max_attempts=2)
    adjust(site, ann, "base", extension_days=3)
    for sender, invitee in ((ann, bo), (bo, ann), (site.new_client(extra_attempts=1), bo)):
        assert_problem(accept(invitee, invite(sender, invitee)), 409, "Only staff can put you")

    send_base(bo, WRONG)
    accept(cy, invite(bo, cy))
    assert standing(cy, "base")["attempts_left"] == 1
    cy.delete(TEAM)
    send_base(cy, WRONG)
    assert_problem(accept(cy, invite(bo, cy)), 409, "used all the attempts")
