"""What `ol` needs of a course, whether that lies on this machine or behind a server."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Literal

from grader.course.model import Course, Module
from grader.grading.report import Report, Status
from grader.grading.uploads import File

Progress = Literal["todo", "failing", "blocked", "passed", "assisted", "stale"]


@dataclass(frozen=True)
class Standing:
    module: str
    state: Progress
    detail: str = ""


@dataclass(frozen=True)
class ListedTest:
    name: str
    description: str
    points: float
    kinds: list[str] = field(default_factory=list)


class Desk(ABC):
    course: Course
    """From a server it is only an outline: `_lib`, and the modules' files, functions and needs."""

    @abstractmethod
    def stub(self, module: Module) -> bytes: ...

    @abstractmethod
    def tests(self, module: Module) -> list[ListedTest]: ...

    @abstractmethod
    def grade(self, module: Module, files: list[File], ref_deps: bool) -> Report: ...

    @abstractmethod
    def ungraded(self, module: Module, status: Status, message: str) -> Report: ...

    @abstractmethod
    def standings(self) -> list[Standing]: ...

    @abstractmethod
    def diff(self, module: Module) -> str:
        """From the reference to the student's file, once that has passed."""
