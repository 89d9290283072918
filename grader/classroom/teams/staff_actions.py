"""Staff setting, changing and dissolving teams. No change touches what has been submitted."""

from collections import defaultdict
from typing import Annotated

from pydantic import Field
from sqlalchemy import delete, select

from grader.classroom.accounts.actor import Actor
from grader.classroom.fields import Input, Line, WholeInput
from grader.classroom.grades.team_size import lock_teams
from grader.classroom.storage.tables import Role, Team, TeamMember, User
from grader.classroom.teams import lists, members
from grader.classroom.teams.lists import ListedTeam
from grader.course.model import Module
from grader.errors import ConflictError, UsageError
from grader.reports.wording import count


class NewTeam(WholeInput):
    name: Line = ""
    members: Annotated[
        list[Annotated[str, Field(max_length=254)]], Field(min_length=1, max_length=500)
    ]
    """Their addresses."""


class TeamList(Input):
    text: Annotated[str, Field(max_length=lists.MAX_CHARS)] = ""
    replace: bool = False
    """Dissolve the module's present teams first."""


class TeamSource(Input):
    source: Line
    """The module to copy from."""
    replace: bool = False


def set_team(staff: Actor, module: Module, new: NewTeam, team_id: int | None = None) -> Team:
    """A new team, or other members and another name for the one with this id."""
    db = staff.db
    size = members.locked_policy(db, module.id).team_size
    team = members.get_team(db, module.id, team_id) if team_id else Team(module=module.id)
    [wanted] = _check(staff, module, [ListedTeam(new.name, new.members)], size, team_id)
    before = {user.id for user in members.members_of(db, team)} if team_id else set()
    team.name = new.name
    db.add(team)
    db.flush()
    members.take_out(db, module.id, before - {user.id for user in wanted})
    members.put_in(db, module.id, {user.id: team.id for user in wanted if user.id not in before})
    staff.record(f"{'changed' if team_id else 'made'} a team for {module.id}: {_who(wanted)}")
    return team


def dissolve(staff: Actor, module: Module, team_id: int) -> None:
    lock_teams(staff.db, module.id)
    were = members.members_of(staff.db, members.get_team(staff.db, module.id, team_id))
    members.take_out(staff.db, module.id, [user.id for user in were])
    members.forget_empty_teams(staff.db, module.id)
    staff.record(f"dissolved a team for {module.id}: {_who(were)}")


def set_from_list(staff: Actor, module: Module, given: TeamList) -> int:
    return _set_many(staff, module, lists.read_list(given.text), given.replace, "a list")


def copy(staff: Actor, module: Module, source: Module, replace: bool) -> int:
    if source.id == module.id:
        raise UsageError("Choose another module to copy from.")
    rows = select(Team.id, Team.name, User.email).select_from(Team).join(TeamMember).join(User)
    teams: dict[int, ListedTeam] = {}
    for key, name, email in staff.db.execute(rows.where(Team.module == source.id)):
        teams.setdefault(key, ListedTeam(name)).addresses.append(email)
    if not teams:
        raise ConflictError(f"{source.id} has no teams.")
    return _set_many(staff, module, [teams[key] for key in sorted(teams)], replace, source.id)


def _set_many(
    staff: Actor, module: Module, listed: list[ListedTeam], replace: bool, source: str
) -> int:
    db = staff.db
    size = members.locked_policy(db, module.id).team_size
    if replace:
        db.execute(delete(TeamMember).filter_by(module=module.id))
        members.forget_empty_teams(db, module.id)
    try:
        wanted = _check(staff, module, listed, size)
    except UsageError as error:
        db.rollback()
        raise type(error)(f"No team was changed. {error}") from error
    db.add_all(teams := [Team(module=module.id, name=each.name) for each in listed])
    db.flush()
    pairs = zip(teams, wanted, strict=True)
    members.put_in(db, module.id, {user.id: team.id for team, users in pairs for user in users})
    instead = ", in place of all others" * replace
    staff.record(f"set {count(len(teams), 'team')} for {module.id} from {source}{instead}")
    return len(teams)


def _check(
    staff: Actor, module: Module, listed: list[ListedTeam], size: int, changing: int | None = None
) -> list[list[User]]:
    """The members of each team."""
    everyone = select(User).where(User.account_id.is_not(None))
    people = {user.email: user for user in staff.db.scalars(everyone)}
    present = select(TeamMember.user_id, TeamMember.team_id).filter_by(module=module.id)
    taken = {user for user, team in staff.db.execute(present) if team != changing}
    # Taken for a team's name, such a word would leave that student out in silence.
    meant = {word: email for email, user in people.items() for word in _other_names(user)}
    times, teams = defaultdict[str, int](int), []
    for team in listed:
        if team.where and (email := meant.get(team.name.casefold())):
            raise UsageError(f"{team.where}{team.name!r} seems to mean {email}. Give the address.")
        addresses = list(dict.fromkeys(each.strip().lower() for each in team.addresses))
        for email in addresses:
            times[email] += 1
            if (user := people.get(email)) is None:
                raise UsageError(f"{team.where}{email[:80]} is not the address of anyone here.")
            if user.role != Role.STUDENT:
                why = "is of the staff" if user.is_staff else "was dropped"
                raise UsageError(f"{team.where}{email} {why}.")
            if times[email] > 1:
                raise UsageError(f"{team.where}{email} is listed in two teams.")
            if user.id in taken:
                raise ConflictError(f"{team.where}{email} is already in a team for {module.id}.")
        teams.append([people[email] for email in addresses])
        if len(addresses) > size:
            raise UsageError(
                f"{team.where}{addresses[0]} would be in a team of {len(addresses)}, "
                f"and the team size of {module.id} is {size}."
            )
    return teams


def _other_names(user: User) -> set[str]:
    words = [user.name, user.login, user.email.partition("@")[0]]
    words += [user.email.replace("@", slip) for slip in ("", ".", " ", "2")]
    return {word.casefold() for word in words if len(word) > 2}


def _who(users: list[User]) -> str:
    return ", ".join(sorted(user.email for user in users))
