"""From a failed test to its evidence, and to a message that a student can use."""

import ast
import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from types import FrameType

from msgspec.structs import replace as changed

from ...protocol.messages import INCOMPLETE, Evidence, Slip
from ..causes import LIKE_IT
from . import drawings, slips
from .catalog import UNKNOWN, Catalog, Scene
from .checks import CLOSE, EQUAL, OF_A_TYPE, Check, Side, authors_words, check_in, error_expected
from .origins import Origins
from .results import Results
from .script import NotForStudentsError, Script
from .steps import CallLog, Step

Frames = Sequence[tuple[FrameType, int]]
"""Each with its instruction, the outermost first."""

_IN_A_SENTENCE = 70
_NOT_RAISED = re.compile(r"DID NOT RAISE|not raised( by \S+)?( : |$)")
# The test uses these to look at a result, so they are seldom what it is about.
_LOOKING = {f"__{word}__" for word in "eq ne bool hash iter next".split()}


@dataclass(frozen=True)
class Explanation:
    evidence: Evidence = Evidence()  # noqa: RUF009
    message: str = ""
    """In place of the exception's own."""
    is_a_guess: bool = False
    """The evidence is of the last call, and the test may have failed over another."""

    def said_for(self, message: str) -> str:
        last = "\nThe call that is shown is the last one before the test failed."
        return (self.message or message) + (last if self.is_a_guess else "")


