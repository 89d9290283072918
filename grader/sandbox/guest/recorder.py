"""A pytest plugin that turns each test case into one `Finished` message."""

import warnings
from typing import Any

import msgspec
import pytest
from _pytest.runner import runtestprotocol

from ..protocol.messages import Evidence, Finished
from .bridge.exceptions import remote_traceback
from .captured_output import CapturedOutput
from .tracebacks import Tracebacks, with_class_name


class Recorder:
    """Keeps the first failure of a case, in place of pytest's slow and revealing tracebacks."""

    def __init__(self, output: CapturedOutput, tracebacks: Tracebacks) -> None:
        self._output = output
        self._tracebacks = tracebacks
        self._body_passed = False
        self.failure: Finished | None = None

    def take(self) -> Finished:
        printed, notes = self._output.take()
        result = self.failure or Finished(self._body_passed)
        self.failure, self._body_passed = None, False
        return msgspec.structs.replace(result, printed=printed, notes=notes)

    def fail(self, error: BaseException, at_import: bool = False) -> None:
        message = self._tracebacks.message(error, at_import)
        if isinstance(error, pytest.skip.Exception):
            message = f"The test was skipped, which is not a pass: {message}"
        elif not at_import and not isinstance(error, AssertionError | pytest.fail.Exception):
            message = with_class_name(error, message)
        evidence = msgspec.convert(getattr(error, "evidence", None), Evidence | None)
        traceback = self._tracebacks.traceback(error) or remote_traceback(error)
        self.failure = self.failure or Finished(False, message, traceback, evidence)

    def evaluate(self, expression: str, beside: Any) -> None:
        try:
            eval(expression, vars(beside.module))
            self._body_passed = True
        except (Exception, pytest.fail.Exception, pytest.skip.Exception) as error:
            self.fail(error)

    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        # Nobody reads pytest's own log, which takes longer than most tests.
        runtestprotocol(item, log=False, nextitem=nextitem)
        return True

    # Not `tryfirst`: pytest's unittest plugin must first put a TestCase's failure into `call`.
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        if call.excinfo:
            self.fail(call.excinfo.value)
        elif call.when == "call":
            self._body_passed = True
        assert call.when != "collect"
        location = (item.nodeid, None, item.name)
        if call.excinfo:
            return pytest.TestReport(item.nodeid, location, {}, "failed", "", call.when)
        return pytest.TestReport(item.nodeid, location, {}, "passed", None, call.when)

    def pytest_exception_interact(self, call: pytest.CallInfo[object]) -> None:
        if call.when == "collect" and call.excinfo:
            error = call.excinfo.value
            self.fail(error.__cause__ or error, at_import=True)

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        if getattr(warning_message.category, "for_student", False):
            self._output.notes.add(str(warning_message.message))
