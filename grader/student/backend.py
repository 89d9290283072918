"""Where `ol` gets a course and its grades: from this machine, or from a server."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Literal

from grader.course.model import Course, Module
from grader.grading.report import Report, Status
from grader.submission.uploads import File

StateName = Literal["todo", "failing", "blocked", "passed", "assisted", "stale"]


@dataclass(frozen=True)
class ModuleState:
    """One row of `ol status`."""

    module: str
    state: StateName
    detail: str = ""


@dataclass(frozen=True)
class ListedTest:
    name: str
    description: str
    points: float
    kinds: list[str] = field(default_factory=list)


class Backend(ABC):
    course: Course
    """A server gives only an outline: `_lib`, and each module's file, functions and needs."""

    @abstractmethod
    def stub(self, module: Module) -> bytes: ...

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
