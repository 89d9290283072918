"""pytest, started once in the warden and taken over by each worker at the point of collection."""

import contextlib
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import numpy.random
import numpy.testing  # noqa: F401  (many suites use these, and each fork would import them anew)
import pytest
from _pytest.runner import pytest_sessionfinish, runtestprotocol

from .bridge import Bridge
from .feedback import Feedback
from .frames import Channel
from .messages import Collected, Evidence, Finished, Job, Loaded
from .seeding import seed_everything
from .text import clean, named
from .worker import SuiteRunner

_UNUSED_PLUGINS = """
    cacheprovider stepwise faulthandler junitxml doctest pastebin debugging
    unraisableexception threadexception setuponly setupplan
""".split()

_REHEARSAL = """
import numpy as np, pytest
@pytest.fixture
def matrix(): return np.eye(2)
@pytest.mark.parametrize("scale", range(8))
def test_it(matrix, scale):
    np.testing.assert_allclose(np.linalg.inv(matrix) * scale, scale * matrix)
    assert np.array2string(matrix) and scale == pytest.approx(scale)
"""


def inside_pytest(serve: Callable[[SuiteRunner], NoReturn]) -> None:
    class TakeOver:
        def pytest_collection(self, session: pytest.Session) -> None:
            # The unittest plugin reads the debugger's options.
            vars(session.config.option).update(trace=False, usepdb=False)
            _rehearse(session)
            serve(partial(_run_suite, session))

    scratch = os.getcwd()
    options = ["-qs", "-c", os.devnull, "--rootdir", scratch, "--confcutdir", scratch]
    options += [f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS]
    pytest.main([*options, "--basetemp", f"{scratch}/pytest"], plugins=[TakeOver()])


def _rehearse(session: pytest.Session) -> None:
    """What pytest and NumPy set up at their first use is then there in every fork."""
    with tempfile.TemporaryDirectory(dir=".") as folder:
        file = Path(folder, "test_rehearsal_.py").absolute()
        file.write_text(_REHEARSAL)
        for item in session.perform_collect([str(file)]):
            runtestprotocol(item, log=False)
    del sys.modules[file.stem]
    sys.path.remove(str(file.parent))


def _run_suite(
    session: pytest.Session,
    job: Job,
    folder: Path,
    channel: Channel,
    bridge: Bridge,
    feedback: Feedback,
) -> None:
    suite = job.suite
    assert suite is not None
    try:
        for module in suite.load_first:
            bridge.request("load", module, "", (), {})
    except Exception as error:
        bridge.finish(Finished(False, str(error), _remote_traceback(error)))
    channel.send(Loaded())

    if not suite.explain_asserts:
        rewriter: Any = session.config.pluginmanager.rewrite_hook
        sys.meta_path.remove(rewriter)
    session.config.pluginmanager.register(recorder := _Recorder(feedback))
    for message in _run_tests(session, job, folder, bridge, recorder):
        channel.send(message)
    if job.stays:
        # A run that stopped early has left its fixtures standing.
        with contextlib.suppress(Exception):
            pytest_sessionfinish(session)
        session.config.pluginmanager.unregister(recorder)


def _run_tests(
    session: pytest.Session, job: Job, folder: Path, bridge: Bridge, recorder: "_Recorder"
) -> Iterator[Collected | Finished]:
    suite = job.suite
    assert suite is not None
    try:
        items = session.perform_collect([str(folder / target) for target in suite.targets])
    except Exception as error:
        recorder.fail(error, at_import=True)
    if recorder.failure:
        yield recorder.take()
        return

    tests: dict[str, list[pytest.Item]] = {}
    for item in items:
        tests.setdefault(clean(item.nodeid.partition("::")[2].partition("[")[0]), []).append(item)
    if suite.known is not None and (unknown := tests.keys() - suite.known):
        problem = f"{min(unknown)} would not count, since it is not written out in the catalog."
        yield Finished(False, problem)
        return
    chosen = tests if suite.select is None else suite.select
    cases = [(name, item) for name in chosen for item in tests.get(name, ())]
    listed = [(name, clean(item.name, 200)) for name, item in cases]
    probes = [name for name in chosen if name in suite.probes]
    yield Collected((*listed, *zip(probes, probes, strict=True)))

    following = [*(item for _, item in cases[1:]), None]
    steps: list[tuple[str, Callable[[], object]]] = [
        (name, partial(item.ihook.pytest_runtest_protocol, item=item, nextitem=next_item))
        for (name, item), next_item in zip(cases, following, strict=False)
    ]
    steps += [(name, partial(recorder.evaluate, suite.probes[name], items[0])) for name in probes]
    for name, step in steps:
        bridge.begin_test(suite.copy_back is None or name in suite.copy_back)
        seed_everything(job.seed)
        step()
        yield (finished := recorder.take())
        if suite.stop_at_first_failure and not finished.passed:
            return


class _Recorder:
    """Keeps the first failure of a case, in place of pytest's slow and revealing tracebacks."""

    def __init__(self, feedback: Feedback) -> None:
        self._feedback = feedback
        self._body_passed = False
        self.failure: Finished | None = None

    def take(self) -> Finished:
        printed, notes = self._feedback.take()
        result = self.failure or Finished(self._body_passed)
        self.failure, self._body_passed = None, False
        return msgspec.structs.replace(result, printed=printed, notes=notes)

    def fail(self, error: BaseException, at_import: bool = False) -> None:
        message = self._feedback.explain(error, at_import)
        if isinstance(error, pytest.skip.Exception):
            message = f"The test was skipped, which is not a pass: {message}"
        elif not at_import and not isinstance(error, AssertionError | pytest.fail.Exception):
            message = named(error, message)
        evidence = msgspec.convert(getattr(error, "evidence", None), Evidence | None)
        traceback = self._feedback.traceback(error) or _remote_traceback(error)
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
            self._feedback.notes.add(str(warning_message.message))


def _remote_traceback(error: BaseException) -> str:
    return next(filter(None, (vars(e).get("remote_traceback") for e in _causes(error))), "")


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
