"""The course behind a server. Only what students are given, and reports, reach this machine."""

import contextlib
import secrets
import time
from collections.abc import Callable
from functools import partial
from urllib.parse import quote

from msgspec import Struct

from grader.course.manifests import CourseManifest, ModuleManifest
from grader.course.model import SOURCE_ROOT, Course, Module, SolutionFile
from grader.course.notebooks import Cells
from grader.errors import ServerError, UsageError
from grader.grading.percent import percent, points
from grader.grading.report import Location, Report, Status
from grader.reports.graded import Graded
from grader.reports.stored import from_document
from grader.reports.wording import count
from grader.student.backend import Backend, ListedTest, ModuleState, StartingFiles, StateName
from grader.student.client import WAIT_SECONDS, Client
from grader.submission.selection import files_needed
from grader.submission.solution import missing_file
from grader.submission.uploads import File
from grader.text import clean

_LINE_WAIT_SECONDS = 20
_LINE_POLL_SECONDS = 1

_STATES: dict[str, StateName] = {
    "passed": "passed",
    "assisted": "assisted",
    "failing": "failing",
    "blocked": "blocked",
}


class _OwnFile(Struct):
    name: str
    functions: tuple[str, ...]


class _Cost(Struct):
    refusal: str = ""
    late_days_to_spend: int = 0
    notes: list[str] = []


class _Module(Struct):
    id: str
    title: str
    file: str
    functions: tuple[str, ...]
    needs: tuple[str, ...]
    progress: str
    grade: float | None
    attempts_left: int | None
    tests: list[ListedTest] = []
    attempts_left_today: int | None = None
    counts: str = "best"
    folder: str = SOURCE_ROOT
    own_files: list[_OwnFile] = []
    given_files: list[str] = []
    points: float = 100
    caveats: list[str] = []
    cost: _Cost | None = None

    @property
    def on_record(self) -> str:
        grade = "" if self.grade is None else f"grade {_in_full(self.grade, self.points)}"
        grade += " so far" if grade and self.caveats else ""
        left = "" if self.attempts_left is None else f"{count(self.attempts_left, 'attempt')} left"
        return ", ".join(filter(None, (grade, left)))


class _Course(Struct):
    title: str
    version: str
    milestones: dict[str, tuple[str, ...]]
    public_files: dict[str, str]
    requirements: list[str] = []


class _Step(Struct):
    text: str


class _Submission(Struct):
    id: str
    report: dict[str, object] | None = None
    days_late: int = 0
    late_by: str | None = None
    more_may_come: bool = False
    worth: float | None = None
    counts: bool = False
    points: float = 100
    steps: list[_Step] = []
    caveats: list[str] = []

    @property
    def explanation(self) -> list[str]:
        """Empty if it is no attempt, or the server is an older one."""
        if self.worth is None:
            return []
        counts = "and it counts" if self.counts else "and your grade is not from it"
        steps = [f"  {step.text}" for step in self.steps] if len(self.steps) > 1 else []
        worth = f"This submission is worth {_in_full(self.worth, self.points)}, {counts}."
        return [worth, *steps, *self.caveats]


class _Page(Struct):
    items: list[_Submission]


class _Account(Struct):
    email: str


