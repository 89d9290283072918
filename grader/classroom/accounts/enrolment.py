"""Adds and updates the students that a roster lists. Nobody is removed, and no role changes."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.accounts import credentials, links, users
from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.matching import Listed, id_key, match
from grader.classroom.accounts.users import normal_email, valid_email
from grader.classroom.storage.database import lock
from grader.classroom.storage.tables import Account, Purpose, Role, User
from grader.errors import ConflictError


@dataclass(frozen=True)
class Plan:
    """What an import would do, by the rows' addresses."""

    people: dict[str, Listed]
    accounts: dict[str, User | None]
    clashes: dict[str, str]

    @property
    def changes(self) -> dict[str, str]:
        def change(listed: Listed, user: User | None) -> str:
            return "new" if user is None else "updated" if _news(listed, user) else "unchanged"

        return {email: change(each, self.accounts[email]) for email, each in self.people.items()}

    @property
    def old_addresses(self) -> dict[str, str]:
        return {new: u.email for new, u in self.accounts.items() if u and u.email != new}


def plan(staff: Actor, people: list[Listed]) -> Plan:
    rows: dict[str, Listed] = {}
    for listed in people:
        row = listed.model_copy(update={"email": normal_email(listed.email)})
        if rows.setdefault(row.email, row) != row:
            raise ConflictError(f"{row.email} is listed twice, with other details.")
    matches = match(list(rows.values()), staff.db.scalars(select(User)))
    sound = {email: row for email, row in rows.items() if email in matches.accounts}
    return Plan(sound, matches.accounts, matches.clashes)


def enrol(
    staff: Actor, people: list[Listed], on_new_sections: Callable[[Session], None]
) -> dict[str, str]:
    """For each address: new, updated or unchanged.

    `on_new_sections` is called once, in the same transaction, if anyone's section changes.
    """
    lock(staff.db, "accounts")
    planned = plan(staff, people)
    if planned.clashes:
        raise ConflictError(f"Nothing was imported. {next(iter(planned.clashes.values()))}")
    changes, moves = planned.changes, planned.old_addresses
    for email, user in planned.accounts.items():
        if user is None or email in moves:
            valid_email(email)
    known_people = [(planned.people[email], u) for email, u in planned.accounts.items() if u]
    sections_change = any("section" in _news(*each) for each in known_people)
    movers = {email: user for email, user in planned.accounts.items() if user and email in moves}
    renamable = {email: _leave_address(staff, user) for email, user in movers.items()}
    staff.db.flush()
    wanted = select(Account).where(Account.email.in_(planned.people))
    known = {account.email: account for account in staff.db.scalars(wanted)}
    for email, listed in planned.people.items():
        user = planned.accounts[email] or User(role=Role.STUDENT)
        for name, value in _news(listed, user).items():
            setattr(user, name, value)
        if (own := renamable.get(email)) and email not in known:
            own.email, own.vouched_by = email, staff.user.account_id
        elif planned.accounts[email] is None or email in movers:
            users.give_account(staff.db, user, known.get(email))
        staff.db.add(user)
        if own and own is not user.account:
            users.forget_if_unused(staff.db, own)
    if sections_change:
        on_new_sections(staff.db)
    added = list(changes.values()).count("new")
    moved = "".join(f"; {old} is now {new}" for new, old in moves.items())
    staff.record(f"imported a roster of {len(changes)}, of whom {added} are new{moved}")
    return changes


def _leave_address(staff: Actor, user: User) -> Account | None:
    """Returns their account if it can move with them: one that other courses have stays."""
    account = users.account_of(user)
    links.revoke_those_of_the_course(staff.db, user)
    # Addresses are unique at every step, and two people may be swapping theirs.
    user.email = f"moving {user.id}"
    if len(users.enrolments(staff.db, account)) > 1:
        return None
    # A link that was sent to the old address may now reach someone else.
    credentials.revoke_all(staff.db, account, Purpose.PASSWORD, Purpose.SIGN_IN)
    account.email = user.email
    return account


def _news(listed: Listed, user: User) -> dict[str, str]:
    details = listed.model_dump(exclude_defaults=True)
    stored = user.student_id or ""
    if id_key(stored) == id_key(listed.student_id) and len(stored) > len(listed.student_id):
        details.pop("student_id", None)
    return {name: value for name, value in details.items() if getattr(user, name) != value}
