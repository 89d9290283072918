"""The steps of one function's comparison. Each is a test to the host, and so has its own clock."""

import contextlib
import copy
import importlib
import inspect
import io
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NoReturn

from ..importer import Importer
from ..tracebacks import with_class_name
from .drawing import Arguments, Inputs
from .likeness import NotDataError, as_data, is_like

Aspect = Literal["result", "arguments", "prints"]
"""What is compared. Only a function that never returns anything is judged by the last two."""

_MESSAGES: dict[Aspect, str] = {
    "result": "It returns something else than the course's solution does.",
    "arguments": "It leaves its arguments otherwise than the course's solution does.",
    "prints": "It prints something else than the course's solution does.",
}
_NOT_ALONE = "This call goes wrong only after earlier calls, or only now and then."


@dataclass(frozen=True)
class Answer:
    aspects: dict[Aspect, Any]
    error: Exception | None = None


@dataclass(frozen=True)
class _Difference:
    arguments: Arguments
    actual: Answer
    expected: Answer


class _EnoughError(BaseException):
    """Ends the shrinking. Hypothesis lets only a `BaseException` through."""


@dataclass
class Trial:
    module: str
    graded: list[str]
    """All modules that a student writes, with those of dependencies."""
    function: str
    strategy: str
    examples: int
    tolerance: float
    seconds_to_shrink: float
    suites: Path
    _first: _Difference | None = None

    def draw(self) -> None:
        """Generate the inputs and the reference's answers. A failure here is the course's."""
        try:
            seed, tables = int(os.environ["OL_SEED"]), self.suites / "hypothesis"
            self._inputs = Inputs(self.strategy, self.examples, seed, tables)
            drawn = sorted(self._inputs.all(), key=_size)
        except Exception as error:
            _refuse(f"its strategies give no inputs. {with_class_name(error, str(error))}")
        self._reference = getattr(importlib.import_module(self.module), self.function)
        try:
            inspect.signature(self._reference).bind(*drawn[0])
        except TypeError as error:
            _refuse(f"it needs a strategy for each argument, and has {len(drawn[0])}: {error}.")
        answers = [_answer(self._reference, each) for each in drawn]
        self._aspect = _aspect_of(drawn, answers)
        self._cases = [
            (each, self._checked(each, answer)) for each, answer in zip(drawn, answers, strict=True)
        ]

    def compare(self) -> None:
        """Give the verdict. The shortest inputs come first, since a call may never return."""
        self._import_solution()
        for arguments, expected in self._cases:
            if not self._agrees(actual := _answer(self._solution, arguments), expected):
                self._first = self._smallest = _Difference(arguments, actual, expected)
                raise self._failure(self._first)

    def shrink(self) -> None:
        """Look for a smaller input on which the two differ."""
        if self._first is None:
            return
        end, found = time.monotonic() + self.seconds_to_shrink, [self._first]

        def differs(arguments: Arguments) -> bool:
            if time.monotonic() > end:
                raise _EnoughError
            expected = self._checked(arguments, _answer(self._reference, arguments))
            if self._agrees(actual := _answer(self._solution, arguments), expected):
                return False
            found.append(_Difference(arguments, actual, expected))
            return True

        try:
            self._inputs.smallest(differs)
            self._smallest = found[-1]  # Hypothesis ends by trying its result again.
        except (_EnoughError, Exception):
            self._smallest = min(found, key=lambda each: _size(each.arguments))

    def show(self) -> None:
        """Make that call by itself, as the student will."""
        if self._first is None:
            return
        for found in (self._smallest, self._first):
            self._import_solution()
            actual = _answer(self._solution, found.arguments)
            if not self._agrees(actual, found.expected):
                raise self._failure(replace(found, actual=actual))
        raise self._failure(self._first, _NOT_ALONE)

    def _import_solution(self) -> None:
        """It is imported anew each time but the first."""
        importer = next(each for each in sys.meta_path if isinstance(each, Importer))
        self._solution = getattr(importer.stand_in(self.module), self.function)

    def _checked(self, arguments: Arguments, answer: Answer) -> Answer:
        """The reference's answer as data, if a solution can be held to it."""
        call = f"{self.function}({', '.join(map(repr, arguments))})"[:200]
        try:
            answer = Answer({self._aspect: as_data(answer.aspects[self._aspect])}, answer.error)
        except NotDataError as kind:
            _refuse(f"{call} gives a {kind}, and only data can be compared.")
        if not self._agrees(_answer(self._reference, arguments), answer):
            _refuse(f"the reference gives two different answers to {call}.")
        return answer

    def _agrees(self, actual: Answer, expected: Answer) -> bool:
        if expected.error is not None:
            return actual.error is not None and self._is_a(actual.error, type(expected.error))
        ours, theirs = expected.aspects[self._aspect], actual.aspects[self._aspect]
        return actual.error is None and is_like(theirs, ours, self.tolerance)

    def _is_a(self, error: Exception, kind: type) -> bool:
        """A solution has its own class for each that the reference defines."""
        is_graded = kind.__module__ in self.graded
        bases = type(error).__mro__
        return any(b is kind or (is_graded and b.__name__ == kind.__name__) for b in bases)

    def _failure(self, found: _Difference, message: str = "") -> Exception:
        actual, expected = found.actual, found.expected
        if actual.error is not None:
            return AssertionError(message) if message else actual.error
        if expected.error is not None:
            return AssertionError(message or f"It should raise {type(expected.error).__name__}.")
        failure = AssertionError(message or _MESSAGES[self._aspect])
        vars(failure)["compared"] = actual.aspects[self._aspect], expected.aspects[self._aspect]
        return failure


def _answer(function: Callable[..., Any], arguments: Arguments) -> Answer:
    own, result, raised = copy.deepcopy(arguments), None, None
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            result = function(*own)
        except Exception as error:
            raised = error
    changed = own[0] if len(own) == 1 else own
    return Answer({"result": result, "arguments": changed, "prints": printed.getvalue()}, raised)


def _aspect_of(drawn: list[Arguments], answers: list[Answer]) -> Aspect:
    pairs = zip(drawn, answers, strict=True)
    returned = [(given, answer.aspects) for given, answer in pairs if answer.error is None]
    if not returned:
        _refuse(f"the reference raises {type(answers[0].error).__name__} on every input.")
    if any(aspects["result"] is not None for _, aspects in returned):
        return "result"
    if any(repr(a["arguments"]) != repr(g[0] if len(g) == 1 else g) for g, a in returned):
        return "arguments"
    if any(aspects["prints"] for _, aspects in returned):
        return "prints"
    if len(returned) == len(drawn):
        _refuse("the reference returns nothing, changes nothing and prints nothing.")
    return "result"


def _size(arguments: Arguments) -> int:
    return len(repr(arguments))


def _refuse(problem: str) -> NoReturn:
    raise AssertionError(problem)
