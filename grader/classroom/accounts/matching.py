"""Which account each row of a roster means: by Canvas's id, the student id, then the address."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from grader.classroom.fields import Line
from grader.classroom.storage.tables import User
from grader.errors import ConflictError

_IDS = ("canvas_id", "student_id")
# Ids like these may be the numbers of rows, which another list gives to other people.
_SMALL_NUMBER = re.compile(r"[1-9]\d{0,2}")


class Listed(BaseModel):
    email: Line
    name: Line = ""
    section: Line = ""
    student_id: Line = ""
    canvas_id: Line = ""
    login: Line = ""


@dataclass
class Matches:
    """Each row's address is in one of the two."""

    accounts: dict[str, User | None] = field(default_factory=dict)
    """None for a new person."""
    clashes: dict[str, str] = field(default_factory=dict)

    def refuse(self, email: str, reason: str) -> None:
        self.accounts.pop(email, None)
        self.clashes[email] = reason


def id_key(text: str) -> str:
    """An id without the leading zeros that spreadsheets drop."""
    return text.lstrip("0").casefold()


def match(people: Sequence[Listed], users: Iterable[User]) -> Matches:
    """The rows' addresses must be normal and distinct."""
    known, matches = _Known(users), Matches()
    counts = Counter(key for listed in people for key in _keys(listed))
    for listed in people:
        try:
            if user := known.by_id(listed, counts):
                matches.accounts[listed.email] = user
        except ConflictError as clash:
            matches.refuse(listed.email, str(clash))
    claims = Counter(matches.accounts.values())
    for listed in people:
        email, holder = listed.email, known.by_email.get(listed.email)
        if user := matches.accounts.get(email):
            if claims[user] > 1:
                matches.refuse(email, f"{email} and another row both have an id of {_who(user)}.")
        elif email in matches.clashes:
            continue
        elif holder is None or (holder in claims and _keys(listed)):
            matches.accounts[email] = None
        elif holder in claims or (_ids_differ(listed, holder) and _names_differ(listed, holder)):
            matches.refuse(email, f"{email} belongs to {_who(holder)}, who has another id.")
        else:
            matches.accounts[email] = holder
    _refuse_taken_addresses(matches, known.by_email)
    return matches


class _Known:
    def __init__(self, users: Iterable[User]) -> None:
        self.by_email = {user.email: user for user in users}
        self._by_id = defaultdict[tuple[str, str], list[User]](list)
        for user in self.by_email.values():
            for key in _keys(user):
                self._by_id[key].append(user)

    def by_id(self, listed: Listed, counts: Counter[tuple[str, str]]) -> User | None:
        email, at_address = listed.email, self.by_email.get(listed.email)
        found: User | None = None
        for key in _keys(listed):
            given = f"{email} has the id {getattr(listed, key[0])}"
            holders = [
                user
                for user in self._by_id[key]
                if key[0] == "canvas_id" or user is at_address or not _is_chance(listed, user)
            ]
            if (expected := found or at_address) in holders:
                found = expected
            elif counts[key] > 1:
                raise ConflictError(f"{given}, and so has another row.")
            elif len(holders) > 1 or (holders and found):
                owners = " and ".join(map(_who, holders[:3]))
                raise ConflictError(f"{given}, which belongs to {owners}.")
            elif holders:
                found = holders[0]
                if found.is_staff:
                    raise ConflictError(f"{given}, which belongs to {_who(found)} of the staff.")
                if key[0] == "student_id" and not _may_be_the_same(listed, found):
                    raise ConflictError(
                        f"{given}, which belongs to {_who(found)}. If they are one person, "
                        "first import this name with the old address."
                    )
        return found


def _refuse_taken_addresses(matches: Matches, by_email: dict[str, User]) -> None:
    """An address is free only if its holder moves on, and each refusal keeps one more in place."""
    matched = set(matches.accounts.values())
    staying = [user for user in by_email.values() if user not in matched]
    for holder in staying:
        if holder.email in matches.accounts:
            mover = matches.accounts[holder.email]
            whose = f"has the id of {_who(mover)}" if mover else "has a new id"
            matches.refuse(holder.email, f"{holder.email} {whose}, but is another's address.")
            staying += [mover] if mover else []


def _keys(person: Listed | User) -> list[tuple[str, str]]:
    return [(name, key) for name in _IDS if (key := id_key(getattr(person, name)))]


def _ids_differ(listed: Listed, user: User) -> bool:
    return bool(dict(_keys(listed)).keys() & dict(_keys(user)).keys())


def _is_chance(listed: Listed, user: User) -> bool:
    return _has_small_id(listed, user) and _names_differ(listed, user)


def _may_be_the_same(listed: Listed, user: User) -> bool:
    if _has_small_id(listed, user):
        return bool(listed.name) and _words(listed.name) == _words(user.name)
    return not _names_differ(listed, user)


def _has_small_id(*people: Listed | User) -> bool:
    return all(_SMALL_NUMBER.fullmatch(person.student_id) for person in people)


def _names_differ(listed: Listed, user: User) -> bool:
    return bool(listed.name and user.name) and not _words(listed.name) & _words(user.name)


def _words(name: str) -> set[str]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return set(re.findall(r"\w+", "".join(c for c in letters if not unicodedata.combining(c))))


def _who(user: User) -> str:
    return f"{user.name} <{user.email}>" if user.name else user.email
