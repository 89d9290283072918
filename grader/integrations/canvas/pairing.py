"""Which student here each row of Canvas's gradebook is, by the rules of a roster's import."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from grader.classroom.accounts.matching import Listed, match
from grader.classroom.storage.tables import Role, User
from grader.integrations.canvas.reading import CanvasStudent


@dataclass
class Pairing:
    pairs: list[tuple[CanvasStudent, User]] = field(default_factory=list)
    only_in_canvas: list[str] = field(default_factory=list)
    """Each with the reason, if there is more to it than that nobody has their ids."""
    only_here: list[User] = field(default_factory=list)


def pair(rows: Sequence[CanvasStudent], people: Sequence[User]) -> Pairing:
    """Never by name alone."""
    by_login = defaultdict[str, list[str]](list)
    for user in people:
        by_login[user.login.lower()].append(user.email)

    def address(row: CanvasStudent) -> str:
        """A login stands for the address of the one person who has it."""
        if not (login := row.login.lower()):
            return f"line {row.line}"
        return by_login[login][0] if len(by_login[login]) == 1 else login

    addresses = list(map(address, rows))
    times = Counter(addresses)
    listed = [
        Listed.model_construct(
            email=email, name=row.name, canvas_id=row.canvas_id, student_id=row.student_id
        )
        for row, email in zip(rows, addresses, strict=True)
        if times[email] == 1
    ]
    matches, pairing = match(listed, people), Pairing()
    for row, email in zip(rows, addresses, strict=True):
        found = matches.accounts.get(email)
        if found and found.role == Role.STUDENT:
            pairing.pairs.append((row, found))
            continue
        reason = matches.clashes.get(email, "")
        if times[email] > 1:
            reason = "Another row has the same login."
        elif found:
            reason = f"{found.email} is {'of the staff' if found.is_staff else 'dropped'} here."
        who = f"{row.name} (line {row.line}, ID {row.canvas_id})"
        pairing.only_in_canvas.append(f"{who}: {reason}" if reason else who)
    paired = {user.id for _, user in pairing.pairs}
    pairing.only_here = [u for u in people if u.role == Role.STUDENT and u.id not in paired]
    return pairing
