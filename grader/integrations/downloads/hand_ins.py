"""A download's files, sorted by who sent them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from grader.course.model import Module
from grader.errors import InvalidSubmissionError, LimitError
from grader.integrations.downloads.entries import Entry, Tops
from grader.submission.uploads import MAX_FILES, MAX_UPLOAD_BYTES, File


@dataclass(frozen=True)
class Sender:
    name: str
    id: str = ""
    """The system's own: a user id or user name, Moodle's participant number, or student ids."""
    email: str = ""
    late: bool = field(default=False, compare=False)
    folder: str = ""
    """Tells apart two submissions that give the same name."""

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id not in ("", self.name) else self.name


@dataclass(frozen=True)
class Label:
    """What the name of a file or a folder at the top of a download says."""

    sender: Sender
    file: str | None = ""
    """The student's own name for the file. None for a file that the system wrote."""
    attempt: str = ""
    when: datetime | None = None
    doubt: str = ""


Labels = dict[str, Label]


@dataclass
class HandIn:
    """One student's or one group's files in a download."""

    sender: Sender
    entries: list[Entry] = field(default_factory=list)
    problem: str = ""

    def files(self) -> list[File]:
        """The student's code. Other files keep only their names, which messages may need."""
        if self.problem:
            raise InvalidSubmissionError(self.problem)
        code = [entry for entry in self.entries if entry.may_hold_code]
        if len(code) > MAX_FILES or sum(entry.size for entry in code) > MAX_UPLOAD_BYTES:
            limit = f"{MAX_UPLOAD_BYTES >> 20} MiB or {MAX_FILES} files"
            raise LimitError(f"The submission is larger than {limit}.")
        others = [entry for entry in self.entries if not entry.may_hold_code]
        return [File("/".join(entry.parts), entry.read()) for entry in code] + [
            File("/".join(entry.parts), b"") for entry in others[: MAX_FILES - len(code)]
        ]


@dataclass
class Download:
    layout: str
    hand_ins: list[HandIn] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was left out, or could be read in another way."""

    def add(self, tops: Tops, labels: Labels, module: Module) -> None:
        """One hand-in for each sender."""
        attempts: dict[Sender, dict[str, list[Entry]]] = {}
        times = {label.attempt: label.when for label in labels.values()}
        for top, label in labels.items():
            entries = attempts.setdefault(label.sender, {}).setdefault(label.attempt, [])
            if label.file is not None:
                entries += [
                    replace(e, parts=e.parts[1:] or (label.file or top,)) for e in tops[top]
                ]
            if label.doubt:
                self.notes.append(label.doubt)
        self.hand_ins += [
            self._latest(sender, theirs, times, module) for sender, theirs in attempts.items()
        ]

    def _latest(
        self,
        sender: Sender,
        attempts: dict[str, list[Entry]],
        times: dict[str, datetime | None],
        module: Module,
    ) -> HandIn:
        if len(attempts) == 1:
            return HandIn(sender, next(iter(attempts.values())))

        def having(wanted: Callable[[Entry], bool]) -> list[str]:
            return [key for key, found in attempts.items() if any(map(wanted, found))]

        with_code = having(lambda e: e.holds_solution(module)) or having(
            lambda e: e.may_be_solution
        )
        rivals = with_code or list(attempts)
        if len(with_code) > 1 and len({times[key] for key in rivals} - {None}) < len(rivals):
            problem = f"The latest of the attempts {some(rivals)} cannot be told. Keep only one."
            self.notes.append(f"{sender}: {problem}")
            return HandIn(sender, problem=problem)
        in_order = sorted(attempts, key=lambda key: times[key] or datetime.min)
        latest = [key for key in in_order if key in rivals][-1]
        # What was sent afterwards is something that was forgotten, such as a helper.
        files = {e.parts: e for key in in_order[in_order.index(latest) :] for e in attempts[key]}
        note = f"{sender} has {len(attempts)} attempts. The latest solution is graded: {latest}."
        later = [
            e.parts[-1] for key in in_order[in_order.index(latest) + 1 :] for e in attempts[key]
        ]
        self.notes.append(note + (f" After it came {some(later)}." if later else ""))
        return HandIn(sender, list(files.values()))


def some(names: Iterable[object]) -> str:
    """The first few, for a message."""
    shown = [str(name)[:100] for name in names]
    if len(shown) > 5:
        shown[4:] = [f"{len(shown) - 4} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
