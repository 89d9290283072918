"""Adds and updates the students that a roster lists. Nobody is removed, and no role changes."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import flag_modified

from grader.classroom.accounts import links, users
from grader.classroom.accounts.actor import Actor
from grader.classroom.accounts.matching import Listed, id_key, match
from grader.classroom.accounts.users import normal_email, valid_email
from grader.classroom.storage.deleting import delete_with_dependents
from grader.classroom.storage.scope import ALL_COURSES
from grader.classroom.storage.tables import Account, Credential, Identity, Purpose, Role, User
from grader.errors import ConflictError


@dataclass(frozen=True)
class Plan:
    """What an import would do, by the rows' addresses."""

    people: dict[str, Listed]
    accounts: dict[str, User | None]
    clashes: dict[str, str]
    absent: list[User]
    """The students whom the roster lacks."""

    @property
    def changes(self) -> dict[str, str]:
        def change(listed: Listed, user: User | None) -> str:
            if user and user.role == Role.DROPPED:
                return "dropped"
            return "new" if user is None else "updated" if _news(listed, user) else "unchanged"

        return {email: change(each, self.accounts[email]) for email, each in self.people.items()}

    @property
    def old_addresses(self) -> dict[str, str]:
        return {new: u.email for new, u in self.accounts.items() if u and u.email != new}

    @property
    def dropped(self) -> list[User]:
        return [user for user in self.accounts.values() if user and user.role == Role.DROPPED]

    @property
    def moves_sections(self) -> bool:
        known = self.accounts.items()
        return any("section" in _news(self.people[email], user) for email, user in known if user)


def plan(staff: Actor, people: list[Listed]) -> Plan:
    rows: dict[str, Listed] = {}
    for listed in people:
        row = listed.model_copy(update={"email": normal_email(listed.email)})
        if rows.setdefault(row.email, row) != row:
            raise ConflictError(f"{row.email} is listed twice, with other details.")
    everyone = select(User).order_by(User.name, User.email)
    known = staff.db.scalars(everyone).all()
    matches = match(list(rows.values()), known)
    sound = {email: row for email, row in rows.items() if email in matches.accounts}
    listed_users = set(matches.accounts.values())
    absent = [
        user
        for user in known
        if user.role == Role.STUDENT and user not in listed_users and user.email not in rows
    ]
    return Plan(sound, matches.accounts, matches.clashes, absent)


def enrol(staff: Actor, planned: Plan) -> str:
    """The caller has held `lock_people` since the plan, and commits. Returns a line for the log."""
    db, moves = staff.db, planned.old_addresses
    if planned.clashes:
        raise ConflictError(f"Nothing was imported. {next(iter(planned.clashes.values()))}")
    new = [email for email, user in planned.accounts.items() if user is None]
    for email in (*new, *moves):
        valid_email(email)
    known = {email: user for email, user in planned.accounts.items() if user}
    left = _move_accounts(staff, {email: known[email] for email in moves})
    accounts = _accounts_for(db, [*new, *moves])
    trusted = users.instructors_accounts(db)

    def access(email: str) -> dict[str, object]:
        account = accounts[email]
        return {"account_id": account.id, "awaits_link": users.must_wait(account, trusted)}

    for email, user in known.items():
        news: dict[str, object] = {**_news(planned.people[email], user)}
        if email in moves and accounts[email].id != user.account_id:
            news |= access(email)
        for name in (*Listed.model_fields, "account_id", "awaits_link") if news else ():
            # Rows that change the same columns are written by one statement.
            setattr(user, name, news.get(name, getattr(user, name)))
            flag_modified(user, name)
    db.flush()
    if new:
        same = {"role": Role.STUDENT, "course_id": staff.user.course_id}
        db.execute(insert(User), [planned.people[e].model_dump() | same | access(e) for e in new])
    delete_with_dependents(db, Account, Account.id.in_(left))
    moved = "".join(f"; {old} is now {now}" for now, old in moves.items())
    return f"imported a roster of {len(planned.people)}, of whom {len(new)} are new{moved}"


def _move_accounts(staff: Actor, movers: dict[str, User]) -> list[int]:
    """Give accounts their new addresses. Returns those that are left without a person.

    One that other courses have keeps its address, and its person here gets another account.
    """
    db, ids = staff.db, [user.account_id for user in movers.values()]
    links.revoke_those_of_the_course(db, *movers.values())
    elsewhere = select(User.account_id).where(User.course_id != staff.user.course_id)
    shared = db.scalars(elsewhere.where(User.account_id.in_(ids)), execution_options=ALL_COURSES)
    ours = select(Account).where(Account.id.in_(set(ids) - set(shared)))
    own = {account.id: account for account in db.scalars(ours)}
    # Addresses are unique at every step, and two people may be swapping theirs.
    rows: list[User | Account] = [*movers.values(), *own.values()]
    for row in rows:
        row.email = f"moving {row.id}"
    taken = set(db.scalars(select(Account.email).where(Account.email.in_(movers))))
    left = []
    for email, user in movers.items():
        if account := own.get(user.account_id or 0):
            if email in taken:
                left.append(account.id)
            else:
                account.email = email
    # It is now only this instructor's word that whoever has these accounts has those addresses.
    word, theirs = staff.user.account_id, Credential.account_id.in_(own)
    db.execute(update(Account).where(Account.id.in_(own)).values(vouched_by=word))
    db.execute(
        update(Credential).filter_by(purpose=Purpose.API).where(theirs).values(issued_by=word)
    )
    db.execute(update(Identity).where(Identity.account_id.in_(own)).values(issued_by=word))
    # A link that was sent to the old address may now reach someone else.
    is_link = Credential.purpose.in_((Purpose.PASSWORD, Purpose.SIGN_IN))
    db.execute(delete(Credential).where(theirs, is_link))
    return left


def _accounts_for(db: Session, emails: Collection[str]) -> dict[str, Account]:
    wanted = select(Account).where(Account.email.in_(emails))
    if missing := set(emails) - {account.email for account in db.scalars(wanted)}:
        db.execute(insert(Account), [{"email": email} for email in sorted(missing)])
    return {account.email: account for account in db.scalars(wanted)}


def _news(listed: Listed, user: User) -> dict[str, str]:
    details = listed.model_dump(exclude_defaults=True)
    stored = user.student_id or ""
    if id_key(stored) == id_key(listed.student_id) and len(stored) > len(listed.student_id):
        details.pop("student_id", None)
    return {name: value for name, value in details.items() if getattr(user, name) != value}
