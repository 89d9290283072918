"""Canvas's names: `NAME[_LATE]_USERID_ATTACHMENTID_FILE`.

A group's name may end in numbers and a file's may begin with them, so `team_3_200_70_qr.py` has
two readings. The names that have only one show how long the ids of this download are.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from grader.course.model import Module
from grader.integrations.downloads.entries import Tops
from grader.integrations.downloads.hand_ins import Download, Label, Labels, Sender, some
from grader.submission.file_names import stands_for

_MAX_READINGS = 4
_IDS = re.compile(r"(?<![^_])(?=(\d+)_(?:(\d+)_.|(?:text|link)\.html$))")
_ANONYMOUS = re.compile(r"(late_)?anon_([^_]+)_(?:(\d+)_(.+)|(?:text|link)\.html)", re.IGNORECASE)


@dataclass(frozen=True)
class _Reading:
    sender: Sender
    attachment: str
    file: str


def canvas(tops: Tops, module: Module) -> Labels:
    readings = {top: found for top in tops if (found := [*islice(_readings(top), _MAX_READINGS)])}
    judge = _Judge([found[0] for found in readings.values() if len(found) == 1], module)
    labels = {}
    for top, reading in judge.decide(readings):
        others = [each.sender for each in readings[top] if each is not reading]
        doubt = f"{top[:100]} is taken as from {reading.sender}, and not from {some(others)}."
        is_sure = not others or reading.sender in judge.senders
        labels[top] = Label(reading.sender, reading.file, doubt="" if is_sure else doubt)
    return labels


def check(download: Download, labels: Labels, module: Module) -> str:
    """Why these may be names that only look like Canvas's, as `lab_3_1001_anna.py` does."""
    doubted = {label.sender for label in labels.values() if label.doubt}
    senders = [each.sender for each in download.hand_ins if each.sender.id]
    names: dict[str, str] = {}
    for sender in senders:
        if sender not in doubted and names.setdefault(sender.id, sender.name) != sender.name:
            return f"{names[sender.id]} and {sender.name} would both have the id {sender.id}"
    crowded = []
    one_name = len({sender.name for sender in senders}) == 1
    for each in download.hand_ins:
        code = [entry for entry in each.entries if len(entry.parts) == 1 and entry.may_be_solution]
        named = sum(entry.is_file_of(module) for entry in code)
        if len(code) > 1 and (named != 1 or sum(e.holds_solution(module) for e in code) > 1):
            crowded.append(f"{some(e.parts[0] for e in code)} as the work of {each.sender} alone")
            download.notes.append(
                f"By Canvas's names, {each.sender} sent {some(e.parts[0] for e in code)}."
            )
    if crowded and (one_name or len(crowded) > max(1, len(senders) / 2)):
        return f"that gives {crowded[0]}"
    return ""


def _readings(top: str) -> Iterator[_Reading]:
    if anonymous := _ANONYMOUS.fullmatch(top):
        late, key, attachment, file = anonymous.groups("")
        yield _Reading(Sender(key, key, late=bool(late)), attachment, file)
        return
    for ids in _IDS.finditer(top):
        head = top[: ids.start()].removesuffix("_")
        name, _, last = head.rpartition("_")
        is_late = last.lower() == "late"
        sender = Sender((name if is_late else head) or ids[1], ids[1], late=is_late)
        yield _Reading(sender, ids[2] or "", top[ids.end(2) + 1 :] if ids[2] else "")
        if is_late:
            return


class _Judge:
    def __init__(self, sure: list[_Reading], module: Module) -> None:
        self._module = module
        self.senders = {reading.sender for reading in sure}
        self._ids = {sender.id for sender in self.senders}
        self._id_lengths = set(map(len, self._ids))
        self._attachment_lengths = {len(reading.attachment) for reading in sure} | {0}

    def decide(self, readings: dict[str, list[_Reading]]) -> Iterator[tuple[str, _Reading]]:
        """Files that may have one sender are decided together, so that nobody is split."""
        families: dict[Sender, dict[str, list[_Reading]]] = {}
        for top, found in readings.items():
            families.setdefault(found[0].sender, {})[top] = found
        for family in families.values():
            members = family.values()
            # Each file has an attachment id of its own.
            may_be = len({found[0].attachment for found in members}) == len(family)
            if any(len(f) == 1 or (may_be and min(f, key=self._oddness) is f[0]) for f in members):
                yield from ((top, found[0]) for top, found in family.items())
            else:
                yield from self.decide({top: found[1:] for top, found in family.items()})

    def _oddness(self, reading: _Reading) -> tuple[bool, bool, int]:
        key, attachment = reading.sender.id, reading.attachment
        is_anothers = key in self._ids and reading.sender not in self.senders
        if len(attachment) in self._attachment_lengths:
            return is_anothers, False, min((abs(len(key) - n) for n in self._id_lengths), default=0)
        is_named = stands_for(reading.file[-100:], self._module.file_name)
        return is_anothers, True, not (is_named and len(attachment) >= len(key) - 1)
