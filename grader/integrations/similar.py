"""Looking for alike work in a class's download."""

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.course.model import Course, Module
from grader.errors import InvalidSubmissionError, UsageError
from grader.grading.report import Report, Status
from grader.integrations.batch import names_of
from grader.integrations.downloads import HandIn, Sender, open_download
from grader.integrations.downloads.entries import Entry
from grader.integrations.downloads.hand_ins import some
from grader.integrations.roster.reading import table_in
from grader.similarity.choosing import code_in
from grader.similarity.results import Comparison
from grader.similarity.works import Code, Origin, Work, mistakes_in
from grader.submission.file_names import is_code

Grade = Callable[[list[HandIn]], Iterable[Report]]

_GRADED = (Status.PASS, Status.FAIL)


@dataclass
class Collection:
    """Works by their ids. A current one's id is its name in `mistakes.json`."""

    course: Course
    module: Module
    grade: Grade | None = None
    works: dict[str, Work] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    _called: dict[str, set[str]] = field(default_factory=dict)
    """The current works that each name, id or address stands for."""

    def add(self, path: Path, origin: Origin, layout: str = "auto") -> None:
        if origin != "current" and path.is_file() and is_code(path.name):
            entry = Entry((path.name,), path.stat().st_size, path.read_bytes)
            self._add([HandIn(Sender(""), [entry])], origin, str(path))
            return
        with open_download(path, self.module, layout) as download:
            where = "" if origin == "current" else f"{path}/"
            self._add(download.hand_ins, origin, where)
            self.notes += [f"{path}: {note}" if where else note for note in download.notes]

    def join_teams(self, path: Path) -> None:
        """Each row has the members of one team."""
        table, _ = table_in(path.read_bytes())
        rows = [*(r.cells for r in table.above), table.header, *(r.cells for r in table.rows)]
        strangers, has_team = [], False
        for number, row in enumerate(rows):
            members: set[str] = set()
            for cell in filter(None, row):
                if len(meant := self._called.get(_key(cell), set())) > 1:
                    raise UsageError(f"{path}: {cell} could be {some(sorted(meant))}. Give an id.")
                members |= meant
                strangers += [] if meant else [cell]
            has_team |= len(members) > 1
            for work in (self.works[member] for member in members):
                self.works[work.id] = replace(work, owners=work.owners | {f"team {number}"})
        if not has_team:
            raise UsageError(
                f"No line of {path} has two of the students. Put each team on one line, "
                f"with commas between names such as {some(list(self.works)[:2])}."
            )
        if strangers:
            self.notes.append(f"{path}: there is no submission from {some(strangers)}.")

    def _add(self, hand_ins: list[HandIn], origin: Origin, where: str) -> None:
        reports = self.grade(hand_ins) if self.grade else [None] * len(hand_ins)
        names = names_of([each.sender for each in hand_ins])
        for hand_in, name, report in zip(hand_ins, names, reports, strict=True):
            sender, key = hand_in.sender, where + name
            while key in self.works:
                key += "'"
            try:
                code = code_in(self.course, self.module, hand_in.files())
            except InvalidSubmissionError as invalid:
                code = Code(problem=str(invalid))
            mistakes = mistakes_in(report) if report and report.status in _GRADED else None
            owners = frozenset(() if origin == "known" else _owners(sender))
            self.works[key] = Work(key, where + name, code, owners, origin, mistakes)
            if origin == "current":
                listed = " & ".join([sender.name, sender.id, sender.email]).split(" & ")
                for each in filter(None, [name, str(sender), *listed]):
                    self._called.setdefault(_key(each), set()).add(key)


def pairs_as_json(comparison: Comparison, works: dict[str, Work]) -> list[dict[str, object]]:
    return [
        {
            "students": [works[pair.first].name, works[pair.second].name],
            "similarity": pair.similarity,
            "stands_out": pair.stands_out,
            "too_short": comparison.too_short,
            "origin": works[pair.second].origin,
            "same_mistakes": [test for each in pair.mistakes for test in each.tests],
        }
        for pair in comparison.pairs
    ]


def _owners(sender: Sender) -> list[str]:
    """A name alone is nobody's: next year's Anna is another person."""
    addresses = [each.casefold() for each in sender.email.split(" & ") if "@" in each]
    return addresses + ([str(sender)] if sender.id else [])


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
