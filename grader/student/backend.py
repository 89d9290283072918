"""Where `ol` gets a course and its grades: from this machine, or from a server."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from grader.course.model import Course, Module
from grader.grading.report import Location, Report, Status
from grader.reports.graded import Graded
from grader.submission.uploads import File

StateName = Literal["todo", "failing", "blocked", "passed", "assisted", "stale"]


@dataclass(frozen=True)
class ModuleState:
    """One row of `ol status`."""

    module: str
    state: StateName
    detail: str = ""
    grade: float | None = None
    points: float | None = None
    """What a grade of 1 is worth. Only a server knows these two."""


@dataclass(frozen=True)
class ListedTest:
    name: str
    description: str
    points: float
    kinds: list[str] = field(default_factory=list)


StartingFiles = dict[str, Callable[[], Iterable[bytes]]]
"""By their paths under the module's home. Each is read only if it is not there yet."""


class Backend(ABC):
    course: Course
    """A server gives only an outline: `_lib`, and each module's file, functions and needs."""

    def has_stakes(self, module: Module) -> bool:
        """Whether a grade could use an attempt, or lower the one on record."""
        return False

    def stop_when(self, should_stop: Callable[[], bool]) -> None:  # noqa: B027
        """Have a grade on this machine raise `GaveWay` once this is true."""

    def is_untouched(self, module: Module, files: list[File]) -> bool:
        return {*self.stubs(module)} <= {file.content for file in files}

    @abstractmethod
    def locate(
        self, graded: Graded, ref_deps: bool, should_stop: Callable[[], bool]
    ) -> Location | None:
        """The line to look at, for the report that `grade` last gave for this module."""

    @abstractmethod
    def stubs(self, module: Module) -> list[bytes]: ...

    @abstractmethod
    def starting_files(self, module: Module) -> StartingFiles:
        """The stubs, the given code and the public data."""

    @abstractmethod
    def requirements(self) -> list[str]:
        """The versions of the packages that solutions may use, for pip."""

    @abstractmethod
    def tests(self, module: Module) -> list[ListedTest]: ...

    @abstractmethod
    def grade(self, module: Module, files: list[File], ref_deps: bool) -> Report: ...

    @abstractmethod
    def ungraded(self, module: Module, status: Status, message: str) -> Report: ...

    @abstractmethod
    def states(self) -> list[ModuleState]: ...

    @abstractmethod
    def diff(self, module: Module) -> str:
        """A diff from the reference to the student's file, once that has passed."""