class RemoteBackend(Backend):
    def __init__(self, client: Client, say: Callable[[str], None]) -> None:
        self._client = client
        self._say = say
        self._awaited: dict[str, tuple[str, float]] = {}
        """By module: the submission that may still gain a line, and when to give up on that."""
        self._modules = self._client.document(list[_Module], "modules")
        about = self._client.document(_Course, "course")
        self._requirements = about.requirements
        self.course = Course(
            CourseManifest(about.title, milestones=about.milestones),
            about.version,
            {listed.id: _outline(listed) for listed in self._modules},
            {path: text.encode() for path, text in about.public_files.items()},
        )

    def email(self) -> str:
        return self._client.document(_Account, "me").email

    def has_stakes(self, module: Module) -> bool:
        details = self._details(module)
        is_limited = (details.attempts_left, details.attempts_left_today) != (None, None)
        return is_limited or details.counts != "best"

    def stubs(self, module: Module) -> list[bytes]:
        files = self.starting_files(module)
        return [b"".join(files[part.own_file]()) for part in module.parts]

    def starting_files(self, module: Module) -> StartingFiles:
        details, route = self._details(module), f"modules/{quote(module.id)}"
        names = [*(file.name for file in details.own_files), *details.given_files]
        # An older server offers only the stub.
        routes = {n: f"files/{quote(n)}" for n in names} or {module.manifest.file: "stub"}
        return {n: partial(self._client.pieces, f"{route}/{rest}") for n, rest in routes.items()}

    def requirements(self) -> list[str]:
        return self._requirements

    def tests(self, module: Module) -> list[ListedTest]:
        return self._details(module).tests

    def grade(self, module: Module, files: list[File], ref_deps: bool) -> Report:
        if not (needed := files_needed(self.course, module, files)):
            return self.ungraded(module, Status.NOT_STARTED, missing_file(module))
        # A refusal is left to the request itself, whose answer says the same.
        if (cost := self._details(module).cost) and not cost.refusal:
            for note in cost.notes:
                self._say(f"{module.id}: {clean(note)}")
            if cost.late_days_to_spend:
                page = f"{self._client.url}/modules/{quote(module.id)}"
                self._say(f"{module.id}: Spend late days, also after sending, at {page}")
        sent = self._client.document(
            _Submission,
            f"modules/{quote(module.id)}/submissions",
            "POST",
            files=[("files", (file.name, file.content)) for file in needed],
            data={"ref_deps": ref_deps},
            headers={"Idempotency-Key": secrets.token_hex(16)},
        )
        self._say(f"{module.id} is submitted: {self._client.url}/submissions/{sent.id}")
        while sent.report is None:
            sent = self._client.document(_Submission, f"submissions/{sent.id}?wait={WAIT_SECONDS}")
        for line in sent.explanation:
            self._say(clean(line))
        if sent.days_late:
            by = count(sent.days_late, "day") if sent.late_by is None else clean(sent.late_by)
            self._say(f"It is {by or 'too'} late.")
        if on_record := self._details(module).on_record:
            self._say(f"Your standing on {module.id}: {on_record}.")
        self._awaited.pop(module.id, None)
        if sent.more_may_come:
            self._awaited[module.id] = sent.id, time.monotonic() + _LINE_WAIT_SECONDS
        return from_document(sent.report)

    def locate(
        self, graded: Graded, ref_deps: bool, should_stop: Callable[[], bool]
    ) -> Location | None:
        """The server searches after its verdict, and this waits a while for that."""
        if graded.report.line_to_look_at or graded.module.id not in self._awaited:
            return None
        submission_id, give_up_at = self._awaited[graded.module.id]
        with contextlib.suppress(ServerError):  # The verdict stands.
            while not should_stop():
                sent = self._client.document(_Submission, f"submissions/{submission_id}")
                line = from_document(sent.report).line_to_look_at if sent.report else None
                if line or not sent.more_may_come or time.monotonic() >= give_up_at:
                    return line
                time.sleep(_LINE_POLL_SECONDS)
        return None

    def ungraded(self, module: Module, status: Status, message: str) -> Report:
        return Report(
            module=module.id,
            status=status,
            seed=0,
            runtime="",
            course_version=self.course.version,
            message=message,
        )

    def states(self) -> list[ModuleState]:
        return [
            ModuleState(m.id, _STATES.get(m.progress, "todo"), m.on_record, m.grade, m.points)
            for m in self._modules
        ]

    def diff(self, module: Module) -> str:
        only = {"module": module.id, "status": "PASS", "email": self.email(), "limit": 1}
        if not (passes := self._client.document(_Page, "submissions", params=only).items):
            raise UsageError(f"The reference is shown after a pass. Run `ol submit {module.id}`.")
        return self._client.content(f"submissions/{passes[0].id}/diff?against=reference").decode()

    def _details(self, module: Module) -> _Module:
        return self._client.document(_Module, f"modules/{quote(module.id)}")


def _in_full(share: float, out_of: float) -> str:
    return percent(share) + ("" if out_of == 100 else f" ({points(share, out_of)})")


def _outline(listed: _Module) -> Module:
    file = listed.file.removeprefix(f"{listed.folder}/")
    parts = tuple(
        SolutionFile(f"{stem}.py", own.functions, cells=Cells() if suffix == "ipynb" else None)
        for own in listed.own_files or [_OwnFile(file, listed.functions)]
        for stem, _, suffix in [own.name.rpartition(".")]
    )
    manifest = ModuleManifest(listed.title, file, listed.functions, listed.needs)
    return Module(listed.id, manifest, parts, home=listed.folder)
