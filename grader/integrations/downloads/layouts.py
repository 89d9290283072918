"""Decides, once for a download, how its names are read.

A system's names are counted by their senders and not by their files, since one student chooses how
many files they send and how those names end.
"""

from collections import Counter
from collections.abc import Callable
from typing import NoReturn

from grader.course.model import Module
from grader.errors import UsageError
from grader.integrations.downloads import by_hand, canvas, gradescope, systems
from grader.integrations.downloads.entries import Entry, Tops, by_top, is_folder
from grader.integrations.downloads.hand_ins import Download, Labels, Sender, some


def sort_out(entries: list[Entry], module: Module, layout: str) -> Download:
    download = _Sorter(module, layout).download(by_top(by_hand.unwrapped(entries, module)))
    if not download.hand_ins:
        raise UsageError("There are no submissions: each needs a file, a zip or a folder.")
    download.hand_ins.sort(key=lambda hand_in: hand_in.sender.name.casefold())
    rows = Counter(hand_in.sender.id for hand_in in download.hand_ins if hand_in.sender.id)
    download.notes += [
        f"{count} rows have the id {key}." for key, count in rows.items() if count > 1
    ]
    return download


class _Sorter:
    def __init__(self, module: Module, layout: str) -> None:
        self._module = module
        self._layout = layout
        self._submitters: dict[str, Sender] = {}
        # Canvas is last, since the names of the others can hold two numbers as well.
        self._systems: dict[str, Callable[[Tops], Labels]] = {
            "gradescope": lambda tops: gradescope.gradescope(tops, self._submitters),
            "moodle": systems.moodle,
            "blackboard": systems.blackboard,
            "brightspace": systems.brightspace,
            "canvas": lambda tops: canvas.canvas(tops, module),
        }

    def download(self, tops: Tops) -> Download:
        if self._layout == "plain":
            return self._plain(tops)
        if self._layout == "sections":
            return self._of_system_in_sections(tops) or self._sections(tops)
        self._read_metadata(tops)
        if download := self._of_system(tops) or self._of_system_in_sections(tops):
            return download
        if self._layout != "auto":
            raise UsageError(f"No name here is as {self._layout.title()} writes it: {some(tops)}.")
        crowded = by_hand.crowded_folders(tops, self._module)
        if by_hand.are_sections(tops, crowded, self._module):
            return self._sections(tops)
        work = _with_work(tops)
        # One student's subfolders are no reason to stop, among others who are plainly students.
        is_common = len(crowded) >= max(2, len(work) / 2) or not any(
            by_hand.is_plainly_one(tops[top], self._module) for top in work
        )
        for folder, works in crowded.items():
            if is_common or by_hand.names_a_group(folder):
                cause = f"{folder} may be a section or one student: it holds {some(works)}"
                _refuse(cause, "sections")
        return self._plain(tops)

    def _read_metadata(self, tops: Tops) -> None:
        found = tops.get(gradescope.METADATA)
        if not found or is_folder(found) or self._layout not in ("auto", "gradescope"):
            return
        try:
            self._submitters = gradescope.submitters(found[0])
        except UsageError:
            # Among files that students have named, one may have this name too.
            has_code = any(entry.may_hold_code for each in tops.values() for entry in each)
            if any(map(gradescope.is_numbered, tops)) or not has_code:
                raise

    def _best_system(self, tops: Tops) -> tuple[str, Labels, list[str]]:
        """The system that leaves least unread, with its labels and what it leaves."""
        names = [self._layout] if self._layout in self._systems else list(self._systems)
        work = _with_work(tops)
        read = [(name, self._systems[name](tops)) for name in names]
        tried = [(name, labels, [t for t in work if t not in labels]) for name, labels in read]
        return min(tried, key=lambda each: (not each[1], len(each[2]), -len(each[1])))

    def _of_system(self, tops: Tops) -> Download | None:
        system, labels, strays = self._best_system(tops)
        if not labels:
            return None
        if strays and self._layout == "auto":
            senders = len({label.sender for label in labels.values()})
            if len(labels) == 1 or (senders == len(labels) and 4 * senders <= len(strays)):
                return None
            if senders <= len(strays) or self._best_system({t: tops[t] for t in strays})[1]:
                _refuse(f"{system.title()} names {some(labels)} so, but not {some(strays)}", system)
        return self._labelled(system, tops, labels, strays)

    def _of_system_in_sections(self, tops: Tops) -> Download | None:
        sections = {top: by_hand.inside(tops[top]) for top in _with_work(tops)}
        if not all(sections.values()):
            return None
        inner = by_top(e for each in sections.values() for found in each.values() for e in found)
        system, labels, strays = self._best_system(inner)
        if not labels or system == "gradescope":
            return None
        if self._layout != system:
            # `anna/lab_3_1_qr.py` and `bo/lab_3_1_qr.py` are two students.
            places = {(labels[t].sender, s) for s in sections for t in sections[s] if t in labels}
            is_spread = len(places) > len({sender for sender, _ in places})
            if strays or is_spread or len(places) <= len(sections):
                return None
        download = self._labelled(system, inner, labels, strays)
        download.layout += ", in folders"
        return download

    def _labelled(self, system: str, tops: Tops, labels: Labels, strays: list[str]) -> Download:
        download = Download(system)
        download.add(tops, labels, self._module)
        doubt = canvas.check(download, labels, self._module) if system == "canvas" else ""
        if doubt and self._layout != "canvas":
            _refuse(f"the names look like Canvas's, but {doubt}", system)
        if strays:
            download.add(tops, by_hand.plain({top: tops[top] for top in strays}), self._module)
            download.notes.append(
                f"Not named as {system.title()} does, so each has its own row: {some(strays)}."
            )
        download.notes += _left_out(tops, {*labels, *strays, gradescope.METADATA, "index.html"})
        present = {hand_in.sender for hand_in in download.hand_ins}
        absent = [sender for sender in self._submitters.values() if sender not in present]
        if absent and system == "gradescope":
            download.notes.append(f"There are no files from {some(absent)}.")
        return download

    def _plain(self, tops: Tops) -> Download:
        return self._by_hand("plain", {"": tops})

    def _sections(self, tops: Tops) -> Download:
        sections = {top: by_hand.inside(entries) for top, entries in tops.items()}
        loose = {top: entries for top, entries in tops.items() if not is_folder(entries)}
        return self._by_hand("sections", sections | {"": loose})

    def _by_hand(self, layout: str, sections: dict[str, Tops]) -> Download:
        download = Download(layout)
        for section, tops in sections.items():
            labels = by_hand.plain(tops, section)
            download.add(tops, labels, self._module)
            download.notes += _left_out(tops, set(labels))
            download.notes += [
                f"{folder} is taken as one student, though it holds {some(works)}."
                for folder, works in by_hand.crowded_folders(tops, self._module).items()
            ]
        download.notes += by_hand.doubts([each.sender for each in download.hand_ins], self._module)
        return download


def _with_work(tops: Tops) -> list[str]:
    return [top for top, found in tops.items() if is_folder(found) or found[0].may_hold_code]


def _left_out(tops: Tops, used: set[str]) -> list[str]:
    rest = [top for top in tops if top not in used]
    return [f"Left out, as nobody's: {some(rest)}."] if rest else []


def _refuse(cause: str, other: str) -> NoReturn:
    raise UsageError(
        f"The layout is not clear: {cause}. Give --layout {other}, "
        "or --layout plain if each file or folder at the top is one student's."
    )
