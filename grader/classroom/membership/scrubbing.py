"""Takes a person's address, name and ids out of a course's log."""

import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.storage.tables import LogEntry, User

ERASED = "[erased]"

# Shorter ones would match counts, percentages and plain words.
_SHORTEST = 4
_MOVE = re.compile(r"; (\S+@\S+) is now ([^\s;]+)")


def scrub_the_log(db: Session, user: User) -> set[str]:
    """Returns their addresses: the present one, and those that rosters have changed."""
    newest_first = select(LogEntry.id, LogEntry.action).order_by(LogEntry.id.desc())
    address, addresses = user.email, {user.email}
    pattern = _pattern(user, address)
    for key, action in db.execute(newest_first).all():
        # Before a move, the new address may have been someone else's.
        moves = {new: old for old, new in _MOVE.findall(action)}
        scrubbed = pattern.sub(ERASED, action)
        if address in moves and action.startswith("imported a roster"):
            addresses.add(address := moves[address])
            pattern = _pattern(user, address)
            scrubbed = pattern.sub(ERASED, scrubbed)
        if scrubbed != action:
            db.get_one(LogEntry, key).action = scrubbed
    return addresses


def _pattern(user: User, address: str) -> re.Pattern[str]:
    last, _, first = user.name.partition(", ")
    others = (user.name, f"{first} {last}".strip(), user.student_id, user.canvas_id, user.login)
    words = sorted({address, *(each for each in others if len(each) >= _SHORTEST)}, key=len)
    either = "|".join(map(re.escape, reversed(words)))
    return re.compile(rf"(?<![\w@])(?<!\w[.+-])(?:{either})(?![\w@]|[.+-]\w)", re.IGNORECASE)
