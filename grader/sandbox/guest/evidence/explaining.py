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
from .catalog import UNKNOWN, Catalog, Scene, called_name
from .checks import CLOSE, EQUAL, OF_A_TYPE, Check, Side, authors_words, check_in, error_expected
from .origins import RESULT, Origins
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
        if last and kind and _NOT_RAISED.search(str(error)) and self._ends_its_block(last):
            return self._not_raised(last, kind)
        if scene and is_a_check:
            scene.read_temporaries()
            checked_by = called_name(getattr(scene.statement, "value", None))
            self._results.may_ask = isinstance(scene.statement, ast.Assert) or "Equal" in checked_by
            if (check := check_in(scene, self._beneath)) and (found := self._checked(scene, check)):
                words = authors_words(scene, error, self._beneath)
                return replace(found, message=f"{words}\n{found.message}".strip())
        if last is None:
            return Explanation()
        evidence = changed(self._ending_in(last), actual=self._results.of(last), raised=last.raised)
        if not (is_a_check or kind):
            evidence = changed(
                evidence, expected=self._results.expected_of(self._origins.node(last))
            )
        if "None" in str(error):
            evidence = changed(evidence, slip=slips.of_a_none(last, UNKNOWN))
        calls = sum(step.action == "call" and not step.is_lasting for step in self._origins.steps)
        return Explanation(evidence, is_a_guess=calls > len(evidence.calls) and not evidence.slip)

    def _ends_its_block(self, step: Step) -> bool:
        """If more follows under `pytest.raises`, that may be what should have raised."""
        statement = self._catalog.statement(self._origins.node(step))
        if statement is None or (self._scene and statement is self._scene.statement):
            return True
        holder = list(self._catalog.around(statement))[1]
        return not (isinstance(holder, ast.With) and self._catalog.after(statement))

    def _not_raised(self, step: Step, kind: str) -> Explanation:
        evidence = changed(self._ending_in(step), actual=self._results.of(step), slip="no_error")
        message = f"{_subject(evidence)} should raise {kind}, and raises nothing."
        if evidence.actual == f"<a {kind}>":
            message = f"{_subject(evidence)} returns a {kind}. Write raise in place of return."
        return Explanation(changed(evidence, expected=f"raises {kind}"), message)

    def _checked(self, scene: Scene, check: Check) -> Explanation | None:
        """None if it cannot be told which side is the student's."""
        origins, last = self._origins, self._last
        ways = [(own.node, own, other) for own, other in (check, check[::-1]) if own.node]
        ways = [way for way in ways if way[1].wanted]
        made = [way for way in ways if not self._is_given(scene, way[0])] or ways
        node, own, other = max(made, key=lambda way: origins.closeness(scene, way[0]))
        if origins.closeness(scene, node):
            try:
                if made[1:] and all(origins.closeness(scene, way[0]) == RESULT for way in made):
                    return self._with_each_other(*check)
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
                return self._printed(last, own, other)
        return None

    def _is_given(self, scene: Scene, node: ast.expr) -> bool:
        """Whether it only says what is expected, although the solution's class makes it."""
        log, value = self._origins.log, scene.value(node)
        if isinstance(node, ast.Attribute) and log.is_named(log.value(value).ref):
            return True
        thing = self._origins.behind(scene, node) if isinstance(node, ast.Name) else None
        is_untouched = thing and thing.maker and not self._origins.is_used_again(thing)
        maker = self._origins.node(thing.maker) if thing and thing.maker and is_untouched else node
        return isinstance(maker, ast.expr) and self._results.is_written_out(maker)

    def _with_each_other(self, left: Side, right: Side) -> Explanation | None:
        """Either may be the wrong one, so neither is shown as what is expected."""
        if not (left.node and right.node) or left.value is UNKNOWN or right.value is UNKNOWN:
            return None
        evidence = self._ending_in(ast.Tuple([left.node, right.node], ast.Load()))
        actual = f"({self._results.shown(left.value)}, {self._results.shown(right.value)})"
        wanted = left.wanted.format("the second") if left.wanted != EQUAL else "equal to the second"
        message = f"Of these two results, the test expects the first to be {wanted}."
        return Explanation(changed(evidence, actual=actual, alone=""), message)

    def _printed(self, last: Step, own: Side, other: Side) -> Explanation:
        """What a test has captured may come from several calls."""
        room, printing = len(own.value), []
        for step in reversed([each for each in self._origins.steps if each.printed]):
            if not slips.is_printed(own.value, step) or (room := room - len(step.printed)) < 0:
                break
            printing.append(step)
        evidence = self._compared(self._ending_in(last, printing), own, other, None).evidence
        message = _sentence(evidence, "prints")
        if printing[1:]:
            message = "What these calls print is not what the test expects."
        return Explanation(changed(evidence, alone=""), message)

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

    def _ending_in(self, last: Step | ast.expr, earlier: Sequence[Step] = ()) -> Evidence:
        script = Script(self._origins, self._scene)
        code = alone = script.ending_in(last, earlier)
        steps = script.steps
        if steps and (more := self._origins.earlier_calls_that_matter(steps[-1])):
            code = (script := Script(self._origins, self._scene)).ending_in(last, [*earlier, *more])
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