class Explainer:
    """Explains one failure."""

    def __init__(self, log: CallLog, catalog: Catalog, frames: Frames) -> None:
        self._catalog = catalog
        self._origins = Origins(log, catalog)
        self._last = log.last
        ours = [at for at, (frame, _) in enumerate(frames) if catalog.has(frame.f_code)]
        self._scene = Scene(catalog, *frames[ours[-1]]) if ours else None
        self._beneath = [frame for frame, _ in frames[ours[-1] + 1 :]] if ours else []
        self._results = Results(self._origins, self._scene)

    def unanswered(self, raised: str = "", cause: str = "") -> Explanation:
        """The solution raised an exception of this class or, without one, never came back."""
        steps = (each for each in reversed(self._origins.steps) if each.result is None)
        if (step := next((each for each in steps if each.raised == raised), None)) is None:
            return Explanation()
        slip: Slip = "misspelt" if LIKE_IT in cause else ""
        is_absent = step.action == "get" and step.raised == "AttributeError"
        if is_absent and (of_the_call := self.missing(slip or "missing")).evidence.code:
            return of_the_call
        return Explanation(changed(self._with_expected(step), raised=step.raised, slip=slip))

    def _with_expected(self, step: Step) -> Evidence:
        """For a step that kept the test from its check. `list(f())` is shown whole."""
        evidence, node = self._ending_in(step), self._origins.node(step)
        for each in takewhile(lambda n: isinstance(n, ast.expr), self._catalog.around(node)):
            assert isinstance(each, ast.expr)
            if not (expected := self._results.expected_of(each)):
                continue
            is_the_step = (
                each is node
                and self._scene
                and self._origins.is_written_at(step, each, self._scene)
            )
            if is_the_step or expected.startswith("raises "):
                return changed(evidence, expected=expected)
            with contextlib.suppress(NotForStudentsError):
                return changed(evidence, code=self._ending_in(each).code, expected=expected)
        return evidence

    def missing(self, slip: Slip) -> Explanation:
        """The test calls a function that the solution does not have."""
        node = self._scene.node if self._scene else None
        around = list(self._catalog.around(node))[:2]
        call = next((each for each in around if isinstance(each, ast.Call)), None)
        try:
            evidence = self._ending_in(call) if call and node in (call, call.func) else None
        except NotForStudentsError:
            evidence = None
        if not (call and evidence):
            return Explanation()
        function = evidence.function if node is call.func else ast.unparse(call.func)
        expected = self._results.expected_of(call)
        return Explanation(changed(evidence, function=function, slip=slip, expected=expected))

    def failed(self, error: BaseException) -> Explanation:
        """The solution answered, and the test did not like the answer."""
        scene, last, is_a_check = self._scene, self._last, isinstance(error, AssertionError)
        if last and type(pair := vars(error).get("compared")) is tuple:
            sides = Side(None, pair[0]), Side(None, pair[1])
            return self._compared(self._ending_in(last), *sides, last)
        kind = error_expected(self._catalog, scene) if scene else ""
        if last and kind and _NOT_RAISED.search(str(error)):
            return self._not_raised(last, kind)
        if scene and is_a_check:
            scene.read_temporaries()
            if (check := check_in(scene, self._beneath)) and (found := self._checked(scene, check)):
                words = authors_words(scene, error, self._beneath)
                return replace(found, message=f"{words}\n{found.message}".strip())
        if last is None:
            return Explanation()
        evidence = changed(self._ending_in(last), actual=self._results.of(last), raised=last.raised)
        if not is_a_check:
            evidence = changed(
                evidence, expected=self._results.expected_of(self._origins.node(last))
            )
        if "None" in str(error):
            evidence = changed(evidence, slip=slips.of_a_none(last, UNKNOWN))
        calls = sum(step.action == "call" and not step.is_lasting for step in self._origins.steps)
        return Explanation(evidence, is_a_guess=calls > len(evidence.calls) and not evidence.slip)

    def _not_raised(self, step: Step, kind: str) -> Explanation:
        evidence = changed(self._ending_in(step), actual=self._results.of(step), slip="no_error")
        message = f"{_subject(evidence)} should raise {kind}, and raises nothing."
        return Explanation(changed(evidence, expected=f"raises {kind}"), message)

    def _checked(self, scene: Scene, check: Check) -> Explanation | None:
        """None if it cannot be told which side is the student's."""
        origins, last = self._origins, self._last
        ways = [(own.node, own, other) for own, other in (check, check[::-1]) if own.node]
        ways = [way for way in ways if way[1].wanted]
        node, own, other = max(ways, key=lambda way: origins.closeness(scene, way[0]))
        if origins.closeness(scene, node):
            try:
                evidence = self._ending_in(node)
            except NotForStudentsError:
                return None
            step = origins.step_behind(scene, node)
            is_known = step or own.value is not UNKNOWN
            return self._compared(evidence, own, other, step) if is_known else None
        for node, own, other in ways:
            varies = any(isinstance(each, ast.Name) for each in ast.walk(node))
            if own.value is UNKNOWN or not varies or last is None:
                continue
            if step := origins.giving(own.value):
                return self._compared(self._ending_in(step), own, other, step)
            if slips.is_printed(own.value, last):
                evidence = self._compared(self._ending_in(last), own, other, None).evidence
                return Explanation(changed(evidence, alone=""), _sentence(evidence, "prints"))
        return None

    def _compared(self, found: Evidence, own: Side, other: Side, step: Step | None) -> Explanation:
        """`step` is the one whose result `own` is, if it is not worked out from that."""
        show, more = self._results.shown, ""
        evidence = changed(
            found,
            actual=self._results.of(step) if step and own.value is UNKNOWN else show(own.value),
            expected=self._results.wanted(own, other),
            slip=self._slip(own, other, step),
        )
        if own.wanted in (EQUAL, CLOSE):
            evidence = drawings.added_to(evidence, own.value, other.value, show)
            more = drawings.where_they_differ(own.value, other.value, show)
        if evidence.slip == "changes":
            message = f"The call changes its argument {_subject(evidence)}."
            return Explanation(changed(evidence, alone=""), message)
        message = _sentence(evidence, "gives" if _subject(evidence).endswith(")") or step else "is")
        return Explanation(evidence, message if evidence.actual in message else f"{message} {more}")

    def _slip(self, own: Side, other: Side, step: Step | None) -> Slip:
        expected = other.value if own.wanted in (EQUAL, CLOSE) else UNKNOWN
        if step and (slip := slips.of_a_none(step, expected)):
            return slip
        if own.wanted == OF_A_TYPE or (step and slips.is_of_another_type(own.value, expected)):
            return "type"
        if self._scene and isinstance(own.node, ast.Name) and expected is not UNKNOWN:
            thing = self._origins.behind(self._scene, own.node)
            before = thing.first.text if thing and thing.changed_by else None
            return "changes" if before == self._origins.log.value(expected).text else ""
        return ""

    def _ending_in(self, last: Step | ast.expr) -> Evidence:
        script = Script(self._origins, self._scene)
        code = alone = script.ending_in(last)
        steps = script.steps
        if steps and (earlier := self._origins.earlier_calls_that_matter(steps[-1])):
            code = (script := Script(self._origins, self._scene)).ending_in(last, earlier)
        used = [step for step in script.steps if step.name not in _LOOKING or step is last]
        used = [each for step in used or steps for each in (*self._origins.feeding(step), step)]
        names = list(filter(None, map(self._origins.function, used)))
        return Evidence(
            code=code,
            function=names[-1] if names else "",
            calls=tuple(dict.fromkeys(names)),
            alone="" if alone.startswith(INCOMPLETE) else alone,
        )


def _subject(evidence: Evidence) -> str:
    line = evidence.code.rpartition("\n")[2]
    return line if len(line) <= _IN_A_SENTENCE else f"{evidence.function}(...)"


def _sentence(evidence: Evidence, verb: str) -> str:
    actual, expected = evidence.actual, evidence.expected
    if len(actual) > _IN_A_SENTENCE or len(expected) > _IN_A_SENTENCE or not expected:
        return f"{_subject(evidence)} {verb} something other than the test expects."
    return f"{_subject(evidence)} {verb} {actual}, and the test expects {expected}."
