"""Whose work is due by now. It reads only the exceptions, since a page asks it of a whole class."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime
from functools import cache

from sqlalchemy import or_, select
from sqlalchemy.orm import aliased

from grader.classroom.accounts.actor import Actor
from grader.classroom.grades.deadlines import deadline_of
from grader.classroom.grades.policy import Policy
from grader.classroom.grades.reading import Key
from grader.classroom.storage.tables import Standing, TeamMember, User

_Extension = tuple[int, datetime | None, int]
_NO_EXTENSION: _Extension = 0, None, 0


class Due:
    def __init__(self, staff: Actor, policies: Mapping[str, Policy], at: datetime) -> None:
        self._db, self._zone, self._policies, self._at = staff.db, staff.zone, policies, at
        self._is_over = cache(self._work_out)
        self._hours: dict[int, int] = {}
        self._extensions: dict[Key, _Extension] = {}
        self._teammates = defaultdict[Key, list[tuple[int, str]]](list)
        if dated := [key for key, policy in policies.items() if policy.has_deadlines]:
            self._read_exceptions(dated)
        if in_teams := [key for key in dated if policies[key].team_size > 1]:
            self._read_teams(in_teams)
        self.exceptions = {*self._hours, *(k for k, _ in [*self._extensions, *self._teammates])}
        """Everyone else has their section's deadlines."""

    def is_due(self, user_id: int, section: str, module: str) -> bool:
        """For a student without a grade. A team has the latest deadline of its members."""
        team = [(user_id, section), *self._teammates.get((user_id, module), ())]
        return all(
            self._is_over(
                module,
                theirs,
                self._hours.get(key, 0),
                self._extensions.get((key, module), _NO_EXTENSION),
            )
            for key, theirs in team
        )

    def _work_out(self, module: str, section: str, hours: int, extension: _Extension) -> bool:
        days, extended_to, late_days = extension
        user = User(section=section, extra_hours=hours)
        standing = Standing(extension_days=days, extended_to=extended_to, late_days=late_days)
        deadline = deadline_of(self._policies[module], self._zone, user, standing)
        return deadline.due_at is None or deadline.is_over(self._at)

    def _read_exceptions(self, modules: list[str]) -> None:
        accommodated = select(User.id, User.extra_hours).where(User.extra_hours != 0)
        self._hours = {key: hours for key, hours in self._db.execute(accommodated)}  # noqa: C416
        s = Standing
        extended = select(s.user_id, s.module, s.extension_days, s.extended_to, s.late_days).where(
            s.module.in_(modules),
            or_(s.extension_days != 0, s.extended_to.is_not(None), s.late_days != 0),
        )
        for user_id, module, days, extended_to, late_days in self._db.execute(extended):
            self._extensions[user_id, module] = days, extended_to, late_days

    def _read_teams(self, modules: list[str]) -> None:
        own, mate = TeamMember, aliased(TeamMember)
        graded = select(Standing.user_id).filter_by(user_id=own.user_id, module=own.module)
        query = (
            select(own.user_id, own.module, User.id, User.section)
            .select_from(own)
            .join(mate, mate.team_id == own.team_id)
            .join(User, User.id == mate.user_id)
            .where(own.module.in_(modules), mate.user_id != own.user_id)
            .where(~graded.where(Standing.grade.is_not(None)).exists())
        )
        for user_id, module, mate_id, section in self._db.execute(query):
            self._teammates[user_id, module].append((mate_id, section))
