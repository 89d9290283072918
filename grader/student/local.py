"""The course on this machine. What was checked is remembered in `.ol`, in the student's folder."""

import base64
import contextlib
import functools
import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

import msgspec

from grader.course.locks import without_hashes
from grader.course.model import Course, Module
from grader.course.stub import files_for_students, starting_files
from grader.environments.building import Say, build
from grader.errors import GraderError, UsageError
from grader.grading.engine import Grader, Request
from grader.grading.report import Location, Report, Status
from grader.mutation.student_tests import scorer
from grader.reports.graded import Graded
from grader.sandbox.host.pool import Pool
from grader.student.backend import Backend, ListedTest, ModuleState, StartingFiles, StateName
from grader.submission import display, limited, program
from grader.submission.folders import read_path
from grader.submission.own_tests import find_tests
from grader.submission.solution import find_solution
from grader.submission.uploads import File, unpack

_CHECKS_FOLDER = Path(".ol")


class _Checked(msgspec.Struct):
    fingerprint: str
    course_version: str
    state: StateName
    detail: str


class LocalBackend(Backend):
    def __init__(
        self, course: Course, open_pool: Callable[[], Pool], say: Say, seed: int = 0
    ) -> None:
        self._say = say
        self.course = course
        self._open_pool = open_pool
        self._seed = seed

    @functools.cached_property
    def _grader(self) -> Grader:
        limited.start_ahead(program.__name__)
        return Grader(self.course, self._open_pool(), scorer)

    def set_up(self, modules: list[Module]) -> None:
        build(self.course, self._grader.pool.runtime, self._say, modules)

    def stop_when(self, should_stop: Callable[[], bool]) -> None:
        self._grader.pool.should_stop = should_stop

    def stubs(self, module: Module) -> list[bytes]:
        files = starting_files(module)
        return [files[part.own_file] for part in module.parts]

    def starting_files(self, module: Module) -> StartingFiles:
        return files_for_students(self.course, module)

    def requirements(self) -> list[str]:
        return list(map(without_hashes, self.course.pins))

    def tests(self, module: Module) -> list[ListedTest]:
        return [
            ListedTest(t.name, t.description, t.settings.points, t.kinds)
            for t in module.judged_tests
        ]

    def grade(self, module: Module, files: list[File], ref_deps: bool) -> Report:
        if module.is_in_a_kit and (ref_deps or not module.tests):
            lacks = "no reference" if module.tests else f"no tests of {module.id}"
            raise UsageError(f"The kit has {lacks}. Use `ol submit`.")
        self.set_up([module])
        report = self._grader.grade(Request(module, files, self._seed, ref_deps))
        if report.status not in (Status.ERROR, Status.NOT_STARTED):
            # A folder that cannot be read or written is no reason to withhold a report.
            with contextlib.suppress(OSError, GraderError):
                _save_figures(report)
                self._remember(module, files, report)
        return report

    def locate(
        self, graded: Graded, ref_deps: bool, should_stop: Callable[[], bool]
    ) -> Location | None:
        from grader.mutation.locating import SearchStoppedError, locate

        module = graded.module
        request = Request(module, graded.files, self._seed, ref_deps)
        visible = {test.name for test in module.tests} - module.hidden_tests.keys()
        try:
            return locate(self._grader, request, graded.report, visible, should_stop)
        except SearchStoppedError:
            return None
        except GraderError:
            self._say("The search for a line to look at failed. The verdict stands.")
            return None

    def ungraded(self, module: Module, status: Status, message: str) -> Report:
        return self._grader.ungraded(module.id, self._seed, status, message)

    def states(self) -> list[ModuleState]:
        return [self._state(module) for module in self.course.modules.values()]

    def diff(self, module: Module) -> str:
        if module.is_in_a_kit:
            raise UsageError("The kit has no reference. Add --remote.")
        solution = None
        if self._state(module).state in ("passed", "assisted"):
            solution = find_solution(self.course, module, self._own_files(module))
        if solution is None:
            raise UsageError(f"The reference is shown after a pass. Run `ol check {module.id}`.")
        theirs = {part.file: solution.sources[part.import_name].code for part in module.parts}
        place = module.home if module.parts[1:] else module.path
        return display.diff_of_files(module.references, theirs, "reference", place)

    def _own_files(self, module: Module) -> list[File]:
        return read_path(None, self.course, module)

    def _remember(self, module: Module, files: list[File], report: Report) -> None:
        own = self._own_files(module)
        fingerprint = own and self._fingerprint(module, own)
        if not fingerprint or (files != own and self._fingerprint(module, files) != fingerprint):
            return
        checked = _Checked(fingerprint, report.course_version, *_summary(report))
        _make_checks_folder()
        (_CHECKS_FOLDER / f"{module.id}.json").write_bytes(msgspec.json.encode(checked))

    def _state(self, module: Module) -> ModuleState:
        files = self._own_files(module)
        fingerprint = self._fingerprint(module, files)
        if not fingerprint or self.is_untouched(module, files):
            return ModuleState(module.id, "todo")
        try:
            remembered = (_CHECKS_FOLDER / f"{module.id}.json").read_bytes()
            checked = msgspec.json.decode(remembered, type=_Checked)
        except (OSError, msgspec.DecodeError):
            return ModuleState(module.id, "todo", "not checked yet")
        if checked.fingerprint != fingerprint:
            return ModuleState(module.id, "stale", "your code has changed since it was checked")
        if checked.course_version != self.course.version:
            return ModuleState(module.id, "stale", "the course has changed since it was checked")
        return ModuleState(module.id, checked.state, checked.detail)

    def _fingerprint(self, module: Module, uploads: list[File]) -> str:
        """A hash of all the code that a verdict depends on. Empty if the module has no file."""
        parts: list[object] = []
        for each in (module, *self.course.dependencies(module)):
            try:
                files = unpack(uploads)
                solution = find_solution(self.course, each, files, any_name=each is module)
                has_bar = each is module and module.manifest.mutation.is_set
                tests = find_tests(self.course, each, files) if has_bar else None
                parts.append(tests and {s.path: s.code for s in tests.sources.values()})
            except GraderError as invalid:
                parts.append(str(invalid))
                continue
            if solution is None and each is module:
                return ""
            parts.append(solution and [source.code for source in solution.sources.values()])
        return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()


def _make_checks_folder() -> None:
    _CHECKS_FOLDER.mkdir(exist_ok=True)
    (_CHECKS_FOLDER / ".gitignore").write_text("*\n")


def _save_figures(report: Report) -> None:
    folder = _CHECKS_FOLDER / "figures" / report.module
    shutil.rmtree(folder, ignore_errors=True)
    for number, figure in enumerate(report.figures, 1):
        _make_checks_folder()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.png").write_bytes(base64.b64decode(figure.png))


def _summary(report: Report) -> tuple[StateName, str]:
    if report.status == Status.PASS:
        return "assisted" if report.assisted else "passed", ""
    if report.status == Status.BLOCKED:
        return "blocked", f"needs {report.needs}"
    return "failing", report.findings[0].title if report.findings else report.message.split("\n")[0]
