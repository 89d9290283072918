"""pytest, started once in the warden and taken over by each runner at the point of collection."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy.random
import numpy.testing  # noqa: F401  (many suites use these, and each fork would import them anew)
import pytest
from _pytest.runner import pytest_sessionfinish, runtestprotocol

from ...text import clean
from ..protocol.messages import Collected, Finished, Loaded, Task
from .bridge.calls import Bridge
from .bridge.exceptions import remote_traceback
from .captured_output import CapturedOutput
from .channel import Channel
from .recorder import Recorder
from .runner import RunSuite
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
            _warm_up(session)
            serve(partial(_run_suite, session))

    scratch = os.getcwd()
    options = ["-qs", "-c", os.devnull, "--rootdir", scratch, "--confcutdir", scratch]
    options += [f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS]
    pytest.main([*options, "--basetemp", f"{scratch}/pytest"], plugins=[TakeOver()])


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
    folder: str,
    channel: Channel,
    bridge: Bridge,
    output: CapturedOutput,
    tracebacks: Tracebacks,
) -> None:
    suite = task.suite
    assert suite is not None
    try:
        for module in suite.load_first:
            bridge.request("load", module, "", (), {})
    except Exception as error:
        bridge.finish(Finished(False, str(error), remote_traceback(error)))
    channel.send(Loaded())

    if not suite.explain_asserts:
        rewriter: Any = session.config.pluginmanager.rewrite_hook
        sys.meta_path.remove(rewriter)
    session.config.pluginmanager.register(recorder := Recorder(output, tracebacks))
    for message in _run_tests(session, task, folder, bridge, recorder):
        channel.send(message)
    if task.keeps_runner:
        # A run that stopped early has left its fixtures standing.
        with contextlib.suppress(Exception):
            pytest_sessionfinish(session)
        session.config.pluginmanager.unregister(recorder)


def _run_tests(
    session: pytest.Session, task: Task, folder: str, bridge: Bridge, recorder: Recorder
) -> Iterator[Collected | Finished]:
    suite = task.suite
    assert suite is not None
    try:
        items = session.perform_collect([folder + target for target in suite.targets])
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
    expressions = [name for name in chosen if name in suite.expressions]
    yield Collected((*listed, *zip(expressions, expressions, strict=True)))

    following = [*(item for _, item in cases[1:]), None]
    steps: list[tuple[str, Callable[[], object]]] = [
        (name, partial(item.ihook.pytest_runtest_protocol, item=item, nextitem=next_item))
        for (name, item), next_item in zip(cases, following, strict=False)
    ]
    steps += [
        (name, partial(recorder.evaluate, suite.expressions[name], items[0]))
        for name in expressions
    ]
    for name, step in steps:
        bridge.begin_test(suite.copy_back is None or name in suite.copy_back)
        seed_everything(task.seed)
        step()
        yield (finished := recorder.take())
        if suite.stop_at_first_failure and not finished.passed:
            return
