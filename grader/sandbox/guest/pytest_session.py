"""pytest, started once in the warden and taken over by each runner at the point of collection."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import numpy.random
import numpy.testing  # noqa: F401  (many suites use these, and each fork would import them anew)
import pytest
from _pytest.runner import runtestprotocol

from ...text import clean
from ..protocol.messages import Collected, Finished, Loaded, Marks, Suite, Task
from . import packages
from .bridge.calls import Bridge
from .bridge.objects.lending import is_mirror
from .bridge.refusals import NotPermittedError
from .bytecode import bytecode_of
from .captured_output import CapturedOutput
from .catalog_libraries import Timeouts, marks_of, tame_hypothesis
from .channel import Channel
from .evidence.failures import Failures
from .reach import Reach
from .recorder import Recorder
from .runner import RunSuite
from .scratch import WORK, Folders
from .seeding import seed_everything
from .tracebacks import Tracebacks

_UNUSED_PLUGINS = """
    cacheprovider stepwise faulthandler junitxml doctest pastebin debugging
    unraisableexception threadexception setuponly setupplan
""".split()

_WARM_UP_SUITE = """
import numpy as np, pytest
@pytest.fixture
def matrix(): return np.eye(2)
@pytest.mark.parametrize("scale", range(8))
def test_it(matrix, scale):
    np.testing.assert_allclose(np.linalg.inv(matrix) * scale, scale * matrix)
    assert np.array2string(matrix) and scale == pytest.approx(scale)
"""


def inside_pytest(serve: Callable[[RunSuite], NoReturn]) -> None:
    class TakeOver:
        def pytest_collection(self, session: pytest.Session) -> None:
            # The unittest plugin reads the debugger's options.
            vars(session.config.option).update(trace=False, usepdb=False)
            # This only warns, and asks each of the other side's objects what it wraps.
            vars(session._fixturemanager)["_check_for_wrapped_fixture"] = lambda name, obj: None
            _warm_up(session)
            serve(partial(_run_suite, session))

        @pytest.hookimpl(tryfirst=True)
        def pytest_pycollect_makeitem(
            self, collector: pytest.Module | pytest.Class, name: str, obj: object
        ) -> list[pytest.Item] | None:
            """Or pytest would ask each of the other side's objects whether it is a test."""
            return [] if is_mirror(type(obj)) and not collector.funcnamefilter(name) else None

    scratch = os.getcwd()
    options = ["-qs", "-c", os.devnull, "--rootdir", scratch, "--confcutdir", scratch]
    options += [f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS]
    options += [f"-p{plugin}" for plugin in packages.pytest_plugins()]
    # Each test's `tmp_path` is removed after it, so that later calls need not look through it.
    options += ["--basetemp", f"{scratch}/{WORK}/pytest", "-o", "tmp_path_retention_policy=failed"]
    pytest.main(
        options,
        plugins=[TakeOver(), *([Timeouts()] if packages.is_installed("pytest_timeout") else [])],
    )


def _warm_up(session: pytest.Session) -> None:
    """Run a small suite once, so that no fork pays for pytest's and NumPy's first use."""
    with tempfile.TemporaryDirectory(dir=".") as folder:
        file = Path(folder, "test_warm_up_.py").absolute()
        file.write_text(_WARM_UP_SUITE)
        for item in session.perform_collect([str(file)]):
            runtestprotocol(item, log=False)
    del sys.modules[file.stem]
    sys.path.remove(str(file.parent))


