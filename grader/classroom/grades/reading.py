"""Reads records from the database, in a fixed number of queries however many they are."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy import Integer, String, bindparam, select
from sqlalchemy.orm import Session, aliased

from grader.classroom.grades.deadlines import Deadline, deadline_of, shared
from grader.classroom.grades.record import HistoryEntry, Marks, Record
from grader.classroom.grades.rules import Rules
from grader.classroom.storage.scope import zone_of
from grader.classroom.storage.tables import (
    Marking,
    Owner,
    Standing,
    Submission,
    TeamMember,
    User,
)

Key = tuple[int, str]
"""A user's id and a module's."""

_IDS = bindparam("ids", expanding=True, type_=Integer)
_MODULES = bindparam("modules", expanding=True, type_=String)
_OWNING, _MATE = aliased(Owner), aliased(TeamMember)

_MEMBERS = select(TeamMember.user_id, TeamMember.module, TeamMember.team_id).where(
    TeamMember.module.in_(_MODULES)
)
_MEMBERS_OF_SOME = _MEMBERS.where(
    TeamMember.team_id.in_(select(_MATE.team_id).where(_MATE.user_id.in_(_IDS)))
)
_ENTRIES = (
    select(Owner.user_id, Submission.module, Marking.saved_at, Marking.items, Marking.is_finished)
    .add_columns(*(getattr(Submission, name) for name in HistoryEntry.__match_args__))
    .select_from(Submission)
    .join(Owner)
    .outerjoin(Marking)
)
_ENTRIES_OF_ALL = _ENTRIES.where(Submission.module.in_(_MODULES))
# With the module in its conditions, SQLite would read all of the module's submissions.
_ENTRIES_OF_SOME = _ENTRIES.where(
    Submission.id.in_(select(_OWNING.submission_id).where(_OWNING.user_id.in_(_IDS)))
)
_USERS = select(User).execution_options(populate_existing=True)
_SOME_USERS = _USERS.where(User.id.in_(_IDS))
_STANDINGS = select(Standing).execution_options(populate_existing=True)
_STANDINGS_OF_ALL = _STANDINGS.where(Standing.module.in_(_MODULES))
_STANDINGS_OF_SOME = _STANDINGS.where(Standing.user_id.in_(_IDS))


def records(
    db: Session, rules: Mapping[str, Rules], user_ids: Collection[int] | None = None
) -> dict[Key, Record]:
    """On each of these modules, for these people or for everyone. Nothing in them is hidden."""
    facts = _Facts(db, rules, user_ids)
    wanted = facts.users if user_ids is None else [key for key in user_ids if key in facts.users]
    return {(key, module): facts.record(key, module) for key in wanted for module in rules}


def new_standing(user_id: int, module_id: str) -> Standing:
    nothing = {"extension_days": 0, "extra_attempts": 0, "late_days": 0, "adjustment": 0.0}
    return Standing(user_id=user_id, module=module_id, override_reason="", **nothing)


class _Facts:
    def __init__(
        self, db: Session, rules: Mapping[str, Rules], user_ids: Collection[int] | None
    ) -> None:
        self._db, self._rules, self._zone = db, rules, zone_of(db)
        self._is_for_all = user_ids is None
        self._ids = set(user_ids or ())
        """It grows by their teammates, and by the other owners of their submissions."""
        self._teams: dict[Key, set[int]] = {}
        self._histories = defaultdict[Key, list[HistoryEntry]](list)
        self._owners = defaultdict[str, set[int]](set)
        self._marks: dict[str, tuple[datetime, Marks]] = {}
        self._read_teams()
        self._read_submissions()
        users = db.scalars(_USERS if self._is_for_all else _SOME_USERS, self._which)
        self.users = {user.id: user for user in users}
        stored = _STANDINGS_OF_ALL if self._is_for_all else _STANDINGS_OF_SOME
        self._standings = {(s.user_id, s.module): s for s in db.scalars(stored, self._which)}

    def record(self, user_id: int, module: str) -> Record:
        team = self._teams.get((user_id, module), {user_id})
        history = self._histories[user_id, module]
        marked = sorted((self._marks[e.id][0], e.id) for e in history if e.id in self._marks)
        mates = sorted(team - {user_id})
        others = {entry.id: entry for key in mates for entry in self._histories[key, module]}
        return Record(
            rules=self._rules[module],
            user=self.users[user_id],
            standing=self._standing(user_id, module),
            deadline=self._deadline(user_id, team, module),
            history=history,
            deadlines={
                entry.id: self._deadline(user_id, self._owners[entry.id], module)
                for entry in history
                if self._owners[entry.id] != team
            },
            markings=[self._marks[key][1] for _, key in marked],
            teammates=[self.users[key] for key in mates],
            others_history=[e for e in others.values() if user_id not in self._owners[e.id]],
            extra_attempts=max(
                self.users[key].extra_attempts + self._standing(key, module).extra_attempts
                for key in team
            ),
        )

    @property
    def _which(self) -> dict[str, list[int] | list[str]]:
        return {"ids": [] if self._is_for_all else list(self._ids), "modules": list(self._rules)}

    def _read_teams(self) -> None:
        if modules := [key for key, rules in self._rules.items() if rules.policy.team_size > 1]:
            members = defaultdict[int, set[int]](set)
            query = _MEMBERS if self._is_for_all else _MEMBERS_OF_SOME
            rows = self._db.execute(query, self._which | {"modules": modules})
            for user_id, module, team_id in rows:
                members[team_id].add(user_id)
                self._teams[user_id, module] = members[team_id]
                self._ids.add(user_id)

    def _read_submissions(self) -> None:
        query = _ENTRIES_OF_ALL if self._is_for_all else _ENTRIES_OF_SOME
        rows = self._db.execute(query, self._which)
        for user_id, module, saved_at, items, is_finished, *facts in rows:
            if module in self._rules:
                self._histories[user_id, module].append(entry := HistoryEntry(*facts))
                self._owners[entry.id].add(user_id)
                self._ids.add(user_id)
                if saved_at:
                    self._marks[entry.id] = saved_at, Marks(entry.id, items, is_finished)
        for history in self._histories.values():
            history.sort(key=lambda entry: (entry.received_at, entry.id))

    def _standing(self, user_id: int, module: str) -> Standing:
        if (user_id, module) not in self._standings:
            self._standings[user_id, module] = new_standing(user_id, module)
        return self._standings[user_id, module]

    def _deadline(self, user_id: int, team: set[int], module: str) -> Deadline:
        def own(key: int) -> Deadline:
            policy = self._rules[module].policy
            return deadline_of(policy, self._zone, self.users[key], self._standing(key, module))

        mates = sorted(team - {user_id})
        return shared(own(user_id), map(own, mates)) if mates else own(user_id)
