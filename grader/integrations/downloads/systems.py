"""The names that Moodle, Blackboard and Brightspace give. Each is read from its start, which the
system wrote, since a student chooses the end."""

import contextlib
import os
import re
from datetime import datetime

from grader.errors import InvalidSubmissionError
from grader.integrations.downloads.entries import Entry, Tops
from grader.integrations.downloads.hand_ins import Label, Labels, Sender
from grader.text import clean

_MOODLE = re.compile(r"_assignsubmission_(?:onlinetext|[a-z]+)_?", re.IGNORECASE)
_BLACKBOARD = re.compile(r"_attempt_(\d{4}(?:-\d\d){5})(?:_|(?P<receipt>\.txt$)|$)")
_RECEIPT = re.compile(r"[^:]*: *(?P<name>\S.*) \((?P<user>[^()]+)\)")
_MAX_RECEIPT_BYTES = 2**20
_BRIGHTSPACE = re.compile(r"(\d+)-\d+ - ")
_YEAR = re.compile(r"\b20\d\d\b")
_TIME = re.compile(r" (\d{1,2})[:_.h ]?(\d\d)(?:[:_.](\d\d))? ?(?:([ap])\.?m\.?)?$", re.IGNORECASE)
_DATES = ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y %m %d")


def moodle(tops: Tops) -> Labels:
    """`NAME_NUMBER_assignsubmission_file`, a folder or a prefix."""
    labels = {}
    for top in tops:
        if marker := _MOODLE.search(top):
            head = top[: marker.start()]
            name, _, number = head.rpartition("_")
            if not (name and number.isdecimal()):
                # The default group, of those who are in no other, has no number.
                name, number = head.rstrip("_"), ""
            labels[top] = Label(Sender(name, number), top[marker.end() :])
    return labels


def blackboard(tops: Tops) -> Labels:
    """`ASSIGNMENT_USER_attempt_TIME_FILE`, and a receipt `ASSIGNMENT_USER_attempt_TIME.txt`."""
    markers = {top: marker for top in tops if (marker := _BLACKBOARD.search(top))}
    heads = {top: top[: marker.start()] for top, marker in markers.items()}
    # Both parts may hold underscores, but the assignment is the same in every name.
    start = os.path.commonprefix(list(heads.values())).rfind("_") + 1  # noqa: RUF071
    senders = {}
    for head in heads.values():
        user = head[start or head.find("_") + 1 :]
        senders[head] = Sender(user, user, folder=head)
    for top, marker in markers.items():
        if marker["receipt"] and (named := _in_receipt(tops[top][0], heads[top])):
            senders[heads[top]] = named
    labels = {}
    for top, marker in markers.items():
        file = None if marker["receipt"] else top[marker.end() :]
        when = _parsed(marker[1], "%Y-%m-%d-%H-%M-%S")
        labels[top] = Label(senders[heads[top]], file, marker[1], when)
    return labels


def brightspace(tops: Tops) -> Labels:
    """`USERID-FOLDERID - NAME - TIME`, a folder or a prefix."""
    labels = {}
    for top in tops:
        if ids := _BRIGHTSPACE.match(top):
            parts = top[ids.end() :].split(" - ")
            if at := next((at for at, part in enumerate(parts) if at and _YEAR.search(part)), 0):
                sender, file = Sender(" - ".join(parts[:at]), ids[1]), " - ".join(parts[at + 1 :])
                labels[top] = Label(sender, file, parts[at], _brightspace_time(parts[at]))
    return labels


def _in_receipt(receipt: Entry, head: str) -> Sender | None:
    """A receipt starts with `Name: Anna Rossi (ar123)`."""
    with contextlib.suppress(InvalidSubmissionError):
        start = receipt.read()[:400] if receipt.size <= _MAX_RECEIPT_BYTES else b""
        line = start.decode(errors="replace").partition("\n")[0].strip()
        if (named := _RECEIPT.fullmatch(clean(line))) and head.endswith(f"_{named['user']}"):
            return Sender(named["name"], named["user"], folder=head)
    return None


def _brightspace_time(text: str) -> datetime | None:
    """`Jan 15, 2027 811 PM`, with or without the colon that file systems refuse."""
    if not (time := _TIME.search(text)):
        return None
    hour = int(time[1]) % 12 + 12 * (time[4] in "pP") if time[4] else int(time[1])
    date = " ".join(re.findall(r"\w+", text[: time.start()])).replace("Sept ", "Sep ")
    whole = f"{date} {hour}:{time[2]}:{time[3] or 0}"
    return next(filter(None, (_parsed(whole, f"{form} %H:%M:%S") for form in _DATES)), None)


def _parsed(text: str, form: str) -> datetime | None:
    try:
        return datetime.strptime(text, form)
    except ValueError:
        return None
