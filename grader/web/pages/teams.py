"""The staff's page of a module's teams, and the forms of a student's team card."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from grader.classroom.access.viewer import Viewer
from grader.classroom.fields import Input, Line, Prose
from grader.classroom.teams import forming, lists, staff_actions
from grader.classroom.teams.listing import TeamSelection
from grader.course.model import Module
from grader.errors import UsageError
from grader.web.api import teams as api
from grader.web.context import Me, NamedModule, NamedPerson, RowId, Staff
from grader.web.rendering import redirect, render

router = APIRouter()

_TEAMS, _OWN = "/dashboard/modules/{module}/teams", "/modules/{module}/team"


class TypedTeam(Input):
    name: Line = ""
    members: Prose = ""

    def read(self) -> staff_actions.NewTeam:
        if not 0 < len(addresses := lists.addresses_in(self.members)) <= 500:
            raise UsageError("Give the address of each member.")
        return staff_actions.NewTeam(name=self.name, members=[each[:254] for each in addresses])


@router.get(_TEAMS)
def teams(
    request: Request, staff: Staff, target: NamedModule, only: Annotated[TeamSelection, Query()]
) -> Response:
    return _page(request, staff, target, only)


@router.post(_TEAMS)
def make_team(
    request: Request, staff: Staff, target: NamedModule, typed: Annotated[TypedTeam, Form()]
) -> Response:
    return _try(request, staff, target, lambda: api.make_team(staff, target, typed.read()), typed)


@router.post(_TEAMS + "/list")
def set_teams(
    request: Request,
    staff: Staff,
    target: NamedModule,
    given: Annotated[staff_actions.TeamList, Form()],
) -> Response:
    return _try(request, staff, target, lambda: api.set_teams(staff, target, given), given)


@router.post(_TEAMS + "/copy")
def copy_teams(
    request: Request,
    staff: Staff,
    target: NamedModule,
    given: Annotated[staff_actions.TeamSource, Form()],
) -> Response:
    return _try(request, staff, target, lambda: api.copy_teams(staff, target, given))


@router.post(_TEAMS + "/{team_id}")
def change_team(
    request: Request,
    staff: Staff,
    target: NamedModule,
    team_id: RowId,
    typed: Annotated[TypedTeam, Form()],
) -> Response:
    api.change_team(staff, target, team_id, typed.read())
    return redirect(request, "teams", "?done=saved", module=target.id)


@router.post(_TEAMS + "/{team_id}/dissolve")
def dissolve_team(request: Request, staff: Staff, target: NamedModule, team_id: RowId) -> Response:
    api.dissolve_team(staff, target, team_id)
    return redirect(request, "teams", "?done=saved", module=target.id)


@router.post(_TEAMS + "/{team_id}/members/{user_id}/earlier-work")
def give_earlier_work(
    request: Request, staff: Staff, target: NamedModule, team_id: RowId, whom: NamedPerson
) -> Response:
    api.give_earlier_work(staff, target, team_id, whom)
    return redirect(request, "teams", "?done=saved", module=target.id)


@router.post(_OWN + "/leave")
def leave_team(request: Request, me: Me, target: NamedModule) -> Response:
    api.leave_team(me, target)
    return _to_the_card(request, target)


@router.post(_OWN + "/invitations")
def invite_to_team(
    request: Request, me: Me, target: NamedModule, new: Annotated[forming.NewInvitation, Form()]
) -> Response:
    api.invite_to_team(me, target, new)
    return _to_the_card(request, target)


@router.post(_OWN + "/invitations/{invitation_id}/acceptance")
def accept_invitation(
    request: Request, me: Me, target: NamedModule, invitation_id: RowId
) -> Response:
    api.accept_invitation(me, target, invitation_id)
    return _to_the_card(request, target)


@router.post(_OWN + "/invitations/{invitation_id}/end")
def end_invitation(request: Request, me: Me, target: NamedModule, invitation_id: RowId) -> Response:
    api.end_invitation(me, target, invitation_id)
    return _to_the_card(request, target)


def team_card(me: Viewer, module: Module) -> forming.OwnTeam | None:
    """What `team.html` shows, on a module that is done in teams."""
    has_one = me.policy(module.id).team_size > 1 and not me.user.is_staff
    return api.get_own_team(me, module) if has_one else None


def _to_the_card(request: Request, module: Module) -> Response:
    return redirect(request, "module_page", "#team", module=module.id)


def _try(
    request: Request,
    staff: Viewer,
    module: Module,
    change: Callable[[], object],
    typed: Input | None = None,
) -> Response:
    """A refusal comes with the form as it was filled in."""
    try:
        change()
    except UsageError as error:
        staff.db.rollback()
        return _page(request, staff, module, TeamSelection(), str(error), typed)
    return redirect(request, "teams", "?done=saved", module=module.id)


def _page(
    request: Request,
    staff: Viewer,
    module: Module,
    only: TeamSelection,
    refusal: str = "",
    typed: Input | None = None,
) -> Response:
    return render(
        request,
        "dashboard/teams.html",
        status=422 if refusal else 200,
        module=module,
        policy=staff.policy(module.id),
        only=only,
        teams=api.list_teams(staff, module, only),
        sources=[m.id for m in staff.modules() if m != module and staff.policy(m.id).team_size > 1],
        refusal=refusal,
        typed=typed.model_dump() if typed else {},
    )