def _run_suite(
    session: pytest.Session,
    task: Task,
    folders: Folders,
    channel: Channel,
    bridge: Bridge,
    output: CapturedOutput,
    tracebacks: Tracebacks,
) -> None:
    suite = task.suite
    assert suite is not None
    if packages.is_installed("hypothesis"):
        tame_hypothesis(task.seed)
    failures = Failures(bridge.log, suite, folders.suite, bridge.permits) if bridge.log else None
    recorder = Recorder(output, tracebacks, bridge.permits, folders, failures)
    bridge.explain_waiting = recorder.waiting_call
    try:
        for module in suite.load_first:
            bridge.request("load", module)
    except BaseException as error:
        recorder.fail(error)
        bridge.finish(recorder.take())
    channel.send(Loaded(bytecode_of(task.sources) if suite.wants_bytecode else {}))

    if not suite.explain_asserts:
        rewriter: Any = session.config.pluginmanager.rewrite_hook
        sys.meta_path.remove(rewriter)
    for plugin in filter(None, (recorder, failures)):
        session.config.pluginmanager.register(plugin)
    for message in _run_tests(session, task, folders, bridge, recorder):
        channel.send(message)


def _run_tests(
    session: pytest.Session, task: Task, folders: Folders, bridge: Bridge, recorder: Recorder
) -> Iterator[Collected | Finished]:
    suite = task.suite
    assert suite is not None
    # pytest would look through each folder from here down, and other suites lie above this one.
    session.config.pluginmanager._confcutdir = Path(folders.suite)
    try:
        items = session.perform_collect([folders.suite + target for target in suite.targets])
    except BaseException as error:
        recorder.fail(error, at_import=True)
    if bridge.permits.refusal:
        recorder.fail(NotPermittedError(bridge.permits.refusal))
    if recorder.failure:
        yield recorder.take()
        return
    if task.trusted and task.remote:
        folders.hide_suites()

    tests: dict[str, list[pytest.Item]] = {}
    for name, item in (named := [(_name(item, suite, folders), item) for item in items]):
        tests.setdefault(name, []).append(item)
    if suite.known is not None and (unknown := tests.keys() - suite.known):
        problem = f"{min(unknown)} is not written out in the catalog, and not yet listed."
        yield Finished(False, f"{problem} Run `grader renew`.")
        return
    marks = {name: each for name in tests if (each := marks_of(tests[name][0])) != Marks()}
    if suite.marks is not None and any(marks.get(n) != suite.marks.get(n) for n in tests):
        yield Finished(False, "The tests' decorators have changed. Run `grader renew`.")
        return
    chosen = tests if suite.select is None else dict.fromkeys(suite.select)
    is_reordered = [n for n in chosen if n in tests] != [n for n in tests if n in chosen]
    if suite.stop_at_first_failure and is_reordered:
        cases = [(name, item) for name in chosen for item in tests.get(name, ())]
    else:
        cases = [(name, item) for name, item in named if name in chosen]
    listed = [(name, clean(item.name, 200)) for name, item in cases]
    expressions = [name for name in chosen if name in suite.expressions]
    yield Collected((*listed, *zip(expressions, expressions, strict=True)), marks)

    following = [*(item for _, item in cases[1:]), None]
    steps: list[tuple[str, Callable[[], object]]] = [
        (name, partial(item.ihook.pytest_runtest_protocol, item=item, nextitem=next_item))
        for (name, item), next_item in zip(cases, following, strict=False)
    ]
    steps += [
        (name, partial(recorder.evaluate, suite.expressions[name], items[0]))
        for name in expressions
    ]
    reach = Reach(suite.traced)
    for name, step in steps:
        seed_everything(task.seed)
        bridge.begin_test(name)
        reach.begin_test()
        step()
        yield (finished := msgspec.structs.replace(recorder.take(), reached=reach.counts()))
        if suite.stop_at_first_failure and not finished.passed:
            return
        if suite.stop_if_unpermitted and finished.unpermitted:
            return


def _name(item: pytest.Item, suite: Suite, folders: Folders) -> str:
    file = str(item.path).removeprefix(folders.suite)
    name = item.nodeid.partition("::")[2].partition("[")[0]
    return clean(name if file == (suite.named_file or suite.targets[0]) else f"{file}::{name}", 200)
