"""Routes for a module's teams."""

from typing import Annotated

from fastapi import APIRouter, Query

from grader.classroom.teams import forming, giving, listing, staff_actions
from grader.web.context import Me, NamedModule, NamedPerson, RowId, Staff
from grader.web.documents import Document

router = APIRouter(prefix="/modules/{module}")


class TeamsMade(Document):
    teams: int


@router.get("/teams")
def list_teams(
    staff: Staff, target: NamedModule, only: Annotated[listing.TeamSelection, Query()]
) -> listing.Teams:
    return listing.teams(staff, target, only)


@router.post("/teams", status_code=201)
def make_team(staff: Staff, target: NamedModule, new: staff_actions.NewTeam) -> listing.TeamRow:
    """The policy's `team_size` must allow it, and no member may be in a team already."""
    return listing.rows_of(staff.db, target.id, [staff_actions.set_team(staff, target, new)])[0]


@router.post("/teams/list", status_code=201)
def set_teams(staff: Staff, target: NamedModule, given: staff_actions.TeamList) -> TeamsMade:
    """A team on each line, as `Name: address, address`. One bad line stops them all."""
    return TeamsMade(teams=staff_actions.set_from_list(staff, target, given))


@router.post("/teams/copy", status_code=201)
def copy_teams(staff: Staff, target: NamedModule, given: staff_actions.TeamSource) -> TeamsMade:
    source = staff.module(given.source)
    return TeamsMade(teams=staff_actions.copy(staff, target, source, given.replace))


@router.put("/teams/{team_id}")
def change_team(
    staff: Staff, target: NamedModule, team_id: RowId, new: staff_actions.NewTeam
) -> listing.TeamRow:
    """What has been submitted stays with those who were members then."""
    team = staff_actions.set_team(staff, target, new, team_id)
    return listing.rows_of(staff.db, target.id, [team])[0]


@router.delete("/teams/{team_id}", status_code=204)
def dissolve_team(staff: Staff, target: NamedModule, team_id: RowId) -> None:
    staff_actions.dissolve(staff, target, team_id)


@router.post("/teams/{team_id}/members/{user_id}/earlier-work", status_code=204)
def give_earlier_work(
    staff: Staff, target: NamedModule, team_id: RowId, person: NamedPerson
) -> None:
    """Let all that their teammates have submitted count for this member too. It is for good."""
    giving.give_earlier_work(staff, target, team_id, person)


@router.get("/team")
def get_own_team(me: Me, target: NamedModule) -> forming.OwnTeam:
    return forming.own_team(me, target)


@router.delete("/team", status_code=204)
def leave_team(me: Me, target: NamedModule) -> None:
    forming.leave(me, target)


@router.post("/team/invitations", status_code=201)
def invite_to_team(me: Me, target: NamedModule, new: forming.NewInvitation) -> forming.OwnTeam:
    forming.invite(me, target, new.email)
    return forming.own_team(me, target)


@router.post("/team/invitations/{invitation_id}/acceptance", status_code=204)
def accept_invitation(me: Me, target: NamedModule, invitation_id: RowId) -> None:
    forming.accept(me, target, invitation_id)


@router.delete("/team/invitations/{invitation_id}", status_code=204)
def end_invitation(me: Me, target: NamedModule, invitation_id: RowId) -> None:
    """Decline one that you have received, or withdraw one that you have sent."""
    forming.end_invitation(me, target, invitation_id)
