"""A pytest plugin that turns each test case into one `Finished` message."""

import warnings
from collections.abc import Generator
from traceback import walk_tb
from typing import Any, TypeVar

import msgspec
import pytest
from _pytest.runner import runtestprotocol

from ...text import clean
from ..protocol.messages import Evidence, Finished, Traceback
from . import packages
from .bridge.permits import Permits
from .bridge.refusals import DeniedError, NotPermittedError
from .bridge.values.records import REMOTE
from .captured_output import CapturedOutput
from .catalog_libraries import hidden_error, take_share
from .evidence.failures import Failures, for_students
from .scratch import Folders
from .tracebacks import Raised, Tracebacks, with_class_name

T = TypeVar("T")


class Recorder:
    """Keeps the first failure of a case, in place of pytest's slow and revealing tracebacks."""

    def __init__(
        self,
        output: CapturedOutput,
        tracebacks: Tracebacks,
        permits: Permits,
        folders: Folders,
        failures: Failures | None,
    ) -> None:
        self._failures = failures
        self._hides_errors = False
        self._output = output
        self._tracebacks = tracebacks
        self._permits = permits
        self._folders = folders
        self._body_passed = False
        self._skipped: str | None = None
        self._first_line = 0
        self.failure: Finished | None = None

    def take(self) -> Finished:
        permits = self._permits
        result = self.failure or Finished(self._body_passed, line=self._first_line)
        if self._skipped is not None and not self.failure:
            result = Finished(True, clean(self._skipped), skipped=True, line=self._first_line)
        elif permits.refusal and result.passed:
            result = Finished(False, clean(permits.refusal), line=self._first_line)
        printed, notes = self._output.take()
        result = msgspec.structs.replace(
            result,
            printed=printed,
            notes=notes,
            used=tuple(sorted(map(clean, permits.used))),
            unpermitted=permits.unpermitted,
            changed=permits.changed,
        )
        self.failure, self._body_passed, self._skipped = None, False, None
        permits.used, permits.refusal = set(), ""
        permits.unpermitted = permits.changed = False
        return result

    def fail(self, error: BaseException, at_import: bool = False) -> None:
        if self.failure:
            return
        try:
            self.failure = self._described(error, at_import)
        except (Exception, SystemExit):
            # A student's exception is looked at here, and must not be able to end the run.
            self.failure = Finished(False, "The test raised what cannot be described.")

    def waiting_call(self) -> Finished:
        found = self._failures.waiting_call() if self._failures and not self._hides_errors else None
        return Finished(False, evidence=_cleaned_as(Evidence, found))

    def _described(self, error: BaseException, at_import: bool) -> Finished:
        causes = [error]
        while (cause := causes[-1].__cause__) is not None and len(causes) < 20:
            causes.append(cause)
        theirs = next(filter(_as_raised, causes), None)
        remote = None if theirs is None else _as_raised(theirs)
        evidence = None
        if refusal := next((each for each in causes if type(each) is NotPermittedError), None):
            message = clean(str(refusal))
        elif remote and _as_raised(error):
            is_explained = remote.at_import or isinstance(error, AssertionError | DeniedError)
            message = remote.message if is_explained else with_class_name(error, remote.message)
        else:
            message = self._message(error, at_import)
            if remote and remote.cause not in message:
                message = f"{message} {remote.cause}"
            evidence = _cleaned_as(Evidence, getattr(error, "evidence", None))
        if self._failures and not at_import:
            explained = self._failures.explain(error, theirs, evidence or Evidence())
            evidence = _cleaned_as(Evidence, explained.evidence)
            message = message if refusal else explained.said_for(message)
        if (
            packages.is_installed("hypothesis")
            and type(notes := vars(error).get("__notes__")) is list
        ):
            message = "\n".join(
                [message, *(n for n in notes[:50] if type(n) is str)]
            )  # Its example.
        traceback = self._tracebacks.traceback(error) or (remote.traceback if remote else None)
        line = self._folders.line_in_suite(reversed(list(walk_tb(error.__traceback__))))
        traceback, message = _cleaned_as(Traceback, traceback), for_students(clean(message))
        return Finished(False, message, traceback, evidence, line=line or self._first_line)

    def evaluate(self, expression: str, beside: Any) -> None:
        self._permits.in_a_fixture = False
        try:
            eval(expression, vars(beside.module))
            self._body_passed = True
        except (Exception, SystemExit, pytest.fail.Exception, pytest.skip.Exception) as error:
            self.fail(error)

    def _message(self, error: BaseException, at_import: bool) -> str:
        message = self._tracebacks.message(error, at_import)
        if isinstance(error, pytest.skip.Exception):
            return f"The test was skipped, which is not a pass: {message}"
        if at_import or isinstance(error, AssertionError | pytest.fail.Exception):
            return message
        return with_class_name(error, message)

    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        code = getattr(getattr(item, "function", None), "__code__", None)
        self._first_line = code.co_firstlineno if code else 0
        self._hides_errors = bool(hidden_error(item))
        try:
            # Nobody reads pytest's own log, which takes longer than most tests.
            runtestprotocol(item, log=False, nextitem=nextitem)
        except KeyboardInterrupt as error:
            self.fail(error)
        share = take_share(item)
        if share is not None and share < 1 and not self.failure:
            message = f"It earns {share:.0%} of its points."
            self.failure = Finished(False, message, line=self._first_line)
        if self.failure and (message := hidden_error(item) or ""):
            self.failure = Finished(False, clean(str(message)), line=self.failure.line)
        if self.failure and share and not self._permits.refusal:
            self.failure = msgspec.structs.replace(self.failure, share=share)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, object, object]:
        self._permits.in_a_fixture = False
        try:
            return (yield)
        finally:
            self._permits.in_a_fixture = True

    @pytest.hookimpl(wrapper=True)
    def pytest_assertrepr_compare(self) -> Generator[None, object, object]:
        with self._permits.judging_nothing():
            return (yield)

    # Not `tryfirst`: pytest's unittest plugin must first put a TestCase's failure into `call`.
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        assert call.when != "collect"
        location = (item.nodeid, None, item.name)
        if not call.excinfo:
            return pytest.TestReport(item.nodeid, location, {}, "passed", None, call.when)
        if isinstance(error := call.excinfo.value, pytest.skip.Exception):
            reason = ("", 0, error.msg or "")
            return pytest.TestReport(item.nodeid, location, {}, "skipped", reason, call.when)
        return pytest.TestReport(item.nodeid, location, {}, "failed", "", call.when)

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_runtest_makereport")
    def pytest_read_the_report(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Runs last, when pytest has applied `xfail`. A subtest has a report of its own."""
        report = yield
        error = call.excinfo.value if call.excinfo else None
        if report.failed:
            self.fail(error or AssertionError(report.longrepr))
        elif not (report.skipped or hasattr(report, "wasxfail")):
            if call.when == "call":
                self._body_passed, self._skipped = True, None
        elif self._permits.allows_skip(item.name):
            self._skipped = getattr(report, "wasxfail", None) or getattr(error, "msg", "") or ""
        elif error:
            self.fail(error)
        else:
            self._body_passed = True
        return report

    def pytest_exception_interact(self, call: pytest.CallInfo[object]) -> None:
        if call.when == "collect" and call.excinfo:
            error = call.excinfo.value
            self.fail(error if _as_raised(error) else error.__cause__ or error, at_import=True)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped and isinstance(report.longrepr, tuple):
            self.failure = self.failure or Finished(False, clean(report.longrepr[2]))

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        category = warning_message.category
        if not hasattr(type(category), "is_mirror") and getattr(category, "for_student", False):
            self._output.notes.add(str(warning_message.message))


def _as_raised(error: BaseException) -> Raised | None:
    found = vars(error).get(REMOTE)
    return found if type(found) is Raised else None


def _cleaned_as(kind: type[T], value: object) -> T | None:
    plain = msgspec.to_builtins(value) if isinstance(value, kind) else value
    return None if value is None else msgspec.convert(_cleaned(plain), kind)


def _cleaned(value: Any) -> Any:
    """Its texts may be a student's: too long for a message, or with a lone surrogate."""
    if type(value) is dict:
        return {key: _cleaned(each) for key, each in value.items()}
    if type(value) in (list, tuple):
        return [_cleaned(each) for each in value[:100]]
    return clean(value) if isinstance(value, str) else value
