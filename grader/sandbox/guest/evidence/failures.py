"""Adds evidence to the failures of a catalog that grades a solution across the bridge."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from traceback import walk_stack
from types import FrameType

import pytest
from msgspec.structs import asdict, replace

from ...protocol.messages import Evidence, Suite
from ..bridge.permits import Permits
from ..bridge.stand_ins import Missing
from ..bridge.values.records import REMOTE
from ..causes import LIKE_IT
from .catalog import Catalog
from .explaining import Explainer, Explanation, Frames
from .steps import CallLog, Step

# Explaining is on the test's clock, so it is done for only so many cases of one test.
_CASES_EXPLAINED = 10
_ADDRESS = re.compile(r" at 0x[0-9a-f]{4,}")
_FOR_AUTHORS = re.compile(
    r"\n *(Use -v to get more diff|\.\.\.Full output truncated.*|\+ +(where|and) +<[^=\n]*> = .*)"
    r"|,? use '?-vv?'? to show"
)
_FUNCTION = re.compile(r"<(?:built-in )?(?:function|method|ufunc) '?([\w.<>]+)'?[^<>\n]*>")


def for_students(text: str) -> str:
    """Without addresses, and without advice on running a test that they do not have."""
    return _FUNCTION.sub(r"\1", _FOR_AUTHORS.sub("", _ADDRESS.sub("", text)))


class Failures:
    """Also a pytest plugin."""

    def __init__(self, log: CallLog, suite: Suite, folder: str, permits: Permits) -> None:
        self._log = log
        self._permits = permits
        self._catalog = Catalog(suite.files, folder)
        self._fixtures: dict[tuple[object, str], list[Step]] = {}
        self._test = ""
        self._explained: Counter[str] = Counter()

    def explain(
        self, error: BaseException, theirs: BaseException | None, own: Evidence
    ) -> Explanation:
        """`theirs` is the solution's exception behind it. The catalog's `own` goes first."""
        raised = "" if theirs is None else type(theirs).__name__
        if own.code:
            last = self._log.last
            function = self._log.function(last) if last else ""
            return Explanation(replace(own, function=function, raised=raised))
        self._explained[self._test] += 1
        if self._explained[self._test] > _CASES_EXPLAINED and self._test:
            return Explanation(replace(own, raised=raised))
        frames = list(_frames_of(error))

        def explained(explainer: Explainer) -> Explanation:
            if theirs is not None:
                return explainer.unanswered(raised, vars(theirs)[REMOTE].cause)
            if frames[-1][0].f_code is Missing.__call__.__code__:
                return explainer.missing("misspelt" if LIKE_IT in str(error) else "missing")
            return explainer.failed(error)

        found = self._safely(frames, explained)
        given = {name: value for name, value in asdict(own).items() if value}
        return Explanation(replace(found.evidence, **given)) if given else found

    def waiting_call(self) -> Evidence:
        frames = [(frame, frame.f_lasti) for frame, _ in walk_stack(sys._getframe())][::-1]
        return self._safely(frames, Explainer.unanswered).evidence

    def _safely(self, frames: Frames, work: Callable[[Explainer], Explanation]) -> Explanation:
        """A test that cannot be explained has failed all the same, with its own message."""
        with self._log.paused(), self._permits.judging_nothing():
            try:
                return work(Explainer(self._log, self._catalog, frames))
            except Exception:
                return Explanation()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Function) -> None:
        """A test is shown only the fixtures that it uses, since others may be a hidden test's."""
        self._test = item.nodeid.partition("[")[0]
        scopes, names = item.listchain(), getattr(item, "fixturenames", ())
        for (scope, name), steps in self._fixtures.items():
            if scope in scopes and name in names:
                self._log.steps += steps

    def pytest_runtest_teardown(self) -> None:
        """Witnesses come after the last test, and are no cases of it."""
        self._test = ""

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object], request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        if fixturedef.scope == "function":
            return (yield)
        with self._log.lasting() as self._fixtures[request.node, fixturedef.argname]:
            return (yield)


def _frames_of(error: BaseException) -> Iterator[tuple[FrameType, int]]:
    traceback = error.__traceback__
    while traceback:
        yield traceback.tb_frame, traceback.tb_lasti
        traceback = traceback.tb_next
