"""The steps of one function's comparison. Each is a test to the host, and so has its own clock."""

import contextlib
import copy
import importlib
import inspect
import io
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NoReturn

from ..bridge.values.records import REMOTE
from ..importer import Importer
from ..tracebacks import Raised, with_class_name
from .drawing import Arguments, Inputs
from .likeness import NotDataError, as_data, is_like
from .offer import Source

Aspect = Literal["result", "arguments", "prints"]
"""What is compared. Only a function that never returns anything is judged by the last two."""

_VERBS: dict[Aspect, str] = {"result": "", "arguments": "leaves ", "prints": "prints "}
_NOT_ALONE = "This call goes wrong only after earlier calls, or only now and then."


@dataclass(frozen=True)
class Answer:
    aspects: dict[Aspect, Any]
    error: Exception | None = None

    @property
    def raised(self) -> type:
        """Nobody can be asked to raise a private class."""
        return next(kind for kind in type(self.error).__mro__ if kind.__name__[0] != "_")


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
            if not self._agrees(actual := self._ask(arguments), expected):
                self._first = self._smallest = _Difference(arguments, actual, expected)
                raise self._described(self._first)

    def shrink(self) -> None:
        """Look for a smaller input on which the two differ."""
        if self._first is None:
            return
        end, found = time.monotonic() + self.seconds_to_shrink, [self._first]

        def differs(arguments: Arguments) -> bool:
            if time.monotonic() > end:
                raise _EnoughError
            expected = self._checked(arguments, _answer(self._reference, arguments))
            if self._agrees(actual := self._ask(arguments), expected):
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
            actual = self._ask(found.arguments)
            if not self._agrees(actual, found.expected):
                self._smallest = replace(found, actual=actual)
                raise self._described(self._smallest)
        raise self._described(self._first, _NOT_ALONE)

    def offer(self) -> None:
        """Fail, with the lines of a test that makes that call as the evidence."""
        if self._first is not None:
            lines = [*self._test_lines(source := Source(self.tolerance))]
            imports = sorted(source.imports, key=lambda line: (line.startswith("from"), line))
            raise _failure("", code="\n".join([*imports, *lines]))

    def _test_lines(self, source: Source) -> Iterator[str]:
        arguments, expected = [*map(source.text, self._smallest.arguments)], self._smallest.expected
        call, value = f"{self.function}({', '.join(arguments)})", expected.aspects[self._aspect]
        source.imports.add(f"from {self.module} import {self.function}")
        if expected.error is not None:
            source.imports.add("import pytest")
            if (kind := expected.raised).__module__ != "builtins":
                source.imports.add(f"from {kind.__module__} import {kind.__name__}")
            yield f"with pytest.raises({kind.__name__}):\n    {call}"
        elif self._aspect == "prints":
            source.imports |= {"import contextlib", "import io"}
            yield f"with contextlib.redirect_stdout(io.StringIO()) as printed:\n    {call}"
            yield from source.assertions("printed.getvalue()", value)
        elif self._aspect == "arguments":
            yield f"given = {', '.join(arguments)}"
            yield f"{self.function}({'*' * (len(arguments) > 1)}given)"
            yield from source.assertions("given", value)
        elif len(lines := [*source.assertions(call, value)]) == 1:
            yield from lines
        else:
            yield f"result = {call}"
            yield from source.assertions("result", value)

    def _import_solution(self) -> None:
        """It is imported anew each time but the first."""
        importer = next(each for each in sys.meta_path if isinstance(each, Importer))
        self._solution = getattr(importer.stand_in(self.module), self.function)

    def _ask(self, arguments: Arguments) -> Answer:
        """Prints that are read have to cross, which has a limit."""
        return _answer(self._solution, arguments, reads_prints=self._aspect == "prints")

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
            return actual.error is not None and self._is_a(actual.error, expected.raised)
        ours, theirs = expected.aspects[self._aspect], actual.aspects[self._aspect]
        return actual.error is None and is_like(theirs, ours, self.tolerance)

    def _is_a(self, error: Exception, kind: type) -> bool:
        """A solution has its own class for each that the reference defines."""
        is_graded = kind.__module__ in self.graded
        bases = type(error).__mro__
        return any(b is kind or (is_graded and b.__name__ == kind.__name__) for b in bases)

    def _described(self, found: _Difference, message: str = "") -> Exception:
        """The call itself is known to the bridge, as the last that the test made."""
        error, expected = found.actual.error, self._text(found.expected)
        if error is not None:
            if type(raised := vars(error).get(REMOTE)) is not Raised:
                return error
            failure = _failure(message or with_class_name(error, raised.message), expected=expected)
            failure.__cause__ = error
            return failure
        if found.expected.error is not None:
            problem = f"It should raise {found.expected.raised.__name__}, and raises nothing."
            return _failure(message or problem, expected=expected, slip="no_error")
        if message or self._aspect != "result":
            what = "it prints" if self._aspect == "prints" else "becomes of its arguments"
            problem = f"What {what} differs from the course's solution."
            return _failure(message or problem, expected=expected, actual=self._text(found.actual))
        failure = AssertionError("Its result differs from that of the course's solution.")
        vars(failure)["compared"] = found.actual.aspects["result"], found.expected.aspects["result"]
        return failure

    def _text(self, answer: Answer) -> str:
        if answer.error is not None:
            return f"raises {answer.raised.__name__}"
        try:
            value = as_data(answer.aspects[self._aspect])
        except (NotDataError, RecursionError):
            return ""
        return _VERBS[self._aspect] + Source(self.tolerance).text(value)


def _failure(message: str, **evidence: str) -> AssertionError:
    failure = AssertionError(message)
    vars(failure)["evidence"] = evidence
    return failure


def _answer(
    function: Callable[..., Any], arguments: Arguments, reads_prints: bool = True
) -> Answer:
    own, result, raised = copy.deepcopy(arguments), None, None
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed if reads_prints else sys.stdout):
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
        _refuse(f"the reference raises {answers[0].raised.__name__} on every input.")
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
