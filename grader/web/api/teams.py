"""Routes for a module's teams."""

from typing import Annotated

from fastapi import APIRouter, Query

from grader.classroom.teams import listing, staff_actions
from grader.web.context import NamedModule, RowId, Staff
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
